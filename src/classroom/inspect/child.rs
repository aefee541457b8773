//! One process of a stdio server. It is started when a message needs it, so also after a
//! crash or a rebuild. The client's handshake is then repeated for it.

use super::diagram::{from_server, remark};
use super::sender::Sender;
use super::swaps::envelope_of;
use super::watch::{Addressee, Watch};
use crate::classroom::verify::Launch;
use crate::classroom::verify::outline::outline_of;
use crate::classroom::verify::probe::{RawReply, too_large};
use crate::classroom::verify::stdio_server::{self, start_of};
use crate::client::{ProcessEvent, ServerProcess};
use crate::data::JsonSlice;
use crate::explorer::Relayed;
use crate::protocol::stdout_lines::is_meant_as_message;
use crate::security::redact::mask_printed;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::quoting::printable;
use crate::text::words::{Words, words};
use serde_json::Value;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

/// A server that floods its output gets this many lines read in a turn, so that others get theirs.
const MAX_LINES_IN_A_TURN: usize = 200;
const MAX_HELD_BACK: usize = 256;
const SCRIPT_ENDINGS: [&str; 11] =
    ["py", "js", "mjs", "cjs", "ts", "mts", "dll", "jar", "rb", "php", "sh"];

pub struct Child {
    pub sender: Sender,
    /// Why the process cannot answer now, if it cannot.
    pub error: Option<Words>,
    /// The value of `Watch::restarts` when the process started.
    restarts: u64,
    /// This is true once a process has been stopped, and until the next has started.
    has_lost_memory: bool,
    is_input_over: bool,
    command: Vec<OsString>,
    process: Option<ServerProcess>,
    /// The processes that were asked to exit, and still have time to do so.
    ending: Vec<ServerProcess>,
    /// When the program and its scripts had last changed, as the process started.
    built_at: Vec<SystemTime>,
    /// The client's `initialize` and `notifications/initialized`.
    pub handshake: Vec<Vec<u8>>,
    /// While the handshake is being repeated, the client's messages wait here.
    held_back: Option<Vec<Vec<u8>>>,
    /// The last lines on stderr, since the latest reply.
    stderr: VecDeque<String>,
}

pub enum Output {
    /// A message, with its outline.
    Message(Vec<u8>, Value, Option<Addressee>),
    /// A line on stdout that is not a message.
    Stray(Vec<u8>),
    /// The process is gone for this reason, so no reply that is due will come.
    Stopped(Words),
}

