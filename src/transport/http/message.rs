//! An HTTP request and an HTTP response, as plain data.

use super::headers::Headers;
use crate::api::User;
use crate::mcp::revision::id_of_no_request;
use crate::mcp::{Channel, Summary};
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Body};
use crate::text::explanation::Explanation;
use crate::text::reply_bytes::ReplyBytes;
use crate::text::timestamp::http_date_now;
use std::borrow::Cow;
use std::net::SocketAddr;

/// A client of the old HTTP+SSE transport sends its messages to this path.
pub const MESSAGES_PATH: &str = "/messages";

pub struct Request {
    pub peer: SocketAddr,
    pub channel: Channel,
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: Headers,
    pub body: Vec<u8>,
    /// Why the body could not be read, if it could not.
    pub unread: Option<Refusal>,
}

#[derive(Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<Header>,
    pub body: ReplyBytes,
    /// This is true for an event stream. The response stays open, and the outbox writes the rest of
    /// it.
    pub is_stream: bool,
    /// The fields from here on are not sent. They are for the log and the trace.
    pub summary: Summary,
    pub user: Option<User>,
    pub sse_session: Option<String>,
    /// This is true when the trace must keep neither the request's body nor the response's.
    pub is_private: bool,
}

/// The head that was written, and whether the client is still connected.
pub struct Sent {
    pub head: Vec<u8>,
    pub is_delivered: bool,
}

type Header = (&'static str, Cow<'static, str>);

/// The reason why a request is refused: an HTTP status, and what the client should change.
#[derive(Clone)]
pub struct Refusal {
    pub status: u16,
    pub cause: Explanation,
    header: Option<Header>,
}

impl Request {
    /// `target` is what follows the method in the first line, such as `/mcp?key=1`.
    pub fn new(
        method: &str,
        mut target: &str,
        mut headers: Headers,
        (peer, channel): (SocketAddr, Channel),
    ) -> Self {
        // A client that takes us for a proxy sends the whole URL, whose host then counts as `Host`.
        if let Some((_, rest)) =
            target.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("http"))
        {
            let (host, after_host) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
            target = after_host;
            for (name, value) in std::mem::replace(&mut headers, Headers::new()).to_list() {
                headers.add(&name, if name.eq_ignore_ascii_case("Host") { host } else { &value });
            }
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = if path.is_empty() { "/" } else { path }.to_owned();
        let method = method.to_owned();
        let query = query.to_owned();
        Self { peer, channel, method, path, query, headers, body: Vec::new(), unread: None }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.header_values(name).next()
    }

    pub fn header_values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.named(name)
    }

    /// Whether a header lists this item, with or without `;` parameters after it.
    pub fn lists(&self, header: &str, item: &str) -> bool {
        let items = self.header_values(header).flat_map(|value| value.split(','));
        items
            .filter_map(|item| item.split(';').next())
            .any(|found| found.trim().eq_ignore_ascii_case(item))
    }

    pub fn is_for_mcp(&self) -> bool {
        matches!(self.path.as_str(), "/mcp" | "/mcp/" | "/sse" | MESSAGES_PATH)
    }

    pub fn is_for_old_transport(&self) -> bool {
        self.path == MESSAGES_PATH
    }

    pub fn session(&self) -> Option<&str> {
        match self.path.as_str() {
            MESSAGES_PATH => self.query.split('&').find_map(|pair| pair.strip_prefix("sessionId=")),
            _ => self.header("Mcp-Session-Id"),
        }
    }

    pub fn bearer_token(&self) -> Option<&str> {
        let (scheme, token) = self.header("Authorization")?.split_once(' ')?;
        let token = token.trim();
        if scheme.eq_ignore_ascii_case("Bearer") && !token.is_empty() { Some(token) } else { None }
    }
}

impl Response {
    pub fn new(
        status: u16,
        content_type: impl Into<Cow<'static, str>>,
        body: impl Into<ReplyBytes>,
    ) -> Self {
        Self { body: body.into(), ..Self::empty(status) }.with("Content-Type", content_type)
    }

    pub fn empty(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn json(status: u16, body: Option<impl Into<ReplyBytes>>) -> Self {
        Self::new(
            status,
            "application/json; charset=utf-8",
            body.map(Into::into).unwrap_or_default(),
        )
    }

    pub fn stream() -> Self {
        Self { is_stream: true, ..Self::new(200, "text/event-stream", Vec::new()) }
            .with("X-Accel-Buffering", "no")
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Writes the status line, the headers and a blank line. `reuse_headers` tell the client whether it
    /// may use the connection again.
    pub fn head(&self, reuse_headers: &str) -> Vec<u8> {
        let reason = tiny_http::StatusCode(self.status).default_reason_phrase();
        let mut head = String::with_capacity(512);
        head.extend(["HTTP/1.1 ", &self.status.to_string(), " ", reason, "\r\n"]);
        head.extend(["Date: ", &http_date_now(), "\r\n", reuse_headers, "\r\n"]);
        head += "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n";
        for (name, value) in &self.headers {
            head.extend([name, ": ", value, "\r\n"]);
        }
        if !self.is_stream && self.status != 204 {
            head.extend(["Content-Length: ", &self.body.len().to_string(), "\r\n"]);
        }
        (head + "\r\n").into_bytes()
    }
}

impl Refusal {
    pub fn new(status: u16, cause: Explanation) -> Self {
        Self { status, cause, header: None }
    }

    /// Adds a header to the refusal, unless it has one already.
    pub fn with(mut self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.header.get_or_insert((name, value.into()));
        self
    }

    /// Builds the response. Its body is a JSON-RPC error, because an MCP client will try to read
    /// one.
    pub fn into_response(self, request: &Request) -> Response {
        let id = id_of_no_request(request.header("MCP-Protocol-Version"));
        let error = RpcError::invalid_request(self.cause);
        let mut response =
            Response::json(self.status, Some(json_rpc::write(id, Body::Failure { error })));
        response.headers.extend(self.header);
        response
    }
}
