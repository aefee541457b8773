//! Which tables the present caller may use.
//!
//! A rule covers a stretch of a file, and not only a name. So no other name for the same records
//! gets round it: not the whole file, not a table around them, and not a table inside them.

use super::path::after_word;
use super::source::Source;
use crate::quoting::list;
use std::fmt;

#[derive(Default)]
pub struct Access {
    /// Each table, and the scope that it needs. With no scope, it is hidden from every client.
    pub rules: Vec<(String, Option<String>)>,
    /// `None` between requests, when it is the server itself that looks.
    pub caller_scopes: Option<Vec<String>>,
}

/// Who wants a table.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    Client,
    /// The author's own code, on a client's behalf.
    Handler,
}

pub enum Barrier {
    Hidden,
    Scopes(MissingScope),
}

/// All the scopes that something needs, of which the caller lacks at least one.
#[derive(Debug)]
pub struct MissingScope(pub Vec<String>);

impl Access {
    /// What keeps the caller from `part` of a file, or with no part, from any of it.
    pub fn barrier(&self, file: &str, part: Option<&Source>, asker: Asker) -> Option<Barrier> {
        let held = self.caller_scopes.as_ref()?;
        let mut needed = Vec::new();
        for (table, scope) in &self.rules {
            let Some(path) = after_word(table, file) else { continue };
            // A path that leads nowhere may be a misspelling, so then all of the file is covered.
            let covered =
                path.zip(part).and_then(|(path, part)| Some((part.document.table_at(path)?, part)));
            match scope {
                _ if covered.is_some_and(|(table, part)| !table.text.overlaps(part.text())) => {}
                Some(scope) => needed.push(scope.clone()),
                None if asker == Asker::Client => return Some(Barrier::Hidden),
                None => {}
            }
        }
        MissingScope::check(&needed, held).err().map(Barrier::Scopes)
    }
}

impl MissingScope {
    pub fn check(needed: &[String], held: &[String]) -> Result<(), Self> {
        match needed.iter().all(|scope| held.contains(scope)) {
            true => Ok(()),
            false => Err(Self(needed.to_vec())),
        }
    }
}

impl fmt::Display for MissingScope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "This needs the scope {}. Send a token that has it.", list(&self.0))
    }
}

impl std::error::Error for MissingScope {}
