//! The client's side of stdio: a server that it starts itself, and ends.

use super::http_client::time_left;
use super::transport::{ClientMessage, MAX_REPLY_BYTES, Transport};
use crate::Result;
use crate::security::shared_token::TOKEN_VARIABLE;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// How long a server has to end by itself, once its stdin is closed.
const GRACE: Duration = Duration::from_millis(500);

/// A pipe has no timeout, so on Unix the server's stdout is a socket.
#[cfg(unix)]
type Output = std::os::unix::net::UnixStream;
#[cfg(not(unix))]
type Output = std::process::ChildStdout;

pub struct OverStdio {
    command: Command,
    running: Option<Running>,
}

struct Running {
    child: Child,
    output: BufReader<Output>,
}

impl OverStdio {
    pub fn new(command: Command) -> Self {
        Self { command, running: None }
    }

    #[cfg(unix)]
    fn start(&mut self) -> std::io::Result<(Child, Output)> {
        let (ours, theirs) = Output::pair()?;
        let child = self.command.stdout(std::os::fd::OwnedFd::from(theirs)).spawn();
        // The command would keep its end open, and we would never see the server exit.
        self.command.stdout(Stdio::null());
        Ok((child?, ours))
    }

    #[cfg(not(unix))]
    fn start(&mut self) -> std::io::Result<(Child, Output)> {
        let mut child = self.command.stdout(Stdio::piped()).spawn()?;
        let output = child.stdout.take().expect("it is piped");
        Ok((child, output))
    }
}

impl Transport for OverStdio {
    fn open(&mut self, token: Option<&str>) -> Result<()> {
        self.running = None;
        self.command.stdin(Stdio::piped()).envs(token.map(|token| (TOKEN_VARIABLE, token)));
        let (child, output) = self.start()?;
        self.running = Some(Running { child, output: BufReader::new(output) });
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, _: Instant) -> Result<()> {
        let stdin = self.running.as_mut().and_then(|running| running.child.stdin.as_mut());
        Ok(stdin.ok_or("it is not running")?.write_all(&[&message.bytes[..], b"\n"].concat())?)
    }

    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>> {
        let Running { output, .. } = self.running.as_mut().ok_or("it is not running")?;
        let mut line = Vec::new();
        // Beginners print to stdout, so what cannot be a message is passed over.
        while !line.ends_with(b"\n") || !line.trim_ascii_start().starts_with(b"{") {
            if line.ends_with(b"\n") {
                line.clear();
            }
            let _patience = time_left(deadline)?;
            #[cfg(unix)]
            output.get_ref().set_read_timeout(Some(_patience))?;
            let waiting = match output.fill_buf() {
                Ok([]) => return Err("it has exited. Its own messages are on stderr".into()),
                Ok(bytes) => bytes.len(),
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            output.take(waiting as u64).read_until(b'\n', &mut line)?;
            if line.len() > MAX_REPLY_BYTES {
                return Err(
                    format!("its reply is larger than {} MiB", MAX_REPLY_BYTES >> 20).into()
                );
            }
        }
        Ok(line)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let started = Instant::now();
        while started.elapsed() < GRACE && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(Duration::from_millis(5));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
