//! Remembers the requests that have no reply yet, and finds the one that a server's message is about.
//!
//! A request that was cancelled or ignored stays here, because its reply may still come. Its id is
//! in use until then.

use super::faults::{self, SentRequest};
use super::sender::Sender;
use super::swaps::{Edits, SUBSCRIPTION, Tag, envelope_of, part_at};
use crate::classroom::verify::outline::{checked, in_full, outline_of};
use crate::data::{JsonKind, JsonSlice};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// This is more than the calls that all processes together may have open.
const MAX_PENDING: usize = 4000;
const MAX_QUESTIONS: usize = 100;

#[derive(Default)]
pub struct PendingRequests {
    awaited: VecDeque<Awaited>,
    swaps: u32,
}

#[derive(Clone)]
pub struct Awaited {
    pub sender: Sender,
    pub request: SentRequest,
    pub id: Tag,
    pub token: Tag,
    pub sent_at: Instant,
    /// A batch has an entry for each of its requests, and one with no id for the whole.
    pub is_in_batch: bool,
    /// When it was sent, last made progress, or had a question answered.
    moved_at: Instant,
    /// The ids of the server's questions that its client has yet to answer.
    questions: Vec<Value>,
    /// This is true once nobody waits for the reply.
    is_abandoned: bool,
    /// This is true once the diagram has said that the reply is late.
    is_late: bool,
    /// The request itself, if it is not in the diagram yet.
    pub unshown: Option<Vec<u8>>,
}

impl Awaited {
    /// A subscription's reply comes only when it ends, so it does not count as running.
    fn is_running(&self) -> bool {
        !self.is_abandoned && !self.is_in_batch && self.request.method != "subscriptions/listen"
    }

    /// Over HTTP, the messages of one session travel on several routes.
    fn is_near(&self, sender: &Sender) -> bool {
        self.sender.route == sender.route
            || sender.session.is_some() && self.sender.session == sender.session
    }

    fn came_with(&self, sender: &Sender) -> bool {
        self.sender.channel == sender.channel && self.sender.route == sender.route
    }

    /// Puts back the client's own id and token in a message about this request.
    pub fn swap_back(&self, message: &mut String) {
        let mut edits = Edits::default();
        edits.swap_back(message, JsonSlice(message.trim()), &self.id, &self.token);
        edits.apply(message);
    }

    /// Gives a clone, which takes over `unshown` so that the request is shown only once.
    fn for_showing(&mut self) -> Self {
        let unshown = self.unshown.take();
        Self { unshown, ..self.clone() }
    }
}

impl PendingRequests {
    /// Notes what a client has sent. It gives the swaps that a stdio server needs.
    pub fn client_sent(&mut self, sender: &Sender, body: &[u8]) -> Edits {
        let text = std::str::from_utf8(body).unwrap_or_default();
        let whole = serde_json::from_str::<&RawValue>(text)
            .map_or(JsonSlice::NULL, |json| JsonSlice(json.get()));
        let is_in_batch = whole.kind() == JsonKind::List;
        let items =
            if is_in_batch { whole.items().take(MAX_PENDING).collect() } else { vec![whole] };
        let mut edits = Edits::default();
        let mut needs_reply = false;
        for item in items {
            let message = checked(item.0).map_or_else(|_| envelope_of(item), in_full);
            if message["method"] == "notifications/cancelled"
                && let Some(part) = part_at(item, &["params", "requestId"])
                && let Some(id) = self.cancel(sender, &message["params"]["requestId"])
                && id.is_swapped()
            {
                edits.replace(text, part, id.value.to_string());
            }
            if !faults::needs_reply(&message) {
                if message.get("method").is_none() {
                    self.close_question(sender, &message["id"]);
                }
                continue;
            }
            needs_reply = true;
            if body.is_empty() || is_in_batch && message["id"].is_null() {
                continue;
            }
            let mut tags = [Tag::default(), Tag::default()];
            for (which, path) in
                [&["id"][..], &["params", "_meta", "progressToken"]].iter().enumerate()
            {
                let Some(part) = part_at(item, path) else { continue };
                let tag = &mut tags[which];
                *tag = Tag::of(&outline_of(part.0.as_bytes()));
                let collides = |each: &Awaited, tag: &Tag| {
                    [&each.id, &each.token][which].matches(tag) && each.sender.route == sender.route
                };
                while sender.process.is_some()
                    && self.awaited.iter().any(|each| collides(each, tag))
                {
                    self.swaps = self.swaps.wrapping_add(1);
                    *tag = Tag::in_place_of(part, self.swaps);
                }
                if tag.is_swapped() {
                    edits.replace(text, part, tag.value.to_string());
                }
            }
            self.add(sender, &message, tags, if is_in_batch { None } else { Some(body) });
        }
        if is_in_batch && needs_reply {
            self.add(sender, &json!({ "method": "batch" }), Default::default(), Some(body));
        }
        edits
    }

    /// A request in a batch has no `body` of its own.
    fn add(
        &mut self,
        sender: &Sender,
        request: &Value,
        [id, token]: [Tag; 2],
        body: Option<&[u8]>,
    ) {
        if self.awaited.len() == MAX_PENDING {
            let spare = self.awaited.iter().position(|each| each.is_abandoned || each.is_in_batch);
            self.awaited.remove(spare.unwrap_or(0));
        }
        self.awaited.push_back(Awaited {
            sender: sender.clone(),
            request: SentRequest::of(request, sender.revision.as_deref()),
            id,
            token,
            sent_at: Instant::now(),
            is_in_batch: body.is_none(),
            moved_at: Instant::now(),
            questions: Vec::new(),
            is_abandoned: false,
            is_late: false,
            unshown: if sender.is_background { body.map(<[u8]>::to_vec) } else { None },
        });
    }

