//! The latest messages of every client, for the explorer's sequence diagram.

use super::entry::{EntryDetails, Relayed, TraceEntry, TraceViewer};
use super::stored_text::StoredText;
use crate::api::User;
use crate::mcp::revision::client_name;
use crate::mcp::{Channel, MessageKind, Summary};
use crate::protocol::json_rpc::{self, Message};
use crate::security::shared_token::SharedToken;
use crate::text::encoding::{form_value, to_json};
use crate::text::quoting::{clip, shorten};
use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

const MAX_ENTRIES: usize = 2000;
const MAX_NAMES: usize = 5000;
const MAX_FIELD_CHARS: usize = 256;
const MAX_HEAD_BYTES: usize = 4096;
/// Hiding secrets takes time, so one reply has about this many bytes of bodies at most.
const PAGE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Trace {
    entries: VecDeque<TraceEntry>,
    /// The number of the latest entry. The first is 1.
    last: u64,
    /// The client's name for each session, and the sessions in order from the oldest.
    names: HashMap<String, String>,
    sessions: VecDeque<String>,
    /// The request that opened each stream.
    streams: HashMap<Channel, TraceEntry>,
    /// The messages that were sent during a call. They wait here, so that the diagram shows them
    /// after the request that caused them.
    unplaced: VecDeque<(Channel, Summary, Rc<StoredText>)>,
    /// The latest request head, request body, reply head and sent body. Each new text is stored as
    /// its difference from the one here.
    latest: [Rc<StoredText>; 4],
    run: RandomState,
}

