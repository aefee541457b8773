//! Writes responses and events, with a deadline.
//!
//! tiny_http's own `respond` holds back small writes, drops `Connection: close`, and has no
//! deadline. So the head is written here.

use super::body::BodyState;
use super::{Connection, PATIENCE, REUSABLE_FOR, SILENCE};
use crate::json::Json;
use crate::transport::http::message::Response;
use std::io::{self, ErrorKind, Write};
use std::time::Instant;
use tiny_http::{HTTPVersion, Method, StatusCode};

pub const CLOSE: &str = "Connection: close";
const KEEP_ALIVE: &str = "Keep-Alive: timeout=2";
const WRITE_BYTES: usize = 1 << 20;

/// The open end of a `text/event-stream` response.
pub struct Events {
    socket: Box<dyn Write + Send>,
    /// Chunks let a stream end without closing the socket. HTTP/1.0 has none.
    is_chunked: bool,
}

impl Connection {
    pub(super) fn reply(
        self,
        response: &Response,
        buffer: &mut Vec<u8>,
    ) -> io::Result<Option<Events>> {
        let request = self.arrival.request;
        let is_recent = self.arrival.since.is_some_and(|since| since.elapsed() < REUSABLE_FOR);
        let is_http_1_1 = *request.http_version() >= HTTPVersion(1, 1);
        let is_final = request.headers().iter().any(|header| {
            let value = || header.value.as_str().to_ascii_lowercase();
            header.field.equiv("Connection")
                && ["close", "upgrade"].iter().any(|word| value().contains(word))
        });
        let is_reusable =
            is_recent && is_http_1_1 && !is_final && matches!(self.body, BodyState::Read);
        let connection = match (&response.audience, is_http_1_1) {
            (Some(_), true) => "Connection: close\r\nTransfer-Encoding: chunked",
            (None, _) if is_reusable => KEEP_ALIVE,
            _ => CLOSE,
        };
        let reason = StatusCode(response.status).default_reason_phrase();
        buffer.clear();
        write!(buffer, "HTTP/1.1 {} {reason}", response.status)?;
        write_headers(buffer, response, connection)?;
        buffer.extend(b"\r\n\r\n");
        let has_body = response.audience.is_none() && *request.method() != Method::Head;
        let pieces = if has_body { response.pieces() } else { Vec::new() };
        let mut socket = request.into_writer();
        write_gathered(&mut socket, buffer, &pieces, Instant::now() + self.patience)?;
        if response.audience.is_none() {
            return Ok(None);
        }
        let mut events = Events { socket, is_chunked: is_http_1_1 };
        match response.json() {
            Some(first) => events.send(first)?,
            None => events.send_comment()?,
        }
        Ok(Some(events))
    }
}

/// Each line starts with its line break.
pub fn write_headers(out: &mut Vec<u8>, response: &Response, connection: &str) -> io::Result<()> {
    write!(out, "\r\n{connection}\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff")?;
    for (name, value) in &response.headers {
        ["\r\n", name, ": ", value].iter().for_each(|part| out.extend(part.as_bytes()));
    }
    if response.audience.is_none() && response.status != 204 {
        write!(out, "\r\nContent-Length: {}", response.size())?;
    }
    Ok(())
}

impl Events {
    pub fn send(&mut self, message: &Json) -> io::Result<()> {
        self.write(&format!("event: message\ndata: {}\n\n", message.text()))
    }

    /// A line that clients skip.
    pub fn send_comment(&mut self) -> io::Result<()> {
        self.write(":\n\n")
    }

    pub fn end(mut self, last_message: Option<Json>) {
        let _ = last_message
            .map_or(Ok(()), |message| self.send(&message))
            .and_then(|()| self.write(""));
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let framed =
            if self.is_chunked { &format!("{:x}\r\n{text}\r\n", text.len()) } else { text };
        write_before(&mut self.socket, framed.as_bytes(), Instant::now() + PATIENCE)
    }
}

/// Sends what is `gathered` and then the pieces, in full writes. A small write ahead of a large one
/// costs more than the copy.
fn write_gathered(
    socket: &mut dyn Write,
    gathered: &mut Vec<u8>,
    pieces: &[&[u8]],
    deadline: Instant,
) -> io::Result<()> {
    for mut piece in pieces.iter().copied() {
        while let Some((now, later)) =
            piece.split_at_checked(WRITE_BYTES.saturating_sub(gathered.len()))
        {
            gathered.extend(now);
            write_before(socket, gathered, deadline)?;
            gathered.clear();
            piece = later;
        }
        gathered.extend(piece);
    }
    write_before(socket, gathered, deadline)
}

fn write_before(socket: &mut dyn Write, mut bytes: &[u8], deadline: Instant) -> io::Result<()> {
    while !bytes.is_empty() {
        let started = Instant::now();
        if started > deadline {
            return Err(ErrorKind::TimedOut.into());
        }
        match socket.write(bytes) {
            // A write that times out after some bytes reports those, and no error.
            Ok(written) if written < bytes.len() && started.elapsed() > SILENCE / 2 => {
                return Err(ErrorKind::TimedOut.into());
            }
            Ok(written) => bytes = &bytes[written..],
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    socket.flush()
}
