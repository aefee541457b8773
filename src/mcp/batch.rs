//! Several messages in one array, which only one revision allows.

use super::caller::{Caller, Outbox};
use super::methods::lifecycle::{agreed_revision, malformed};
use super::reply::{MessageKind, Outcome, Reply};
use super::revision::{self, Revision};
use super::server::Server;
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Message};
use serde_json::value::RawValue;
use std::time::{Duration, Instant};

const MAX_MESSAGES: usize = 100;
const MAX_REPLY_MIB: usize = 64;
/// Every other client waits while a batch runs.
const MAX_DURATION: Duration = Duration::from_secs(2);

type Handle = fn(&mut Server, &[u8], &Caller, &mut dyn Outbox) -> Reply;

pub fn run(
    server: &mut Server,
    messages: &[Box<RawValue>],
    caller: &Caller,
    outbox: &mut dyn Outbox,
    handle: Handle,
) -> Reply {
    let caller = Caller { takes_only_a_reply: true, ..*caller };
    let reply = run_each(server, messages, &caller, outbox, handle);
    let mut reply = reply.unwrap_or_else(|error| malformed(server, &caller, None, &error));
    (reply.summary.kind, reply.summary.method) = (MessageKind::Batch, "batch".to_owned());
    reply
}

fn run_each(
    server: &mut Server,
    messages: &[Box<RawValue>],
    caller: &Caller,
    outbox: &mut dyn Outbox,
    handle: Handle,
) -> Result<Reply, RpcError> {
    let revision = Revision::of_caller(caller, agreed_revision(server, caller))?;
    if !revision.has_batches() {
        return Err(RpcError::invalid_request(format!(
            "Revision {} has no batches. Send each message by itself.",
            revision.0
        )));
    }
    if !(1..=MAX_MESSAGES).contains(&messages.len()) {
        return Err(RpcError::invalid_request(format!(
            "This batch has {} messages. Send 1 to {MAX_MESSAGES}.",
            messages.len()
        )));
    }
    let (started, mut whole, mut bodies, mut methods) =
        (Instant::now(), Reply::default(), Vec::new(), Vec::new());
    for message in messages.iter().map(|message| message.get().as_bytes()) {
        let Reply { body, summary, .. } = match refusal(json_rpc::parse(message), started) {
            Some((id, error)) => malformed(server, caller, id.as_deref(), &error),
            None => handle(server, message, caller, outbox),
        };
        whole.summary.error = whole.summary.error.or(summary.error);
        whole.summary.is_tool_error |= summary.is_tool_error;
        methods.extend(
            Some(summary.method).filter(|method| !method.is_empty() && !methods.contains(method)),
        );
        bodies.extend(body.map(|body| body.whole().into_owned()));
        if bodies.iter().map(Vec::len).sum::<usize>() > MAX_REPLY_MIB << 20 {
            return Err(RpcError::invalid_request(format!(
                "The replies pass {MAX_REPLY_MIB} MiB. Split the batch."
            )));
        }
    }
    whole.summary.target = Some(methods.join(","));
    // Whatever became of each request, the batch is answered: a retry would repeat those that ran.
    if !bodies.is_empty() {
        (whole.body, whole.outcome) =
            (Some([b"[", &bodies.join(&b',')[..], b"]"].concat().into()), Outcome::Answered);
    }
    Ok(whole)
}

fn refusal(message: Message, started: Instant) -> Option<(Option<json_rpc::Id>, RpcError)> {
    let (id, cause) = match message {
        Message::Batch(_) => return Some((None, RpcError::not_a_request("it is not an object"))),
        Message::Request(request)
            if request.method == "initialize" || revision::has_metadata(&request.params) =>
        {
            (request.id, "This request cannot be part of a batch. Send it by itself.")
        }
        Message::Request(request) if started.elapsed() > MAX_DURATION => {
            (request.id, "The batch ran out of time before this request. Send it again.")
        }
        _ => return None,
    };
    Some((Some(id), RpcError::invalid_request(cause)))
}
