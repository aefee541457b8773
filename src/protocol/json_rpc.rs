//! The JSON-RPC 2.0 envelope, in which every MCP message travels. Nothing here knows MCP's methods.
//!
//! ```text
//! → {"jsonrpc":"2.0","id":1,"method":"ping","params":{}}
//! ← {"jsonrpc":"2.0","id":1,"result":{}}
//! ← {"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"…"}}
//! ```

use super::errors::RpcError;
use crate::text::encoding::to_json;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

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

/// Every member that a message may have. `message_in` decides what kind of message they make.
#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    jsonrpc: Value,
    #[serde(default, deserialize_with = "even_if_null")]
    id: Option<Id>,
    #[serde(default)]
    method: Value,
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
    let text = match std::str::from_utf8(bytes) {
        // PowerShell may put a byte-order mark before the JSON.
        Ok(text) => text.trim_start_matches('\u{feff}').trim_ascii_end(),
        Err(error) => return Message::Invalid(None, RpcError::not_utf8(error)),
    };
    let is_one_message = !text.trim_ascii_start().starts_with('[');
    let parsed =
        if is_one_message { serde_json::from_str(text).map(message_in) } else { batch_in(text) };
    parsed.unwrap_or_else(|_| Message::Invalid(None, RpcError::not_an_envelope(text)))
}

fn message_in(envelope: Envelope) -> Message {
    let Envelope { jsonrpc, id, method, params, result, error } = envelope;
    // MCP requires an id to be a string or a number, and never null.
    let has_bad_id = id.as_ref().is_some_and(|id| !is_string_or_number(id));
    let id = if has_bad_id { None } else { id };
    if jsonrpc != "2.0" {
        return Message::Invalid(id, RpcError::wrong_version());
    }

    // A request has a method and an id. A notification has only a method.
    let has_method = !method.is_null();
    if !has_bad_id && let Value::String(method) = method {
        return match id {
            Some(id) => Message::Request(RpcRequest { id, method, params }),
            None => Message::Notification { method, params },
        };
    }
    // A response has no method. An error may lack its id, if the request could not be read.
    if !has_method && let Some(error) = error {
        return Message::Response { id, outcome: Err(error) };
    }
    if !has_method
        && id.is_some()
        && let Some(result) = result
    {
        return Message::Response { id, outcome: Ok(result) };
    }
    Message::Invalid(id, if has_bad_id { RpcError::bad_id() } else { RpcError::bad_method() })
}

fn batch_in(text: &str) -> serde_json::Result<Message> {
    // A `RawValue` has no limit on nesting, so this first checks the whole text as a `Value`.
    serde_json::from_str::<Value>(text)?;
    Ok(Message::Batch(serde_json::from_str(text)?))
}

fn is_string_or_number(id: &RawValue) -> bool {
    id.get().starts_with(|first: char| first == '"' || first == '-' || first.is_ascii_digit())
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
