//! Every message from every transport enters the protocol here, through [`handle`].

use super::batch::Batch;
use super::caller::{Caller, Outbox};
use super::incoming::{Incoming, summarized};
use super::methods::{completion, lifecycle, lists, prompts, resources, subscriptions, tools};
use super::questions::{self, Answered};
use super::reply::{Outcome, Reply};
use super::revision::Revision;
use super::server::Server;
use crate::protocol::errors::{INTERNAL_ERROR, RpcError, panicked};
use crate::protocol::json_rpc::{self, Message};
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Gives the direct reply to one message. Progress, questions and late replies go to the outbox.
pub fn handle(
    server: &mut Server,
    bytes: &[u8],
    caller: &Caller,
    outbox: &mut dyn Outbox,
) -> Reply {
    match json_rpc::parse(bytes) {
        Message::Request(request) => {
            // MCP has several versions, called revisions, and each client chooses one.
            let agreed = lifecycle::agreed_revision(server, caller);
            let reply = match Revision::of_request(&request, caller, agreed) {
                Ok(revision) => {
                    answer(server, &Incoming::new(server, &request, caller, revision), outbox)
                }
                Err(error) => Reply::failed(Some(&request.id), &error, Outcome::Malformed),
            };
            summarized(reply, request)
        }
        // JSON-RPC forbids a reply to a notification, even one that the server does not know.
        Message::Notification { method, params } => {
            lifecycle::on_notification(server, method, &params, caller, outbox)
        }
        // A response from the client answers a question that a handler asked. That call now goes on.
        Message::Response { id, outcome } => {
            match questions::take_answer(server, id, outcome, caller, outbox) {
                Answered::NotYet(reply) => reply,
                Answered::Fully(call) => {
                    let reply = answer(server, &call.incoming(server), outbox);
                    call.finish(reply, outbox)
                }
            }
        }
        Message::Batch(messages) => {
            let mut batch = Batch::new(server, &messages, caller);
            while let Some((message, caller)) = batch.next_message(server) {
                batch.add(handle(server, message, &caller, outbox));
            }
            batch.finish(server)
        }
        Message::Invalid(id, error) => lifecycle::malformed(server, caller, id.as_deref(), &error),
    }
}

/// JSON-RPC requires exactly one response to every request: a result, or else an error.
fn answer(server: &mut Server, incoming: &Incoming, outbox: &mut dyn Outbox) -> Reply {
    // If a student's handler panics, this request fails and the server goes on.
    match catch_unwind(AssertUnwindSafe(|| dispatch(server, incoming, outbox))) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => incoming.fail(error),
        Err(_) => incoming.fail(RpcError::new(INTERNAL_ERROR, panicked())),
    }
}

fn dispatch(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    incoming.require_object_params()?;
    let has_handshake = incoming.revision.has_handshake();
    match incoming.request.method.as_str() {
        // A server offers resources to read, tools to call and prompts to use. Each kind has a list.
        "resources/list" => lists::resources(server, incoming),
        "resources/templates/list" => lists::templates(server, incoming),
        "resources/read" => resources::read(server, incoming, outbox),
        "tools/list" => lists::tools(server, incoming),
        "tools/call" => tools::call(server, incoming, outbox),
        "prompts/list" => lists::prompts(server, incoming),
        "prompts/get" => prompts::get(server, incoming, outbox),
        "completion/complete" => completion::complete(server, incoming),

        // Up to revision 2025-11-25, a client begins with `initialize`, which is the handshake.
        "initialize" if has_handshake => lifecycle::initialize(server, incoming, outbox),
        "ping" if has_handshake => incoming.reply(server, json!({})),
        "logging/setLevel" if has_handshake => lifecycle::set_log_level(server, incoming),
        "resources/subscribe" if has_handshake => subscriptions::subscribe(server, incoming),
        "resources/unsubscribe" if has_handshake => subscriptions::unsubscribe(server, incoming),

        // Revision 2026-07-28 has no handshake, and has these two methods in place of those.
        "server/discover" if !has_handshake => lifecycle::discover(server, incoming),
        "subscriptions/listen" if !has_handshake => subscriptions::listen(server, incoming, outbox),

        // JSON-RPC requires the error -32601 for any other method.
        unknown => Err(incoming.revision.unknown_method(unknown)),
    }
}
