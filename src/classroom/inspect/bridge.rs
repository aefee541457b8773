//! Joins HTTP clients to one process of a stdio server.
//!
//! A stdio server writes every message to one stdout, but HTTP has a response for each request. This
//! file decides which response each message goes on.

use super::child::{Child, Output};
use super::diagram::{self, remark};
use super::faults;
use super::front::{Front, HeldRequest};
use super::sender::{Sender, origin_of};
use super::watch::{Addressee, Watch};
use super::{LONGEST_WAIT, MAX_WAITING};
use crate::protocol::json_rpc;
use crate::text::words::{Words, words};
use crate::transport::http::{Request, Response};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A slow reply becomes an event stream after this long. We learn that a client has left only when a
/// write to its stream fails.
const STREAM_AFTER: Duration = Duration::from_secs(1);
/// A server need not answer a message that is not valid, so we stop waiting after this long.
const INVALID_MESSAGE_WAIT: Duration = Duration::from_secs(3);
const MAX_UNDELIVERED: usize = 100;

pub struct Bridge {
    pub child: Child,
    /// The session id that we gave the client. With no session, it only names the route.
    pub session: String,
    pub owner: Owner,
    pub messages: usize,
    /// This is true once the process has given a result.
    pub has_served: bool,
    /// The `requestState` of each question that is still open, and when the server asked it.
    questions: Vec<(Value, Instant)>,
    pub used_at: Instant,
    /// This is true when the client has closed its GET stream, which usually means that it has gone.
    pub has_left: bool,
    calls: Vec<OpenCall>,
    stream: Option<HeldRequest>,
    /// The server's own messages wait here while no response can carry them.
    undelivered: VecDeque<(Vec<u8>, Value)>,
}

/// Says whose a process is. Requests with no session and the same owner share one.
#[derive(PartialEq)]
pub struct Owner {
    pub tab: Option<String>,
    /// The `ana` of `/mcp?ana`.
    pub query: String,
    pub kind: Kind,
}

/// Each kind has its own process, because a server may keep to the first revision that it hears.
#[derive(PartialEq)]
pub enum Kind {
    Session,
    Stateless,
    /// The requests of earlier revisions that leave out their session id, as curl's often do.
    Sessionless,
}

struct OpenCall {
    held: HeldRequest,
    sender: Sender,
    message: Value,
}

