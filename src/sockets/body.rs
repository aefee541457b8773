//! Reads a request's body with a limit and a deadline, and gets rid of bodies that never end.
//!
//! When tiny_http's reader is dropped early, it allocates the declared length and reads the rest
//! with no deadline. So such a reader is kept until its client has gone.

use super::timeouts::is_timeout;
use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::time::{Duration, Instant};
use tiny_http::ReadWrite;

const MAX_BODY_BYTES: usize = 1 << 20;
/// A body must arrive within this time. The last read can add one more read timeout.
pub const TIMEOUT: Duration = Duration::from_secs(3);
/// tiny_http reads a body of up to this size along with the head.
const READ_AHEAD_BYTES: usize = 1024;
const READ_BYTES: usize = 8 << 10;
/// We never drop the reader of a body that declares more than this, because tiny_http would
/// allocate that much memory and could abort. We never read it either, because tiny_http then drops
/// it when the client closes.
const MAX_DROPPABLE_BYTES: usize = 64 << 20;

/// The length of a body that comes in chunks, which is not known in advance.
const CHUNKED: u64 = u64::MAX;

/// How much of a body came, and why the rest did not.
pub struct Received {
    size: u64,
    error: Option<io::Error>,
}

/// Why a request's body was not read.
#[derive(Clone, Copy, PartialEq)]
pub enum BodyFault {
    TooLarge,
    TooSlow,
    CutShort,
    /// The request has waited too long behind uploads that stalled.
    TurnedAway,
    /// The headers that give the body's length are wrong, or disagree.
    BadLength,
    NeedsLength,
}

#[derive(PartialEq)]
pub enum BodyState {
    Read,
    /// The body is over the size limit, and the client may still be sending it.
    TooLarge,
    Stalled,
    /// The request's headers disagree about the body's length, and tiny_http believed one of them.
    Misframed,
    /// The body has no declared length and did not end properly. tiny_http will not wait for
    /// the rest when we drop its reader, as it would for a declared length.
    Unframed,
}

/// The connections whose body we refused. They are kept until their clients go.
#[derive(Default)]
pub struct Abandoned(Vec<Box<dyn ReadWrite + Send>>);

/// Gives the most bytes to read as the body. With `is_too_late`, the body is refused unread.
pub fn length_to_read(
    raw: &tiny_http::Request,
    is_too_late: bool,
) -> Result<u64, (BodyFault, BodyState)> {
    let is_chunked = check_framing(raw).map_err(|fault| {
        let state =
            if fault == BodyFault::TooLarge { BodyState::TooLarge } else { BodyState::Misframed };
        (fault, unread(raw, state))
    })?;
    if is_too_late {
        return Err((BodyFault::TurnedAway, unread(raw, BodyState::Stalled)));
    }
    // With `Connection: Upgrade` the reader is the bare socket, which does not end by itself.
    Ok(if is_chunked { CHUNKED } else { raw.body_length().unwrap_or(0) as u64 })
}

pub fn check_received(
    raw: &tiny_http::Request,
    length: u64,
    received: Received,
) -> Result<(), (BodyFault, BodyState)> {
    let state =
        if received.error.is_none() { BodyState::Read } else { unread(raw, BodyState::Stalled) };
    let fault = match received.error {
        _ if received.size > MAX_BODY_BYTES as u64 => BodyFault::TooLarge,
        None if length == CHUNKED || received.size == length => return Ok(()),
        Some(error) if is_timeout(&error) => BodyFault::TooSlow,
        _ => BodyFault::CutShort,
    };
    Err((fault, state))
}

/// The reader of a body with no declared length is always safe to drop.
fn unread(raw: &tiny_http::Request, state: BodyState) -> BodyState {
    if raw.body_length().is_some() { state } else { BodyState::Unframed }
}

/// Says whether reading the body could make us wait. It cannot if tiny_http has already read the
/// body.
pub fn is_still_to_come(request: &tiny_http::Request) -> bool {
    let has = |name| request.headers().iter().any(|header| header.field.equiv(name));
    match request.body_length() {
        None => has("Transfer-Encoding"),
        Some(0) => false,
        Some(length) => {
            length > READ_AHEAD_BYTES || has("Expect") || has_connection_option(request, "upgrade")
        }
    }
}

