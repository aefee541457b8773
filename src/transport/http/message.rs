//! An HTTP request and an HTTP response, as plain data.

use crate::api::User;
use crate::mcp::revision::id_of_no_request;
use crate::mcp::{Channel, Summary};
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Body};
use crate::protocol::reply_bytes::ReplyBytes;
use std::borrow::Cow;
use std::net::SocketAddr;

/// Where an HTTP+SSE client posts.
pub const MESSAGES_PATH: &str = "/messages";

pub struct Request {
    pub peer: SocketAddr,
    pub channel: Channel,
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: HeaderList,
    pub body: Vec<u8>,
    /// Why the body could not be read, if it could not.
    pub unread: Option<Refusal>,
}

/// All the headers in one text, a line each, which saves two allocations a header.
pub struct HeaderList {
    pub text: String,
    /// Where each name starts and ends, and where its value ends.
    bounds: Vec<[usize; 3]>,
}

#[derive(Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<Header>,
    pub body: ReplyBytes,
    /// It stays open, and the outbox writes the rest.
    pub is_stream: bool,
    /// The rest is for the log and the trace.
    pub summary: Summary,
    pub user: Option<User>,
    pub sse_session: Option<String>,
    /// Neither body may be kept.
    pub is_private: bool,
}

type Header = (&'static str, Cow<'static, str>);

/// An HTTP status, and what the client should change.
#[derive(Clone)]
pub struct Refusal {
    pub status: u16,
    cause: String,
    header: Option<Header>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.header_values(name).next()
    }

    pub fn header_values(&self, name: &str) -> impl Iterator<Item = &str> {
        let HeaderList { text, bounds } = &self.headers;
        let named = bounds.iter().filter(move |&&[start, middle, _]| {
            text.as_bytes()[start..middle].eq_ignore_ascii_case(name.as_bytes())
        });
        named.map(|&[_, middle, end]| &text[middle + 2..end])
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

    pub fn session(&self) -> Option<&str> {
        match self.path.as_str() {
            MESSAGES_PATH => self.query.split('&').find_map(|pair| pair.strip_prefix("sessionId=")),
            _ => self.header("Mcp-Session-Id"),
        }
    }

    pub fn bearer_token(&self) -> Option<&str> {
        let (scheme, token) = self.header("Authorization")?.split_once(' ')?;
        Some(token.trim())
            .filter(|token| scheme.eq_ignore_ascii_case("Bearer") && !token.is_empty())
    }
}

impl HeaderList {
    pub fn new<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let (mut text, mut bounds) = (String::with_capacity(512), Vec::with_capacity(12));
        for (name, value) in headers {
            let start = text.len();
            text.extend([name, ": ", value, "\n"]);
            bounds.push([start, start + name.len(), text.len() - 1]);
        }
        Self { text, bounds }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.bounds
            .iter()
            .map(|&[start, middle, end]| (&self.text[start..middle], &self.text[middle + 2..end]))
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
}

impl Refusal {
    pub fn new(status: u16, cause: impl ToString) -> Self {
        Self { status, cause: cause.to_string(), header: None }
    }

    /// The first header that it is given stays.
    pub fn with(mut self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.header.get_or_insert((name, value.into()));
        self
    }

    /// It has a JSON-RPC body, because that is what a client will try to read.
    pub fn into_response(self, request: &Request) -> Response {
        let (id, error) = (
            id_of_no_request(request.header("MCP-Protocol-Version")),
            RpcError::invalid_request(self.cause),
        );
        let mut response =
            Response::json(self.status, Some(json_rpc::write(id, Body::Failure { error })));
        response.headers.extend(self.header);
        response
    }
}
