//! An HTTP request and an HTTP response, as plain data.

use crate::json::Json;
use crate::mcp::{Audience, Caller, Headers, Summary};
use crate::rpc::{self, INVALID_REQUEST, RpcError};
use std::borrow::Cow;
use std::net::SocketAddr;

#[derive(Clone)]
pub struct Request {
    pub peer: SocketAddr,
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: HeaderList,
    pub body: Vec<u8>,
}

/// All the names and values in one text, which saves two allocations a header.
#[derive(Clone)]
pub struct HeaderList {
    text: String,
    /// Where each name starts, where its value starts, and where that ends.
    bounds: Vec<[usize; 3]>,
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, Cow<'static, str>)>,
    pub body: Body,
    /// Makes the response a stream that stays open, with the body as its first event.
    pub audience: Option<Audience>,
    /// What MCP made of the request, if it got that far.
    pub summary: Summary,
}

/// An HTTP status, and what the client should change.
pub type Refusal = (u16, String);

pub enum Body {
    Json(Json),
    Text(&'static str),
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
        named.map(|&[_, middle, end]| &text[middle..end])
    }

    /// Whether a header lists this item, with or without `;` parameters after it.
    pub fn lists(&self, header: &str, item: &str) -> bool {
        let items = self.header_values(header).flat_map(|value| value.split(','));
        items
            .filter_map(|item| item.split(';').next())
            .any(|found| found.trim().eq_ignore_ascii_case(item))
    }

    pub fn is_for_mcp(&self) -> bool {
        matches!(self.path.as_str(), "/mcp" | "/mcp/")
    }

    pub fn caller(&self) -> Caller<'_> {
        let headers = Headers {
            version: self.header("MCP-Protocol-Version"),
            session: self.header("Mcp-Session-Id"),
            method: self.header("Mcp-Method"),
            name: self.header("Mcp-Name"),
        };
        Caller { address: Some(self.peer.ip()), headers: Some(headers) }
    }
}

impl HeaderList {
    pub fn new<'a>(headers: impl ExactSizeIterator<Item = (&'a str, &'a str)>) -> Self {
        let (mut text, mut bounds) =
            (String::with_capacity(512), Vec::with_capacity(headers.len()));
        for (name, value) in headers {
            let start = text.len();
            text.extend([name, value]);
            bounds.push([start, start + name.len(), text.len()]);
        }
        Self { text, bounds }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.bounds
            .iter()
            .map(|&[start, middle, end]| (&self.text[start..middle], &self.text[middle..end]))
    }
}

impl Response {
    pub fn new(status: u16, body: Option<Json>) -> Self {
        let content_type =
            body.is_some().then(|| ("Content-Type", "application/json; charset=utf-8".into()));
        let body = body.map_or(Body::Text(""), Body::Json);
        Self {
            status,
            headers: content_type.into_iter().collect(),
            body,
            audience: None,
            summary: Summary::default(),
        }
    }

    /// An error of HTTP's. It has a JSON-RPC body, because that is what a client will try to read.
    pub fn refusal(status: u16, cause: impl ToString) -> Self {
        Self::new(status, Some(rpc::response(None, Err(RpcError::new(INVALID_REQUEST, cause)))))
    }

    pub fn text(content_type: &'static str, text: &'static str) -> Self {
        Self { body: Body::Text(text), ..Self::new(200, None) }.with("Content-Type", content_type)
    }

    pub fn stream(audience: Audience, first: Option<Json>) -> Self {
        let stream = Self::text("text/event-stream", "").with("X-Accel-Buffering", "no");
        Self { body: first.map_or(Body::Text(""), Body::Json), audience: Some(audience), ..stream }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn json(&self) -> Option<&Json> {
        match &self.body {
            Body::Json(json) => Some(json),
            Body::Text(_) => None,
        }
    }

    pub fn size(&self) -> usize {
        match &self.body {
            Body::Json(json) => json.size(),
            Body::Text(text) => text.len(),
        }
    }

    pub fn pieces(&self) -> Vec<&[u8]> {
        match &self.body {
            Body::Json(json) => json.pieces(),
            Body::Text(text) => vec![text.as_bytes()],
        }
    }
}
