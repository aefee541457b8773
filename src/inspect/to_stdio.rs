//! Offers a stdio server over HTTP. It finds each request's client, and limits how many copies of
//! the server run.

use super::bridge::Bridge;
use super::child::Child;
use super::front::{Front, HeldRequest};
use super::watch::{Sender, Watch, remark};
use super::{Inspected, faults};
use crate::security::random::unguessable_id;
use crate::security::redact;
use crate::text::explanation::explain;
use crate::text::words::words;
use crate::transport::http::{Refusal, Request, Response};
use serde_json::Value;
use std::ffi::OsString;
use std::time::{Duration, Instant};

const MAX_PROCESSES: usize = 8;
const MAX_SESSIONS: usize = 256;
/// A process is stopped this long after its client closed its stream, or after its last message.
const AFTER_LEAVING: Duration = Duration::from_secs(3);
const AFTER_SILENCE: Duration = Duration::from_secs(600);

pub struct ToStdio {
    command: Vec<OsString>,
    bridges: Vec<Bridge>,
    /// The bridges of ended sessions stay here until their processes have exited.
    closed: Vec<Bridge>,
    looked_at: Instant,
}

impl ToStdio {
    pub fn new(command: &[OsString]) -> Self {
        let (bridges, closed) = (Vec::new(), Vec::new());
        Self { command: command.to_vec(), bridges, closed, looked_at: Instant::now() }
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
        let tab = request.header("X-Explorer-Tab").or(request.header("X-Explorer-Background"));
        let name = &message["params"]["_meta"]["io.modelcontextprotocol/clientInfo"]["name"];
        let (program, revision) =
            (tab.or(request.header("User-Agent")), faults::revision_in(message));
        let owner = format!("{} {program:?} {name} {revision:?}", request.peer.ip());
        let is_theirs = |bridge: &Bridge| {
            bridge.owner == owner
                && (message.get("method").is_none() || !bridge.is_waiting_for(&message["id"]))
        };
        if let Some(index) =
            self.bridges.iter().rposition(is_theirs).filter(|_| message["method"] != "initialize")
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
        let child = Child::new(&self.command, Sender::of(request));
        self.bridges.push(Bridge::new(child, unguessable_id(), owner));
        Ok(self.bridges.len() - 1)
    }

    /// Makes room for one more process, by stopping the one that has been idle for longest.
    fn make_room(&mut self, watch: &mut Watch) -> Result<(), Refusal> {
        let running: Vec<_> =
            self.bridges.iter_mut().filter(|bridge| bridge.child.is_running()).collect();
        if running.len() < MAX_PROCESSES {
            return Ok(());
        }
        let idle = running.into_iter().filter(|bridge| !bridge.is_busy());
        let oldest = idle.min_by_key(|bridge| (bridge.is_listening(), bridge.used_at));
        let child = &mut oldest.ok_or_else(super::too_many)?.child;
        child.stop();
        let note = words!(
            "At most {MAX_PROCESSES} copies of the server run, so this client's idle copy was stopped.",
            "Solo puede haber {MAX_PROCESSES} copias del servidor, así que se ha parado la de este cliente, que estaba inactiva."
        );
        watch.event(&child.sender, "stop", "", remark(note));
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
        (!redact::names_a_secret(&words.join(" "))).then_some(words)
    }

    fn take(&mut self, mut held: HeldRequest, front: &mut Front, watch: &mut Watch) {
        let message = serde_json::from_slice(&held.request.body).unwrap_or_default();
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
        if self.looked_at.elapsed() < Duration::from_millis(500) {
            return;
        }
        self.looked_at = Instant::now();
        for bridge in &mut self.bridges {
            let patience = if bridge.has_left { AFTER_LEAVING } else { AFTER_SILENCE };
            if !bridge.is_busy() && !bridge.is_listening() && bridge.used_at.elapsed() > patience {
                bridge.child.stop();
            }
            bridge.stop_if_rebuilt(front, watch);
        }
    }
}
