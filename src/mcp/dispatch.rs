//! The one way into the protocol, for every transport, and the one `match` of its methods.

use super::batch;
use super::caller::{Caller, Outbox};
use super::incoming::{Incoming, summarized};
use super::methods::completion;
use super::methods::lifecycle;
use super::methods::prompts;
use super::methods::resources;
use super::methods::subscriptions;
use super::methods::tools;
use super::reply::{Outcome, Reply};
use super::revision::Revision;
use super::run_handler;
use super::server::Server;
use crate::api::scopes_of;
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Message, RpcRequest};
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Gives the direct reply. CallState, questions and the replies that had to wait go to the outbox.
pub fn handle(
    server: &mut Server,
    bytes: &[u8],
    caller: &Caller,
    outbox: &mut dyn Outbox,
) -> Reply {
    match json_rpc::parse(bytes) {
        Message::Request(request) => {
            let reply = handle_request(server, &request, caller, outbox);
            summarized(reply, request)
        }
        Message::Notification { method, params } => {
            lifecycle::on_notification(server, method, &params, caller, outbox)
        }
        Message::Response { id, outcome } => {
            run_handler::on_answer(server, id, outcome, caller, outbox, answer)
        }
        Message::Batch(messages) => batch::run(server, &messages, caller, outbox, handle),
        Message::Invalid(id, error) => lifecycle::malformed(server, caller, id.as_deref(), &error),
    }
}

fn handle_request(
    server: &mut Server,
    request: &RpcRequest,
    caller: &Caller,
    outbox: &mut dyn Outbox,
) -> Reply {
    match Revision::of_request(request, caller, lifecycle::agreed_revision(server, caller)) {
        Ok(revision) => {
            let data = server.database.for_caller(scopes_of(caller.user));
            answer(server, &Incoming { request, caller, revision, data, resumed: None }, outbox)
        }
        Err(error) => Reply::failed(Some(&request.id), &error, Outcome::Malformed),
    }
}

fn answer(server: &mut Server, incoming: &Incoming, outbox: &mut dyn Outbox) -> Reply {
    // A student's `unwrap` costs this request, and not the server.
    let result = catch_unwind(AssertUnwindSafe(|| dispatch(server, incoming, outbox)));
    result
        .unwrap_or_else(|_| Err(RpcError::panicked()))
        .unwrap_or_else(|error| incoming.fail(error))
}

fn dispatch(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    incoming.require_object_params()?;
    let has_handshake = incoming.revision.has_handshake();
    match incoming.request.method.as_str() {
        "resources/list" => resources::list(server, incoming),
        "resources/templates/list" => resources::list_templates(server, incoming),
        "resources/read" => resources::read(server, incoming, outbox),
        "tools/list" => tools::list(server, incoming),
        "tools/call" => tools::call(server, incoming, outbox),
        "prompts/list" => prompts::list(server, incoming),
        "prompts/get" => prompts::get(server, incoming, outbox),
        "completion/complete" => completion::complete(server, incoming),

        "initialize" if has_handshake => lifecycle::initialize(server, incoming, outbox),
        "ping" if has_handshake => incoming.reply(server, json!({})),
        "logging/setLevel" if has_handshake => lifecycle::set_log_level(server, incoming),
        "resources/subscribe" if has_handshake => subscriptions::subscribe(server, incoming),
        "resources/unsubscribe" if has_handshake => subscriptions::unsubscribe(server, incoming),

        "server/discover" if !has_handshake => lifecycle::discover(server, incoming),
        "subscriptions/listen" if !has_handshake => subscriptions::listen(server, incoming, outbox),

        unknown => Err(incoming.revision.unknown_method(unknown)),
    }
}
