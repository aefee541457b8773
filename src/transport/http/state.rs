//! What the HTTP transport keeps from one request to the next. As an outbox, it sends messages on the
//! responses that have stayed open, which are called event streams.

use crate::api::User;
use crate::explorer::Trace;
use crate::logging;
use crate::mcp::{Channel, Outbox};
use crate::sockets::Listener;
use std::collections::HashMap;

pub struct HttpState {
    pub listener: Listener,
    pub trace: Trace,
    /// Each HTTP+SSE session's channel and user.
    sse_streams: HashMap<String, (Channel, Option<String>)>,
}

impl HttpState {
    pub fn new(listener: Listener) -> Self {
        Self { listener, trace: Trace::default(), sse_streams: HashMap::new() }
    }

    /// Adds the messages that were sent on streams to the trace.
    pub fn update_trace(&mut self) {
        self.trace.place_messages();
        self.trace.forget_closed_streams(|channel| self.listener.open_responses.is_open(channel));
    }

    /// Tells a client of HTTP+SSE the `endpoint` to which it must POST, and remembers its stream.
    pub fn start_sse(
        &mut self,
        channel: Channel,
        session: &str,
        user: Option<&User>,
        endpoint: &str,
    ) {
        self.listener.open_responses.send_event(channel, "endpoint", endpoint.as_bytes());
        self.sse_streams.retain(|_, (channel, _)| self.listener.open_responses.is_open(*channel));
        self.sse_streams.insert(session.to_owned(), (channel, user.map(|user| user.name.clone())));
    }

    pub fn sse_stream(&self, session: &str, user: Option<&User>) -> Option<Channel> {
        let (channel, owner) = self.sse_streams.get(session)?;
        let is_owner = owner.as_ref() == user.map(|user| &user.name);
        if is_owner && self.is_open(*channel) { Some(*channel) } else { None }
    }
}

impl Outbox for HttpState {
    fn send(&mut self, channel: Channel, message: &[u8]) {
        if self.listener.open_responses.send_event(channel, "message", message) {
            logging::messages(&[], message, None);
            self.trace.record_message(channel, message);
        }
    }

    fn set_farewell(&mut self, channel: Channel, message: Vec<u8>) {
        self.listener.open_responses.set_farewell(channel, message);
    }

    fn close(&mut self, channel: Channel) {
        self.listener.open_responses.end_stream(channel);
    }

    /// We learn that a client has left only when a write to it fails, so this writes a comment.
    fn has_gone(&mut self, channel: Channel) -> bool {
        self.listener.open_responses.probe(channel);
        !self.is_open(channel)
    }

    fn is_open(&self, channel: Channel) -> bool {
        self.listener.open_responses.is_open(channel)
    }
}