impl Child {
    pub fn new(command: &[OsString], sender: Sender) -> Self {
        Self {
            sender,
            error: None,
            restarts: 0,
            has_lost_memory: false,
            is_input_over: false,
            command: command.to_vec(),
            process: None,
            ending: Vec::new(),
            built_at: Vec::new(),
            handshake: Vec::new(),
            held_back: None,
            stderr: VecDeque::new(),
        }
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    /// Gives this process its number, the first time that it is used.
    pub fn set_sender(&mut self, mut sender: Sender, watch: &mut Watch) {
        if self.sender.process.is_none() {
            watch.processes += 1;
            self.sender.process = Some(watch.processes);
        }
        sender.process = self.sender.process;
        self.sender = sender;
    }

    /// Shows a message from `sender` and passes it to the server, or says why it cannot.
    pub fn pass_on(&mut self, body: &[u8], watch: &mut Watch) -> Result<(), Words> {
        let swaps = watch.client_sent(&self.sender, body);
        let mut line = body.to_vec();
        if !swaps.is_empty() {
            let mut text = String::from_utf8(line).unwrap_or_default();
            swaps.apply(&mut text);
            line = text.into_bytes();
        }
        // On stdio a line break ends a message, and in JSON it means the same as a tab.
        for byte in line.iter_mut().filter(|byte| matches!(byte, b'\r' | b'\n')) {
            *byte = b'\t';
        }
        self.send(&line, watch)
    }

    /// Passes one line to the server, or says why it cannot.
    pub fn send(&mut self, line: &[u8], watch: &mut Watch) -> Result<(), Words> {
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        if message["method"] == "initialize" {
            self.handshake.clear();
        }
        let sent = self.start_if_stopped(watch).and_then(|()| self.write(line));
        let step = ["initialize", "notifications/initialized"].get(self.handshake.len());
        if step.is_some_and(|method| message["method"] == *method) {
            self.handshake.push(line.to_vec());
        }
        sent.inspect_err(|why| self.report_stop(why, watch))
    }

    pub fn poll(&mut self, watch: &mut Watch) -> Vec<Output> {
        self.ending.retain_mut(|process| !process.has_had_time_to_end());
        let mut outputs = Vec::new();
        let mut stderr = Vec::new();
        let mut strays = Vec::new();
        for _ in 0..MAX_LINES_IN_A_TURN {
            let Some(event) = self.process.as_mut().and_then(ServerProcess::poll) else { break };
            let why = match event {
                ProcessEvent::Stderr(line) => {
                    let line = mask_printed(&line);
                    let _ = writeln!(io::stderr(), "{}", printable(line.clone()));
                    stdio_server::keep_stderr(&mut self.stderr, &line);
                    stderr.push(line);
                    continue;
                }
                ProcessEvent::Line(line) if !is_meant_as_message(&line) => {
                    strays.push(mask_printed(&start_of(&line)));
                    outputs.push(Output::Stray(line));
                    continue;
                }
                ProcessEvent::Line(line) => {
                    self.show_lines(&mut stderr, &mut strays, watch);
                    outputs.extend(self.take_message(line, watch));
                    continue;
                }
                ProcessEvent::TooLong => too_large(),
                // A server is meant to exit when its stdin closes.
                ProcessEvent::Exited(status) if self.is_input_over && status.success() => {
                    self.stop();
                    break;
                }
                ProcessEvent::Exited(status) => stdio_server::exited(status, &self.stderr),
            };
            self.show_lines(&mut stderr, &mut strays, watch);
            self.report_stop(&why, watch);
            outputs.push(Output::Stopped(why));
        }
        self.show_lines(&mut stderr, &mut strays, watch);
        outputs
    }

    /// Asks the process to exit. A later `poll` kills it if it has not.
    pub fn stop(&mut self) {
        self.held_back = None;
        if let Some(mut process) = self.process.take() {
            process.close_stdin();
            self.ending.push(process);
            self.has_lost_memory = true;
        }
    }

    pub fn has_ended(&self) -> bool {
        self.process.is_none() && self.ending.is_empty()
    }

    /// Closes the server's stdin once it has been given everything, and goes on reading its output.
    pub fn end_input(&mut self) {
        if let Some(process) = self.process.as_mut().filter(|process| !process.has_unsent())
            && self.held_back.is_none()
        {
            process.close_stdin();
            self.is_input_over = true;
        }
    }

    /// Stops a process whose program or script has been saved since it started, or that somebody has
    /// asked to restart. If it does, it gives the reason why the replies that were due will not come.
    pub fn stop_if_outdated(&mut self, watch: &mut Watch) -> Option<Words> {
        if self.built_at.is_empty() {
            None
        } else if self.restarts != watch.restarts {
            self.restart(watch)
        } else if self.built_at != times_of_files(&self.command) {
            let why =
                words!("The server's file has changed.", "El archivo del servidor ha cambiado.");
            self.stop_because("rebuild", why, watch)
        } else {
            None
        }
    }

    pub fn restart(&mut self, watch: &mut Watch) -> Option<Words> {
        let why = words!("Somebody has pressed Restart.", "Alguien ha pulsado Reiniciar.");
        self.stop_because("stop", why, watch)
    }

    /// Stops the process, and says why in the diagram.
    pub fn stop_because(&mut self, event: &str, why: Words, watch: &mut Watch) -> Option<Words> {
        self.built_at.clear();
        if !self.is_running() {
            // It has crashed or ended already, so there is only its error to forget.
            if self.error.take().is_some() {
                watch.changes += 1;
            }
            return None;
        }
        self.error = None;
        self.stop();
        watch.pending.give_up(&self.sender.route);
        watch.changes += 1;
        let why = why.and(words!(
            "This process was stopped, and what it had in memory is lost. The next message starts it again.",
            "Este proceso se ha parado, y se pierde lo que tenía en memoria. El siguiente mensaje lo arranca de nuevo."
        ));
        self.show(event, "", remark(why.clone()), watch);
        Some(why)
    }

    fn start_if_stopped(&mut self, watch: &mut Watch) -> Result<(), Words> {
        if self.is_running() {
            return Ok(());
        }
        self.built_at = times_of_files(&self.command);
        self.restarts = watch.restarts;
        self.stderr.clear();
        let mut command = Launch::of(&self.command).command();
        // Python holds back what `print` writes, unless stdout is a terminal or this is set.
        command.env_remove(TOKEN_VARIABLE).env("PYTHONUNBUFFERED", "1");
        let started = ServerProcess::start(&mut command, true);
        self.process = Some(started.map_err(|error| stdio_server::cannot_start(&command, &error))?);
        if std::mem::take(&mut self.has_lost_memory) {
            let mut note = words!(
                "This process has started again, with nothing in memory.",
                "Este proceso ha arrancado de nuevo, sin nada en memoria."
            );
            if !self.handshake.is_empty() {
                note = note.and(words!(
                    "mcp-aula has repeated its client's handshake for it.",
                    "mcp-aula le ha repetido el saludo de su cliente."
                ));
            }
            self.show("start", "", remark(note), watch);
        }
        let Some(initialize) = self.handshake.first().cloned() else { return Ok(()) };
        self.write(&initialize)?;
        self.held_back = Some(self.handshake[1..].to_vec());
        Ok(())
    }

    fn write(&mut self, line: &[u8]) -> Result<(), Words> {
        let is_taken = match (&mut self.held_back, &mut self.process) {
            (Some(held_back), _) => {
                held_back.push(line.to_vec());
                held_back.len() <= MAX_HELD_BACK
            }
            (None, process) => process.as_mut().is_some_and(|process| process.send(line).is_ok()),
        };
        if is_taken {
            return Ok(());
        }
        Err(words!(
            "The server has stopped reading its stdin, so it was stopped. Look for a loop or a wait that never ends.",
            "El servidor ha dejado de leer su stdin, así que se ha parado. Busca un bucle o una espera que no termina."
        ))
    }

    fn take_message(&mut self, line: Vec<u8>, watch: &mut Watch) -> Option<Output> {
        if self.error.take().is_some() {
            watch.changes += 1;
        }
        // Only a line that is valid UTF-8 counts as a message.
        let mut reply = RawReply::from_stdio(200, String::from_utf8(line).unwrap_or_default());
        let mut message = outline_of(reply.body.as_bytes());
        if message.is_null() && !reply.body.is_empty() {
            message = envelope_of(JsonSlice(reply.body.trim()));
        }
        let is_reply = message.get("method").is_none();
        let stderr = if is_reply {
            Vec::from(std::mem::take(&mut self.stderr)).join("\n")
        } else {
            String::new()
        };
        // The client has had its reply to `initialize`, so it must not get a second one.
        if is_reply && let Some(held_back) = self.held_back.take() {
            for line in held_back {
                let _ = self.write(&line);
            }
            return None;
        }
        let addressee = watch.server_sent_after(&stderr, &self.sender, &mut reply, &message);
        Some(Output::Message(reply.body.into_bytes(), message, addressee))
    }

    /// Shows an event of this process. In a shared one, it is a client's only if no other has a call running.
    fn show(&self, event: &str, text: &str, relayed: Relayed, watch: &mut Watch) {
        let sender = match watch.pending.only_running(&self.sender, false) {
            _ if !self.sender.is_shared => self.sender.clone(),
            Some(only) => only.sender.clone(),
            None => self.sender.anyone(),
        };
        watch.event(&sender, event, text, relayed);
    }

    /// Lines that came together make one entry in the diagram.
    fn show_lines(&self, stderr: &mut Vec<String>, strays: &mut Vec<String>, watch: &mut Watch) {
        if !stderr.is_empty() {
            self.show("stderr", &stderr.join("\n"), from_server(None), watch);
        }
        if let Some(first) = strays.first() {
            let fault = from_server(Some(stdio_server::stray_line(first)));
            self.show("stdout", &strays.join("\n"), fault, watch);
        }
        stderr.clear();
        strays.clear();
    }

    fn report_stop(&mut self, why: &Words, watch: &mut Watch) {
        self.stop();
        let stderr = self.stderr.make_contiguous().join("\n");
        self.show("stop", &stderr, from_server(Some(why.clone())), watch);
        watch.pending.give_up(&self.sender.route);
        self.error = Some(why.clone());
    }
}

/// Gives the times at which the program and its scripts last changed. Other files in the command
/// are left out, since the server may write to them itself.
fn times_of_files(command: &[OsString]) -> Vec<SystemTime> {
    let is_script = |word: &&OsString| {
        Path::new(word)
            .extension()
            .is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
    };
    let files = command[..1].iter().chain(command[1..].iter().filter(is_script));
    let time_of = |file| std::fs::metadata(file).and_then(|about| about.modified());
    files.map(|file| time_of(file).unwrap_or(SystemTime::UNIX_EPOCH)).collect()
}
