//! A host that started us in place of its server, and talks on our stdin and stdout.
//!
//! Reading stdin would block the loop. So a second process of this program reads it, and we poll that
//! process as we poll any child.

use super::child::{Child, Output};
use super::clients::name_in;
use super::faults;
use super::sender::Sender;
use super::watch::Watch;
use crate::client::{ProcessEvent, ServerProcess};
use crate::text::words::Words;
use serde_json::Value;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// With this flag, the program does nothing but `copy_stdin`.
pub const COPY_FLAG: &str = "--copy-stdin";
/// After the host closes our stdin, the server has this long to send its last replies.
const LAST_REPLIES: Duration = Duration::from_secs(5);

pub struct Host {
    stdin: ServerProcess,
    child: Child,
    /// The ids of the requests that have no reply yet.
    waiting: Vec<Value>,
    closed_at: Option<Instant>,
    polled_at: Instant,
}

impl Host {
    pub fn start(command: &[OsString]) -> Result<Self, String> {
        let stdin = std::env::current_exe().and_then(|program| {
            ServerProcess::start_on_our_stdin(
                Command::new(program).arg(COPY_FLAG).stderr(Stdio::null()),
            )
        });
        Ok(Self {
            stdin: stdin.map_err(|error| format!("Cannot start a reader for stdin: {error}."))?,
            child: Child::new(command, Sender::on_stdin()),
            waiting: Vec::new(),
            closed_at: None,
            polled_at: Instant::now(),
        })
    }

    /// Passes on what has come in each direction. It breaks when the conversation is over.
    pub fn poll(&mut self, watch: &mut Watch) -> ControlFlow<()> {
        for _ in 0..100 {
            match self.stdin.poll() {
                Some(ProcessEvent::Line(line)) => self.pass_to_server(&line, watch)?,
                Some(_) => {
                    self.closed_at.get_or_insert_with(Instant::now);
                    self.child.end_input();
                    break;
                }
                None => break,
            }
        }
        for output in self.child.poll(watch) {
            match output {
                Output::Message(line, message, _) => {
                    if message.get("method").is_none() {
                        self.waiting.retain(|id| *id != message["id"]);
                    }
                    write_line(&line)?;
                }
                Output::Stray(line) => write_line(&line)?,
                Output::Stopped(why) => self.fail_waiting(&why)?,
            }
        }
        if self.polled_at.elapsed() > Duration::from_millis(500) {
            self.polled_at = Instant::now();
            self.stop_if_outdated(watch)?;
        }
        match self.closed_at {
            Some(closed) if !self.child.is_running() || closed.elapsed() > LAST_REPLIES => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }

    fn pass_to_server(&mut self, line: &[u8], watch: &mut Watch) -> ControlFlow<()> {
        self.stop_if_outdated(watch)?;
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        if message["method"] == "notifications/cancelled" {
            self.waiting.retain(|id| *id != message["params"]["requestId"]);
        } else if message.get("method").is_some() && self.waiting.len() < super::MAX_WAITING {
            self.waiting.extend(message.get("id").cloned());
        }
        let mut sender = self.child.sender.clone();
        sender.identity.name = name_in(&message).or(sender.identity.name);
        sender.channel += 1;
        self.child.set_sender(sender, watch);
        match self.child.pass_on(line, watch) {
            Ok(()) => ControlFlow::Continue(()),
            Err(why) => self.fail_waiting(&why),
        }
    }

    fn stop_if_outdated(&mut self, watch: &mut Watch) -> ControlFlow<()> {
        match self.child.stop_if_outdated(watch) {
            Some(why) => self.fail_waiting(&why),
            None => ControlFlow::Continue(()),
        }
    }

    fn fail_waiting(&mut self, why: &Words) -> ControlFlow<()> {
        self.waiting.drain(..).try_for_each(|id| write_line(&faults::no_reply(&id, why)))
    }
}

/// It breaks if the host has closed our stdout.
fn write_line(line: &[u8]) -> ControlFlow<()> {
    let mut stdout = io::stdout();
    match stdout
        .write_all(line)
        .and_then(|()| stdout.write_all(b"\n"))
        .and_then(|()| stdout.flush())
    {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    }
}

pub fn copy_stdin() -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        let count = io::stdin().read(&mut buffer)?;
        if count == 0 {
            return Ok(());
        }
        io::stdout().write_all(&buffer[..count])?;
        io::stdout().flush()?;
    }
}
