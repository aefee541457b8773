//! A registered resource or template.

use super::arg::{Arg, declare};
use super::args::Args;
use super::call::Handler;
use super::template::Template;
use crate::protocol::messages::ResourceInfo;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use serde_json::Value;
use std::fmt;

/// A resource or template that you registered. Its methods add to what a client sees of it.
pub struct Resource {
    pub(crate) template: Template,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) mime_type: Option<String>,
    pub(crate) args: Vec<Arg>,
    pub(crate) scopes: Vec<String>,
    pub(crate) handler: Handler,
}

impl Resource {
    /// Sets the name that people see in a host's list. The default is the part of the URI after
    /// `://`.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.name = name.to_owned();
        self
    }

    /// Declares the type of the content, such as `text/markdown`.
    pub fn mime_type(&mut self, mime_type: &str) -> &mut Self {
        self.mime_type = Some(mime_type.to_owned());
        self
    }

    /// Declares one of a template's `{names}` again, to give it a type, choices or suggestions.
    pub fn arg(&mut self, arg: Arg) -> &mut Self {
        declare(&mut self.args, arg);
        self
    }

    /// Refuses every user who lacks this scope. Call it again to require several scopes.
    pub fn needs_scope(&mut self, scope: &str) -> &mut Self {
        self.scopes.push(scope.to_owned());
        self
    }

    pub(crate) fn new(uri: &str, description: &str, handler: Handler) -> Self {
        let template = Template::parse(uri);
        Self {
            args: template.names().map(|name| Arg::text(name, "")).collect(),
            template,
            name: uri.rsplit("://").next().unwrap_or_default().to_owned(),
            description: description.to_owned(),
            mime_type: None,
            scopes: Vec::new(),
            handler,
        }
    }

    /// Checks the values from a URI. A handler often joins one to a folder, so a value that could
    /// lead out of that folder is refused, unless the author has listed it as a choice.
    pub(crate) fn args_from(&self, values: &Value) -> Result<Args, Explanation> {
        for arg in self.args.iter().filter(|arg| arg.choices.is_empty()) {
            let value = values[&arg.name].as_str().unwrap_or_default();
            if could_leave_a_folder(value) {
                let name = &arg.name;
                let value = quote(value);
                return Err(explain!(
                    "path-leaves-folder",
                    "'{name}' cannot be {value}, because that could be a path out of a folder. \
                     Send a value with no '..' part, no slash or drive at the start, and no NUL.",
                    name,
                    value
                ));
            }
        }
        Args::check(&self.args, values)
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.template.names().next().is_none()
    }

    pub(crate) fn info(&self) -> ResourceInfo {
        let text = self.template.text.clone();
        let none = String::new();
        let (uri, uri_template) = if self.is_fixed() { (text, none) } else { (none, text) };
        let name = self.name.clone();
        let description = Some(self.description.clone());
        ResourceInfo { uri, uri_template, name, description, mime_type: self.mime_type.clone() }
    }
}

fn could_leave_a_folder(value: &str) -> bool {
    let has_drive = matches!(value.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    // Windows ignores the spaces at the end of a name.
    let goes_up = value.split(['/', '\\']).any(|part| part.trim_end_matches(' ') == "..");
    has_drive || goes_up || value.starts_with(['/', '\\']) || value.contains('\0')
}

impl fmt::Debug for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Resource").field("uri", &self.template.text).finish_non_exhaustive()
    }
}
