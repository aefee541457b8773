//! Remembers the requests that have no reply yet, and finds the one that a reply answers.

use super::faults::SentRequest;
use super::sender::Sender;
use serde_json::Value;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MAX_PENDING: usize = 1000;

#[derive(Default)]
pub struct PendingRequests {
    awaited: VecDeque<Awaited>,
}

#[derive(Clone)]
pub struct Awaited {
    pub sender: Sender,
    pub request: SentRequest,
    pub sent_at: Instant,
    /// This is true once we no longer count on a reply: it was cancelled, is late, or was faulty.
    is_overdue: bool,
    /// The request itself, if it is not in the diagram yet.
    pub unshown: Option<Vec<u8>>,
}

impl Awaited {
    /// A subscription's reply comes only when it ends, so it is never due.
    fn is_due(&self) -> bool {
        !self.is_overdue && self.request.method != "subscriptions/listen"
    }

    /// Gives a clone, which takes over `unshown` so that the request is shown only once.
    fn make_overdue(&mut self) -> Self {
        self.is_overdue = true;
        let unshown = self.unshown.take();
        Self { unshown, ..self.clone() }
    }
}

impl PendingRequests {
    pub fn add(&mut self, sender: &Sender, request: &Value, body: &[u8]) {
        if self.awaited.len() == MAX_PENDING {
            self.awaited.pop_front();
        }
        self.awaited.push_back(Awaited {
            sender: sender.clone(),
            request: SentRequest::of(request, sender.revision.as_deref()),
            sent_at: Instant::now(),
            is_overdue: false,
            unshown: if sender.is_background { Some(body.to_vec()) } else { None },
        });
    }

    pub fn cancel(&mut self, sender: &Sender, id: &Value) {
        for awaited in &mut self.awaited {
            if awaited.request.id == *id && awaited.sender.session == sender.session {
                awaited.is_overdue = true;
            }
        }
    }

    pub fn is_any_due(&self) -> bool {
        self.awaited.iter().any(Awaited::is_due)
    }

    pub fn is_awaited(&self, route: &str) -> bool {
        self.awaited.iter().any(|awaited| awaited.sender.route == route)
    }

    /// Stops waiting for the replies on a route, and says whether any was still due.
    pub fn give_up(&mut self, route: &str) -> bool {
        let mut was_due = false;
        while let Some(index) = self.awaited.iter().position(|each| each.sender.route == route) {
            let Some(awaited) = self.awaited.remove(index) else { break };
            was_due |= !awaited.is_overdue;
        }
        was_due
    }

    /// Gives a request that has waited for longer than `timeout`. Each is given only once.
    pub fn next_late(&mut self, timeout: Duration) -> Option<Awaited> {
        let mut all = self.awaited.iter_mut();
        all.find(|each| each.is_due() && each.sent_at.elapsed() > timeout)
            .map(Awaited::make_overdue)
    }

    /// Finds the request that a reply answers. A reply with a wrong id is taken to be for the only
    /// request that it can be for. That request stays, in case its real reply is still to come.
    pub fn take(&mut self, route: &str, id: &Value) -> Option<Awaited> {
        let is_it = |awaited: &Awaited| awaited.sender.route == route && awaited.request.id == *id;
        if let Some(index) = self.awaited.iter().position(is_it) {
            return self.awaited.remove(index);
        }
        let mut due =
            self.awaited.iter_mut().filter(|each| each.sender.route == route && !each.is_overdue);
        match (due.next(), due.next()) {
            (Some(only), None) => Some(only.make_overdue()),
            _ => None,
        }
    }
}
