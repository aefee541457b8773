//! Responses that are not over yet: streams, and replies that their clients are slow to take.
//!
//! A write waits only a moment. What does not fit is kept and tried again between rounds, so a
//! stalled download holds up nobody, and a slow one still ends.

use super::timeouts::{WRITES_CAN_RESUME, is_timeout};
use crate::mcp::Channel;
use crate::protocol::reply_bytes::ReplyBytes;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// How long a client may take nothing before it is dropped.
const MAX_STALL: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// The most of the loop's time that one pass over the backlogs takes.
const LONGEST_PASS: Duration = Duration::from_millis(20);
const MAX_BACKLOG_BYTES: usize = 256 << 20;
/// Writing is the only way to learn that a client has gone.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct OpenResponses {
    open: BTreeMap<Channel, OpenResponse>,
    /// The connections whose responses have just ended, and whether each had stalled.
    pub ended: Vec<(SocketAddr, bool)>,
}

pub struct OpenResponse {
    peer: SocketAddr,
    socket: Box<dyn Write + Send>,
    backlog: VecDeque<u8>,
    /// A large body, which follows the backlog, and how much of it has been sent.
    rest: Option<(ReplyBytes, usize)>,
    is_flushed: bool,
    stream: Option<Framing>,
    farewell: Option<Vec<u8>>,
    moved_at: Instant,
    tried_at: Instant,
}

/// Chunks let a stream end without closing the socket. HTTP/1.0 has none.
#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Chunked,
    Bare,
}

impl OpenResponses {
    /// Begins a response. Says whether its client is still there.
    pub fn start(
        &mut self,
        channel: Channel,
        mut response: OpenResponse,
        start: &[u8],
        rest: Option<(ReplyBytes, usize)>,
    ) -> bool {
        response.rest = rest;
        let written = response.write(start).and_then(|()| response.write_rest().map(drop));
        self.settle(channel, response, written)
    }

    pub fn is_open(&self, channel: Channel) -> bool {
        self.open.get(&channel).is_some_and(|response| response.stream.is_some())
    }

    pub fn send_event(&mut self, channel: Channel, event: &str, data: &[u8]) -> bool {
        self.send(channel, &[b"event: ", event.as_bytes(), b"\ndata: ", data, b"\n\n"].concat())
    }

    /// A line that clients skip.
    pub fn send_comment(&mut self, channel: Channel) {
        self.send(channel, b":\n\n");
    }

    pub fn set_farewell(&mut self, channel: Channel, message: Vec<u8>) {
        self.open.entry(channel).and_modify(|response| response.farewell = Some(message));
    }

    pub fn end_stream(&mut self, channel: Channel) {
        self.send(channel, b"");
        if let Some(response) = self.open.remove(&channel) {
            self.settle(channel, OpenResponse { stream: None, ..response }, Ok(()));
        }
    }

    /// A connection's responses go out in order, so one behind a stream would wait for ever.
    /// Says whether the connection is free for the next.
    pub fn make_way(&mut self, peer: SocketAddr) -> bool {
        let found = self.open.iter_mut().find(|(_, response)| response.peer == peer);
        let Some((&channel, response)) = found else { return true };
        if let Some(farewell) = response.farewell.take() {
            self.send_event(channel, "message", &farewell);
        }
        self.end_stream(channel);
        !self.open.contains_key(&channel)
    }

    /// Whether some client is taking a reply right now.
    pub fn is_busy(&self) -> bool {
        self.open
            .values()
            .any(|response| !response.is_flushed && response.moved_at == response.tried_at)
    }

    /// Call this between rounds.
    pub fn tend(&mut self) {
        let started = Instant::now();
        let due = self.open.iter().filter(|(_, response)| response.is_due(started));
        let mut due: Vec<_> =
            due.map(|(&channel, response)| (response.tried_at, channel)).collect();
        due.sort_unstable();
        for (_, channel) in due.into_iter().take_while(|_| started.elapsed() < LONGEST_PASS) {
            match self.open.get(&channel) {
                Some(response) if response.is_flushed => self.send_comment(channel),
                _ => {
                    let Some(mut response) = self.open.remove(&channel) else { continue };
                    let written = response.resume();
                    self.settle(channel, response, written);
                }
            }
        }
    }

    fn send(&mut self, channel: Channel, text: &[u8]) -> bool {
        let Some(mut response) =
            self.is_open(channel).then(|| self.open.remove(&channel)).flatten()
        else {
            return false;
        };
        let written = match response.stream {
            Some(Framing::Chunked) => response
                .write(&[format!("{:x}\r\n", text.len()).as_bytes(), text, b"\r\n"].concat()),
            _ => response.write(text),
        };
        self.settle(channel, response, written)
    }

