//! Offers a stdio server over HTTP. It finds each request's process, and limits how many run.
//!
//! A session, a tab of the page, and a URL such as `/mcp?ana` each have a process of their own. All
//! other clients share one, as they would share an HTTP server.

use super::bridge::{Bridge, Kind, Owner};
use super::child::Child;
use super::diagram::from_server;
use super::front::{Front, HeldRequest};
use super::sender::{Sender, tab_of};
use super::watch::Watch;
use super::{Inspected, faults};
use crate::mcp::Caller;
use crate::mcp::revision::{Revision, STATELESS, UNSUPPORTED_VERSION};
use crate::protocol::errors::RpcError;
use crate::protocol::json_rpc::{self, Message};
use crate::security::random::unguessable_id;
use crate::security::redact;
use crate::text::encoding::to_json;
use crate::text::explanation::explain;
use crate::text::words::words;
use crate::transport::http::{Refusal, Request, Response, mcp_headers_of};
use serde_json::{Value, json};
use std::ffi::OsString;
use std::time::{Duration, Instant};

const MAX_PROCESSES: usize = 12;
const MAX_SESSIONS: usize = 256;
/// A process is stopped this long after its client has closed its stream.
const AFTER_LEAVING: Duration = Duration::from_secs(3);
/// A process whose client has no stream open counts as in use for this long after its last message.
const IN_USE: Duration = Duration::from_secs(20);
/// Any other idle process is stopped this long after its last message.
const AFTER_SILENCE: Duration = Duration::from_secs(600);

pub struct ToStdio {
    command: Vec<OsString>,
    bridges: Vec<Bridge>,
    /// The bridges of ended sessions stay here until their processes have exited.
    closed: Vec<Bridge>,
    polled_at: Instant,
}

impl ToStdio {
    pub fn new(command: &[OsString]) -> Self {
        Self {
            command: command.to_vec(),
            bridges: Vec::new(),
            closed: Vec::new(),
            polled_at: Instant::now(),
        }
    }

    /// Gives the index of the bridge that a request belongs to, which may be a new one.
    fn bridge_for(&mut self, request: &Request, message: &Value) -> Result<usize, Refusal> {
        if let Some(session) = request.session() {
            let index = self.bridges.iter().position(|bridge| bridge.session == session);
            let index = index.ok_or(Refusal::new(
                404,
                explain!("session-ended", "This session has ended. Send initialize again."),
            ))?;
            if message.get("method").is_some() && self.bridges[index].is_waiting_for(&message["id"])
            {
                return Err(Refusal::new(
                    409,
                    explain!(
                        "id-in-use",
                        "A request with this id is still running. Use another id."
                    ),
                ));
            }
            return Ok(index);
        }
        if request.method != "POST" {
            let cause = explain!(
                "initialize-first",
                "Send initialize with POST first, and repeat its Mcp-Session-Id here."
            );
            return Err(Refusal::new(405, cause).with("Allow", "POST"));
        }
        let kind = if message["method"] == "initialize" {
            Kind::Session
        } else if faults::revision_in(message).is_some()
            || request.header("MCP-Protocol-Version") == Some(STATELESS.0)
        {
            Kind::Stateless
        } else {
            Kind::Sessionless
        };
        let owner =
            Owner { tab: tab_of(request).map(str::to_owned), query: request.query.clone(), kind };
        // A server of an earlier revision needs a handshake, so we repeat the latest at this URL.
        let mut handshake = Vec::new();
        for Bridge { owner: other, child, .. } in &self.bridges {
            if owner.kind == Kind::Sessionless
                && other.kind == Kind::Session
                && (owner.tab.is_none() || other.tab == owner.tab)
                && other.query == owner.query
            {
                handshake.clone_from(&child.handshake);
            }
        }
        let fits = |bridge: &Bridge| match owner.kind {
            // A tab that tries again after a crash keeps its process's number.
            Kind::Session => owner.tab.is_some() && bridge.child.error.is_some(),
            _ => handshake.is_empty() || !bridge.child.handshake.is_empty(),
        };
        if let Some(index) =
            self.bridges.iter().rposition(|bridge| bridge.owner == owner && fits(bridge))
        {
            return Ok(index);
        }
        if self.bridges.len() >= MAX_SESSIONS {
            let unused = self
                .bridges
                .iter()
                .position(|bridge| bridge.child.has_ended() && !bridge.is_listening());
            self.bridges.remove(unused.ok_or_else(super::too_many)?);
        }
        let mut child = Child::new(&self.command, Sender::of(request));
        child.handshake = handshake;
        self.bridges.push(Bridge::new(child, unguessable_id(), owner));
        Ok(self.bridges.len() - 1)
    }

    /// Makes room for one more process, by stopping the one that has been out of use for longest.
    fn make_room(&mut self, watch: &mut Watch) -> Result<(), Refusal> {
        let running: Vec<_> =
            self.bridges.iter_mut().filter(|bridge| bridge.child.is_running()).collect();
        if running.len() < MAX_PROCESSES {
            return Ok(());
        }
        let is_unused = |bridge: &&mut Bridge| {
            // A server of an earlier revision refuses `server/discover`, and that process is then spare.
            let is_spare = bridge.owner.kind == Kind::Stateless && !bridge.has_served;
            !bridge.is_busy()
                && !bridge.is_listening()
                && (is_spare || bridge.has_left || bridge.used_at.elapsed() > IN_USE)
        };
        let oldest = running.into_iter().filter(is_unused).min_by_key(|bridge| bridge.used_at);
        let oldest = oldest.ok_or_else(|| {
            Refusal::new(503, explain!(
                "processes-in-use",
                "Each session, tab and URL gets its own process of the inspected server, and all {most} processes are in use. Close a client, and try again.",
                most = MAX_PROCESSES
            ))
        })?;
        let why = words!(
            "Another client needs one of the {MAX_PROCESSES} processes, and this one was not in use.",
            "Otro cliente necesita uno de los {MAX_PROCESSES} procesos, y este no estaba en uso."
        );
        oldest.child.stop_because("stop", why, watch);
        Ok(())
    }

