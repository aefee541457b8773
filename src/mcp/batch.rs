//! Several messages in one array, which only revision 2025-03-26 allows.

use super::revision::{self, Revision};
use super::{Caller, Outcome, Reply, Server, Summary};
use crate::json::Json;
use crate::rpc::{self, INVALID_REQUEST, Message, Request, RpcError};
use serde_json::value::RawValue;
use std::time::{Duration, Instant};

const MAX_MESSAGES: usize = 100;
const MAX_REPLY_MIB: usize = 64;
/// Every other client waits while a batch runs.
const MAX_DURATION: Duration = Duration::from_secs(2);

impl Server {
    pub(super) fn handle_batch(&mut self, messages: &[&RawValue], caller: &Caller) -> Reply {
        let mut reply =
            self.run_batch(messages, caller).unwrap_or_else(|e| Reply::malformed(None, e));
        reply.summary.method = "batch".to_owned();
        reply
    }

    fn run_batch(&mut self, messages: &[&RawValue], caller: &Caller) -> Result<Reply, RpcError> {
        Revision::of_caller(caller, self.handshake)?.check_batch()?;
        if !(1..=MAX_MESSAGES).contains(&messages.len()) {
            let count = messages.len();
            return Err(invalid(format!(
                "This batch has {count} messages. Send 1 to {MAX_MESSAGES}."
            )));
        }
        let started = Instant::now();
        let (mut bodies, mut size, mut outcome) = (Vec::new(), 0, Outcome::Answered);
        for message in messages {
            let reply = match rpc::parse(message.get()) {
                Message::Request(request) => match refusal(&request, started) {
                    Some(cause) => Reply::malformed(Some(&request.id), invalid(cause)),
                    None => self.handle_message(Message::Request(request), caller),
                },
                other => self.handle_message(other, caller),
            };
            if matches!(reply.outcome, Outcome::RateLimited) {
                outcome = Outcome::RateLimited;
            }
            size += reply.body.as_ref().map_or(0, Json::size);
            if size > MAX_REPLY_MIB << 20 {
                return Err(invalid(format!(
                    "The replies pass {MAX_REPLY_MIB} MiB. Split the batch."
                )));
            }
            bodies.extend(reply.body);
        }
        let (body, outcome) = match bodies.is_empty() {
            true => (None, Outcome::Accepted),
            false => (Some(Json::array(bodies)), outcome),
        };
        Ok(Reply { body, outcome, summary: Summary::default() })
    }
}

fn refusal(request: &Request, started: Instant) -> Option<&'static str> {
    if request.method == "initialize" || revision::has_metadata(request) {
        return Some("This request cannot be part of a batch. Send it by itself.");
    }
    let is_late = started.elapsed() > MAX_DURATION;
    is_late.then_some("The batch ran out of time before this request. Send it again.")
}

fn invalid(message: impl ToString) -> RpcError {
    RpcError::new(INVALID_REQUEST, message)
}
