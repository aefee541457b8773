//! A plain HTTP route of the author's own, beside MCP.

use super::content::Content;
use super::user::User;
use crate::Result;
use crate::data::{Data, read_value_in_any_case};
use crate::protocol::errors::not_json;
use crate::text::encoding::{form_value, percent_decode};
use crate::text::explanation::{Explanation, explain};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fmt;

/// A route that you registered with [`Server::route`](crate::Server::route).
pub struct Route {
    pub(crate) method: String,
    pub(crate) path: String,
    pub(crate) scopes: Vec<String>,
    pub(crate) handler: RouteHandler,
}

type RouteHandler = Box<dyn FnMut(&Data, &HttpRequest) -> Result<Content>>;

/// What a route's handler gets.
pub struct HttpRequest {
    pub(crate) query: String,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: String,
    pub(crate) user: Option<User>,
}

/// An error that gives a route's response a status of your choice. Any other error gives 400.
#[derive(Debug)]
pub struct HttpError {
    pub(crate) status: u16,
    message: String,
    /// An error of ours also has a code.
    pub(crate) explanation: Option<Explanation>,
}

impl Route {
    /// Refuses every user who lacks this scope. Call it again to require several scopes.
    pub fn needs_scope(&mut self, scope: &str) -> &mut Self {
        self.scopes.push(scope.to_owned());
        self
    }
}

impl HttpRequest {
    /// Gives a value that the client sent in a JSON body, in a form, or after the URL's `?`.
    pub fn field(&self, name: &str) -> Result<String> {
        let json = match serde_json::from_str(&self.body) {
            Err(error) if self.body.trim_start().starts_with(['{', '[']) => {
                return Err(not_json(&error).into());
            }
            parsed => parsed.unwrap_or(Value::Null),
        };
        let in_json = match json.get(name) {
            Some(Value::String(text)) => Some(text.clone()),
            other => other.filter(|value| !value.is_null()).map(Value::to_string),
        };
        let found = in_json
            .or_else(|| form_value(&self.body, name))
            .or_else(|| form_value(&self.query, name));
        found.ok_or_else(|| {
            explain!(
                "missing-field",
                "Missing '{name}'. Send it in a JSON body, a form or the URL.",
                name
            )
            .into()
        })
    }

    /// Gives every value that the client sent, in a JSON body, a form or the URL.
    pub(crate) fn sent_values(&self) -> Value {
        let mut values = vec![serde_json::from_str(&self.body).unwrap_or_default()];
        for pair in self.body.split('&').chain(self.query.split('&')) {
            let value = pair.split_once('=').unwrap_or_default().1;
            if let Some(text) = percent_decode(&value.replace('+', " ")) {
                values.push(Value::String(text));
            }
        }
        Value::Array(values)
    }

    /// Reads a JSON body into a struct of yours.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(read_value_in_any_case(
            &serde_json::from_str(&self.body).map_err(|error| not_json(&error))?,
        )?)
    }

    /// Gives the body as it was sent.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// Finds a header by its name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Gives the user who is calling. If the request has no valid token, the error has the status
    /// 401.
    pub fn user(&self) -> Result<User> {
        self.user.clone().ok_or_else(|| {
            HttpError::explained(
                401,
                explain!("send-token", "Send 'Authorization: Bearer <token>'."),
            )
            .into()
        })
    }
}

impl HttpError {
    /// # Panics
    ///
    /// If the status is not one of an error, from 400 to 599.
    pub fn new(status: u16, message: &str) -> Self {
        assert!((400..600).contains(&status), "an error's status is from 400 to 599, not {status}");
        Self { status, message: message.to_owned(), explanation: None }
    }

    pub(crate) fn explained(status: u16, explanation: Explanation) -> Self {
        Self { status, message: explanation.to_string(), explanation: Some(explanation) }
    }
}

impl fmt::Display for HttpError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for HttpError {}

impl fmt::Debug for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Route").field("path", &self.path).finish_non_exhaustive()
    }
}

/// The output leaves out the headers and the body, because they may hold secrets.
impl fmt::Debug for HttpRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("HttpRequest").field("user", &self.user).finish_non_exhaustive()
    }
}
