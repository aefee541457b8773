//! A registered tool.

use super::arg::{Arg, declare};
use super::call::Handler;
use super::check_args::check_members;
use super::content::Content;
use super::schema::{Schema, Style};
use crate::protocol::messages::ToolInfo;
use crate::text::encoding::percent_encode;
use crate::text::explanation::{Explanation, explain};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use std::fmt;

/// A tool that you registered. Its methods declare the arguments.
pub struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) args: Vec<Arg>,
    pub(crate) scopes: Vec<String>,
    pub(crate) read_only: bool,
    pub(crate) handler: Handler,
    /// The HTML of the page that a host shows with the result.
    pub(crate) app: Option<String>,
    /// The declared members of the tool's result.
    output: Vec<Arg>,
    title: Option<String>,
    /// What the tool tells hosts about its effects, under the names that MCP gives these.
    hints: Map<String, Value>,
}

impl Tool {
    pub(crate) fn new(name: &str, description: &str, handler: Handler) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            args: Vec::new(),
            scopes: Vec::new(),
            read_only: false,
            handler,
            app: None,
            output: Vec::new(),
            title: None,
            hints: Map::new(),
        }
    }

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

    /// Gives the name that a host shows to people. A model still calls the tool by its own name.
    pub fn title(&mut self, title: &str) -> &mut Self {
        self.title = Some(title.to_owned());
        self
    }

    /// Declares the members of the JSON object that the tool returns, which hosts see as its
    /// `outputSchema`. A result that does not fit becomes an error, since hosts would refuse it.
    ///
    /// ```
    /// # use mcp_aula::{Arg, json};
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server
    ///     .tool("hours", "When the shop opens", |_, _| Ok(json!({ "opens": 9 })))
    ///     .output([Arg::integer("opens", "The hour")]);
    /// ```
    pub fn output(&mut self, members: impl IntoIterator<Item = Arg>) -> &mut Self {
        for member in members {
            declare(&mut self.output, member);
        }
        self
    }

    /// Gives the tool a page, which a host that has MCP Apps shows with each result. The page is one
    /// HTML file. Other hosts get the result alone, as before.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server
    ///     .tool("hours", "When the shop opens", |_, _| Ok("9:00"))
    ///     .app("<!doctype html>…"); // Usually: .app(include_str!("hours.html"))
    /// ```
    pub fn app(&mut self, html: &str) -> &mut Self {
        self.app = Some(html.to_owned());
        self
    }

    /// Tells hosts that the tool changes nothing, so they need not ask the user first.
    pub fn read_only(&mut self) -> &mut Self {
        self.read_only = true;
        self.hint("readOnlyHint", true)
    }

    /// Tells hosts whether the tool may remove or overwrite something. They assume that it may.
    pub fn destructive(&mut self, is_destructive: bool) -> &mut Self {
        self.hint("destructiveHint", is_destructive)
    }

    /// Tells hosts whether calling the tool twice has the same effect as calling it once.
    pub fn idempotent(&mut self, is_idempotent: bool) -> &mut Self {
        self.hint("idempotentHint", is_idempotent)
    }

    /// Tells hosts whether the tool reaches anything outside this server. They assume that it does.
    pub fn open_world(&mut self, reaches_outside: bool) -> &mut Self {
        self.hint("openWorldHint", reaches_outside)
    }

    fn hint(&mut self, name: &str, value: bool) -> &mut Self {
        self.hints.insert(name.to_owned(), value.into());
        self
    }

    /// Refuses every user who lacks this scope. Call it again to require several scopes.
    pub fn needs_scope(&mut self, scope: &str) -> &mut Self {
        self.scopes.push(scope.to_owned());
        self
    }

    /// Gives a result's `structuredContent`, after checking it against the declared output.
    pub(crate) fn structured(
        &self,
        content: &Content,
    ) -> Result<Option<Box<RawValue>>, Explanation> {
        if self.output.is_empty() {
            return Ok(content.structured());
        }
        let given: Value =
            content.structured().and_then(|_| content.parse().ok()).unwrap_or_default();
        let members = given.as_object().ok_or_else(|| {
            explain!("return-an-object", "Return a JSON object, with json! or Content::json.")
        });
        let checked = members
            .and_then(|members| check_members(&self.output, members, ""))
            .map_err(|fault| {
                explain!("output-does-not-fit", "The tool ran, but its result does not fit its declared output, whose members are checked as arguments are. {fault}", fault)
            })?;
        // The check leaves out nulls and converts values, as it does for arguments.
        Ok(if checked == given { content.structured() } else { to_raw_value(&checked).ok() })
    }

    /// Gives the URI from which a host reads the tool's page, if it has one.
    pub(crate) fn app_uri(&self) -> Option<String> {
        self.app.as_ref().map(|_| format!("ui://{}", percent_encode(&self.name)))
    }

    pub(crate) fn info(&self) -> ToolInfo {
        let output_schema = if self.output.is_empty() {
            None
        } else {
            to_raw_value(&Schema::of_object(&self.output, Style::Tool)).ok()
        };
        ToolInfo {
            name: self.name.clone(),
            description: Some(self.description.clone()),
            input_schema: to_raw_value(&Schema::of_object(&self.args, Style::Tool)).ok(),
            title: self.title.clone(),
            output_schema,
            annotations: (!self.hints.is_empty()).then(|| self.hints.clone().into()),
            // Some hosts read only the second key, which is the older one.
            meta: self
                .app_uri()
                .map(|uri| json!({ "ui": { "resourceUri": uri }, "ui/resourceUri": uri })),
        }
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Tool").field("name", &self.name).finish_non_exhaustive()
    }
}
