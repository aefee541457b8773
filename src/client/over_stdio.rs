//! The client's side of stdio: a server that the client starts itself, and ends.

use super::http_client::timed_out;
use super::process::{ProcessEvent, ServerProcess};
use super::transport::{ClientMessage, Transport, too_large};
use crate::Result;
use crate::protocol::stdout_lines::is_meant_as_message;
use crate::security::shared_token::TOKEN_VARIABLE;
use std::process::Command;
use std::time::Instant;

pub struct OverStdio {
    command: Command,
    process: Option<ServerProcess>,
}

impl OverStdio {
    pub fn new(command: Command) -> Self {
        Self { command, process: None }
    }
}

impl Transport for OverStdio {
    fn open(&mut self, token: Option<&str>) -> Result<()> {
        self.process = None;
        self.command.envs(token.map(|token| (TOKEN_VARIABLE, token)));
        self.process = Some(ServerProcess::start(&mut self.command, false)?);
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, _: Instant) -> Result<()> {
        Ok(self.process.as_mut().ok_or("it is not running")?.send(&message.bytes)?)
    }

    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>> {
        let process = self.process.as_mut().ok_or("it is not running")?;
        loop {
            match process.wait(deadline).ok_or_else(timed_out)? {
                // Beginners print to stdout, so the client skips every other line.
                ProcessEvent::Line(line) if is_meant_as_message(&line) => return Ok(line),
                ProcessEvent::Line(_) | ProcessEvent::Stderr(_) => {}
                ProcessEvent::TooLong => return Err(too_large().into()),
                ProcessEvent::Exited(status) => {
                    return Err(format!(
                        "it has exited ({status}). Its own messages are on stderr"
                    )
                    .into());
                }
            }
        }
    }

    fn poll(&mut self) -> Option<Vec<u8>> {
        match self.process.as_mut()?.poll()? {
            ProcessEvent::Line(line) => return Some(line),
            ProcessEvent::Stderr(_) => {}
            ProcessEvent::TooLong | ProcessEvent::Exited(_) => self.process = None,
        }
        None
    }

    fn is_closed(&self) -> bool {
        self.process.is_none()
    }
}
