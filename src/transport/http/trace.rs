//! The latest messages of every client, for the explorer's sequence diagram.
//!
//! Recording only copies bytes. Masking waits until somebody looks, so requests do not pay for it.

use super::explorer;
use super::message::{Request, Response};
use crate::json::Json;
use crate::logging::{RequestLine, start_of};
use crate::secrets::Secrets;
use crate::timestamp;
use crate::wording::clip;
use serde_json::json;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

const MAX_ENTRIES: usize = 200;
const MAX_HEADERS: usize = 30;
const MAX_FIELD_CHARS: usize = 256;
/// Enough to tell sessions apart, and too little to use one.
const SESSION_CHARS_SHOWN: usize = 8;

#[derive(Default)]
pub struct Trace {
    entries: VecDeque<Entry>,
    /// The number of the latest entry. The first is 1.
    last: u64,
}

#[derive(Clone)]
pub struct Client {
    pub peer: SocketAddr,
    pub session: Option<String>,
    agent: String,
    is_hidden: bool,
}

struct Entry {
    time: SystemTime,
    client: Client,
    /// `None` for a notification, which no request asked for.
    asked: Option<Asked>,
    sent: Excerpt,
}

struct Asked {
    line: String,
    headers: Vec<(String, String)>,
    body: Excerpt,
    method: String,
    target: String,
    status: u16,
    error: Option<i32>,
    duration: Duration,
}

struct Excerpt {
    start: Vec<u8>,
    size: usize,
}

impl Trace {
    pub fn record(&mut self, request: &Request, response: &Response, line: &RequestLine) {
        let mut client = Client::of(request);
        if client.is_hidden || explorer::is_own(request, response) {
            return;
        }
        let new_session = response.headers.iter().find(|(name, _)| *name == "Mcp-Session-Id");
        client.session = new_session.map(|(_, id)| id.to_string()).or(client.session);
        let headers = request.headers.iter().take(MAX_HEADERS);
        let asked = Asked {
            line: short(&format!("{} {}", request.method, request.path)),
            headers: headers.map(|(name, value)| (short(name), short(value))).collect(),
            body: Excerpt::of(&[&request.body]),
            method: short(&line.summary.method),
            target: short(line.summary.target.as_deref().unwrap_or_default()),
            status: response.status,
            error: line.summary.error,
            duration: line.duration,
        };
        self.push(client, Some(asked), &response.pieces());
    }

    pub fn record_notification(&mut self, client: &Client, message: &Json) {
        if !client.is_hidden {
            self.push(client.clone(), None, &message.pieces());
        }
    }

    /// `{last, entries}`, with the entries whose numbers come after the query's `after=N`.
    pub fn after(&self, query: &str, secrets: &Secrets) -> Json {
        let seen = query.strip_prefix("after=").and_then(|number| number.parse().ok()).unwrap_or(0);
        let numbered = (self.last + 1 - self.entries.len() as u64..).zip(&self.entries);
        let entries = numbered
            .filter(|(number, _)| *number > seen)
            .map(|(n, entry)| entry.describe(n, secrets));
        Json::object().with("last", &self.last).with_json("entries", Json::array(entries))
    }

    fn push(&mut self, client: Client, asked: Option<Asked>, sent: &[&[u8]]) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
        }
        self.entries.push_back(Entry {
            time: SystemTime::now(),
            client,
            asked,
            sent: Excerpt::of(sent),
        });
        self.last += 1;
    }
}

impl Client {
    pub fn of(request: &Request) -> Self {
        Self {
            peer: request.peer,
            session: request.header("Mcp-Session-Id").map(short),
            agent: short(request.header("User-Agent").unwrap_or_default()),
            is_hidden: explorer::is_background(request),
        }
    }
}

impl Entry {
    fn describe(&self, number: u64, secrets: &Secrets) -> Json {
        let session = |id: &str| clip(&secrets.hide_token(id), SESSION_CHARS_SHOWN);
        let entry = Json::of(&json!({
            "number": number,
            "time": timestamp::format(self.time),
            "address": self.client.peer.ip(),
            "agent": secrets.hide_token(&self.client.agent),
            "session": self.client.session.as_deref().map(session),
        }));
        let entry = entry.with_json("sent", self.sent.describe(secrets));
        let Some(asked) = &self.asked else { return entry };
        let headers = asked.headers.iter().map(|(name, value)| {
            match name.eq_ignore_ascii_case("Mcp-Session-Id") {
                true => format!("{name}: {}", session(value)),
                false => {
                    format!("{}: {}", secrets.hide_token(name), secrets.mask_header(name, value))
                }
            }
        });
        let request = Json::of(&json!({
            "line": secrets.hide_token(&asked.line),
            "headers": headers.collect::<Vec<_>>(),
            "method": secrets.hide_token(&asked.method),
            "target": secrets.hide_token(&asked.target),
            "status": asked.status,
            "error": asked.error,
            "ms": asked.duration.as_secs_f64() * 1e3,
        }));
        entry.with_json("request", request.with_json("body", asked.body.describe(secrets)))
    }
}

impl Excerpt {
    fn of(pieces: &[&[u8]]) -> Self {
        Self { start: start_of(pieces), size: pieces.iter().map(|piece| piece.len()).sum() }
    }

    fn describe(&self, secrets: &Secrets) -> Json {
        let text = secrets.mask_message(&String::from_utf8_lossy(&self.start));
        Json::object()
            .with("text", &text)
            .with("bytes", &self.size)
            .with("cut", &(self.start.len() < self.size))
    }
}

fn short(text: &str) -> String {
    clip(text, MAX_FIELD_CHARS)
}
