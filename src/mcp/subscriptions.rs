//! Who wants to hear that a resource changed, and what they are told.
//!
//! With a handshake, `resources/subscribe` is remembered under the client's session, and the news
//! goes to its GET stream. Without one, a `subscriptions/listen` request is itself the stream.
//!
//! ```text
//! ← {"method":"notifications/resources/updated","params":{"uri":"mcp://customers"}}
//! ```

use super::uri::DataUri;
use super::{Caller, Server};
use crate::data::Changes;
use crate::json::Json;
use crate::quoting::clip;
use crate::rpc::{self, Id, Request, RpcError};
use serde::Deserialize;
use serde_json::Value;
use std::collections::VecDeque;

pub const MAX_STREAMS: usize = 200;
const MAX_SESSIONS: usize = 500;
const MAX_URIS: usize = 100;
const MAX_URI_BYTES: usize = 1024;
const MAX_LABEL_CHARS: usize = 128;
const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

/// The far end of a stream.
pub enum Audience {
    Session(String),
    Listener(Listener),
}

/// An open `subscriptions/listen` request.
pub struct Listener {
    id: Id,
    filter: Filter,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Filter {
    resources_list_changed: Option<bool>,
    resource_subscriptions: Option<Vec<String>>,
}

/// Each session's URIs. The session that subscribed longest ago comes first.
#[derive(Default)]
pub struct Sessions(VecDeque<(String, Vec<String>)>);

impl Server {
    pub(super) fn subscribe(
        &mut self,
        request: &Request,
        caller: &Caller,
    ) -> Result<Json, RpcError> {
        let uri = request.text(&["uri"])?;
        let is_file = name_in(uri).is_some_and(|name| !matches!(self.data.find(&name), Ok(None)));
        if !is_file && self.registered_at(uri).is_none() {
            return Err(self.unknown_resource(uri));
        }
        let label = caller.label();
        let mut uris = self.sessions.uris(&label).to_vec();
        if !uris.iter().any(|known| known == uri) {
            uris.push(uri.to_owned());
        }
        check_bounds(&uris)?;
        self.sessions.replace(label, uris);
        Ok(Json::object())
    }

    pub(super) fn unsubscribe(
        &mut self,
        request: &Request,
        caller: &Caller,
    ) -> Result<Json, RpcError> {
        let (uri, label) = (request.text(&["uri"])?, caller.label());
        let others =
            self.sessions.uris(&label).iter().filter(|known| *known != uri).cloned().collect();
        self.sessions.replace(label, others);
        Ok(Json::object())
    }

    pub(crate) fn notifications(&self, audience: &Audience, changes: &Changes) -> Vec<Json> {
        let (wants_list, uris, params) = match audience {
            Audience::Session(label) => (true, self.sessions.uris(label), Json::object()),
            Audience::Listener(listener) => {
                (listener.wants_list(), listener.uris(), listener.tag())
            }
        };
        let updated = uris.iter().filter(|uri| self.is_touched(uri, changes)).map(|uri| {
            rpc::notification("notifications/resources/updated", params.clone().with("uri", uri))
        });
        let list_changed = (wants_list && changes.list)
            .then(|| rpc::notification("notifications/resources/list_changed", params.clone()));
        list_changed.into_iter().chain(updated).collect()
    }

    fn is_touched(&self, uri: &str, changes: &Changes) -> bool {
        match self.registered_at(uri) {
            // Its closure may read any table.
            Some(_) => !changes.files.is_empty(),
            None => name_in(uri).is_some_and(|name| self.data.is_changed(&name, changes)),
        }
    }
}

impl Caller<'_> {
    /// A session id is only a label. A hand-typed request has none, and goes by its address.
    pub fn label(&self) -> String {
        match (self.headers.and_then(|headers| headers.session), self.address) {
            (Some(session), _) => clip(session, MAX_LABEL_CHARS),
            (None, address) => address.map(|address| address.to_string()).unwrap_or_default(),
        }
    }
}

impl Audience {
    /// The stream's last message, when it is the server that ends it.
    pub fn farewell(&self) -> Option<Json> {
        let Self::Listener(listener) = self else { return None };
        Some(rpc::response(Some(&listener.id), Ok(listener.tag().with("resultType", "complete"))))
    }

    pub fn was_opened_by(&self, request_id: &Value) -> bool {
        let Self::Listener(listener) = self else { return false };
        serde_json::from_str::<Value>(listener.id.get()).is_ok_and(|id| id == *request_id)
    }
}

impl Listener {
    pub(super) fn new(request: &Request) -> Result<Self, RpcError> {
        let filter = Filter::deserialize(&request.params["notifications"]).map_err(|error| {
            let example = r#"{"resourcesListChanged":true,"resourceSubscriptions":["mcp://…"]}"#;
            RpcError::invalid_params(format!("params.notifications: {error}. Send {example}."))
        })?;
        let listener = Self { id: request.id.clone(), filter };
        check_bounds(listener.uris())?;
        if listener.id.get().len() > MAX_URI_BYTES {
            let message =
                format!("Every notification repeats the id. Keep it to {MAX_URI_BYTES} bytes.");
            return Err(RpcError::invalid_params(message));
        }
        Ok(listener)
    }

    /// The stream's first message. It repeats the part of the filter that the server honours.
    pub(super) fn acknowledgement(&self) -> Json {
        let honoured = Json::object()
            .with_some("resourcesListChanged", self.wants_list().then_some(true))
            .with_some("resourceSubscriptions", self.filter.resource_subscriptions.as_ref());
        let params = self.tag().with_json("notifications", honoured);
        rpc::notification("notifications/subscriptions/acknowledged", params)
    }

    fn tag(&self) -> Json {
        Json::object().with_json("_meta", Json::object().with(SUBSCRIPTION_KEY, &self.id))
    }

    fn wants_list(&self) -> bool {
        self.filter.resources_list_changed == Some(true)
    }

    fn uris(&self) -> &[String] {
        self.filter.resource_subscriptions.as_deref().unwrap_or_default()
    }
}

impl Sessions {
    fn uris(&self, label: &str) -> &[String] {
        self.0.iter().find(|(known, _)| known == label).map_or(&[], |(_, uris)| uris)
    }

    fn replace(&mut self, label: String, uris: Vec<String>) {
        self.0.retain(|(known, _)| *known != label);
        if !uris.is_empty() {
            self.0.push_back((label, uris));
        }
        if self.0.len() > MAX_SESSIONS {
            self.0.pop_front();
        }
    }
}

fn name_in(uri: &str) -> Option<String> {
    Some(DataUri::parse(uri).ok()??.name)
}

fn check_bounds(uris: &[String]) -> Result<(), RpcError> {
    if uris.len() > MAX_URIS || uris.iter().any(|uri| uri.len() > MAX_URI_BYTES) {
        return Err(RpcError::invalid_params(format!(
            "A client may follow {MAX_URIS} URIs of up to {MAX_URI_BYTES} bytes. Follow fewer, or whole tables."
        )));
    }
    Ok(())
}
