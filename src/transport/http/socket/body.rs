//! Reads a request's body with a limit and a deadline, and gets rid of bodies that never end.
//!
//! When tiny_http's reader is dropped early, it allocates the declared length and reads the rest
//! with no deadline. So such a reader is kept until its client has gone.

use super::{Connection, is_timeout, send};
use crate::rpc::{MAX_MESSAGE_BYTES, TOO_LARGE};
use crate::transport::http::message::{Refusal, Request, Response};
use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::time::{Duration, Instant};
use tiny_http::ReadWrite;

/// tiny_http reads a body of up to this size along with the head.
const READ_AHEAD_BYTES: usize = 1024;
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

impl Connection {
    pub fn read_body(&mut self, request: &mut Request) -> Result<(), Refusal> {
        let declared = self.arrival.request.body_length();
        let unread = |state| if declared.is_some() { state } else { BodyState::Unframed };
        let is_chunked = check_framing(request).inspect_err(|(status, _)| {
            self.body =
                unread(if *status == 413 { BodyState::TooLarge } else { BodyState::Misframed });
        })?;
        // With `Connection: Upgrade` the reader is the bare socket, which does not end by itself.
        let length = if is_chunked { u64::MAX } else { declared.unwrap_or(0) as u64 };
        let started = Instant::now();
        let reader = self.arrival.request.as_reader().take(length);
        let received = read_within(reader, self.patience, &mut request.body);
        self.patience = self.patience.saturating_sub(started.elapsed());
        self.body = match &received {
            Ok(_) => BodyState::Read,
            Err(_) => unread(BodyState::Stalled),
        };
        match received {
            _ if request.body.len() > MAX_MESSAGE_BYTES => Err((413, TOO_LARGE.into())),
            Ok(size) if is_chunked || size == length => Ok(()),
            Err(error) if is_timeout(&error) => {
                Err((408, "The body came too slowly. Send it again.".into()))
            }
            _ => Err((400, "The body is cut short or badly chunked. Send it again, whole.".into())),
        }
    }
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
            _ => Err((413, TOO_LARGE.into())),
        },
        ([], [_]) if request.lists("Connection", "upgrade") => {
            Err((411, "With 'Connection: Upgrade', send a Content-Length and no chunks.".into()))
        }
        ([], [encoding]) if encoding.eq_ignore_ascii_case("chunked") => Ok(true),
        _ => Err((400, "Send one Content-Length, or else 'Transfer-Encoding: chunked'.".into())),
    }
}

/// Reads to the end, so that the sender gets to read the reply, but stops keeping past the limit.
fn read_within(mut reader: impl Read, patience: Duration, kept: &mut Vec<u8>) -> io::Result<u64> {
    let (started, mut buffer, mut total) = (Instant::now(), [0; READ_AHEAD_BYTES], 0);
    while started.elapsed() < patience {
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
    pub fn refuse(&mut self, connection: Connection, response: &Response) -> io::Result<()> {
        let Connection { arrival, body, patience } = connection;
        let declared = arrival.request.body_length().unwrap_or(0);
        // Only `upgrade` gives up the reader without dropping it. It writes a head of its own with
        // no length, so our headers ride in on the one value that it lets us choose.
        let mut headers = b"HTTP/1.1".to_vec();
        send::write_headers(&mut headers, response, send::CLOSE).expect("a Vec takes any write");
        let headers = String::from_utf8_lossy(&headers);
        let mut stream =
            arrival.request.upgrade(&headers, tiny_http::Response::empty(response.status));
        let sent = stream.write_all(&response.pieces().concat()).and_then(|()| stream.flush());
        if declared > MAX_DROPPABLE_BYTES || sent.as_ref().is_err_and(is_timeout) {
            mem::forget(stream);
        } else if matches!(body, BodyState::Stalled)
            || read_within((&mut stream).take(declared as u64), patience, &mut Vec::new()).is_err()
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
                Err(error) if error.kind() == ErrorKind::WouldBlock => mem::forget(stream),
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