/// A request and its response.
pub struct Exchange<'a> {
    pub channel: Channel,
    pub address: IpAddr,
    pub session: Option<&'a str>,
    pub user: Option<User>,
    /// The HTTP method and the path.
    pub line: [&'a str; 2],
    pub request_head: &'a [u8],
    pub reply_head: &'a [u8],
    /// The request's body and the response's. Each has its first bytes and its whole size.
    pub bodies: [(&'a [u8], usize); 2],
    pub summary: Summary,
    pub status: u16,
    pub is_stream: bool,
    pub duration: Duration,
    /// This is true when the bodies are left out, because they may hold passwords.
    pub is_private: bool,
    pub relayed: Option<Relayed>,
}

impl Trace {
    pub fn record(&mut self, exchange: Exchange) {
        let Summary { kind, method, target, client, error, is_tool_error, is_question, .. } =
            exchange.summary;
        let Exchange { address, user, status, duration, .. } = exchange;
        let session = exchange.session.map(|session| clip(session, MAX_FIELD_CHARS));
        let line = exchange.line.join(" ");
        let mut details = EntryDetails {
            address,
            session,
            client,
            user,
            is_from_server: exchange.relayed.as_ref().is_some_and(|relayed| relayed.is_from_server),
            is_private: exchange.is_private,
            relayed: exchange.relayed,
            kind,
            line,
            method,
            target,
            status,
            error,
            is_tool_error,
            is_question,
        };
        let texts = [
            Some(&mut details.line),
            Some(&mut details.method),
            details.target.as_mut(),
            details.client.as_mut(),
        ];
        for text in texts.into_iter().flatten() {
            shorten(text, MAX_FIELD_CHARS);
        }
        if details.method == "initialize"
            && let Some(session) = &details.session
            && let Some(name) = &details.client
        {
            self.remember_name(session.clone(), name.clone());
        }

        let [request_head, request_body, reply_head, sent] = &mut self.latest;
        let entry = TraceEntry {
            time: SystemTime::now(),
            details: self
                .entries
                .back()
                .map(|last| &last.details)
                .filter(|last| ***last == details)
                .cloned()
                .unwrap_or_else(|| Rc::new(details)),
            duration,
            request_head: StoredText::after(request_head, whole_lines(exchange.request_head)),
            request_body: StoredText::start_after(request_body, exchange.bodies[0]),
            reply_head: StoredText::after(reply_head, whole_lines(exchange.reply_head)),
            sent: StoredText::start_after(sent, exchange.bodies[1]),
        };
        if exchange.is_stream {
            self.streams.insert(exchange.channel, entry.clone());
        }
        self.push(entry);
    }

    pub fn record_message(&mut self, channel: Channel, message: &[u8]) {
        if self.unplaced.len() == MAX_ENTRIES {
            self.unplaced.pop_front();
        }
        self.unplaced.push_back((
            channel,
            summary_of(message),
            StoredText::after(&mut self.latest[3], message),
        ));
    }

    /// Adds the waiting messages to the trace. The caller must first record the requests that
    /// caused them.
    pub fn place_messages(&mut self) {
        while let Some((channel, summary, sent)) = self.unplaced.pop_front() {
            let Some(opening) = self.streams.get(&channel) else { continue };
            let Summary { kind, method, target, error, is_tool_error, is_question, .. } = summary;
            // A call's result is listed under the call's own method and tool.
            let is_result =
                kind == MessageKind::Answer && opening.details.kind == MessageKind::Request;
            let method = if is_result { opening.details.method.clone() } else { method };
            let target = if is_result { opening.details.target.clone() } else { target };
            let details = EntryDetails {
                is_from_server: true,
                kind,
                method,
                target,
                error,
                is_tool_error,
                is_question,
                ..(*opening.details).clone()
            };
            self.push(TraceEntry {
                time: SystemTime::now(),
                details: Rc::new(details),
                sent,
                ..opening.clone()
            });
        }
    }

    pub fn forget_closed_streams(&mut self, is_open: impl Fn(Channel) -> bool) {
        self.streams.retain(|&channel, _| is_open(channel));
    }

    /// Gives the entries after number `after=N`, and at most `limit=N` of them. With `brief=1` they
    /// have no bodies.
    pub fn show(&self, query: &str, user: Option<&User>, shared_token: &SharedToken) -> Vec<u8> {
        let number = |name| form_value(query, name).and_then(|value| value.parse::<u64>().ok());
        let viewer = TraceViewer { user, shared_token, wants_bodies: number("brief").is_none() };
        let dropped = self.last - self.entries.len() as u64;
        let after = number("after").unwrap_or(0);
        let later = (dropped + 1..).zip(&self.entries).filter(|(number, _)| *number > after);
        let mut entries = Vec::new();
        let mut bytes = 0;
        for (number, entry) in later.take(number("limit").unwrap_or(u64::MAX) as usize) {
            let name = entry.details.session.as_ref().and_then(|session| self.names.get(session));
            entries.push(entry.show(number, name.map(String::as_str), &viewer));
            bytes += [&entry.sent, &entry.request_body]
                .iter()
                .map(|body| body.kept_bytes())
                .sum::<usize>();
            if viewer.wants_bodies && bytes > PAGE_BYTES {
                break;
            }
        }
        let run = self.run();
        to_json(&json!({ "run": run, "last": self.last, "dropped": dropped, "entries": entries }))
    }

    /// Gives an id that is different after each restart of the server.
    pub fn run(&self) -> String {
        format!("{:016x}", self.run.hash_one(()))
    }

    fn remember_name(&mut self, session: String, name: String) {
        if self.names.insert(session.clone(), name).is_none() {
            self.sessions.push_back(session);
        }
        if self.sessions.len() > MAX_NAMES
            && let Some(oldest) = self.sessions.pop_front()
        {
            self.names.remove(&oldest);
        }
    }

    fn push(&mut self, entry: TraceEntry) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
        self.last += 1;
    }
}

/// Works out what kind of message this is.
pub fn summary_of(message: &[u8]) -> Summary {
    let with =
        |kind, method: &str| Summary { kind, method: method.to_owned(), ..Summary::default() };
    match json_rpc::parse(message) {
        Message::Request(request) => {
            let params = &request.params;
            let text = |value: &Value| value.as_str().map(str::to_owned);
            Summary {
                is_question: true,
                target: text(&params["uri"]).or(text(&params["name"])),
                client: client_name(params).map(str::to_owned),
                ..with(MessageKind::Request, &request.method)
            }
        }
        Message::Notification { method, params } => Summary {
            target: params["uri"].as_str().map(|uri| clip(uri, MAX_FIELD_CHARS)),
            ..with(MessageKind::Notification, &method)
        },
        Message::Response { outcome: Ok(result), .. } => {
            let result: Value = serde_json::from_str(result.get()).unwrap_or_default();
            let is_tool_error = result["isError"] == true;
            let is_question = result["inputRequests"].is_object();
            Summary { is_tool_error, is_question, ..with(MessageKind::Answer, "result") }
        }
        Message::Response { outcome: Err(error), .. } => Summary {
            error: error["code"].as_i64().map(|code| code as i32),
            ..with(MessageKind::Answer, "error")
        },
        Message::Batch(_) => with(MessageKind::Batch, "batch"),
        Message::Invalid(..) => with(MessageKind::Http, "HTTP"),
    }
}

/// Keeps only whole header lines. A line that is cut short could hold a secret that we would not
/// recognise.
fn whole_lines(head: &[u8]) -> &[u8] {
    let start = &head[..head.len().min(MAX_HEAD_BYTES)];
    &start[..start.iter().rposition(|&byte| byte == b'\n').unwrap_or(0)]
}
