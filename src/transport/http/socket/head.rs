//! Writes the head of a response.
//!
//! tiny_http's own `respond` holds back small writes, drops `Connection: close`, and has no deadline.

use crate::text::timestamp::http_date;
use crate::transport::http::message::Response;
use std::io::Write;
use std::time::{SystemTime, UNIX_EPOCH};
use tiny_http::StatusCode;

pub const CLOSE: &str = "Connection: close";
pub const KEEP_ALIVE: &str = "Keep-Alive: timeout=2";
pub const CHUNKED: &str = "Connection: close\r\nTransfer-Encoding: chunked";

/// The `Date` header, which is written once a second.
#[derive(Default)]
pub struct Clock {
    second: u64,
    date: String,
}

impl Clock {
    fn date(&mut self) -> &str {
        let now = SystemTime::now();
        let second = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        if second != self.second {
            (self.second, self.date) = (second, http_date(now));
        }
        &self.date
    }
}

pub fn head(response: &Response, connection: &str, clock: &mut Clock) -> Vec<u8> {
    let mut head = Vec::with_capacity(512);
    let reason = StatusCode(response.status).default_reason_phrase();
    let _ = write!(head, "HTTP/1.1 {} {reason}\r\nDate: {}", response.status, clock.date());
    write_headers(&mut head, response, connection);
    head.extend(b"\r\n\r\n");
    head
}

/// Each line starts with its line break.
pub fn write_headers(head: &mut Vec<u8>, response: &Response, connection: &str) {
    for part in
        ["\r\n", connection, "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff"]
    {
        head.extend(part.as_bytes());
    }
    for (name, value) in &response.headers {
        ["\r\n", name, ": ", value].iter().for_each(|part| head.extend(part.as_bytes()));
    }
    if !response.is_stream && response.status != 204 {
        let _ = write!(head, "\r\nContent-Length: {}", response.body.len());
    }
}
