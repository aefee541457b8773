//! The outcome of one message. The transport sends its body and logs its summary.

use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Body, Id};
use crate::text::reply_bytes::ReplyBytes;
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Reply {
    pub body: Option<ReplyBytes>,
    pub outcome: Outcome,
    pub summary: Summary,
}

#[derive(Default)]
pub enum Outcome {
    /// The request was well formed. The body is its result or its error.
    Answered,
    /// The request was an `initialize`, which began the session with this id.
    Initialized(String),
    /// The message was a notification or a response, so the reply has no body.
    #[default]
    Accepted,
    /// The channel stays open, and the rest of the reply goes to the outbox later.
    Open,
    Malformed,
    /// The server does not know the method, or does not know the session.
    NotFound,
    RateLimited,
    /// The request needs these scopes, which are separated by spaces.
    Forbidden(String),
}

/// What the log and the explorer's trace say about a message.
#[derive(Clone, Default)]
pub struct Summary {
    pub kind: MessageKind,
    /// The method of the request. For a batch, it is the word `batch`.
    pub method: String,
    pub id: Option<Id>,
    pub target: Option<String>,
    /// What the client calls itself, if this message says.
    pub client: Option<String>,
    pub error: Option<i32>,
    /// This is true when the result is a tool's, and has `isError`.
    pub is_tool_error: bool,
    /// This is true when the result asks the client a question.
    pub is_question: bool,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageKind {
    /// The HTTP request held no valid JSON-RPC message.
    #[default]
    Http,
    Request,
    Notification,
    Answer,
    Batch,
    /// `--inspect` saw something that is not a message, such as a crash.
    Event,
}

impl Reply {
    pub fn answered(body: ReplyBytes) -> Self {
        Self { body: Some(body), outcome: Outcome::Answered, ..Self::default() }
    }

    pub fn later() -> Self {
        Self { outcome: Outcome::Open, ..Self::default() }
    }

    pub fn accepted(kind: MessageKind, method: String) -> Self {
        Self { summary: Summary { kind, method, ..Summary::default() }, ..Self::default() }
    }

    pub fn failed(id: Option<&RawValue>, error: &RpcError, outcome: Outcome) -> Self {
        let summary = Summary { error: Some(error.code), ..Summary::default() };
        Self { body: Some(json_rpc::write(id, Body::Failure { error }).into()), outcome, summary }
    }
}
