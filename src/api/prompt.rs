//! A registered prompt.

use super::arg::{Arg, declare};
use super::call::Handler;
use crate::protocol::messages::PromptInfo;
use serde_json::json;
use std::fmt;

/// A prompt that you registered. Its methods declare the arguments.
pub struct Prompt {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) args: Vec<Arg>,
    pub(crate) scopes: Vec<String>,
    pub(crate) handler: Handler,
}

impl Prompt {
    /// Declares any argument. Hosts send text, which is converted to the declared type.
    pub fn arg(&mut self, arg: Arg) -> &mut Self {
        declare(&mut self.args, arg);
        self
    }

    /// Declares several arguments.
    pub fn args(&mut self, args: impl IntoIterator<Item = Arg>) -> &mut Self {
        for arg in args {
            self.arg(arg);
        }
        self
    }

    /// Declares a required whole number.
    pub fn integer_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::integer(name, description))
    }

    /// Declares a required number.
    pub fn number_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::number(name, description))
    }

    /// Declares a required true or false.
    pub fn boolean_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::boolean(name, description))
    }

    /// Declares a required text.
    pub fn text_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::text(name, description))
    }

    /// Refuses every user who lacks this scope. Call it again to require several scopes.
    pub fn needs_scope(&mut self, scope: &str) -> &mut Self {
        self.scopes.push(scope.to_owned());
        self
    }

    pub(crate) fn info(&self) -> PromptInfo {
        let describe = |arg: &Arg| json!({ "name": arg.name, "description": arg.description, "required": arg.required });
        PromptInfo {
            name: self.name.clone(),
            description: Some(self.description.clone()),
            arguments: Some(self.args.iter().map(describe).collect()),
        }
    }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Prompt").field("name", &self.name).finish_non_exhaustive()
    }
}
