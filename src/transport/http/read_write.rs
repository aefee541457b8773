//! Receives requests from tiny_http, reads each one's body, and writes each response.

use super::headers::Headers;
use super::message::{Request, Response, Sent};
use super::refusals;
use crate::sockets::{self, BodyFault, Listener, OpenResponse, PendingRequest};
use std::io::Read;

/// Gives the next request. It gives `None` when no request comes for a moment, and also now and then
/// on a busy server, so that the loop gets to its other work.
pub fn receive(listener: &mut Listener) -> Option<PendingRequest> {
    // In one round, each waiting client gets one request answered. We collect more between rounds.
    if !listener.is_in_round() {
        // This sends what slow clients are still owed, and says how long we may wait.
        let wait = listener.poll();
        // tiny_http accepts the connections, and reads each request's first line and headers.
        let server: &tiny_http::Server = listener.tiny_http();
        let received = if wait.is_zero() { server.try_recv() } else { server.recv_timeout(wait) };
        // The requests that have come wait in a line, where the clients take turns.
        listener.put_in_line(received);
    }
    listener.next_in_line()
}

pub fn read_request(listener: &mut Listener, pending: &mut PendingRequest) -> Request {
    let raw: &tiny_http::Request = &pending.raw;
    let mut headers = Headers::new();
    for header in raw.headers() {
        headers.add(header.field.as_str().as_str(), header.value.as_str());
    }
    let mut request = Request::new(raw.method().as_str(), raw.url(), headers, pending.origin());

    // tiny_http leaves the body to us. In MCP, the body is one JSON-RPC message.
    if let Err(fault) = read_body(listener, pending, &mut request.body) {
        request.unread = Some(refusals::bad_body(fault));
    }
    request
}

fn read_body(
    listener: &mut Listener,
    pending: &mut PendingRequest,
    body: &mut Vec<u8>,
) -> Result<(), BodyFault> {
    // HTTP gives the body's size in `Content-Length`. A body that is too large is refused unread.
    let upload = listener.begin_upload(pending)?;
    let reader = pending.raw.as_reader().take(upload.length);

    // This is `read_to_end` with a time limit, since every other client waits while we read.
    let received = sockets::read_within(reader, body);
    listener.end_upload(pending, upload, received)
}

pub fn write_response(
    listener: &mut Listener,
    pending: PendingRequest,
    response: &Response,
) -> Sent {
    // The head is a status line such as `HTTP/1.1 200 OK`, the headers and a blank line.
    let head = response.head(pending.reuse_headers(response.is_stream));
    let is_delivered = if pending.is_body_read() {
        write_to_socket(listener, pending, &head, response)
    } else {
        listener.refuse_upload(pending, (response.status, &head, &response.body.whole()))
    };
    Sent { head, is_delivered }
}

/// tiny_http's own `respond` would make everyone wait for a slow client. So we take its socket, and
/// write what fits now. A slow client gets the rest between requests.
fn write_to_socket(
    listener: &mut Listener,
    pending: PendingRequest,
    head: &[u8],
    response: &Response,
) -> bool {
    // HTTP requires the response to a HEAD request to have no body.
    let has_body = *pending.raw.method() != tiny_http::Method::Head;
    let body = if has_body { &response.body } else { &Default::default() };

    let (peer, channel) = pending.origin();
    let framing = pending.framing(response.is_stream);
    let mut socket = OpenResponse::new(peer, pending.raw.into_writer(), framing);
    let written = socket.write_head_and_body(head, body, &mut listener.open_responses.buffer);
    listener.open_responses.keep_if_unfinished(channel, socket, written)
}
