//! The HTTP headers that MCP asks a client to send.

use crate::mcp::revision::{self, STATELESS};
use serde_json::Value;

pub type HeaderList = Vec<(String, String)>;

/// `request` is the method and the parameters of the message, if it has a method.
pub fn mcp_headers(
    token: Option<&str>,
    session: Option<&str>,
    revision: Option<&str>,
    request: Option<(&str, &Value)>,
) -> HeaderList {
    // From 2026-07-28, headers repeat the method and its target, so that a proxy can route by them.
    let request = if revision == Some(STATELESS.0) { request } else { None };
    let target = request.and_then(|(method, params)| revision::target_of(method, params));
    let mut headers = Vec::new();
    for (name, value) in [
        ("Content-Type", Some("application/json".to_owned())),
        ("Accept", Some("application/json, text/event-stream".to_owned())),
        ("Authorization", token.map(|token| format!("Bearer {token}"))),
        ("Mcp-Session-Id", session.map(str::to_owned)),
        ("MCP-Protocol-Version", revision.map(str::to_owned)),
        ("Mcp-Method", request.map(|(method, _)| method.to_owned())),
        ("Mcp-Name", target.map(header_value)),
    ] {
        if let Some(value) = value {
            headers.push((name.to_owned(), value));
        }
    }
    headers
}

/// From 2026-07-28, a tool's schema can mark an argument with `x-mcp-header`. The client must then
/// repeat that argument in a header.
pub fn argument_headers(schema: &Value, arguments: &Value) -> HeaderList {
    let mut headers = Vec::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_graphic() && c != ':');
        match (property["x-mcp-header"].as_str().filter(is_name), &arguments[key]) {
            (_, Value::Null) => {}
            (None, inner) => headers.extend(argument_headers(property, inner)),
            (Some(name), Value::String(text)) => {
                headers.push((format!("Mcp-Param-{name}"), header_value(text)))
            }
            (Some(name), other) => headers.push((format!("Mcp-Param-{name}"), other.to_string())),
        }
    }
    headers
}

fn header_value(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_graphic()) && !text.starts_with("=?") {
        text.to_owned()
    } else {
        revision::encoded_name(text)
    }
}
