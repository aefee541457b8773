//! Lets a client subscribe to resources, and builds the notifications that it gets when they
//! change.
//!
//! With a handshake, `resources/subscribe` is remembered under the client's session, and the
//! notifications go to its GET stream. Without one, a `subscriptions/listen` request is itself the
//! stream.
//!
//! ```text
//! ← {"method":"notifications/resources/updated","params":{"uri":"mcp://customers"}}
//! ```

use super::data_uri::DataUri;
use super::lists::unknown_resource;
use crate::data::Changes;
use crate::mcp::Server;
use crate::mcp::caller::Outbox;
use crate::mcp::incoming::{Incoming, forbidden};
use crate::mcp::reply::Reply;
use crate::mcp::state::subscribers::{Filter, Listen, Subscriber};
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc;
use crate::text::explanation::explain;
use serde::Deserialize;
use serde_json::json;

const MAX_URIS: usize = 100;
const MAX_URI_BYTES: usize = 1024;

pub fn subscribe(server: &mut Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let uri = incoming.text(&["uri"])?;
    let client = incoming.caller.key();
    require_scopes(server, incoming, uri)?;
    let is_file = name_in(uri).is_some_and(|name| !matches!(incoming.data.find(&name), Ok(None)));
    if !is_file && server.resource_at(uri).is_none() {
        return Err(unknown_resource(server, incoming, uri));
    }
    let mut uris = server.clients.sessions.uris(&client).to_vec();
    if !uris.iter().any(|known| known == uri) {
        uris.push(uri.to_owned());
    }
    check_bounds(&uris)?;
    server.clients.sessions.set_uris(client, uris);
    incoming.reply(server, json!({}))
}

pub fn unsubscribe(server: &mut Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let uri = incoming.text(&["uri"])?;
    let client = incoming.caller.key();
    let others = server
        .clients
        .sessions
        .uris(&client)
        .iter()
        .filter(|known| *known != uri)
        .cloned()
        .collect();
    server.clients.sessions.set_uris(client, others);
    incoming.reply(server, json!({}))
}

pub fn listen(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    let mut filter = Filter::deserialize(&incoming.params()["notifications"]).map_err(|error| {
        let example = r#"{"resourcesListChanged":true,"resourceSubscriptions":["mcp://…"]}"#;
        RpcError::invalid_params(explain!(
            "bad-filter",
            "params.notifications: {error}. Send {example}.",
            error,
            example
        ))
    })?;
    if filter.resources_list_changed == Some(false) {
        filter.resources_list_changed = None;
    }
    let uris = filter.resource_subscriptions.as_deref().unwrap_or_default();
    check_bounds(uris)?;
    for uri in uris {
        require_scopes(server, incoming, uri)?;
    }
    if incoming.request.id.get().len() > MAX_URI_BYTES {
        let message = explain!(
            "id-too-long",
            "The request's id is too long, since every notification repeats it. Keep it to {max_uri_bytes} bytes.",
            max_uri_bytes = MAX_URI_BYTES
        );
        return Err(RpcError::invalid_params(message));
    }
    // MCP requires the first message on the stream to say which notifications the server will send.
    let honoured = json!({ "notifications": filter });
    let subscribers = &mut server.clients.subscribers;
    subscribers.add(
        incoming.caller,
        Some(Listen { id: incoming.request.id.clone(), filter }),
        outbox,
    );
    let subscriber = subscribers.0.last().expect("it was just added");
    outbox.send(
        subscriber.channel,
        &json_rpc::notification(
            "notifications/subscriptions/acknowledged",
            subscriber.tagged(honoured),
        ),
    );
    outbox.set_farewell(subscriber.channel, subscriber.final_response());
    Ok(Reply::later())
}

/// Builds the notifications for one subscriber. `announced` are the URIs that handlers said have
/// changed.
pub fn notifications_for(
    server: &Server,
    subscriber: &Subscriber,
    changes: &Changes,
    announced: &[String],
) -> Vec<Vec<u8>> {
    let data = server.database.for_caller(&subscriber.scopes);
    let (wants_list, uris) = match &subscriber.listen {
        Some(Listen { filter, .. }) => (
            filter.resources_list_changed.is_some(),
            filter.resource_subscriptions.as_deref().unwrap_or_default(),
        ),
        None => (true, server.clients.sessions.uris(&subscriber.client)),
    };
    let is_touched = |uri: &&String| match server.resource_at(uri) {
        Some((index, _))
            if !server.resources[index]
                .scopes
                .iter()
                .all(|scope| subscriber.scopes.contains(scope)) =>
        {
            false
        }
        // The handler of a registered resource may read any table, so any change may affect it.
        found @ Some(_) => {
            announced.iter().any(|other| server.resource_at(other) == found)
                || data.is_changed_for_handlers(changes)
        }
        None => name_in(uri).is_some_and(|name| data.is_changed(&name, changes)),
    };
    let notification = |method, params| json_rpc::notification(method, subscriber.tagged(params));
    let mut notifications = Vec::new();
    if wants_list && changes.list {
        notifications.push(notification("notifications/resources/list_changed", json!({})));
    }
    for uri in uris.iter().filter(is_touched) {
        notifications.push(notification("notifications/resources/updated", json!({ "uri": uri })));
    }
    notifications
}

fn require_scopes(server: &Server, incoming: &Incoming, uri: &str) -> Result<(), RpcError> {
    match (server.resource_at(uri), name_in(uri)) {
        (Some((index, _)), _) => incoming.require_scopes(&server.resources[index].scopes),
        (None, Some(name)) => {
            incoming.data.require_scopes_for(&name).map_err(|missing| forbidden(&missing))
        }
        (None, None) => Ok(()),
    }
}

fn name_in(uri: &str) -> Option<String> {
    Some(DataUri::parse(uri).ok()??.name)
}

fn check_bounds(uris: &[String]) -> Result<(), RpcError> {
    if uris.len() > MAX_URIS || uris.iter().any(|uri| uri.len() > MAX_URI_BYTES) {
        return Err(RpcError::invalid_params(explain!(
            "too-many-uris",
            "A client may subscribe to {max_uris} URIs of up to {max_uri_bytes} bytes each. Subscribe to fewer, or to whole tables.",
            max_uris = MAX_URIS,
            max_uri_bytes = MAX_URI_BYTES
        )));
    }
    Ok(())
}
