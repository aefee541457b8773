//! Sends the messages that are not a request's direct reply, such as progress. Each is an event on a
//! response that stays open, which is called an event stream.

use super::guard::Guard;
use super::hang_up::BegunResponse;
use super::message::{Request, Response};
use super::read_write::{Sent, write_response};
use crate::api::User;
use crate::explorer::Trace;
use crate::logging;
use crate::mcp::{Channel, Outbox};
use crate::sockets::{Connection, Listener};
use std::collections::HashMap;
use std::time::Duration;

/// MCP says that a lost connection does not cancel a request. So we take a client to have given up
/// only if we have kept it waiting for this long.
const LONG_WAIT: Duration = Duration::from_secs(1);

pub struct Streams {
    pub listener: Listener,
    pub trace: Trace,
    current: Option<Current>,
    /// Each HTTP+SSE session's channel and user.
    sse_streams: HashMap<String, (Channel, Option<String>)>,
}

/// The request that is being answered.
struct Current {
    channel: Channel,
    /// If the request comes from a web page, a stream needs these CORS headers for the page to read
    /// it.
    stream_head: Option<Response>,
    held: Held,
    time_in_line: Duration,
}

/// What has become of a request's connection while it was being answered.
enum Held {
    Unused(Box<Connection>),
    /// We have sent the first letters of the response, to see whether the client is still there.
    Begun(BegunResponse),
    /// The response has become an event stream, and its head is sent.
    Streaming(Sent),
}

impl Streams {
    pub fn new(listener: Listener) -> Self {
        Self { listener, trace: Trace::default(), current: None, sse_streams: HashMap::new() }
    }

    pub fn hold(&mut self, connection: Connection, request: &Request, guard: &Guard) {
        let stream_head =
            request.header("Origin").map(|_| guard.with_cors(request, Response::stream()));
        let time_in_line = connection.time_in_line();
        let held = Held::Unused(Box::new(connection));
        self.current = Some(Current { channel: request.channel, stream_head, held, time_in_line });
    }

    /// Writes the response. If progress has made it a stream, the reply is that stream's last event.
    pub fn respond(&mut self, response: &mut Response) -> Sent {
        if let Some(Current { channel, held: Held::Streaming(_), .. }) = self.current
            && !response.is_stream
        {
            self.send(channel, &std::mem::take(&mut response.body).whole());
            self.close(channel);
            (response.status, response.is_stream) = (200, true);
        }
        match self.current.take().expect("a request is being answered").held {
            Held::Unused(connection) => write_response(&mut self.listener, *connection, response),
            Held::Begun(begun) => begun.finish(&mut self.listener, response),
            Held::Streaming(sent) => sent,
        }
    }

    /// Adds the messages that were sent on streams to the trace.
    pub fn update_trace(&mut self) {
        self.trace.place_messages();
        self.trace.forget_closed_streams(|channel| self.listener.open_responses.is_open(channel));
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
        if let Held::Unused(connection) = current.held {
            let head = current.stream_head.take().unwrap_or_else(Response::stream);
            current.held = Held::Streaming(write_response(&mut self.listener, *connection, &head));
        }
        self.current = Some(current);
    }
}

impl Outbox for Streams {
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

    /// We learn that a client has left only when a write to it fails, so this writes a comment.
    fn has_gone(&mut self, channel: Channel) -> bool {
        self.begin_stream(channel);
        self.listener.open_responses.probe(channel);
        !self.is_open(channel)
    }

    fn has_given_up(&mut self, channel: Channel, for_lock: Duration) -> bool {
        let has_waited_long = |current: &mut Current| {
            current.channel == channel && current.time_in_line + for_lock > LONG_WAIT
        };
        let Some(mut current) = self.current.take_if(has_waited_long) else { return false };
        if let Held::Unused(connection) = current.held {
            current.held = Held::Begun(BegunResponse::on(*connection));
        }
        match &self.current.insert(current).held {
            Held::Begun(begun) => begun.has_hung_up,
            _ => self.has_gone(channel),
        }
    }

    fn is_open(&self, channel: Channel) -> bool {
        self.listener.open_responses.is_open(channel)
    }
}
