//! Reads a request's body with a limit and a deadline, and gets rid of bodies that never end.
//!
//! When tiny_http's reader is dropped early, it allocates the declared length and reads the rest
//! with no deadline. So such a reader is kept until its client has gone.

use super::head;
use super::timeouts::is_timeout;
use crate::protocol::errors::{MAX_MESSAGE_BYTES, TOO_LARGE};
use crate::transport::http::message::{Refusal, Request, Response};
use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::time::{Duration, Instant};
use tiny_http::ReadWrite;

/// How long a body may take. One last silence can follow.
pub const PATIENCE: Duration = Duration::from_secs(3);
/// tiny_http reads a body of up to this size along with the head.
const READ_AHEAD_BYTES: usize = 1024;
const READ_BYTES: usize = 8 << 10;
/// A reader that declares more is never dropped: the allocation could abort the process. It is
/// never read either, because tiny_http drops it by itself when the client closes.
const MAX_DROPPABLE_BYTES: usize = 64 << 20;

pub enum BodyState {
    Read,
    /// The client may still be sending it.
    TooLarge,
    Stalled,
    /// Its headers disagree, and tiny_http believed a length among them.
    Misframed,
    /// It has no length and did not end well. Its reader is safe to drop.
    Unframed,
}

/// Connections with a refused body.
#[derive(Default)]
pub struct Abandoned(Vec<Box<dyn ReadWrite + Send>>);

/// With `is_too_late`, the body is refused unread.
pub fn read(
    source: &mut tiny_http::Request,
    request: &mut Request,
    is_too_late: bool,
) -> Result<(), (Refusal, BodyState)> {
    let declared = source.body_length();
    let unread = |state| if declared.is_some() { state } else { BodyState::Unframed };
    let is_chunked = check_framing(request).map_err(|refusal| {
        let state = if refusal.status == 413 { BodyState::TooLarge } else { BodyState::Misframed };
        (refusal, unread(state))
    })?;
    if is_too_late {
        let refusal = Refusal::new(
            503,
            "The server was waiting for other uploads. Nothing was done: send this again.",
        );
        return Err((refusal.with("Retry-After", "1"), unread(BodyState::Stalled)));
    }
    // With `Connection: Upgrade` the reader is the bare socket, which does not end by itself.
    let length = if is_chunked { u64::MAX } else { declared.unwrap_or(0) as u64 };
    let received = read_within(source.as_reader().take(length), &mut request.body);
    let state = if received.is_ok() { BodyState::Read } else { unread(BodyState::Stalled) };
    let refusal = match received {
        _ if request.body.len() > MAX_MESSAGE_BYTES => Refusal::new(413, TOO_LARGE),
        Ok(size) if is_chunked || size == length => return Ok(()),
        Err(error) if is_timeout(&error) => {
            Refusal::new(408, "The body came too slowly. Send it again.")
        }
        _ => Refusal::new(400, "The body is cut short or badly chunked. Send it again, whole."),
    };
    Err((refusal, state))
}

/// Whether reading the body means reading from the client, and not from what tiny_http has read.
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
fn check_framing(request: &Request) -> Result<bool, Refusal> {
    let lengths: Vec<_> = request.header_values("Content-Length").collect();
    let encodings: Vec<_> = request.header_values("Transfer-Encoding").collect();
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match (&lengths[..], &encodings[..]) {
        ([], []) => Ok(false),
        ([length], []) if is_number(length) => match length.parse() {
            Ok(0..=MAX_MESSAGE_BYTES) => Ok(false),
            _ => Err(Refusal::new(413, TOO_LARGE)),
        },
        ([], [_]) if request.lists("Connection", "upgrade") => Err(Refusal::new(
            411,
            "With 'Connection: Upgrade', send a Content-Length and no chunks.",
        )),
        ([], [encoding]) if encoding.eq_ignore_ascii_case("chunked") => Ok(true),
        _ => {
            Err(Refusal::new(400, "Send one Content-Length, or else 'Transfer-Encoding: chunked'."))
        }
    }
}

/// Reads to the end, so that the sender gets to read the reply, but stops keeping past the limit.
fn read_within(mut reader: impl Read, kept: &mut Vec<u8>) -> io::Result<u64> {
    let (started, mut buffer, mut total) = (Instant::now(), [0; READ_BYTES], 0);
    while started.elapsed() < PATIENCE {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(total),
            Ok(size) => {
                total += size as u64;
                kept.extend(&buffer[..size.min(MAX_MESSAGE_BYTES + 1 - kept.len())]);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Err(ErrorKind::TimedOut.into())
}

impl Abandoned {
    /// With `drains`, the body is read and thrown away, so that its sender gets to read the reply.
    pub fn refuse(
        &mut self,
        request: tiny_http::Request,
        response: &Response,
        drains: bool,
    ) -> io::Result<()> {
        let declared = request.body_length().unwrap_or(0);
        // Only `upgrade` gives up the reader without dropping it. It writes a head of its own with
        // no length, so our headers ride in on the one value that it lets us choose.
        let mut headers = b"HTTP/1.1".to_vec();
        head::write_headers(&mut headers, response, head::CLOSE);
        let headers = String::from_utf8_lossy(&headers);
        let mut stream = request.upgrade(&headers, tiny_http::Response::empty(response.status));
        let sent = stream.write_all(&response.body.whole()).and_then(|()| stream.flush());
        if declared > MAX_DROPPABLE_BYTES || sent.as_ref().is_err_and(is_timeout) {
            mem::forget(stream);
        } else if !drains
            || read_within((&mut stream).take(declared as u64), &mut Vec::new()).is_err()
        {
            self.0.push(stream);
        }
        sent
    }

    /// A write fails once the client has gone, and then dropping the reader cannot block.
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
