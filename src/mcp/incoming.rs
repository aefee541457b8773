//! A request while it is being answered: its parameters, its caller, and the way to reply.

use super::caller::Caller;
use super::reply::{MessageKind, Reply, Summary};
use super::revision::{self, ResultKind, Revision, ServerInfo};
use super::server::Server;
use super::state::pending::CallState;
use crate::api::scopes_of;
use crate::data::{Data, MissingScope, Problem, explanation_of};
use crate::protocol::errors::{FORBIDDEN, INTERNAL_ERROR, RpcError};
use crate::protocol::json_rpc::{self, Body, RpcRequest};
use crate::text::encoding::to_json;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{list, quote};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub struct Incoming<'a> {
    pub request: &'a RpcRequest,
    pub caller: &'a Caller<'a>,
    pub revision: Revision,
    /// The tables, as far as this caller may use them.
    pub data: Data,
    /// This is set when the request runs again, because the answers that it waited for have come.
    pub resumed: Option<&'a CallState>,
}

impl<'a> Incoming<'a> {
    pub fn new(
        server: &Server,
        request: &'a RpcRequest,
        caller: &'a Caller,
        revision: Revision,
    ) -> Self {
        let data = server.database.for_caller(scopes_of(caller.user));
        Self { request, caller, revision, data, resumed: None }
    }

    pub fn params(&self) -> &Value {
        &self.request.params
    }

    /// Gives a required text parameter. The path `&["ref", "name"]` means `params.ref.name`.
    pub fn text(&self, path: &[&str]) -> Result<&str, RpcError> {
        let mut value = self.params();
        for key in path {
            value = &value[key];
        }
        value.as_str().ok_or_else(|| {
            let method = &self.request.method;
            let path = path.join(".");
            RpcError::invalid_params(explain!(
                "needs-param",
                "{method} needs params.{path}, as a string.",
                method,
                path
            ))
        })
    }

    /// Gives an optional parameter that must be an object. It is null if the client left it out.
    pub fn object(&self, key: &str) -> Result<&Value, RpcError> {
        let value = Some(&self.params()[key]).filter(|value| value.is_object() || value.is_null());
        value.ok_or_else(|| {
            RpcError::invalid_params(explain!(
                "param-not-object",
                "params.{key} must be an object of names and values.",
                key
            ))
        })
    }

    pub fn reply(&self, server: &Server, result: impl Serialize) -> Result<Reply, RpcError> {
        self.reply_as(ResultKind::Plain, server, result)
    }

    pub fn reply_as(
        &self,
        kind: ResultKind,
        server: &Server,
        result: impl Serialize,
    ) -> Result<Reply, RpcError> {
        Ok(Reply::answered(to_json(&self.response(kind, server, result, &[])).into()))
    }

    /// Wraps a result in its JSON-RPC envelope. `notes` are the error or the notes that it holds.
    pub fn response<'r>(
        &'r self,
        kind: ResultKind,
        server: &'r Server,
        result: impl Serialize + 'r,
        notes: &'r [Explanation],
    ) -> impl Serialize + 'r {
        let result = self.revision.adapt_result(result, kind, info_of(server), notes);
        json_rpc::envelope(Some(&self.request.id), Body::Success { result })
    }

    /// Replies with `{"<key>": [items]}`. This server always sends a list in one page.
    pub fn reply_with_list(
        &self,
        server: &Server,
        key: &str,
        items: Vec<impl Serialize>,
    ) -> Result<Reply, RpcError> {
        if !self.params()["cursor"].is_null() && self.params()["cursor"] != "" {
            return Err(RpcError::invalid_params(explain!(
                "no-cursor",
                "This server sends each list in one page. Leave the cursor out."
            )));
        }
        self.reply_as(ResultKind::Cacheable, server, BTreeMap::from([(key, items)]))
    }

    pub fn fail(&self, error: RpcError) -> Reply {
        let (error, outcome) = self.revision.adapt_error(error);
        Reply::failed(Some(&self.request.id), &error, outcome)
    }

    pub fn require_scopes(&self, needed: &[String]) -> Result<(), RpcError> {
        MissingScope::check(needed, scopes_of(self.caller.user))
            .map_err(|missing| forbidden(&missing))
    }

    pub fn require_object_params(&self) -> Result<(), RpcError> {
        match self.params() {
            Value::Object(_) | Value::Null => Ok(()),
            _ => Err(RpcError::invalid_params(explain!(
                "params-not-object",
                r#"params must be an object, such as {{"uri":"…"}}."#
            ))),
        }
    }

    /// The lesson teaches that `initialize` comes first, so a bare request before it is refused. A
    /// real client sends a version header or metadata, and is served even after the server
    /// restarts.
    pub fn require_handshake(&self, server: &Server) -> Result<(), RpcError> {
        let version = self.caller.headers.and_then(|headers| headers.version);
        let is_initialized =
            version.or(self.caller.session).is_some() || revision::has_metadata(self.params());
        if is_initialized || server.clients.sessions.has_handshake {
            return Ok(());
        }
        let message = explain!(
            "not-initialized",
            "The server is not initialized. Call initialize first, then send this again."
        );
        Err(RpcError::new(INTERNAL_ERROR, message))
    }
}

pub fn info_of(server: &Server) -> ServerInfo<'_> {
    ServerInfo { name: &server.name, version: &server.version }
}

/// Copies the request's method and id into the reply's summary, for the log.
pub fn summarized(mut reply: Reply, RpcRequest { id, method, params }: RpcRequest) -> Reply {
    let target = revision::target_of(&method, &params).map(str::to_owned);
    let client = revision::client_name(&params).map(str::to_owned);
    reply.summary = Summary {
        kind: MessageKind::Request,
        id: Some(id),
        method,
        target,
        client,
        ..reply.summary
    };
    reply
}

/// Finds the position of a tool or a prompt in its list. The error names the ones that exist.
pub fn position_of<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a String> + Clone,
) -> Result<usize, RpcError> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        let name = quote(name);
        let names = list(names);
        RpcError::invalid_params(match kind {
            "tool" => explain!(
                "unknown-tool",
                "Unknown tool {name}. The tools are: {names}.",
                name,
                names
            ),
            _ => explain!(
                "unknown-prompt",
                "Unknown prompt {name}. The prompts are: {names}.",
                name,
                names
            ),
        })
    })
}

/// Turns a handler's error into a JSON-RPC error with this `code`. A missing scope and a broken file
/// get codes of their own, because other arguments would not help.
pub fn handler_error(error: &crate::Error, code: i32) -> RpcError {
    if let Some(missing) = error.downcast_ref::<MissingScope>() {
        return forbidden(missing);
    }
    let code = if error.is::<Problem>() { INTERNAL_ERROR } else { code };
    match explanation_of(error) {
        Some(explanation) => RpcError::new(code, explanation),
        None => RpcError::in_words(code, error.to_string()),
    }
}

pub fn forbidden(missing: &MissingScope) -> RpcError {
    RpcError::new(FORBIDDEN, missing.explanation()).with_data("scope", json!(missing.0.join(" ")))
}
