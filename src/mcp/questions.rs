//! Sends a handler's questions to the client, and takes the answers.
//!
//! With a handshake, a question is a request of the server's, and the call waits in `pending`:
//!
//! ```text
//! ← {"id":"7f…","method":"elicitation/create","params":{"message":"Sure?", …}}
//! → {"id":"7f…","result":{"action":"accept","content":{"sure":true}}}
//! ```
//!
//! From 2026-07-28 the question is the call's result, and the client calls again:
//!
//! ```text
//! ← {"result":{"resultType":"input_required","inputRequests":{"confirm":{…}},"requestState":"7f…"}}
//! → {"method":"tools/call","params":{…,"inputResponses":{"confirm":{…}},"requestState":"7f…"}}
//! ```

use super::caller::{Caller, Outbox};
use super::incoming::Incoming;
use super::methods::lifecycle::malformed;
use super::reply::{MessageKind, Outcome, Reply};
use super::revision::{ResultKind, target_of};
use super::server::Server;
use super::state::pending::{CallState, Waiting};
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Body, Id, RpcRequest};
use crate::protocol::messages::Question;
use crate::text::explanation::explain;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn ask(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
    by_key: BTreeMap<String, Question>,
    progress: CallState,
) -> Result<Reply, RpcError> {
    let Incoming { request, caller, revision, .. } = incoming;
    if revision.has_handshake() && caller.takes_only_a_reply {
        return Err(RpcError::invalid_request(explain!(
            "question-needs-stream",
            "This call asks a question, which needs a stream. Send it outside any batch, with \
             'Accept: application/json, text/event-stream'."
        )));
    }
    let keys = by_key.keys().cloned().collect();
    let waiting =
        server.clients.pending.park(request, caller, *revision, progress, keys, outbox)?;
    if !revision.has_handshake() {
        let result = InputRequired { input_requests: by_key, request_state: waiting.state.clone() };
        let mut reply = incoming.reply_as(ResultKind::Question, server, result)?;
        reply.summary.is_question = true;
        return Ok(reply);
    }
    for ((id, _), Question { method, params }) in waiting.open_questions.iter().zip(by_key.values())
    {
        let id = to_raw_value(id).expect("a text is JSON");
        outbox.send(caller.channel, &json_rpc::write(Some(&id), Body::Call { method, params }));
    }
    Ok(Reply::later())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InputRequired {
    input_requests: BTreeMap<String, Question>,
    request_state: String,
}

pub enum Answered<'a> {
    /// The call still waits for other answers, or this answer was refused. The value is the reply
    /// to the client's message.
    NotYet(Reply),
    Fully(Box<ReadyCall<'a>>),
}

/// A call whose questions have all been answered.
pub struct ReadyCall<'a> {
    waiting: Waiting,
    request: RpcRequest,
    caller: Caller<'a>,
}

pub fn take_answer<'a>(
    server: &mut Server,
    id: Option<Id>,
    outcome: Result<Box<RawValue>, Value>,
    caller: &Caller<'a>,
    outbox: &mut dyn Outbox,
) -> Answered<'a> {
    // An error with no id is the client's complaint about one of our messages. We do not reply,
    // because the two sides could then go on complaining for ever.
    let Some(id) = id else { return Answered::NotYet(accepted()) };
    let answer = match outcome {
        Ok(result) => serde_json::from_str(result.get()).unwrap_or_default(),
        Err(error) => {
            json!({ "error": { "message": error["message"].as_str().unwrap_or("it sent an error") } })
        }
    };
    match server.clients.pending.answer(&id, answer, caller, outbox) {
        Ok(Some(waiting)) => {
            let caller = Caller { channel: waiting.channel, takes_only_a_reply: false, ..*caller };
            Answered::Fully(Box::new(ReadyCall { request: waiting.request(), caller, waiting }))
        }
        Ok(None) => Answered::NotYet(accepted()),
        Err(error) => {
            let mut refusal = malformed(server, caller, None, &error);
            refusal.summary.kind = MessageKind::Answer;
            refusal.summary.method = "answer".to_owned();
            Answered::NotYet(refusal)
        }
    }
}

impl ReadyCall<'_> {
    pub fn incoming(&self, server: &Server) -> Incoming<'_> {
        let incoming = Incoming::new(server, &self.request, &self.caller, self.waiting.revision);
        Incoming { resumed: Some(&self.waiting.progress), ..incoming }
    }

    /// Sends the call's `reply` on its own stream, and gives the reply to the client's answer.
    pub fn finish(&self, reply: Reply, outbox: &mut dyn Outbox) -> Reply {
        if !matches!(reply.outcome, Outcome::Open) {
            self.waiting.end(reply.body.as_ref().map(|body| body.whole()).as_deref(), outbox);
        }
        // This is the only log line that can say how the call ended.
        let mut accepted = accepted();
        let request = &self.request;
        accepted.summary.target = target_of(&request.method, &request.params).map(str::to_owned);
        accepted.summary.is_tool_error = reply.summary.is_tool_error;
        accepted
    }
}

fn accepted() -> Reply {
    Reply::accepted(MessageKind::Answer, "answer".to_owned())
}
