//! Joins one HTTP client to its own process of a stdio server.
//!
//! A stdio server writes every message to one stdout, but HTTP has a response for each request. This
//! file decides which response each message goes on.

use super::child::{Child, Output};
use super::clients::{ClientLabel, name_in};
use super::faults;
use super::front::{Front, HeldRequest};
use super::sender::Sender;
use super::watch::Watch;
use super::{LONGEST_WAIT, MAX_WAITING};
use crate::classroom::verify::outline::outline_of;
use crate::protocol::json_rpc;
use crate::text::words::{Words, words};
use crate::transport::http::Response;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// A slow reply becomes an event stream after this long. We learn that a client has left only when a
/// write to its stream fails.
const STREAM_AFTER: Duration = Duration::from_secs(1);
/// A server need not answer a message that is not valid, so we stop waiting after this long.
const INVALID_MESSAGE_WAIT: Duration = Duration::from_secs(3);
const MAX_UNDELIVERED: usize = 100;

pub struct Bridge {
    pub child: Child,
    /// The session id that we gave the client.
    pub session: String,
    /// What tells this client from others when it sends no session id.
    pub owner: String,
    pub tab: Option<String>,
    pub traces: Traces,
    pub used_at: Instant,
    /// This is true when the client has closed its GET stream, which usually means that it has gone.
    pub has_left: bool,
    calls: Vec<OpenCall>,
    stream: Option<HeldRequest>,
    /// The server's own messages wait here while no response can carry them.
    undelivered: VecDeque<Vec<u8>>,
}

/// What a client with no session has left, by which its next request can be recognised.
#[derive(Default)]
pub struct Traces {
    pub messages: usize,
    /// This is true if the latest request was a `server/discover` that has not succeeded.
    pub is_probing: bool,
    pub connection: Option<SocketAddr>,
    pub last_id: Option<i64>,
    /// The `requestState` of each question that is still open, and when the server asked it.
    pub questions: Vec<(Value, Instant)>,
}

struct OpenCall {
    held: HeldRequest,
    message: Value,
}

impl Bridge {
    pub fn new(child: Child, session: String, owner: String, tab: Option<String>) -> Self {
        Self {
            child,
            session,
            owner,
            tab,
            traces: Traces::default(),
            used_at: Instant::now(),
            has_left: false,
            calls: Vec::new(),
            stream: None,
            undelivered: VecDeque::new(),
        }
    }

    /// A process is busy while a call runs, and also while a person is answering its question.
    pub fn is_busy(&self) -> bool {
        !self.calls.is_empty()
            || self.traces.questions.iter().any(|(_, asked)| asked.elapsed() < LONGEST_WAIT)
    }

    pub fn is_listening(&self) -> bool {
        self.stream.is_some()
    }

    pub fn is_waiting_for(&self, id: &Value) -> bool {
        !id.is_null() && self.calls.iter().any(|call| call.message["id"] == *id)
    }

