//! The arguments that a handler gets.

use super::arg::Arg;
use super::check_args::check_members;
use crate::Result;
use crate::data::read_value_in_any_case;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::list;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The arguments of one call or the fields of one form, checked against their [`Arg`] declarations.
///
/// The getters fail only for an argument that was left out, or declared with another name or type.
/// So give one that may be left out a [`default`](Arg::default), and write `args.text("name")?`.
#[derive(Clone, Debug)]
pub struct Args {
    checked: Value,
    sent: Value,
    declared: Vec<String>,
}

impl Args {
    /// Gives a text argument.
    pub fn text(&self, name: &str) -> Result<&str> {
        self.read(name, "text", Value::as_str)
    }

    /// Gives a whole-number argument.
    pub fn integer(&self, name: &str) -> Result<i64> {
        self.read(name, "integer", Value::as_i64)
    }

    /// Gives a number argument.
    pub fn number(&self, name: &str) -> Result<f64> {
        self.read(name, "number", Value::as_f64)
    }

    /// Gives a true-or-false argument.
    pub fn boolean(&self, name: &str) -> Result<bool> {
        self.read(name, "boolean", Value::as_bool)
    }

    /// Gives any argument as JSON, if it was sent or has a default.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.warn_unless_declared(name);
        self.checked.get(name)
    }

    /// Reads all the arguments into a struct of yours, which suits lists and objects. Names match
    /// as in [`Data::load`](crate::Data::load), so `minAmount` fills `min_amount`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(read_value_in_any_case(&self.checked)?)
    }

    /// Gives all the arguments as the client sent them, to pass on to a query or to another server.
    pub fn as_sent(&self) -> &Value {
        &self.sent
    }

    /// Gives the arguments both as they were sent and as they were read.
    pub(crate) fn in_both_forms(&self) -> Value {
        Value::Array(vec![self.sent.clone(), self.checked.clone()])
    }

    pub(crate) fn check(declared: &[Arg], given: &Value) -> Result<Self, Explanation> {
        let checked = check_members(declared, given.as_object().unwrap_or(&Map::new()), "")?;
        Ok(Self {
            checked,
            sent: given.clone(),
            declared: declared.iter().map(|arg| arg.name.clone()).collect(),
        })
    }

    fn read<'a, T>(
        &'a self,
        name: &str,
        kind: &str,
        convert: fn(&'a Value) -> Option<T>,
    ) -> Result<T> {
        let value = self.get(name);
        value.and_then(convert).ok_or_else(|| {
            if value.is_some() {
                log::warn!("event=mistyped-argument name={name:?} read_as={kind}");
            }
            explain!(
                "no-such-handler-argument",
                "There is no {kind} argument '{name}'. Send it, or declare it with Arg::{kind}.",
                kind,
                name
            )
            .into()
        })
    }

    /// Logs a misspelt name. If the handler hides the error with `.unwrap_or(…)`, nothing else
    /// would show the mistake.
    fn warn_unless_declared(&self, name: &str) {
        if !self.declared.iter().any(|declared| declared == name) {
            log::warn!(
                "event=undeclared-argument name={name:?} declared={:?}",
                list(&self.declared).to_string()
            );
        }
    }
}
