//! The `error` member of a JSON-RPC response, and the codes that it can have.

use crate::text::explanation::{Explanation, explain};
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
const EXAMPLE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

#[derive(Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

impl RpcError {
    /// Makes an error of ours. Its `data` has the explanation's code and values.
    pub fn new(code: i32, explanation: Explanation) -> Self {
        Self::in_words(code, explanation.to_string()).with_data("explanation", json!(explanation))
    }

    /// Makes an error from a plain message, such as one that a handler wrote.
    pub fn in_words(code: i32, message: String) -> Self {
        Self { code, message, data: None }
    }

    pub fn with_data(mut self, key: &str, value: Value) -> Self {
        self.data.get_or_insert_default()[key] = value;
        self
    }

    pub fn invalid_request(explanation: Explanation) -> Self {
        Self::new(INVALID_REQUEST, explanation)
    }

    pub fn invalid_params(explanation: Explanation) -> Self {
        Self::new(INVALID_PARAMS, explanation)
    }

    pub fn not_found(uri: &str, explanation: Explanation) -> Self {
        Self::new(RESOURCE_NOT_FOUND, explanation).with_data("uri", json!(uri))
    }

    pub fn not_a_request(cause: Explanation) -> Self {
        Self::invalid_request(explain!(
            "not-a-request",
            "Not a JSON-RPC request: {cause}. A request looks like {example}.",
            cause,
            example = EXAMPLE
        ))
    }

    /// Says why a text could not be read as an envelope. Parsing it again, as any JSON, shows that.
    pub fn not_an_envelope(text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(serde_json::Value::Object(_)) => {
                Self::not_a_request(explain!("envelope-key-repeated", "a key is repeated"))
            }
            Ok(_) => Self::not_an_object(),
            Err(error) => Self::not_json(&error),
        }
    }

    pub fn wrong_version() -> Self {
        Self::not_a_request(explain!("jsonrpc-version", r#""jsonrpc" must be "2.0""#))
    }

    pub fn bad_id() -> Self {
        Self::not_a_request(explain!("bad-id", r#""id" must be a string or a number"#))
    }

    pub fn bad_method() -> Self {
        Self::not_a_request(explain!("bad-method", r#""method" must be a string"#))
    }

    pub fn not_an_object() -> Self {
        Self::not_a_request(explain!("not-an-object", "it is not an object"))
    }

    pub fn not_json(error: &serde_json::Error) -> Self {
        let fix = explain!(
            "send-json",
            "Send JSON such as {example}, and check that your shell keeps the double quotes.",
            example = EXAMPLE
        );
        Self::new(PARSE_ERROR, not_json(error).followed_by([fix]))
    }

    pub fn not_utf8(error: Utf8Error) -> Self {
        Self::new(
            PARSE_ERROR,
            explain!(
                "message-not-utf8",
                "The message is not UTF-8: {error}. Send UTF-8. In PowerShell, use -ContentType 'application/json; charset=utf-8'.",
                error,
            ),
        )
    }
}

pub fn not_json(error: &serde_json::Error) -> Explanation {
    let text = error.to_string();
    let line = error.line();
    let column = error.column();
    let error = text.rsplit_once(" at line ").map_or(&*text, |(start, _)| start);
    explain!(
        "not-json",
        "The message is not JSON: {error} at line {line} column {column}.",
        error,
        line,
        column
    )
}

pub fn too_large() -> Explanation {
    explain!("too-large", "The message is larger than 1 MiB. Send a smaller one.")
}

pub fn forgotten() -> Explanation {
    explain!(
        "session-forgotten",
        "The server has restarted or forgotten this session, so it cannot ask your client a question. \
         Initialize again, and repeat the call.",
    )
}

pub fn panicked() -> Explanation {
    explain!(
        "panicked",
        "The handler panicked. The server's log has the file and line: return an error there with ? in place of unwrap."
    )
}