    /// Keeps a response if there is more to do on it. Says whether its client is still there.
    fn settle(
        &mut self,
        channel: Channel,
        response: OpenResponse,
        written: io::Result<()>,
    ) -> bool {
        if written.is_ok() && (response.stream.is_some() || !response.is_flushed) {
            let has_backlog = !response.is_flushed;
            self.open.insert(channel, response);
            if has_backlog {
                self.bound_backlogs();
            }
        } else {
            self.ended.push((response.peer, written.as_ref().is_err_and(is_timeout)));
        }
        written.is_ok()
    }

    /// Whoever has taken nothing for longest goes first. The newest reply always stays.
    fn bound_backlogs(&mut self) {
        loop {
            let behind = || self.open.iter().filter(|(_, response)| !response.is_flushed);
            // By address, so that a text which many replies share counts once.
            let rests = behind()
                .flat_map(|(_, response)| &response.rest)
                .flat_map(|(body, _)| body.slices());
            let rests: BTreeSet<_> = rests.map(|slice| (slice.as_ptr(), slice.len())).collect();
            let backlogs = behind().map(|(_, response)| response.backlog.len());
            let held: usize = backlogs.chain(rests.into_iter().map(|(_, size)| size)).sum();
            if behind().count() < 2 || held <= MAX_BACKLOG_BYTES {
                return;
            }
            let slowest =
                behind().min_by_key(|(_, response)| response.moved_at).map(|(&channel, _)| channel);
            self.ended.extend(
                slowest
                    .and_then(|channel| self.open.remove(&channel))
                    .map(|response| (response.peer, true)),
            );
        }
    }
}

impl OpenResponse {
    pub fn new(peer: SocketAddr, socket: Box<dyn Write + Send>, stream: Option<Framing>) -> Self {
        let now = Instant::now();
        Self {
            peer,
            socket,
            backlog: VecDeque::new(),
            rest: None,
            is_flushed: true,
            stream,
            farewell: None,
            moved_at: now,
            tried_at: now,
        }
    }

    fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        if self.is_flushed && !bytes.is_empty() {
            let written = attempt(&mut self.socket, bytes, &mut self.is_flushed)?;
            bytes = &bytes[written..];
            self.tried_at = Instant::now();
            self.moved_at = self.tried_at;
        }
        self.backlog.extend(bytes);
        Ok(())
    }

    /// Gives how many bytes were taken.
    fn write_rest(&mut self) -> io::Result<usize> {
        let Some((body, sent)) = &mut self.rest else { return Ok(0) };
        let before = *sent;
        while self.is_flushed && *sent < body.len() {
            *sent += attempt(&mut self.socket, body.piece_from(*sent), &mut self.is_flushed)?;
        }
        Ok(*sent - before)
    }

    fn resume(&mut self) -> io::Result<()> {
        let written =
            attempt(&mut self.socket, self.backlog.make_contiguous(), &mut self.is_flushed)?;
        self.backlog.drain(..written);
        let written = written + self.write_rest()?;
        self.tried_at = Instant::now();
        if written > 0 || self.is_flushed {
            self.moved_at = self.tried_at;
        }
        if self.tried_at - self.moved_at > MAX_STALL {
            Err(ErrorKind::TimedOut.into())
        } else {
            Ok(())
        }
    }

    /// The longer that a client has taken nothing, the less often it is tried.
    fn is_due(&self, now: Instant) -> bool {
        let pause = if self.is_flushed {
            KEEP_ALIVE_INTERVAL
        } else {
            (self.tried_at - self.moved_at).min(LONGEST_PAUSE)
        };
        now >= self.tried_at + pause
    }
}

/// Gives how many bytes were taken, and notes whether all of them have left.
fn attempt(socket: &mut dyn Write, bytes: &[u8], is_flushed: &mut bool) -> io::Result<usize> {
    let can_resume = |error: &io::Error| {
        error.kind() == ErrorKind::Interrupted || WRITES_CAN_RESUME && is_timeout(error)
    };
    let written =
        socket.write(bytes).or_else(|error| if can_resume(&error) { Ok(0) } else { Err(error) })?;
    *is_flushed = written == bytes.len()
        && socket
            .flush()
            .map(|()| true)
            .or_else(|error| if can_resume(&error) { Ok(false) } else { Err(error) })?;
    Ok(written)
}
