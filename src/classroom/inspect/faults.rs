//! Says in words what is wrong with a server's message, using the checks of `--verify`.

use crate::classroom::verify::outline::outline;
use crate::classroom::verify::probe::RawReply;
use crate::classroom::verify::report::{Finding, Verdict};
use crate::classroom::verify::{check_shape, envelope, output_schema};
use crate::mcp::Summary;
use crate::protocol::errors::{INTERNAL_ERROR, RpcError};
use crate::protocol::json_rpc::{self, Message};
use crate::text::quoting::clip;
use crate::text::words::{Words, words};
use serde_json::{Value, json};
use std::collections::HashMap;

/// A reply is checked against this revision when nothing says which one was agreed.
const USUAL_REVISION: &str = "2025-11-25";
const MAX_REMEMBERED: usize = 1000;

/// What we need to know of a request to check its reply.
#[derive(Clone)]
pub struct SentRequest {
    pub id: Value,
    pub method: String,
    /// The name of its tool or prompt, or its URI.
    pub target: Option<String>,
    pub wants_logs: bool,
    revision: Option<String>,
}

/// What earlier replies have promised.
#[derive(Default)]
pub struct Checks {
    /// The revision that was agreed on each route.
    revisions: HashMap<String, String>,
    /// The tools that the server has listed, by name.
    tools: HashMap<String, Value>,
}

impl SentRequest {
    pub fn of(request: &Value, header: Option<&str>) -> Self {
        let params = &request["params"];
        Self {
            id: request["id"].clone(),
            method: request["method"].as_str().unwrap_or_default().to_owned(),
            target: params["uri"].as_str().or(params["name"].as_str()).map(|name| clip(name, 256)),
            wants_logs: params["_meta"]["io.modelcontextprotocol/logLevel"].is_string(),
            revision: revision_in(request).or(header).map(str::to_owned),
        }
    }
}

impl Checks {
    pub fn of_reply(
        &mut self,
        request: &SentRequest,
        reply: &RawReply,
        route: &str,
    ) -> Option<Words> {
        // A server may refuse a request with an HTTP error, and any body that it likes.
        if (300..500).contains(&reply.status) && !matches!(reply.status, 404 | 405) {
            return None;
        }
        match self.check(request, reply, route) {
            Err(Finding::Failure(words)) => Some(words),
            _ => None,
        }
    }

    fn check(&mut self, request: &SentRequest, reply: &RawReply, route: &str) -> Verdict {
        let is_initialize = request.method == "initialize";
        // After `initialize`, 404 says that the session has ended.
        if request.id.is_null() || reply.status == 404 && !is_initialize {
            return Ok(());
        }
        let Ok(whole) = envelope::check(reply, &request.id, !is_initialize)? else {
            return Ok(());
        };
        let result = outline(whole);
        if self.revisions.len().max(self.tools.len()) > MAX_REMEMBERED {
            *self = Self::default();
        }
        if is_initialize && let Some(agreed) = result["protocolVersion"].as_str() {
            self.revisions.insert(route.to_owned(), agreed.to_owned());
        }
        for tool in result["tools"].as_array().into_iter().flatten() {
            self.tools.insert(tool["name"].as_str().unwrap_or_default().to_owned(), tool.clone());
        }
        let revision = request.revision.as_ref().or(self.revisions.get(route));
        let revision = revision.map_or(USUAL_REVISION, String::as_str);
        // A call that runs as a task gives its real result later.
        if result.get("task").is_some() || result["resultType"] == "task" {
            return Ok(());
        }
        check_shape::check_result(&request.method, whole, revision)?;
        match request.target.as_ref().and_then(|name| self.tools.get(name)) {
            Some(tool) if request.method == "tools/call" => output_schema::check(tool, whole),
            _ => Ok(()),
        }
    }
}

/// Checks a notification or a request that the server sends.
pub fn of_server_call(body: &[u8]) -> Option<Words> {
    if !matches!(json_rpc::parse(body), Message::Invalid(..)) {
        return None;
    }
    Some(words!(
        r#"This is not valid JSON-RPC. It needs "jsonrpc":"2.0", a method that is a string, and an id that is not null."#,
        r#"Esto no es JSON-RPC válido. Necesita "jsonrpc":"2.0", un method que sea una cadena y un id que no sea null."#
    ))
}

pub fn of_unasked_reply(reply: &RawReply, is_for_post: bool) -> Option<Words> {
    let is_plain_http = reply.status != 200 || reply.body.is_empty();
    let is_message = is_for_post || reply.body.contains("jsonrpc");
    if !is_message || is_plain_http {
        return None;
    }
    Some(words!(
        "No request is waiting for this reply. Repeat a request's id exactly, and send no reply to a notification.",
        "Ninguna petición espera esta respuesta. Repite exactamente el id de la petición y no respondas a las notificaciones."
    ))
}

/// Explains a refusal that is a normal part of connecting to a server.
pub fn why_normal(http_method: &str, reply: &Summary, status: u16) -> Option<Words> {
    if status == 405 && http_method != "POST" {
        return Some(words!(
            "This is normal. MCP lets a server refuse {http_method}.",
            "Esto es normal. MCP permite que un servidor rechace {http_method}."
        ));
    }
    let is_refused = reply.error.is_some() || status >= 400;
    let has_other_cause = matches!(status, 401 | 403 | 500..);
    if reply.method != "server/discover" || !is_refused || has_other_cause {
        return None;
    }
    Some(words!(
        "This is normal for a server without 2026-07-28. The client can use initialize instead.",
        "Esto es normal en un servidor sin 2026-07-28. El cliente puede usar initialize."
    ))
}

/// Gives the HTTP status that goes with a reply. From 2026-07-28, some errors have their own.
pub fn status_for(request: &Value, reply: &Value) -> u16 {
    if revision_in(request).is_none() {
        return 200;
    }
    match reply["error"]["code"].as_i64() {
        Some(-32601) => 404,
        Some(-32022..=-32020 | -32600) => 400,
        _ => 200,
    }
}

/// Says whether a client waits for a reply to this message. It does if the message is not even valid.
pub fn needs_reply(message: &Value) -> bool {
    let has = |key| message.get(key).is_some();
    match message {
        Value::Array(batch) => batch.iter().any(needs_reply),
        _ if has("method") => has("id"),
        _ => !has("result") && !has("error"),
    }
}

/// Gives the revision that a request names for itself, as every request does from 2026-07-28.
pub fn revision_in(request: &Value) -> Option<&str> {
    request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()
}

/// Builds the error that we send in place of a reply that will never come.
pub fn no_reply(id: &Value, why: &Words) -> Vec<u8> {
    let message = format!("mcp-aula --inspect got no reply from the server. {}", why.0);
    let error = RpcError::in_words(INTERNAL_ERROR, message).with_data("inspect", json!(why));
    json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string().into_bytes()
}
