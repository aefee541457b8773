//! The errors that the server handles in a special way, and a function that finds the explanation
//! inside any error of ours.

use super::json::problem::Problem;
use crate::text::explanation::{Explanation, MessageValue, ToMessageValue, explain};
use crate::text::quoting::list;
use std::fmt;

/// All the scopes that something needs. The caller lacks at least one of them.
#[derive(Debug)]
pub struct MissingScope(pub Vec<String>);

/// An error that quotes nothing from a table, so a caller may read it even if the table is hidden.
#[derive(Debug)]
pub struct PublicError(pub Explanation);

/// Gives `None` for an error that is not ours, such as one that a handler wrote.
pub fn explanation_of(error: &crate::Error) -> Option<Explanation> {
    let own = error.downcast_ref().or(error.downcast_ref().map(|PublicError(inner)| inner));
    own.cloned()
        .or_else(|| error.downcast_ref().map(Problem::in_full))
        .or_else(|| error.downcast_ref().map(MissingScope::explanation))
}

impl ToMessageValue for crate::Error {
    fn to_message_value(&self) -> MessageValue {
        explanation_of(self)
            .map_or_else(|| MessageValue::Text(self.to_string()), |own| own.to_message_value())
    }
}

impl MissingScope {
    pub fn check(needed: &[String], held: &[String]) -> Result<(), Self> {
        if needed.iter().all(|scope| held.contains(scope)) {
            Ok(())
        } else {
            Err(Self(needed.to_vec()))
        }
    }

    pub fn explanation(&self) -> Explanation {
        explain!(
            "needs-scope",
            "This needs the scope {scopes}. Send a token that has it.",
            scopes = list(&self.0)
        )
    }
}

impl fmt::Display for MissingScope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.explanation().fmt(formatter)
    }
}

impl std::error::Error for MissingScope {}

impl fmt::Display for PublicError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for PublicError {}
