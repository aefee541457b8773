//! How a client and the server meet: `initialize`, or `server/discover` in its place.
//!
//! ```text
//! → {"method":"initialize","params":{"protocolVersion":"2025-11-25", …}}
//! ← {"result":{"protocolVersion":"2025-11-25","serverInfo":{…},"capabilities":{…}}}
//! ```

use crate::api::{ClientCapabilities, Level};
use crate::mcp::Server;
use crate::mcp::caller::{Caller, Outbox};
use crate::mcp::incoming::{Incoming, info_of};
use crate::mcp::reply::{MessageKind, Outcome, Reply};
use crate::mcp::revision::{self, ResultKind, Revision, ServerInfo};
use crate::mcp::state::session::Declared;
use crate::protocol::apps;
use crate::protocol::errors::RpcError;
use crate::query::tables_in_brief;
use crate::security::random::unguessable_id;
use crate::text::explanation::explain;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub fn initialize(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    // MCP requires `protocolVersion`, but a request that is typed by hand may leave it out.
    let is_bare = incoming.caller.headers.is_none_or(|headers| headers.version.is_none());
    let revision = if is_bare && incoming.params()["protocolVersion"].is_null() {
        revision::LAST_WITH_HANDSHAKE
    } else {
        Revision::negotiate(incoming.text(&["protocolVersion"])?)
    };
    let capabilities = ClientCapabilities::declared_in(&incoming.params()["capabilities"]);
    let new_session = unguessable_id();
    let mut caller = *incoming.caller;
    if caller.owns_its_channel() {
        caller.session = Some(&new_session)
    } else {
        server.clients.subscribers.add_session(&caller, outbox)
    }
    let sessions = &mut server.clients.sessions;
    sessions.declare(&caller, Declared { revision: Some(revision), capabilities, log_level: None });
    sessions.has_handshake = true;
    server.database.reload_now();

    let result = InitializeResult {
        protocol_version: revision.0,
        server_info: info_of(server),
        offer: offer(server, incoming),
    };
    Ok(Reply { outcome: Outcome::Initialized(new_session), ..incoming.reply(server, result)? })
}

pub fn discover(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let result =
        DiscoverResult { supported_versions: &revision::SUPPORTED, offer: offer(server, incoming) };
    incoming.reply_as(ResultKind::Cacheable, server, result)
}

pub fn set_log_level(server: &mut Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let level = Level::deserialize(json!(incoming.text(&["level"])?));
    let level = level.map_err(|error| {
        RpcError::invalid_params(explain!(
            "bad-log-level",
            "{place}: {error}. Send a level such as info.",
            place = "params.level",
            error
        ))
    })?;
    let sessions = &mut server.clients.sessions;
    sessions.declare(
        incoming.caller,
        Declared { log_level: Some(level), ..sessions.declared(incoming.caller) },
    );
    incoming.reply(server, json!({}))
}

pub fn on_notification(
    server: &mut Server,
    method: String,
    params: &Value,
    caller: &Caller,
    outbox: &mut dyn Outbox,
) -> Reply {
    if let Err(error) = Revision::of_caller(caller, None) {
        return malformed(server, caller, None, &error);
    }
    if method == "notifications/cancelled" {
        server.clients.subscribers.cancel(caller, &params["requestId"]);
        server.clients.pending.cancel(caller, &params["requestId"], outbox);
    }
    Reply::accepted(MessageKind::Notification, method)
}

pub fn malformed(
    server: &Server,
    caller: &Caller,
    id: Option<&RawValue>,
    error: &RpcError,
) -> Reply {
    let version = caller.headers.and_then(|headers| headers.version);
    let version = version.or(agreed_revision(server, caller).map(|revision| revision.0));
    let mut reply =
        Reply::failed(id.or(revision::id_of_no_request(version)), error, Outcome::Malformed);
    reply.summary.id = id.map(RawValue::to_owned);
    reply
}

/// Gives the revision that `initialize` agreed on, for a request that has no header to name one.
pub fn agreed_revision(server: &Server, caller: &Caller) -> Option<Revision> {
    // Over HTTP, only a session id shows whose `initialize` it was.
    if caller.headers.is_some_and(|headers| headers.version.is_some() || caller.session.is_none()) {
        return None;
    }
    server.clients.sessions.declared(caller).revision
}

/// Gives the server's capabilities and instructions. Tools and prompts are fixed once the server
/// runs, so only resources announce changes.
fn offer(server: &Server, incoming: &Incoming) -> Offer {
    let capabilities = json!({
        "resources": { "subscribe": true, "listChanged": true },
        "tools": {},
        "prompts": {},
        "completions": {},
        "logging": {},
        "extensions": apps::declaration(),
    });
    let mut instructions = server.instructions.clone();
    if server.lists_tables_in_instructions
        && let Some(text) = &mut instructions
    {
        *text += &tables_in_brief(&incoming.data);
    }
    Offer { capabilities, instructions }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InitializeResult<'a> {
    protocol_version: &'a str,
    server_info: ServerInfo<'a>,
    #[serde(flatten)]
    offer: Offer,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DiscoverResult<'a> {
    supported_versions: &'a [&'a str],
    #[serde(flatten)]
    offer: Offer,
}

#[derive(Serialize)]
struct Offer {
    capabilities: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<String>,
}