    pub fn post(
        &mut self,
        mut held: HeldRequest,
        message: Value,
        front: &mut Front,
        watch: &mut Watch,
    ) {
        if self.calls.len() >= MAX_WAITING {
            return front.refuse(&mut held, super::too_many(), watch);
        }
        self.used_at = Instant::now();
        self.has_left = false;
        let traces = &mut self.traces;
        let state = &message["params"]["requestState"];
        traces.messages += 1;
        traces.connection = Some(held.request.peer);
        traces.is_probing = message["method"] == "server/discover";
        traces.last_id = message["id"].as_i64().or(traces.last_id);
        if message["params"].get("inputResponses").is_some() {
            traces.questions.retain(|(open, _)| open != state);
        }
        let mut sender = Sender::of(&held.request);
        let name = name_in(&message).or(self.child.sender.identity.name.take());
        sender.route = self.session.clone();
        sender.identity = ClientLabel { key: self.session.clone(), name };
        sender.session =
            if faults::revision_in(&message).is_none() { Some(self.session.clone()) } else { None };
        self.child.set_sender(sender, watch);
        self.stop_if_outdated(front, watch);
        watch.client_sent(&self.child.sender, &held.request.body);

        // On stdio a line break ends a message, and in JSON it means the same as a space.
        let one_line = |&byte: &u8| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte };
        let line: Vec<u8> = held.request.body.iter().map(one_line).collect();
        let sent = self.child.send(&line, watch);
        if message["method"] == "notifications/cancelled"
            && let Some(index) = self.position("/id", &message["params"]["requestId"])
        {
            let mut call = self.calls.remove(index);
            front.respond(&mut call.held, Response::stream());
            front.end_stream(&call.held);
        }
        if faults::needs_reply(&message) || sent.is_err() {
            self.calls.push(OpenCall { held, message });
        } else {
            front.respond(&mut held, Response::empty(202));
        }
        if let Err(why) = sent {
            self.fail_calls(&why, front);
        }
    }

    pub fn stop_if_outdated(&mut self, front: &mut Front, watch: &mut Watch) {
        if let Some(why) = self.child.stop_if_outdated(watch) {
            self.fail_calls(&why, front);
        }
    }

    pub fn restart(&mut self, front: &mut Front, watch: &mut Watch) {
        if let Some(why) = self.child.restart(watch) {
            self.fail_calls(&why, front);
        }
    }

    pub fn listen(&mut self, mut held: HeldRequest, front: &mut Front) {
        front.respond(&mut held, Response::stream());
        if let Some(earlier) = self.stream.replace(held) {
            front.end_stream(&earlier);
        }
        self.has_left = false;
    }

    pub fn close(&mut self, front: &mut Front, watch: &mut Watch) {
        self.fail_calls(&words!("The session has ended.", "La sesión ha terminado."), front);
        if let Some(stream) = self.stream.take() {
            front.end_stream(&stream);
        }
        watch.pending.give_up(&self.session);
        self.child.stop();
    }

    pub fn poll(&mut self, front: &mut Front, watch: &mut Watch) {
        for line in std::mem::take(&mut self.undelivered) {
            self.deliver(line, front);
        }
        for output in self.child.poll(watch) {
            match output {
                Output::Message(line) => self.deliver(line, front),
                Output::Stray(_) => {}
                Output::Stopped(why) => self.fail_calls(&why, front),
            }
        }
        if self.stream.take_if(|stream| front.is_over(stream)).is_some() {
            self.used_at = Instant::now();
            self.has_left = true;
        }
        for mut call in std::mem::take(&mut self.calls) {
            let waited = call.held.came_at.elapsed();
            self.used_at = Instant::now();
            if front.is_over(&call.held) {
                self.cancel(&call.message, watch);
            } else if call.message["id"].is_null()
                && !call.message.is_array()
                && waited > INVALID_MESSAGE_WAIT
            {
                front.respond(&mut call.held, Response::empty(202));
                front.end_stream(&call.held);
            } else if !call.held.has_begun() && waited > LONGEST_WAIT {
                let why = words!("It took over ten minutes.", "Ha tardado más de diez minutos.");
                let body = faults::no_reply(&call.message["id"], &why);
                front.respond(&mut call.held, Response::json(504, Some(body)));
            } else {
                // A stream has the status 200, which would hide a refusal of `server/discover`.
                let is_discover = call.message["method"] == "server/discover";
                if call.takes_stream() && waited > STREAM_AFTER && !is_discover {
                    let head = call.head(Response::stream(), &self.session);
                    front.respond(&mut call.held, head);
                }
                self.calls.push(call);
            }
        }
    }

    /// In 2026-07-28, a client cancels by closing its response. On stdio that is a notification.
    fn cancel(&mut self, request: &Value, watch: &mut Watch) {
        if faults::revision_in(request).is_some() && self.child.is_running() {
            let params = json!({ "requestId": request["id"] });
            let line = json_rpc::notification("notifications/cancelled", params);
            watch.client_sent(&self.child.sender, &line);
            let _ = self.child.send(&line, watch);
        }
    }

    fn deliver(&mut self, line: Vec<u8>, front: &mut Front) {
        let message = outline_of(&line);
        if message.get("method").is_none() {
            // A reply with no id, or an id of the wrong type, still goes to the client that it is for.
            let as_text = |id: &Value| id.to_string().replace('"', "");
            let is_meant = |call: &OpenCall| {
                as_text(&call.message["id"]) == as_text(&message["id"])
                    || message["id"].is_null() && !call.takes_stream()
            };
            let exact = self.calls.iter().position(|call| call.message["id"] == message["id"]);
            if let Some(index) = exact.or(self.calls.iter().position(is_meant)) {
                if message["result"]["resultType"] == "input_required"
                    && self.traces.questions.len() < MAX_WAITING
                {
                    self.traces
                        .questions
                        .push((message["result"]["requestState"].clone(), Instant::now()));
                }
                self.traces.is_probing &= message.get("result").is_none();
                let call = self.calls.remove(index);
                let status = faults::status_for(&call.message, &message);
                return call.finish(status, line, &self.session, front);
            }
        }
        let params = &message["params"];
        let named = self
            .position("/params/_meta/progressToken", &params["progressToken"])
            .or(self.position("/id", &params["_meta"]["io.modelcontextprotocol/subscriptionId"]));
        let method = message["method"].as_str().unwrap_or_default();
        let is_news = method.ends_with("/list_changed") || method.ends_with("/updated");
        let is_working = |call: &OpenCall| {
            call.takes_stream() && call.message["method"] != "subscriptions/listen"
        };
        let newest = if is_news && self.stream.is_some() {
            None
        } else {
            self.calls.iter().rposition(is_working)
        };
        match (named.or(newest).map(|index| &mut self.calls[index]), &mut self.stream) {
            (Some(call), _) if call.takes_stream() => {
                let head = call.head(Response::stream(), &self.session);
                front.send_event(&mut call.held, head, &line);
            }
            (_, Some(stream)) => front.send_event(stream, Response::stream(), &line),
            // Only a question is worth keeping. Progress or a log line would be out of date.
            _ if !method.is_empty()
                && message.get("id").is_some()
                && self.undelivered.len() < MAX_UNDELIVERED =>
            {
                self.undelivered.push_back(line);
            }
            _ => {}
        }
    }

    /// Finds the call whose request has this value at this JSON pointer.
    fn position(&self, pointer: &str, value: &Value) -> Option<usize> {
        self.calls
            .iter()
            .position(|call| !value.is_null() && call.message.pointer(pointer) == Some(value))
    }

    fn fail_calls(&mut self, why: &Words, front: &mut Front) {
        self.undelivered.clear();
        self.traces.questions.clear();
        for call in self.calls.drain(..) {
            let body = faults::no_reply(&call.message["id"], why);
            // Some servers exit on `server/discover`. After a 400, a client falls back on `initialize`.
            let status = if call.message["method"] == "server/discover" { 400 } else { 502 };
            call.finish(status, body, &self.session, front);
        }
    }
}

impl OpenCall {
    fn takes_stream(&self) -> bool {
        let request = &self.held.request;
        request.lists("Accept", "text/event-stream")
            && request.header("X-Explorer-Background").is_none()
    }

    fn head(&self, response: Response, session: &str) -> Response {
        if self.message["method"] == "initialize" {
            return response.with("Mcp-Session-Id", session.to_owned());
        }
        response
    }

    fn finish(mut self, status: u16, reply: Vec<u8>, session: &str, front: &mut Front) {
        if self.held.has_begun() {
            front.send_event(&mut self.held, Response::stream(), &reply);
            front.end_stream(&self.held);
        } else {
            let response = self.head(Response::json(status, Some(reply)), session);
            front.respond(&mut self.held, response);
        }
    }
}
