//! Writes the head of a response.
//!
//! tiny_http's own `respond` holds back small writes, drops `Connection: close`, and has no deadline.

use crate::text::timestamp::http_date;
use crate::transport::http::message::Response;
use std::io::Write;
use std::time::SystemTime;
use tiny_http::StatusCode;

pub const CLOSE: &str = "Connection: close";
pub const KEEP_ALIVE: &str = "Keep-Alive: timeout=2";
pub const CHUNKED: &str = "Connection: close\r\nTransfer-Encoding: chunked";

pub fn head_of(response: &Response, connection: &str) -> Vec<u8> {
    let mut head = Vec::with_capacity(512);
    let reason = StatusCode(response.status).default_reason_phrase();
    let _ = write!(
        head,
        "HTTP/1.1 {} {reason}\r\nDate: {}",
        response.status,
        http_date(SystemTime::now())
    );
    write_headers(&mut head, response, connection);
    head.extend(b"\r\n\r\n");
    head
}

/// Writes the header lines. Each begins with a line break, so the caller adds the last one.
pub fn write_headers(head: &mut Vec<u8>, response: &Response, connection: &str) {
    let _ = write!(
        head,
        "\r\n{connection}\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff"
    );
    for (name, value) in &response.headers {
        let _ = write!(head, "\r\n{name}: {value}");
    }
    if !response.is_stream && response.status != 204 {
        let _ = write!(head, "\r\nContent-Length: {}", response.body.len());
    }
}
