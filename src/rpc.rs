//! The JSON-RPC 2.0 envelope. Nothing here knows of MCP's methods.
//!
//! ```text
//! → {"jsonrpc":"2.0","id":1,"method":"ping","params":{}}
//! ← {"jsonrpc":"2.0","id":1,"result":{}}
//! ← {"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"…"}}
//! ```

use crate::json::Json;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;

pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
pub const TOO_LARGE: &str = "The message is larger than 1 MiB. Send less at a time.";

const EXAMPLE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

/// An id stays text, so that it goes back exactly as it came.
pub type Id = Box<RawValue>;

pub enum Message {
    Request(Request),
    /// A request with no id, which gets no reply.
    Notification {
        method: String,
        params: Value,
    },
    /// An answer to a request of the server's. This server sends none.
    Response,
    Invalid(Option<Id>, RpcError),
}

pub struct Request {
    pub id: Id,
    pub method: String,
    /// Indexing gives null for whatever is absent: `params["uri"]` never fails.
    pub params: Value,
}

#[derive(Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

#[derive(Deserialize)]
struct Envelope {
    jsonrpc: Option<Value>,
    #[serde(default, deserialize_with = "even_if_null")]
    id: Option<Id>,
    method: Option<Value>,
    #[serde(default)]
    params: Value,
    result: Option<Value>,
    error: Option<Value>,
}

/// A message's bytes as text, without a byte-order mark or the space around it.
pub fn decode(bytes: &[u8]) -> Result<&str, RpcError> {
    let text = std::str::from_utf8(bytes).map_err(|error| {
        let fix = "Send UTF-8. In PowerShell, use -ContentType 'application/json; charset=utf-8'";
        RpcError::new(PARSE_ERROR, format!("The message is not UTF-8: {error}. {fix}."))
    })?;
    Ok(text.trim_start_matches('\u{feff}').trim_ascii_end())
}

/// The messages in a batch, which is an array. `None` for any other text.
pub fn split_batch(text: &str) -> Option<Vec<&RawValue>> {
    let is_array = text.trim_ascii_start().starts_with('[');
    (is_array && serde_json::from_str::<Value>(text).is_ok())
        .then(|| serde_json::from_str(text).ok())?
}

pub fn parse(text: &str) -> Message {
    let invalid = |id, cause: &str| {
        let message = format!("Not a JSON-RPC request: {cause}. A request looks like {EXAMPLE}.");
        Message::Invalid(id, RpcError::new(INVALID_REQUEST, message))
    };
    let envelope = match serde_json::from_str::<Envelope>(text) {
        Ok(envelope) if text.trim_ascii_start().starts_with('{') => envelope,
        _ => match serde_json::from_str::<Value>(text) {
            Ok(Value::Object(_)) => return invalid(None, "a key is repeated"),
            Ok(_) => return invalid(None, "it is not an object"),
            Err(error) => return Message::Invalid(None, not_json(&error)),
        },
    };
    let is_id = |id: &Id| matches!(id.get().as_bytes()[0], b'"' | b'-' | b'0'..=b'9');
    let Envelope { jsonrpc, id, method, params, result, error } = envelope;
    if jsonrpc.is_none_or(|version| version != "2.0") {
        return invalid(id.filter(is_id), r#""jsonrpc" must be "2.0""#);
    }
    match (id, method) {
        (Some(_), None) if result.is_some() != error.is_some() => Message::Response,
        (Some(id), _) if !is_id(&id) => invalid(None, r#""id" must be a string or a number"#),
        (Some(id), Some(Value::String(method))) => Message::Request(Request { id, method, params }),
        (None, Some(Value::String(method))) => Message::Notification { method, params },
        (id, _) => invalid(id, r#""method" must be a string"#),
    }
}

/// Because it takes a `Result`, a response cannot hold both a result and an error.
pub fn response(id: Option<&RawValue>, answer: Result<Json, RpcError>) -> Json {
    let envelope = Json::object().with("jsonrpc", "2.0").with("id", &id);
    match answer {
        Ok(result) => envelope.with_json("result", result),
        Err(error) => envelope.with("error", &error),
    }
}

pub fn notification(method: &str, params: Json) -> Json {
    Json::object().with("jsonrpc", "2.0").with("method", method).with_json("params", params)
}

impl Request {
    /// A required text parameter, by its path: `&["ref", "name"]` is `params.ref.name`.
    pub fn text(&self, path: &[&str]) -> Result<&str, RpcError> {
        path.iter().fold(&self.params, |value, key| &value[key]).as_str().ok_or_else(|| {
            let (method, path) = (&self.method, path.join("."));
            RpcError::invalid_params(format!("{method} needs params.{path}, as a string."))
        })
    }

    /// An optional parameter that holds names and values. It is null if it was left out.
    pub fn object(&self, key: &str) -> Result<&Value, RpcError> {
        let value = Some(&self.params[key]).filter(|value| value.is_object() || value.is_null());
        value.ok_or_else(|| {
            RpcError::invalid_params(format!("params.{key} must be an object of names and values."))
        })
    }
}

impl RpcError {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), data: None }
    }

    pub fn invalid_params(message: impl ToString) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }
}

fn not_json(error: &serde_json::Error) -> RpcError {
    let fix =
        format!("Send JSON such as {EXAMPLE}, and check that your shell keeps the double quotes");
    RpcError::new(PARSE_ERROR, format!("The message is not JSON: {error}. {fix}."))
}

/// serde reads `"id": null` as no id at all, which would make a wrong request a notification.
fn even_if_null<'de, D: Deserializer<'de>>(parser: D) -> Result<Option<Id>, D::Error> {
    Id::deserialize(parser).map(Some)
}
