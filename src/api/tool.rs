//! A registered tool.

use super::arg::{Arg, declare};
use super::call::Handler;
use super::schema::{Schema, Style};
use crate::protocol::messages::ToolInfo;
use serde_json::json;
use serde_json::value::to_raw_value;
use std::fmt;

/// A tool that you registered. Its methods declare the arguments.
pub struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) args: Vec<Arg>,
    pub(crate) scopes: Vec<String>,
    pub(crate) read_only: bool,
    pub(crate) handler: Handler,
}

impl Tool {
    /// Declares any argument. This one declaration gives its schema and its validation.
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

    /// Declares a required text.
    pub fn text_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::text(name, description))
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

    /// Tells hosts that the tool only reads this server's data, so they need not ask the user first.
    pub fn read_only(&mut self) -> &mut Self {
        self.read_only = true;
        self
    }

    /// Refuses every user who lacks this scope. Call it again to require several scopes.
    pub fn needs_scope(&mut self, scope: &str) -> &mut Self {
        self.scopes.push(scope.to_owned());
        self
    }

    pub(crate) fn info(&self) -> ToolInfo {
        ToolInfo {
            name: self.name.clone(),
            description: Some(self.description.clone()),
            input_schema: to_raw_value(&Schema::of_object(&self.args, Style::Tool)).ok(),
            annotations: self
                .read_only
                .then(|| json!({ "readOnlyHint": true, "openWorldHint": false })),
        }
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Tool").field("name", &self.name).finish_non_exhaustive()
    }
}
