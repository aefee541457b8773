//! Reads one request from tiny_http, and writes one response to it.

use super::message::{Refusal, Request, Response};
use super::socket::{self, Connection, Listener};
use crate::protocol::reply_bytes::ReplyBytes;
use std::io::Read;

pub fn read_request(listener: &mut Listener, connection: &mut Connection) -> Request {
    // tiny_http has already read the first line, such as `POST /mcp`, and the headers.
    let raw: &tiny_http::Request = &connection.raw;
    let mut headers = Vec::new();
    for header in raw.headers() {
        headers.push((header.field.to_string(), header.value.to_string()));
    }
    let mut request = Request::new(raw.method().as_str(), raw.url(), headers, connection.origin());

    // It leaves the body to us. In MCP, the body is one JSON-RPC message.
    if let Err(refusal) = read_body(listener, connection, &mut request) {
        request.unread = Some(refusal);
    }
    request
}

fn read_body(
    listener: &mut Listener,
    connection: &mut Connection,
    request: &mut Request,
) -> Result<(), Refusal> {
    // HTTP gives the body's size in `Content-Length`. A body that is too large is refused unread.
    let upload = listener.begin_upload(connection, request)?;
    let reader = connection.raw.as_reader().take(upload.length);

    // This is `read_to_end` with a time limit, since every other client waits while we read.
    let received = socket::read_within(reader, &mut request.body);
    listener.end_upload(connection, upload, received)
}

/// Gives the status line and headers that were sent, and whether the client is still connected.
pub fn write_response(
    listener: &mut Listener,
    connection: Connection,
    response: &Response,
) -> (Vec<u8>, bool) {
    // A response is a status line such as `HTTP/1.1 200 OK`, the headers, a blank line and the body.
    let head = socket::head_of(response, connection.reuse_headers(response));
    if connection.has_unread_body() {
        return (head, listener.refuse_upload(connection, response));
    }
    // HTTP requires the response to a HEAD request to have no body.
    let is_head = *connection.raw.method() == tiny_http::Method::Head;
    let body = if is_head { ReplyBytes::default() } else { response.body.clone() };

    // tiny_http's own `respond` would make everyone wait for a slow client. So we take the socket,
    // write what fits now, and keep the rest for later.
    let ((peer, channel), framing) = (connection.origin(), connection.framing(response));
    let socket = connection.raw.into_writer();
    let open = socket::OpenResponse::new(peer, socket, framing);
    let is_delivered = listener.open_responses.start(channel, open, &head, body);
    (head, is_delivered)
}
