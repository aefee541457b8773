//! Receives requests from tiny_http, reads each one's body, and writes each response.

use super::headers::Headers;
use super::message::{Refusal, Request, Response};
use crate::protocol::errors::too_large;
use crate::sockets::{self, BodyFault, Connection, Listener, OpenResponse};
use crate::text::explanation::explain;
use crate::text::reply_bytes::ReplyBytes;
use crate::text::timestamp::http_date_now;
use std::io::Read;

/// The status line and the headers that were written, and whether the client is still connected.
pub struct Sent {
    pub head: Vec<u8>,
    pub is_delivered: bool,
}

/// Waits a moment for a request, and puts it in line with any others that have come.
pub fn receive_requests(listener: &mut Listener) {
    let wait = listener.tend();
    // tiny_http accepts the connections, and reads each request's first line and headers.
    let server: &tiny_http::Server = listener.tiny_http();
    let received = if wait.is_zero() { server.try_recv() } else { server.recv_timeout(wait) };
    listener.put_in_line(received);
}

pub fn read_request(listener: &mut Listener, connection: &mut Connection) -> Request {
    let raw: &tiny_http::Request = &connection.raw;
    let mut headers = Headers::new();
    for header in raw.headers() {
        headers.add(header.field.as_str().as_str(), header.value.as_str());
    }
    let mut request = Request::new(raw.method().as_str(), raw.url(), headers, connection.origin());

    // tiny_http leaves the body to us. In MCP, the body is one JSON-RPC message.
    if let Err(fault) = read_body(listener, connection, &mut request.body) {
        request.unread = Some(refusal_for(fault));
    }
    request
}

fn read_body(
    listener: &mut Listener,
    connection: &mut Connection,
    body: &mut Vec<u8>,
) -> Result<(), BodyFault> {
    // HTTP gives the body's size in `Content-Length`. A body that is too large is refused unread.
    let upload = listener.begin_upload(connection)?;
    let reader = connection.raw.as_reader().take(upload.length);

    // This is `read_to_end` with a time limit, since every other client waits while we read.
    let received = sockets::read_within(reader, body);
    listener.end_upload(connection, upload, received)
}

pub fn write_response(
    listener: &mut Listener,
    connection: Connection,
    response: &Response,
) -> Sent {
    let head = head_of(response, connection.reuse_headers(response.is_stream));
    if connection.has_unread_body() {
        let is_delivered =
            listener.refuse_upload(connection, (response.status, &head, &response.body.whole()));
        return Sent { head, is_delivered };
    }
    // HTTP requires the response to a HEAD request to have no body.
    let is_head = *connection.raw.method() == tiny_http::Method::Head;
    let body = if is_head { &ReplyBytes::default() } else { &response.body };

    // tiny_http's own `respond` would make everyone wait for a slow client. So we take its socket,
    // and write what fits now. A client that is slow gets the rest between requests.
    let ((peer, channel), framing) = (connection.origin(), connection.framing(response.is_stream));
    let mut socket = OpenResponse::new(peer, connection.raw.into_writer(), framing);
    let written = socket.write_head_and_body(&head, body, &mut listener.open_responses.buffer);
    let is_delivered = listener.open_responses.keep_if_unfinished(channel, socket, written);
    Sent { head, is_delivered }
}

/// A response starts with a status line such as `HTTP/1.1 200 OK`, the headers and a blank line.
pub fn head_of(response: &Response, reuse_headers: &str) -> Vec<u8> {
    let reason = tiny_http::StatusCode(response.status).default_reason_phrase();
    let mut head = String::with_capacity(512);
    head.extend(["HTTP/1.1 ", &response.status.to_string(), " ", reason, "\r\n"]);
    head.extend(["Date: ", &http_date_now(), "\r\n", reuse_headers, "\r\n"]);
    head += "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n";
    for (name, value) in &response.headers {
        head.extend([name, ": ", value, "\r\n"]);
    }
    if !response.is_stream && response.status != 204 {
        head.extend(["Content-Length: ", &response.body.len().to_string(), "\r\n"]);
    }
    (head + "\r\n").into_bytes()
}

fn refusal_for(fault: BodyFault) -> Refusal {
    match fault {
        BodyFault::TooLarge => Refusal::new(413, too_large()),
        BodyFault::TooSlow => {
            Refusal::new(408, explain!("body-too-slow", "The body came too slowly. Send it again."))
        }
        BodyFault::CutShort => Refusal::new(
            400,
            explain!(
                "body-cut-short",
                "The body is cut short or badly chunked. Send it again, whole."
            ),
        ),
        BodyFault::TurnedAway => {
            let cause = explain!(
                "uploads-stalled",
                "The server was waiting for other uploads. Nothing was done: send this again."
            );
            Refusal::new(503, cause).with("Retry-After", "1")
        }
        BodyFault::BadLength => Refusal::new(
            400,
            explain!(
                "bad-length",
                "Send one Content-Length, or else 'Transfer-Encoding: chunked'."
            ),
        ),
        BodyFault::NeedsLength => Refusal::new(
            411,
            explain!(
                "needs-length",
                "With 'Connection: Upgrade', send a Content-Length and no chunks."
            ),
        ),
    }
}
