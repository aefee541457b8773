//! The JSON-RPC 2.0 envelope, in which every MCP message travels. Nothing here knows MCP's methods.
//!
//! ```text
//! → {"jsonrpc":"2.0","id":1,"method":"ping","params":{}}
//! ← {"jsonrpc":"2.0","id":1,"result":{}}
//! ← {"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"…"}}
//! ```

use super::errors::RpcError;
use crate::text::encoding::to_json;
use crate::text::explanation::explain;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::HashMap;

/// JSON-RPC requires a response to repeat its request's id. We keep the id as text, so that it goes
/// back exactly as it came.
pub type Id = Box<RawValue>;

pub enum Message {
    /// A call that needs a response with the same id.
    Request(RpcRequest),
    /// A request with no id, which gets no reply.
    Notification { method: String, params: Value },
    /// The result or the error for a request that this side sent.
    Response { id: Option<Id>, outcome: Result<Box<RawValue>, Value> },
    /// A JSON array of messages.
    Batch(Vec<Box<RawValue>>),
    /// Anything else, with the error that JSON-RPC requires for it.
    Invalid(Option<Id>, RpcError),
}

pub struct RpcRequest {
    pub id: Id,
    pub method: String,
    /// Indexing a `Value` gives null for a missing key, so `params["uri"]` never fails.
    pub params: Value,
}

/// Every member that a message may have. `parse` decides what kind of message they make.
#[derive(Deserialize)]
struct Envelope {
    jsonrpc: Option<Value>,
    #[serde(default, deserialize_with = "even_if_null")]
    id: Option<Id>,
    method: Option<Value>,
    #[serde(default)]
    params: Value,
    #[serde(default, deserialize_with = "even_if_null")]
    result: Option<Box<RawValue>>,
    error: Option<Value>,
}

#[derive(Serialize)]
pub struct Outgoing<'a, T> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    body: Body<'a, T>,
}

/// JSON-RPC forbids a response to have both a result and an error. This enum makes that impossible.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Body<'a, T> {
    Call { method: &'a str, params: T },
    Success { result: T },
    Failure { error: T },
}

pub fn parse(bytes: &[u8]) -> Message {
    let invalid = |id, cause| Message::Invalid(id, RpcError::not_a_request(cause));
    let text = match std::str::from_utf8(bytes) {
        Ok(text) => text.trim_start_matches('\u{feff}').trim_ascii_end(),
        Err(error) => return Message::Invalid(None, RpcError::not_utf8(error)),
    };
    let Envelope { jsonrpc, id, method, params, result, error } = match serde_json::from_str(text) {
        Ok(envelope) if text.trim_ascii_start().starts_with('{') => envelope,
        // The text is not an envelope. Parsing it again, as any JSON, shows what it is.
        _ => match serde_json::from_str(text) {
            Ok(Value::Array(_)) => {
                return Message::Batch(serde_json::from_str(text).unwrap_or_default());
            }
            Ok(Value::Object(_)) => {
                return invalid(None, explain!("envelope-key-repeated", "a key is repeated"));
            }
            Ok(_) => return Message::Invalid(None, RpcError::not_an_object()),
            Err(error) => return Message::Invalid(None, RpcError::not_json(&error)),
        },
    };
    // MCP requires an id to be a string or a number, and never null.
    let is_id = |id: &Id| matches!(id.get().as_bytes()[0], b'"' | b'-' | b'0'..=b'9');
    if jsonrpc.is_none_or(|version| version != "2.0") {
        return invalid(
            id.filter(is_id),
            explain!("jsonrpc-version", r#""jsonrpc" must be "2.0""#),
        );
    }
    // A request has an id and a method, a notification only a method, and a response no method.
    match (id, method, result, error) {
        (id, None, _, Some(error)) => {
            Message::Response { id: id.filter(is_id), outcome: Err(error) }
        }
        (Some(id), ..) if !is_id(&id) => {
            invalid(None, explain!("bad-id", r#""id" must be a string or a number"#))
        }
        (id @ Some(_), None, Some(result), _) => Message::Response { id, outcome: Ok(result) },
        (Some(id), Some(Value::String(method)), ..) => {
            Message::Request(RpcRequest { id, method, params })
        }
        (None, Some(Value::String(method)), ..) => Message::Notification { method, params },
        (id, ..) => invalid(id, explain!("bad-method", r#""method" must be a string"#)),
    }
}

/// Says whether a line that a server printed is meant as a message, even if it is a faulty one.
/// Anything else, such as a beginner's `print`, is not.
pub fn is_meant_as_message(line: &[u8]) -> bool {
    type Members = HashMap<String, IgnoredAny>;
    let is_envelope = |members: &Members| {
        let is_ours =
            |key: &String| key.eq_ignore_ascii_case("jsonrpc") || key == "result" || key == "error";
        members.keys().any(is_ours)
    };
    match serde_json::from_slice::<Members>(line) {
        Ok(members) => is_envelope(&members),
        Err(_) => serde_json::from_slice::<Vec<Members>>(line)
            .is_ok_and(|batch| batch.first().is_some_and(|first| first.contains_key("jsonrpc"))),
    }
}

/// Wraps a result, an error or a call in the envelope.
pub fn envelope<'a, T>(id: Option<&'a RawValue>, body: Body<'a, T>) -> Outgoing<'a, T> {
    Outgoing { jsonrpc: "2.0", id, body }
}

pub fn write(id: Option<&RawValue>, body: Body<impl Serialize>) -> Vec<u8> {
    to_json(&envelope(id, body))
}

pub fn notification(method: &str, params: impl Serialize) -> Vec<u8> {
    write(None, Body::Call { method, params })
}

pub fn is_same_id(id: &RawValue, other: &Value) -> bool {
    serde_json::from_str::<Value>(id.get()).is_ok_and(|id| id == *other)
}

/// By default serde reads `"id": null` as no id, and the faulty request would look like a
/// notification.
fn even_if_null<'de, D: Deserializer<'de>>(parser: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(parser).map(Some)
}
