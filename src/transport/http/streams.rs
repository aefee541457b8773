//! Responses that stay open, so that the server can speak first when a file changes.
//! A stream is only a socket in a list: it needs no thread.

use super::message::Request;
use super::socket::Events;
use crate::data::Changes;
use crate::explorer::trace::shortened;
use crate::json::Json;
use crate::mcp::{Audience, MAX_STREAMS, Server};
use std::collections::{HashSet, VecDeque};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// Writing is the only way to learn that a client has gone.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Streams {
    /// Newest first.
    open: VecDeque<Stream>,
    kept_alive_at: Instant,
}

struct Stream {
    /// The request that opened it.
    request: Request,
    audience: Audience,
    events: Events,
}

impl Streams {
    pub fn new() -> Self {
        Self { open: VecDeque::new(), kept_alive_at: Instant::now() }
    }

    pub fn add(&mut self, request: Request, audience: Audience, events: Events) {
        self.open.push_front(Stream { request: shortened(request), audience, events });
        if self.open.len() > MAX_STREAMS {
            self.end(MAX_STREAMS);
        }
    }

    /// A connection's replies go out in order, so one behind an open stream would wait forever.
    pub fn end_on_connection(&mut self, peer: SocketAddr) {
        if let Some(index) = self.open.iter().position(|stream| stream.request.peer == peer) {
            self.end(index);
        }
    }

    pub fn announce(
        &mut self,
        server: &Server,
        changes: &Changes,
        mut on_sent: impl FnMut(&Request, &Json),
    ) {
        if changes.files.is_empty() && !changes.list {
            return;
        }
        // A session with several streams must hear each message on only one of them.
        let mut told = HashSet::new();
        self.open.retain_mut(|Stream { request, audience, events }| {
            let session = match audience {
                Audience::Session(_) => request.header("Mcp-Session-Id").map(str::to_owned),
                Audience::Listener(_) => None,
            };
            if session.as_ref().is_some_and(|session| told.contains(session)) {
                return true;
            }
            let messages = server.notifications(audience, changes);
            let is_alive = messages.iter().all(|message| events.send(message).is_ok());
            if is_alive {
                messages.iter().for_each(|message| on_sent(request, message));
                told.extend(session);
            }
            is_alive
        });
    }

    pub fn keep_alive(&mut self) {
        if self.kept_alive_at.elapsed() >= KEEP_ALIVE_INTERVAL {
            self.open.retain_mut(|stream| stream.events.send_comment().is_ok());
            self.kept_alive_at = Instant::now();
        }
    }

    fn end(&mut self, index: usize) {
        if let Some(stream) = self.open.remove(index) {
            stream.events.end(stream.audience.farewell());
        }
    }
}