    fn place(
        &mut self,
        request: &Request,
        message: &Value,
        watch: &mut Watch,
    ) -> Result<usize, Refusal> {
        if !matches!(request.method.as_str(), "POST" | "GET" | "DELETE") {
            return Err(Refusal::new(405, explain!("use-post", "Send JSON-RPC with POST."))
                .with("Allow", "GET, POST, DELETE"));
        }
        let index = self.bridge_for(request, message)?;
        if request.method == "POST" && !self.bridges[index].child.is_running() {
            self.make_room(watch)?;
        }
        Ok(index)
    }
}

impl Inspected for ToStdio {
    fn serves(&self, path: &str) -> bool {
        matches!(path, "/mcp" | "/mcp/")
    }

    fn command_for_host(&self) -> Option<Vec<String>> {
        let own = [
            std::env::current_exe().ok()?.into(),
            "--stdio".into(),
            "--inspect".into(),
            "--".into(),
        ];
        let mut words = Vec::new();
        for word in own.iter().chain(&self.command) {
            // A host starts the command in another folder, so a file needs its whole path.
            let file = std::path::absolute(word).ok().filter(|path| path.is_file());
            words.push(
                file.as_ref()
                    .map_or(word.as_os_str(), |path| path.as_os_str())
                    .to_string_lossy()
                    .into_owned(),
            );
        }
        // The page may be on a projector, so it gets no command that holds a password.
        if redact::names_a_secret(&words.join(" ")) { None } else { Some(words) }
    }

    fn processes_of(&mut self, tab: &str) -> Option<Value> {
        let mut processes = Vec::new();
        for bridge in
            self.bridges.iter_mut().filter(|bridge| bridge.owner.tab.as_deref() == Some(tab))
        {
            // The lesson's own `initialize` starts a process that the page never uses again.
            let is_stateless = bridge.owner.kind == Kind::Stateless;
            if bridge.messages > 1 || is_stateless || bridge.child.error.is_some() {
                bridge.used_at = Instant::now();
                let Child { sender, error, .. } = &bridge.child;
                processes.push(json!({ "number": sender.process, "isStateless": is_stateless, "error": error }));
            }
        }
        Some(processes.into())
    }

    fn restart_processes_of(&mut self, tab: &str, front: &mut Front, watch: &mut Watch) {
        for bridge in
            self.bridges.iter_mut().filter(|bridge| bridge.owner.tab.as_deref() == Some(tab))
        {
            bridge.restart(front, watch);
        }
    }

    fn take(&mut self, mut held: HeldRequest, front: &mut Front, watch: &mut Watch) {
        let message = serde_json::from_slice(&held.request.body).unwrap_or_default();
        if let Some(error) = header_mistake(&held.request) {
            let reply =
                json!({ "jsonrpc": "2.0", "id": Value::get(&message, "id"), "error": error });
            let explanation = &reply["error"]["data"]["explanation"];
            let cause = json!({ "message": error.message, "explanation": explanation });
            let why = words!(
                "The request breaks a rule of 2026-07-28, so it was not passed on.",
                "La petición incumple una regla de 2026-07-28, así que no se ha reenviado."
            );
            let sender = Sender::of(&held.request);
            watch.event(&sender, "refused", &cause.to_string(), from_server(Some(why)));
            return front.respond(&mut held, Response::json(400, Some(to_json(&reply))));
        }
        let index = match self.place(&held.request, &message, watch) {
            Ok(index) => index,
            Err(refusal) => return front.refuse(&mut held, refusal, watch),
        };
        match held.request.method.as_str() {
            "POST" => self.bridges[index].post(held, message, front, watch),
            "GET" => self.bridges[index].listen(held, front),
            _ => {
                let mut bridge = self.bridges.remove(index);
                bridge.close(front, watch);
                self.closed.push(bridge);
                front.respond(&mut held, Response::empty(200));
            }
        }
    }

    fn poll(&mut self, front: &mut Front, watch: &mut Watch) {
        for bridge in self.bridges.iter_mut().chain(&mut self.closed) {
            bridge.poll(front, watch);
        }
        self.closed.retain(|bridge| !bridge.child.has_ended());
        if self.polled_at.elapsed() < Duration::from_millis(500) {
            return;
        }
        self.polled_at = Instant::now();
        for bridge in &mut self.bridges {
            let timeout = if bridge.has_left { AFTER_LEAVING } else { AFTER_SILENCE };
            let is_idle = bridge.child.is_running() && !bridge.is_busy() && !bridge.is_listening();
            if is_idle && bridge.used_at.elapsed() > timeout {
                let why = words!(
                    "Its client has left, or has long been silent.",
                    "Su cliente se ha ido, o lleva mucho en silencio."
                );
                bridge.child.stop_because("stop", why, watch);
            }
            bridge.stop_if_outdated(front, watch);
        }
    }
}

/// A stdio server never sees the headers, so we check them as an HTTP server must.
fn header_mistake(request: &Request) -> Option<RpcError> {
    let Message::Request(call) = json_rpc::parse(&request.body) else { return None };
    let caller = Caller { headers: Some(mcp_headers_of(request)), ..Caller::default() };
    // Only the server itself knows which revisions it has.
    Revision::of_request(&call, &caller, None)
        .err()
        .filter(|error| error.code != UNSUPPORTED_VERSION)
}
