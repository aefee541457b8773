//! Sends the response to one request. If a handler sends progress or a question first, the response
//! becomes an event stream, and the reply is that stream's last event.

use super::guard::Guard;
use super::hang_up::BegunResponse;
use super::log_and_trace;
use super::message::{Request, Response, Sent};
use super::read_write::write_response;
use super::state::HttpState;
use crate::mcp::{Channel, Outbox};
use crate::sockets::PendingRequest;
use std::time::{Duration, Instant};

/// MCP says that a lost connection does not cancel a request. So we take a client to have given up
/// only if we have kept it waiting for this long.
const LONG_WAIT: Duration = Duration::from_secs(1);

/// One of `pending`, `begun` and `stream` is set, to say how much of the response has been sent.
pub struct Responder<'a> {
    pub http: &'a mut HttpState,
    request: &'a Request,
    guard: &'a Guard,
    started: Instant,
    time_in_line: Duration,
    /// Nothing has been sent yet, which is the usual case.
    pending: Option<PendingRequest>,
    /// The first letters have been sent, to see whether the client is still there.
    begun: Option<BegunResponse>,
    /// The head of an event stream has been sent.
    stream: Option<Sent>,
}

impl<'a> Responder<'a> {
    pub fn new(
        http: &'a mut HttpState,
        pending: PendingRequest,
        request: &'a Request,
        guard: &'a Guard,
    ) -> Self {
        Self {
            http,
            request,
            guard,
            started: pending.started,
            time_in_line: pending.time_in_line(),
            pending: Some(pending),
            begun: None,
            stream: None,
        }
    }

    pub fn respond(mut self, mut response: Response) {
        let sent = if let Some(pending) = self.pending.take() {
            write_response(&mut self.http.listener, pending, &response)
        } else if let Some(begun) = self.begun.take() {
            begun.finish(&mut self.http.listener, &response)
        } else {
            self.end_stream_with(&mut response)
        };
        log_and_trace::record(
            &mut self.http.trace,
            self.request,
            response,
            sent,
            self.started.elapsed(),
        );
    }

    /// Turns the response into an event stream, if nothing of it has been sent yet.
    pub fn begin_stream(&mut self) {
        if let Some(pending) = self.pending.take() {
            // A web page needs the CORS headers to read the stream.
            let head = self.guard.with_cors(self.request, Response::stream());
            self.stream = Some(write_response(&mut self.http.listener, pending, &head));
        }
    }

    /// Sends the reply as the stream's last event, unless the stream must stay open.
    fn end_stream_with(&mut self, response: &mut Response) -> Sent {
        if !response.is_stream {
            self.http.send(self.request.channel, &std::mem::take(&mut response.body).whole());
            self.http.close(self.request.channel);
            response.status = 200;
            response.is_stream = true;
        }
        self.stream.take().expect("the stream has begun")
    }
}

impl Outbox for Responder<'_> {
    fn send(&mut self, channel: Channel, message: &[u8]) {
        if channel == self.request.channel {
            self.begin_stream();
        }
        self.http.send(channel, message);
    }

    fn set_farewell(&mut self, channel: Channel, message: Vec<u8>) {
        self.http.set_farewell(channel, message);
    }

    fn close(&mut self, channel: Channel) {
        self.http.close(channel);
    }

    fn has_gone(&mut self, channel: Channel) -> bool {
        if channel == self.request.channel {
            self.begin_stream();
        }
        self.http.has_gone(channel)
    }

    fn has_given_up(&mut self, channel: Channel, for_lock: Duration) -> bool {
        if channel != self.request.channel || self.time_in_line + for_lock <= LONG_WAIT {
            return false;
        }
        if let Some(pending) = self.pending.take() {
            self.begun = Some(BegunResponse::on(pending));
        }
        match &self.begun {
            Some(begun) => begun.has_hung_up,
            None => self.has_gone(channel),
        }
    }

    fn is_open(&self, channel: Channel) -> bool {
        self.http.is_open(channel)
    }
}
