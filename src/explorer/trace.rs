//! The latest messages of every client, for the explorer's sequence diagram.
//!
//! Masking waits until somebody looks, so that requests do not pay for it.

use super::assets as explorer;
use crate::json::Json;
use crate::logging::{MAX_KEPT_BYTES, start_of};
use crate::mcp::Summary;
use crate::quoting::{clip, shorten};
use crate::secrets::Secrets;
use crate::timestamp;
use crate::transport::http::message::{HeaderList, Request, Response};
use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

const MAX_ENTRIES: usize = 200;
const MAX_HEADERS: usize = 30;
const MAX_HEADER_BYTES: usize = 512;
const MAX_FIELD_CHARS: usize = 256;
const SESSION_HEADER: &str = "Mcp-Session-Id";
/// Enough to tell sessions apart, and too little to use one.
const SESSION_CHARS_SHOWN: usize = 8;

#[derive(Default)]
pub struct Trace {
    entries: VecDeque<Entry>,
    /// The number of the latest entry. The first is 1.
    last: u64,
}

struct Entry {
    time: SystemTime,
    /// For a notification, the request that opened its stream.
    request: Request,
    /// `None` for a notification.
    handling: Option<Handling>,
    sent: Vec<u8>,
    sent_size: usize,
}

struct Handling {
    request_size: usize,
    summary: Summary,
    status: u16,
    new_session: Option<String>,
    duration: Duration,
}

impl Trace {
    pub fn record(&mut self, request: Request, response: Response, duration: Duration) {
        if explorer::is_background(&request) || explorer::is_own(&request, &response) {
            return;
        }
        let (sent, sent_size) = (start_of(&response.pieces(), self.make_room()), response.size());
        let Response { mut summary, status, headers, .. } = response;
        summary.id = None;
        summary
            .target
            .iter_mut()
            .chain([&mut summary.method])
            .for_each(|text| shorten(text, MAX_FIELD_CHARS));
        let new_session =
            headers.into_iter().find(|(name, _)| *name == SESSION_HEADER).map(|(_, id)| id.into());
        let handling =
            Handling { request_size: request.body.len(), summary, status, new_session, duration };
        self.push(shortened(request), Some(handling), sent, sent_size);
    }

    pub fn record_notification(&mut self, opening: &Request, message: &Json) {
        if !explorer::is_background(opening) {
            let sent = start_of(&message.pieces(), self.make_room());
            self.push(opening.clone(), None, sent, message.size());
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

    /// Drops the oldest entry of a full trace, and gives its buffer for the next one to use.
    fn make_room(&mut self) -> Vec<u8> {
        let oldest =
            if self.entries.len() == MAX_ENTRIES { self.entries.pop_front() } else { None };
        oldest.map(|entry| entry.sent).unwrap_or_default()
    }

    fn push(
        &mut self,
        request: Request,
        handling: Option<Handling>,
        sent: Vec<u8>,
        sent_size: usize,
    ) {
        self.entries.push_back(Entry {
            time: SystemTime::now(),
            request,
            handling,
            sent,
            sent_size,
        });
        self.last += 1;
    }
}

/// A request that is small enough to keep.
pub fn shortened(mut request: Request) -> Request {
    request.body.truncate(MAX_KEPT_BYTES);
    request.body.shrink_to(MAX_KEPT_BYTES);
    let is_short = |(name, value): &(&str, &str)| name.len() + value.len() <= MAX_HEADER_BYTES;
    if request.headers.iter().len() > MAX_HEADERS || !request.headers.iter().all(|h| is_short(&h)) {
        let kept: Vec<_> = request.headers.iter().filter(is_short).take(MAX_HEADERS).collect();
        request.headers = HeaderList::new(kept.into_iter());
    }
    for text in [&mut request.method, &mut request.path, &mut request.query] {
        shorten(text, MAX_FIELD_CHARS);
    }
    request
}

impl Entry {
    fn describe(&self, number: u64, secrets: &Secrets) -> Json {
        let Self { request, handling, .. } = self;
        let hide = |text: &str| secrets.hide_token(text);
        let hide_session = |id: &str| clip(&hide(id), SESSION_CHARS_SHOWN);
        let message = |start: &[u8], size: usize| {
            let text = secrets.mask_message(&String::from_utf8_lossy(start));
            Json::object()
                .with("text", &text)
                .with("bytes", &size)
                .with("cut", &(start.len() < size))
        };
        let new_session = handling.as_ref().and_then(|handling| handling.new_session.as_deref());
        let entry = Json::object()
            .with("number", &number)
            .with("time", &timestamp::format(self.time))
            .with("address", &request.peer.ip())
            .with("agent", &hide(request.header("User-Agent").unwrap_or_default()))
            .with_some("session", new_session.or(request.header(SESSION_HEADER)).map(hide_session))
            .with_json("sent", message(&self.sent, self.sent_size));
        let Some(handling) = handling else { return entry };
        let headers = request.headers.iter().map(|(name, value)| {
            match name.eq_ignore_ascii_case(SESSION_HEADER) {
                true => format!("{name}: {}", hide_session(value)),
                false => format!("{}: {}", hide(name), secrets.mask_header(name, value)),
            }
        });
        let asked = Json::object()
            .with("line", &hide(&format!("{} {}", request.method, request.path)))
            .with("headers", &headers.collect::<Vec<_>>())
            .with("method", &hide(&handling.summary.method))
            .with_some("target", handling.summary.target.as_deref().map(hide))
            .with("status", &handling.status)
            .with_some("error", handling.summary.error)
            .with("ms", &(handling.duration.as_secs_f64() * 1e3))
            .with_json("body", message(&request.body, handling.request_size));
        entry.with_json("request", asked)
    }
}
