//! What came of one message, for its transport to send and to log.

use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Body, Id};
use crate::protocol::reply_bytes::ReplyBytes;
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Reply {
    pub body: Option<ReplyBytes>,
    pub outcome: Outcome,
    pub summary: Summary,
}

#[derive(Default)]
pub enum Outcome {
    /// The body is a result, or an error from a request that was in order.
    Answered,
    /// As `Answered`, for an `initialize` that began this session.
    Initialized(String),
    /// A notification or a response, so there is no body.
    #[default]
    Accepted,
    /// The channel stays open: the rest goes to the outbox, later.
    Open,
    Malformed,
    /// The method, or the session.
    NotFound,
    RateLimited,
    /// It needs these scopes, with spaces between them.
    Forbidden(String),
}

/// For the log and the trace.
#[derive(Clone, Default)]
pub struct Summary {
    pub kind: MessageKind,
    /// For a batch, `batch`.
    pub method: String,
    pub id: Option<Id>,
    pub target: Option<String>,
    /// What the client calls itself, if this message says.
    pub client: Option<String>,
    pub error: Option<i32>,
    /// The result is a tool's, with `isError`.
    pub is_tool_error: bool,
    /// The result is a question.
    pub is_question: bool,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageKind {
    /// It never reached the protocol, or made no sense there.
    #[default]
    Http,
    Request,
    Notification,
    Answer,
    Batch,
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
