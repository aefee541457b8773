//! Keeps track of the requests that are being answered, and of the event streams that are open.
//!
//! Requests come in rounds of at most a millisecond. A round's responses are written together at
//! its end, and logged after that. This wakes the clients less often, which makes small reads much
//! faster.

use super::guard::Guard;
use super::log_and_trace::record;
use super::message::{Request, Response};
use super::read_write::write_response;
use super::socket::{Connection, Listener};
use crate::api::User;
use crate::explorer::Trace;
use crate::logging;
use crate::mcp::{Channel, Outbox};
use std::collections::HashMap;
use std::time::Instant;

pub struct Connections<'a> {
    pub listener: Listener,
    guard: &'a Guard,
    trace: Trace,
    current: Option<Current>,
    answered: Vec<Answered>,
    /// Each HTTP+SSE session's channel and user.
    sse_streams: HashMap<String, (Channel, Option<String>)>,
}

/// The request that is being answered.
struct Current {
    channel: Channel,
    started: Instant,
    /// If the request comes from a web page, a stream needs these CORS headers for the page to read
    /// it.
    stream_head: Option<Response>,
    state: State,
}

enum State {
    Unsent(Box<Connection>),
    Sent { head: Vec<u8>, is_delivered: bool },
}

struct Answered {
    request: Request,
    response: Response,
    started: Instant,
    state: State,
}

impl<'a> Connections<'a> {
    pub fn new(listener: Listener, guard: &'a Guard) -> Self {
        Self {
            listener,
            guard,
            trace: Trace::default(),
            current: None,
            answered: Vec::new(),
            sse_streams: HashMap::new(),
        }
    }

    /// Gives `None` at the end of each round.
    pub fn next_request(&mut self) -> Option<Connection> {
        if self.answered.is_empty() {
            self.trace.place_messages();
        }
        let next = self.listener.next_request();
        // The finished responses must not wait while we read somebody's slow upload.
        if next.as_ref().is_none_or(Connection::may_keep_us_waiting) {
            self.finish_round();
        }
        next
    }

    pub fn begin(&mut self, request: &Request, connection: Connection) {
        let stream_head =
            request.header("Origin").map(|_| self.guard.with_cors(request, Response::stream()));
        let (channel, started) = (request.channel, connection.started);
        let state = State::Unsent(Box::new(connection));
        self.current = Some(Current { channel, started, stream_head, state });
    }

    pub fn respond(&mut self, request: Request, mut response: Response) {
        let has_begun = matches!(self.current, Some(Current { state: State::Sent { .. }, .. }));
        if response.is_stream {
            self.begin_stream(request.channel);
        } else if has_begun {
            // Progress made the response a stream, so the reply is that stream's last event.
            self.send(request.channel, &std::mem::take(&mut response.body).whole());
            self.close(request.channel);
            (response.status, response.is_stream) = (200, true);
        }
        let Current { started, state, .. } =
            self.current.take().expect("a request is being answered");
        self.answered.push(Answered { request, response, started, state });
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn start_sse(
        &mut self,
        channel: Channel,
        session: &str,
        user: Option<&User>,
        endpoint: &str,
    ) {
        self.begin_stream(channel);
        self.listener.open_responses.send_event(channel, "endpoint", endpoint.as_bytes());
        self.sse_streams.retain(|_, (channel, _)| self.listener.open_responses.is_open(*channel));
        self.sse_streams.insert(session.to_owned(), (channel, user.map(|user| user.name.clone())));
    }

    pub fn sse_stream(&self, session: &str, user: Option<&User>) -> Option<Channel> {
        let (channel, owner) = self.sse_streams.get(session)?;
        (owner.as_ref() == user.map(|user| &user.name) && self.is_open(*channel))
            .then_some(*channel)
    }

    /// Turns the response on this channel into an event stream, if nothing has been sent on it yet.
    fn begin_stream(&mut self, channel: Channel) {
        let Some(mut current) = self.current.take_if(|current| current.channel == channel) else {
            return;
        };
        let head = current.stream_head.take().unwrap_or_else(Response::stream);
        current.state = current.state.sent(&mut self.listener, &head);
        self.current = Some(current);
    }

    fn finish_round(&mut self) {
        let mut sent = Vec::with_capacity(self.answered.len());
        for Answered { request, response, started, state } in self.answered.drain(..) {
            let state = state.sent(&mut self.listener, &response);
            sent.push((request, response, state, started.elapsed()));
        }
        for (request, response, state, duration) in sent {
            let State::Sent { head, is_delivered } = state else { continue };
            record(&mut self.trace, request, response, &head, duration, is_delivered);
        }
        self.trace.place_messages();
        self.trace.forget_closed_streams(|channel| self.listener.open_responses.is_open(channel));
    }
}

impl State {
    fn sent(self, listener: &mut Listener, response: &Response) -> Self {
        match self {
            Self::Unsent(connection) => {
                let (head, is_delivered) = write_response(listener, *connection, response);
                Self::Sent { head, is_delivered }
            }
            sent => sent,
        }
    }
}

impl Outbox for Connections<'_> {
    fn send(&mut self, channel: Channel, message: &[u8]) {
        self.begin_stream(channel);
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

    /// Only a failed write shows that a client has gone, so this writes a comment on its stream.
    fn has_gone(&mut self, channel: Channel) -> bool {
        self.begin_stream(channel);
        self.listener.open_responses.probe(channel);
        !self.is_open(channel)
    }

    fn is_open(&self, channel: Channel) -> bool {
        self.listener.open_responses.is_open(channel)
    }
}
