//! One request from tiny_http that has no response yet, with what we need to know to write one.

use super::body::{self, BodyState};
use super::open_responses::{Channel, Framing};
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use tiny_http::HTTPVersion;

/// We tell clients that they may reuse a connection for 2 s. The read timeout counts from the
/// request, so that is only safe if we reply within this time.
const REUSABLE_FOR: Duration = Duration::from_millis(800);

const CLOSE: &str = "Connection: close";

pub struct PendingRequest {
    pub raw: tiny_http::Request,
    pub(super) peer: SocketAddr,
    pub(super) channel: Channel,
    pub(super) body: BodyState,
    /// The earliest time at which the request can have arrived. It is `None` if its connection
    /// must not be used again.
    pub(super) since: Option<Instant>,
    /// How long the loop had waited for uploads, in all, when the request arrived.
    pub(super) uploading: Duration,
    /// When the loop began to work on the request.
    pub started: Instant,
}

impl PendingRequest {
    /// Gives the client's address, and the number by which an outbox finds this response.
    pub fn origin(&self) -> (SocketAddr, Channel) {
        (self.peer, self.channel)
    }

    /// Says whether the client has yet to send the request's body.
    pub fn may_keep_us_waiting(&self) -> bool {
        body::is_still_to_come(&self.raw)
    }

    /// Gives the longest time that the request can have waited in line.
    pub fn time_in_line(&self) -> Duration {
        self.since.map_or(Duration::ZERO, |since| self.started.saturating_duration_since(since))
    }

    pub fn is_body_read(&self) -> bool {
        matches!(self.body, BodyState::Read | BodyState::Unframed)
    }

    /// Says how an event stream is sent. It is `None` for any other response.
    pub fn framing(&self, is_stream: bool) -> Option<Framing> {
        if !is_stream {
            return None;
        }
        let has_chunks = *self.raw.http_version() >= HTTPVersion(1, 1);
        Some(if has_chunks { Framing::Chunked } else { Framing::Bare })
    }

    /// Gives the headers that tell the client whether it may use the connection again.
    pub fn reuse_headers(&self, is_stream: bool) -> &'static str {
        let is_recent = self.since.is_some_and(|since| since.elapsed() < REUSABLE_FOR);
        let is_last = body::has_connection_option(&self.raw, "close")
            || body::has_connection_option(&self.raw, "upgrade");
        if *self.raw.http_version() < HTTPVersion(1, 1) {
            CLOSE
        } else if is_stream {
            "Connection: close\r\nTransfer-Encoding: chunked"
        } else if is_recent && !is_last && self.body == BodyState::Read {
            "Keep-Alive: timeout=2"
        } else {
            CLOSE
        }
    }
}