impl Bridge {
    pub fn new(child: Child, session: String, owner: Owner) -> Self {
        Self {
            child,
            session,
            owner,
            messages: 0,
            has_served: false,
            questions: Vec::new(),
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
            || self.questions.iter().any(|(_, asked)| asked.elapsed() < LONGEST_WAIT)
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
        self.messages += 1;
        let params = &message["params"];
        if params.get("inputResponses").is_some()
            && let Some(index) =
                self.questions.iter().position(|(open, _)| *open == params["requestState"])
        {
            self.questions.remove(index);
        }
        self.child.set_sender(self.sender_of(&held.request, &message, watch), watch);
        self.stop_if_outdated(front, watch);
        let sender = self.child.sender.clone();
        if message["method"] == "notifications/cancelled" {
            if sender.is_shared {
                let why = words!(
                    "Several clients share this process and may use the same id, so this cancellation was not passed on. In 2026-07-28, a client cancels a call by closing its response.",
                    "Varios clientes comparten este proceso y pueden usar el mismo id, así que esta cancelación no se ha reenviado. En 2026-07-28, un cliente cancela una llamada cerrando su respuesta."
                );
                diagram::show_request(&mut watch.trace, &sender, &held.request.body);
                watch.event(&sender, "refused", "", remark(why));
                return front.respond(&mut held, Response::empty(202));
            }
            let id = &params["requestId"];
            if let Some(index) =
                self.calls.iter().rposition(|call| call.message.get("id") == Some(id))
            {
                let mut call = self.calls.remove(index);
                front.respond(&mut call.held, Response::stream());
                front.end_stream(&call.held);
            }
        }
        let sent = self.child.pass_on(&held.request.body, watch);
        if faults::needs_reply(&message) || sent.is_err() {
            self.calls.push(OpenCall { held, sender, message });
        } else {
            front.respond(&mut held, Response::empty(202));
        }
        if let Err(why) = sent {
            self.fail_calls(&why, front);
        }
    }

    fn sender_of(&self, request: &Request, message: &Value, watch: &mut Watch) -> Sender {
        let Owner { tab, query, kind } = &self.owner;
        let identity = match request.session() {
            Some(_) => self.child.sender.identity.clone(),
            None => watch.clients.identify(&origin_of(request), None, message),
        };
        Sender {
            route: self.session.clone(),
            identity,
            session: if *kind == Kind::Session { Some(self.session.clone()) } else { None },
            is_shared: *kind != Kind::Session && tab.is_none() && query.is_empty(),
            ..Sender::of(request)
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
        for (line, message) in std::mem::take(&mut self.undelivered) {
            self.deliver(line, message, None, front, watch);
        }
        for output in self.child.poll(watch) {
            match output {
                Output::Message(line, message, to) => self.deliver(line, message, to, front, watch),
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
                self.cancel(&call, watch);
            } else if call.message["id"].is_null()
                && !call.message.is_array()
                && waited > INVALID_MESSAGE_WAIT
            {
                watch.pending.abandon(&call.sender);
                front.respond(&mut call.held, Response::empty(202));
                front.end_stream(&call.held);
            } else if !call.held.has_begun() && waited > LONGEST_WAIT {
                let why = words!("It took over ten minutes.", "Ha tardado más de diez minutos.");
                let body = faults::no_reply(&call.message["id"], &why);
                watch.pending.abandon(&call.sender);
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
    fn cancel(&mut self, call: &OpenCall, watch: &mut Watch) {
        let Some(id) = watch.pending.abandon(&call.sender) else { return };
        if faults::revision_in(&call.message).is_some() && self.child.is_running() {
            let line =
                |id| json_rpc::notification("notifications/cancelled", json!({ "requestId": id }));
            diagram::show_request(&mut watch.trace, &call.sender, &line(&call.message["id"]));
            let _ = self.child.send(&line(&id), watch);
        }
    }

    fn deliver(
        &mut self,
        line: Vec<u8>,
        message: Value,
        to: Option<Addressee>,
        front: &mut Front,
        watch: &mut Watch,
    ) {
        let method = message["method"].as_str().unwrap_or_default();
        let is_reply = message.get("method").is_none();
        let is_news = method.ends_with("/list_changed") || method.ends_with("/updated");
        let is_working = |call: &OpenCall| {
            call.takes_stream() && call.message["method"] != "subscriptions/listen"
        };
        // A client with no stream can get just one message, and a faulty reply is better than none.
        let to = match &self.calls[..] {
            [only]
                if to.is_none() && is_reply && message["id"].is_null() && !only.takes_stream() =>
            {
                Some(Addressee { channel: only.sender.channel, is_last: true })
            }
            _ => to,
        };
        let index = match to {
            Some(to) => self.calls.iter().position(|call| call.sender.channel == to.channel),
            None if self.child.sender.is_shared => return,
            None if is_news && self.stream.is_some() => None,
            // The process has one client, so any of its streams will do.
            None => self.calls.iter().rposition(is_working),
        };
        if let Some(to) = to {
            // Its client has cancelled the call, or has left.
            let Some(index) = index else { return };
            if to.is_last || is_reply && !self.calls[index].takes_stream() {
                let result = &message["result"];
                if result["resultType"] == "input_required" {
                    self.questions.truncate(MAX_WAITING - 1);
                    self.questions.insert(0, (result["requestState"].clone(), Instant::now()));
                }
                self.has_served |= !result.is_null();
                let call = self.calls.remove(index);
                watch.pending.abandon(&call.sender);
                let status = faults::status_for(&call.message, &message);
                return call.finish(status, line, &self.session, front);
            }
        }
        match (index.map(|index| &mut self.calls[index]), &mut self.stream) {
            (Some(call), _) if call.takes_stream() => {
                let head = call.head(Response::stream(), &self.session);
                front.send_event(&mut call.held, head, &line);
            }
            (_, Some(stream)) => front.send_event(stream, Response::stream(), &line),
            // Only a question is worth keeping. Progress or a log line would be out of date.
            _ if !is_reply
                && message.get("id").is_some()
                && self.undelivered.len() < MAX_UNDELIVERED =>
            {
                self.undelivered.push_back((line, message));
            }
            _ => {}
        }
    }

    fn fail_calls(&mut self, why: &Words, front: &mut Front) {
        self.undelivered.clear();
        self.questions.clear();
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
