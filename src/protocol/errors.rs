//! The `error` member of a JSON-RPC response, and the codes that it can have.

use serde::Serialize;
use serde_json::{Value, json};
use std::str::Utf8Error;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const RESOURCE_NOT_FOUND: i32 = -32002;
/// MCP defines no code for the next three errors, and asks servers to choose codes outside
/// JSON-RPC's own range. We use the HTTP status as the code.
pub const FORBIDDEN: i32 = 403;
pub const SESSION_ENDED: i32 = 404;
pub const RATE_LIMITED: i32 = 429;

pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
pub const TOO_LARGE: &str = "The message is larger than 1 MiB. Send a smaller one.";
pub const FORGOTTEN: &str = "The server has restarted or forgotten this session, so it cannot ask \
                             your client a question. Initialize again, and repeat the call.";
const EXAMPLE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

#[derive(Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

impl RpcError {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), data: None }
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }

    pub fn invalid_request(message: impl ToString) -> Self {
        Self::new(INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl ToString) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub fn not_found(uri: &str, message: String) -> Self {
        Self::new(RESOURCE_NOT_FOUND, message).with_data(json!({ "uri": uri }))
    }

    pub fn not_a_request(cause: &str) -> Self {
        Self::invalid_request(format!(
            "Not a JSON-RPC request: {cause}. A request looks like {EXAMPLE}."
        ))
    }

    pub fn not_json(error: &serde_json::Error) -> Self {
        let fix = format!(
            "Send JSON such as {EXAMPLE}, and check that your shell keeps the double quotes"
        );
        Self::new(PARSE_ERROR, format!("The message is not JSON: {error}. {fix}."))
    }

    pub fn not_utf8(error: Utf8Error) -> Self {
        let fix = "Send UTF-8. In PowerShell, use -ContentType 'application/json; charset=utf-8'";
        Self::new(PARSE_ERROR, format!("The message is not UTF-8: {error}. {fix}."))
    }

    pub fn panicked() -> Self {
        let fix = "return an error there with ? in place of unwrap";
        Self::new(
            INTERNAL_ERROR,
            format!("The handler panicked. The server's log has the file and line: {fix}."),
        )
    }
}
