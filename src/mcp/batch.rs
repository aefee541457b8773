//! Handles a batch, which is several messages in one JSON array. Only revision 2025-03-26 allows
//! batches.

use super::caller::Caller;
use super::methods::lifecycle::{agreed_revision, malformed};
use super::reply::{MessageKind, Outcome, Reply};
use super::revision::{self, Revision};
use super::server::Server;
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Message};
use crate::text::explanation::explain;
use serde_json::value::RawValue;
use std::time::{Duration, Instant};

const MAX_MESSAGES: usize = 100;
const MAX_REPLY_MIB: usize = 64;
/// A batch may take only this long, because every other client waits while it runs.
const MAX_DURATION: Duration = Duration::from_secs(2);

/// A batch that is being answered, one message at a time.
pub struct Batch<'a> {
    messages: std::slice::Iter<'a, Box<RawValue>>,
    caller: Caller<'a>,
    started: Instant,
    replies: Vec<Reply>,
    /// If the whole batch is refused, this is the error.
    refusal: Option<RpcError>,
}

impl<'a> Batch<'a> {
    pub fn new(server: &Server, messages: &'a [Box<RawValue>], caller: &Caller<'a>) -> Self {
        let caller = Caller { takes_only_a_reply: true, ..*caller };
        let refusal = check(server, messages.len(), &caller).err();
        Self {
            messages: messages.iter(),
            caller,
            started: Instant::now(),
            replies: Vec::new(),
            refusal,
        }
    }

    /// Gives the next message to handle. One that may not be in a batch is answered here instead.
    pub fn next_message(&mut self, server: &Server) -> Option<(&'a [u8], Caller<'a>)> {
        while self.refusal.is_none() {
            let message = self.messages.next()?.get().as_bytes();
            match refusal(json_rpc::parse(message), self.started) {
                Some((id, error)) => {
                    self.add(malformed(server, &self.caller, id.as_deref(), &error))
                }
                None => return Some((message, self.caller)),
            }
        }
        None
    }

    pub fn add(&mut self, reply: Reply) {
        self.replies.push(reply);
        let bodies = self.replies.iter().flat_map(|reply| &reply.body);
        if bodies.map(|body| body.len()).sum::<usize>() > MAX_REPLY_MIB << 20 {
            self.refusal = Some(RpcError::invalid_request(explain!(
                "batch-too-large",
                "The replies to this batch are larger than {max_reply_mib} MiB. Split the batch.",
                max_reply_mib = MAX_REPLY_MIB
            )));
        }
    }

    pub fn finish(self, server: &Server) -> Reply {
        let mut whole = match &self.refusal {
            Some(error) => malformed(server, &self.caller, None, error),
            None => joined(self.replies),
        };
        whole.summary.kind = MessageKind::Batch;
        whole.summary.method = "batch".to_owned();
        whole
    }
}

fn check(server: &Server, count: usize, caller: &Caller) -> Result<(), RpcError> {
    let revision = Revision::of_caller(caller, agreed_revision(server, caller))?;
    if !revision.has_batches() {
        return Err(RpcError::invalid_request(explain!(
            "no-batches",
            "Revision {revision} of MCP has no batches. Send each message in its own request.",
            revision = revision.0
        )));
    }
    if !(1..=MAX_MESSAGES).contains(&count) {
        let message = explain!(
            "batch-count",
            "This batch has {count} messages. Send 1 to {max_messages}.",
            count,
            max_messages = MAX_MESSAGES
        );
        return Err(RpcError::invalid_request(message));
    }
    Ok(())
}

fn joined(replies: Vec<Reply>) -> Reply {
    let mut whole = Reply::default();
    let mut bodies = Vec::new();
    let mut methods = Vec::new();
    for Reply { body, summary, .. } in replies {
        whole.summary.error = whole.summary.error.or(summary.error);
        whole.summary.is_tool_error |= summary.is_tool_error;
        if !summary.method.is_empty() && !methods.contains(&summary.method) {
            methods.push(summary.method);
        }
        if let Some(body) = body {
            bodies.push(body.whole().into_owned());
        }
    }
    whole.summary.target = Some(methods.join(","));
    // The batch gets HTTP 200 even if some of its requests failed. Otherwise a client might send it
    // again, and repeat the requests that worked.
    if !bodies.is_empty() {
        whole.body = Some([b"[", &bodies.join(&b',')[..], b"]"].concat().into());
        whole.outcome = Outcome::Answered;
    }
    whole
}

fn refusal(message: Message, started: Instant) -> Option<(Option<json_rpc::Id>, RpcError)> {
    let (id, cause) = match message {
        Message::Batch(_) => return Some((None, RpcError::not_an_object())),
        Message::Request(request)
            if request.method == "initialize" || revision::has_metadata(&request.params) =>
        {
            (
                request.id,
                explain!(
                    "not-in-batch",
                    "This request cannot be part of a batch. Send it by itself."
                ),
            )
        }
        Message::Request(request) if started.elapsed() > MAX_DURATION => (
            request.id,
            explain!(
                "batch-too-slow",
                "The batch ran out of time before this request. Send it again."
            ),
        ),
        _ => return None,
    };
    Some((Some(id), RpcError::invalid_request(cause)))
}