pub fn has_connection_option(request: &tiny_http::Request, option: &str) -> bool {
    let mut headers = request.headers().iter().filter(|header| header.field.equiv("Connection"));
    headers.any(|header| header.value.as_str().to_ascii_lowercase().contains(option))
}

/// Says whether the body is chunked. tiny_http guesses where these headers are wrong, and a proxy
/// might guess otherwise.
fn check_framing(raw: &tiny_http::Request) -> Result<bool, BodyFault> {
    let first_two = |name| {
        let named = raw.headers().iter().filter(|header| header.field.equiv(name));
        let mut values = named.map(|header| header.value.as_str());
        [values.next(), values.next()]
    };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match (first_two("Content-Length"), first_two("Transfer-Encoding")) {
        ([None, _], [None, _]) => Ok(false),
        ([Some(length), None], [None, _]) if is_number(length) => match length.parse() {
            Ok(0..=MAX_BODY_BYTES) => Ok(false),
            _ => Err(BodyFault::TooLarge),
        },
        ([None, _], [Some(_), None]) if has_connection_option(raw, "upgrade") => {
            Err(BodyFault::NeedsLength)
        }
        ([None, _], [Some(encoding), None]) if encoding.eq_ignore_ascii_case("chunked") => Ok(true),
        _ => Err(BodyFault::BadLength),
    }
}

/// Reads a body into `kept`, up to the size limit. It goes on reading past the limit, because a
/// client often cannot read our reply until it has sent everything.
pub fn read_within(mut reader: impl Read, kept: &mut Vec<u8>) -> Received {
    let started = Instant::now();
    let mut buffer = [0; READ_BYTES];
    let mut size = 0;
    while started.elapsed() < TIMEOUT {
        match reader.read(&mut buffer) {
            Ok(0) => return Received { size, error: None },
            Ok(count) => {
                size += count as u64;
                kept.extend(&buffer[..count.min(MAX_BODY_BYTES + 1 - kept.len())]);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Received { size, error: Some(error) },
        }
    }
    Received { size, error: Some(ErrorKind::TimedOut.into()) }
}

impl Abandoned {
    /// Sends a refusal. If `drains` is true, the rest of the body is read and thrown away, so that
    /// the client can read the refusal.
    pub fn refuse(
        &mut self,
        request: tiny_http::Request,
        (status, head, body): (u16, &[u8], &[u8]),
        drains: bool,
    ) -> io::Result<()> {
        let declared = request.body_length().unwrap_or(0);
        // `upgrade` is the only tiny_http method that does not drop the reader. It writes its own
        // headers and lets us choose only one value, so we put our headers inside that value. The
        // first two lines of `head`, which are the status and the date, are left to tiny_http.
        let head = String::from_utf8_lossy(head);
        let headers =
            format!("HTTP/1.1\r\n{}", head.trim_end().splitn(3, "\r\n").last().unwrap_or_default());
        let mut stream = request.upgrade(&headers, tiny_http::Response::empty(status));
        let sent = stream.write_all(body).and_then(|()| stream.flush());
        if declared > MAX_DROPPABLE_BYTES || sent.as_ref().is_err_and(is_timeout) {
            mem::forget(stream);
        } else if !drains
            || read_within((&mut stream).take(declared as u64), &mut Vec::new()).error.is_some()
        {
            self.0.push(stream);
        }
        sent
    }

    /// Frees the refused uploads whose clients have left. Freeing one sooner would wait for its body.
    /// We learn that a client has left when a write to it fails.
    pub fn release_the_gone(&mut self) {
        for mut stream in mem::take(&mut self.0) {
            match stream.write_all(b"\r\n").and_then(|()| stream.flush()) {
                Ok(()) => self.0.push(stream),
                Err(error) if is_timeout(&error) => mem::forget(stream),
                Err(_) => drop(stream),
            }
        }
    }
}

/// Lets go of a request without reading from its client or writing to it.
pub fn discard(request: tiny_http::Request) {
    let expects = request.headers().iter().any(|header| header.field.equiv("Expect"));
    match request.body_length() {
        Some(length) if length > READ_AHEAD_BYTES || expects => mem::forget(request),
        _ => drop(request.into_writer()),
    }
}