    /// Gives the id by which the server knows the request that its client has cancelled.
    fn cancel(&mut self, sender: &Sender, id: &Value) -> Option<Tag> {
        let is_it = |each: &&mut Awaited| {
            each.request.id == *id && !each.is_abandoned && each.is_near(sender)
        };
        let cancelled = self.awaited.iter_mut().rfind(is_it)?;
        cancelled.is_abandoned = true;
        let id = cancelled.id.clone();
        let sender = cancelled.sender.clone();
        self.settle(&sender);
        Some(id)
    }

    /// Stops waiting for what came in one message, and gives the id by which the server knows it.
    pub fn abandon(&mut self, sender: &Sender) -> Option<Value> {
        let mut id = None;
        for each in self.awaited.iter_mut().filter(|each| each.came_with(sender)) {
            each.is_abandoned = true;
            id = Some(each.id.value.clone());
        }
        id
    }

    /// Says whether nothing more is due for one message. If so, it forgets the batch that it was.
    pub fn settle(&mut self, sender: &Sender) -> bool {
        let is_due =
            |each: &Awaited| each.came_with(sender) && each.is_in_batch && !each.is_abandoned;
        if self.awaited.iter().any(is_due) {
            return false;
        }
        self.awaited.retain(|each| !each.came_with(sender) || !each.id.value.is_null());
        true
    }

    pub fn is_any_due(&self) -> bool {
        self.awaited.iter().any(|each| each.is_running() && !each.is_late)
    }

    pub fn is_awaited(&self, route: &str) -> bool {
        self.awaited.iter().any(|awaited| awaited.sender.route == route)
    }

    /// Stops waiting for the replies on a route, and says whether any was still due.
    pub fn give_up(&mut self, route: &str) -> bool {
        let was_due =
            self.awaited.iter().any(|each| each.sender.route == route && !each.is_abandoned);
        self.awaited.retain(|each| each.sender.route != route);
        was_due
    }

    /// Gives a request for which nothing has happened for `timeout`. Each is given only once.
    pub fn next_late(&mut self, timeout: Duration) -> Option<Awaited> {
        let late = self.awaited.iter_mut().find(|each| {
            each.is_running()
                && !each.is_late
                && each.questions.is_empty()
                && each.moved_at.elapsed() > timeout
        })?;
        late.is_late = true;
        Some(late.for_showing())
    }

    /// Finds the request that a reply answers. A reply with no id answers the latest message that
    /// had none, which is a batch or was not valid.
    pub fn take(&mut self, sender: &Sender, id: &Value) -> Option<Awaited> {
        let tag = Tag::of(id);
        let is_it = |each: &Awaited| {
            each.sender.route == sender.route && (each.id.matches(&tag) || each.id.value == *id)
        };
        if let Some(index) = self.awaited.iter().rposition(is_it) {
            return self.awaited.remove(index);
        }
        // An HTTP response belongs to its request, whatever its id. That request stays, in case its
        // real reply is still to come.
        let is_its = |each: &&mut Awaited| {
            sender.process.is_none()
                && each.came_with(sender)
                && !each.is_abandoned
                && !each.is_in_batch
        };
        let request = self.awaited.iter_mut().find(is_its)?;
        request.is_abandoned = true;
        Some(request.for_showing())
    }

    /// Notes a server's notification or question, and gives the request that it belongs to.
    pub fn server_sent(&mut self, sender: &Sender, message: &Value) -> Option<Awaited> {
        let params = &message["params"];
        let token = Tag::of(&params["progressToken"]);
        let mut subscription = Tag::of(&params["_meta"][SUBSCRIPTION]);
        if message["method"] == "notifications/cancelled" {
            self.close_question(sender, &params["requestId"]);
            subscription = Tag::of(&params["requestId"]);
        }
        let mut owner = None;
        for each in self.awaited.iter_mut().filter(|each| each.is_near(sender)) {
            if each.questions.len() < MAX_QUESTIONS {
                each.questions.extend(message.get("id").cloned());
            }
            if each.token.matches(&token)
                || each.id.matches(&subscription) && each.request.method == "subscriptions/listen"
            {
                owner = Some(Awaited { unshown: None, ..each.clone() });
            }
        }
        if let Some(owner) = &owner {
            for each in self.awaited.iter_mut().filter(|each| each.came_with(&owner.sender)) {
                each.moved_at = Instant::now();
            }
        } else if sender.is_shared && token.key.is_none() && subscription.key.is_none() {
            // In 2026-07-28, a server logs only for the requests that ask it to.
            let is_log = message["method"] == "notifications/message";
            let only = self.only_running(sender, is_log).or(self.only_running(sender, false));
            // The message does not name this request, so it has nothing to swap back.
            return only.map(|only| Awaited { id: Tag::default(), ..only.clone() });
        }
        owner
    }

    /// Gives the request that is running on a route, if there is just one.
    pub fn only_running(&self, sender: &Sender, must_want_logs: bool) -> Option<&Awaited> {
        let mut running = self.awaited.iter().filter(|each| {
            each.sender.route == sender.route
                && each.is_running()
                && (each.request.wants_logs || !must_want_logs)
        });
        let first = running.next();
        if running.next().is_none() { first } else { None }
    }

    fn close_question(&mut self, sender: &Sender, id: &Value) {
        for each in &mut self.awaited {
            if each.is_near(sender) && each.questions.contains(id) {
                each.questions.retain(|open| open != id);
                each.moved_at = Instant::now();
            }
        }
    }
}
