//! Responses that are not over yet: streams, and replies that their clients are slow to take.
//!
//! A write waits only a moment. The bytes that the client has not taken are kept and tried again
//! later. So a stalled download delays nobody, and a slow one still finishes.

use super::timeouts::{WRITES_CAN_RESUME, is_timeout};
use super::write_buffer::WriteBuffer;
use crate::text::reply_bytes::ReplyBytes;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// The number of one request, and so of the response to it.
pub type Channel = u64;

/// A client that reads nothing for this long is dropped.
const MAX_STALL: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// Retrying the unfinished responses takes at most this long at a time.
const LONGEST_PASS: Duration = Duration::from_millis(20);
const MAX_BACKLOG_BYTES: usize = 256 << 20;
/// We learn that a client has left only when a write to it fails. So an idle stream gets a comment
/// this often.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);

/// A body of up to this size is sent in the same write as its headers, because one write costs less
/// than several.
const MAX_ONE_WRITE_BYTES: usize = 256 << 10;
/// This much of a larger body goes in the first write. Large reads are slower if the first packet
/// is not full.
const FIRST_WRITE_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct OpenResponses {
    open: BTreeMap<Channel, OpenResponse>,
    pub buffer: WriteBuffer,
    /// The connections whose responses have just ended, and whether each had stalled.
    pub ended: Vec<(SocketAddr, bool)>,
    /// The connections whose requests `--inspect` is holding, with no response yet.
    pub unanswered: Vec<SocketAddr>,
}

pub struct OpenResponse {
    peer: SocketAddr,
    socket: Box<dyn Write + Send>,
    backlog: VecDeque<u8>,
    /// A large body that is sent after the backlog, and how many of its bytes have been sent.
    rest: Option<(ReplyBytes, usize)>,
    is_flushed: bool,
    stream: Option<Framing>,
    farewell: Option<Vec<u8>>,
    moved_at: Instant,
    tried_at: Instant,
}

/// How a stream is sent. With chunks it can end without closing the socket, but HTTP/1.0 has no
/// chunks.
#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Chunked,
    Bare,
}

impl OpenResponses {
    /// Keeps a response after its first write, if it is a stream or its client has not taken all of
    /// it. This says whether the client is still connected.
    pub fn keep_if_unfinished(
        &mut self,
        channel: Channel,
        response: OpenResponse,
        written: io::Result<()>,
    ) -> bool {
        let is_connected = self.settle(channel, response, written);
        // Some clients and proxies show nothing of a stream until its first byte.
        self.send_comment(channel);
        is_connected
    }

    pub fn is_open(&self, channel: Channel) -> bool {
        self.open.get(&channel).is_some_and(|response| response.stream.is_some())
    }

    pub fn send_event(&mut self, channel: Channel, event: &str, data: &[u8]) -> bool {
        self.send(channel, &[b"event: ", event.as_bytes(), b"\ndata: ", data, b"\n\n"].concat())
    }

    /// Sends a comment line, which clients of an event stream ignore.
    pub fn send_comment(&mut self, channel: Channel) {
        self.send(channel, b":\n\n");
    }

    /// Writes a comment to see if the client is there, unless something was written a moment ago.
    pub fn probe(&mut self, channel: Channel) {
        if self
            .open
            .get(&channel)
            .is_some_and(|open| open.tried_at.elapsed() > Duration::from_millis(50))
        {
            self.send_comment(channel);
        }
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

    /// HTTP sends a connection's responses in order, so a response behind a stream would wait for
    /// ever. This ends the stream, and says whether the connection is now free.
    pub fn make_way(&mut self, peer: SocketAddr) -> bool {
        if self.unanswered.contains(&peer) {
            return false;
        }
        let found = self.open.iter_mut().find(|(_, response)| response.peer == peer);
        let Some((&channel, response)) = found else { return true };
        if let Some(farewell) = response.farewell.take() {
            self.send_event(channel, "message", &farewell);
        }
        self.end_stream(channel);
        !self.open.contains_key(&channel)
    }

    /// Says whether some client is downloading a reply right now.
    pub fn is_busy(&self) -> bool {
        self.open
            .values()
            .any(|response| !response.is_flushed && response.moved_at == response.tried_at)
    }

    /// Retries the unfinished responses, and keeps idle streams alive. The listener calls it
    /// between requests.
    pub fn poll(&mut self) {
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

    /// Sends bytes on a stream just as they are. No bytes at all end the stream.
    pub fn send(&mut self, channel: Channel, text: &[u8]) -> bool {
        if !self.is_open(channel) {
            return false;
        }
        let mut response = self.open.remove(&channel).expect("it is open");
        let written = match response.stream {
            Some(Framing::Chunked) => response
                .write(&[format!("{:x}\r\n", text.len()).as_bytes(), text, b"\r\n"].concat()),
            _ => response.write(text),
        };
        self.settle(channel, response, written)
    }

    /// Keeps a response if there is more to send on it. It says whether the client is still
    /// connected.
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

    /// Limits the memory that unsent replies take. The client that has read nothing for longest is
    /// dropped first, and one reply always stays.
    fn bound_backlogs(&mut self) {
        loop {
            let behind = || self.open.iter().filter(|(_, response)| !response.is_flushed);
            // The texts are counted by their address in memory, so that one which many replies
            // share counts once.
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

    /// Writes as much of a response as the socket takes now, and remembers the rest.
    pub fn write_head_and_body(
        &mut self,
        head: &[u8],
        body: &ReplyBytes,
        buffer: &mut WriteBuffer,
    ) -> io::Result<()> {
        if body.len() <= MAX_ONE_WRITE_BYTES {
            return self.write(buffer.join(head, body));
        }
        let mut first_write = head.to_vec();
        let copied = body.copy_start(FIRST_WRITE_BYTES, &mut first_write);
        self.rest = Some((body.clone(), copied));
        self.write(&first_write)?;
        self.write_rest().map(drop)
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

    /// Sends more of the large body, and gives how many bytes the socket took.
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

    /// The longer a client has read nothing, the less often we try to write to it.
    fn is_due(&self, now: Instant) -> bool {
        let pause = if self.is_flushed {
            KEEP_ALIVE_INTERVAL
        } else {
            (self.tried_at - self.moved_at).min(LONGEST_PAUSE)
        };
        now >= self.tried_at + pause
    }
}

/// Tries one write. It gives how many bytes the socket took, and sets `is_flushed` if all of them
/// have left.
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
