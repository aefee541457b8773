//! The open channels on which clients wait to hear of changes.

use crate::api::scopes_of;
use crate::mcp::caller::{Caller, Channel, ClientKey, Outbox};
use crate::protocol::json_rpc::{self, Body, Id};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_STREAMS: usize = 200;

/// The list is in order of age, with the oldest first.
#[derive(Default)]
pub struct Subscribers(pub Vec<Subscriber>);

pub struct Subscriber {
    pub channel: Channel,
    pub client: ClientKey,
    pub scopes: Vec<String>,
    /// This is `None` for a session's GET stream, which gets notifications for the URIs that the
    /// session has subscribed to.
    pub listen: Option<Listen>,
    pub has_session_id: bool,
    owns_channel: bool,
}

/// An open `subscriptions/listen` request.
pub struct Listen {
    pub id: Id,
    pub filter: Filter,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Filter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources_list_changed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_subscriptions: Option<Vec<String>>,
}

/// The parameters of a message to a subscriber, with the id of the `listen` that it belongs to.
#[derive(Serialize)]
pub struct Tagged<'a> {
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    tag: Option<Tag<'a>>,
    #[serde(flatten)]
    params: Value,
}

#[derive(Serialize)]
struct Tag<'a> {
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    id: &'a Id,
}

impl Subscribers {
    pub fn add_session(&mut self, caller: &Caller, outbox: &mut dyn Outbox) {
        self.0.retain(|other| other.channel != caller.channel || other.listen.is_some());
        self.add(caller, None, outbox);
    }

    pub fn add(&mut self, caller: &Caller, listen: Option<Listen>, outbox: &mut dyn Outbox) {
        self.0.push(Subscriber {
            channel: caller.channel,
            client: caller.key(),
            scopes: scopes_of(caller.user).to_vec(),
            owns_channel: caller.owns_its_channel() || listen.is_none() && caller.address.is_some(),
            has_session_id: caller.session.is_some(),
            listen,
        });
        // The session on stdout does not count towards the limit, because stdout cannot be closed.
        let is_stream =
            |subscriber: &Subscriber| subscriber.owns_channel || subscriber.listen.is_some();
        if self.0.iter().filter(|subscriber| is_stream(subscriber)).count() > MAX_STREAMS {
            let oldest = self.0.iter().position(is_stream).expect("there are many");
            self.0.remove(oldest).end(outbox);
        }
    }

    /// Ends a `listen` request on stdio. Over HTTP, the client closes the connection instead.
    pub fn cancel(&mut self, caller: &Caller, request_id: &Value) {
        let is_it = |listen: &Listen| json_rpc::is_same_id(&listen.id, request_id);
        self.0.retain(|subscriber| {
            subscriber.channel != caller.channel || !subscriber.listen.as_ref().is_some_and(is_it)
        });
    }
}

impl Subscriber {
    pub fn tagged(&self, params: Value) -> Tagged<'_> {
        Tagged { tag: self.listen.as_ref().map(|listen| Tag { id: &listen.id }), params }
    }

    /// Builds the response that tells a client that its `listen` request is over.
    pub fn final_response(&self) -> Vec<u8> {
        let result = self.tagged(json!({ "resultType": "complete" }));
        json_rpc::write(self.listen.as_ref().map(|listen| &*listen.id), Body::Success { result })
    }

    fn end(self, outbox: &mut dyn Outbox) {
        if let Some(Listen { id, .. }) = &self.listen {
            outbox.send(self.channel, &self.final_response());
            if !self.owns_channel {
                let params = self.tagged(json!({ "requestId": id }));
                outbox
                    .send(self.channel, &json_rpc::notification("notifications/cancelled", params));
            }
        }
        if self.owns_channel {
            outbox.close(self.channel);
        }
    }
}
