//! A server that we start as a child process, and talk to without ever waiting for it.
//!
//! Reading a pipe blocks until the child writes, and this program has no second thread to do that
//! in. `unix` and `windows` each connect the child in a way that we can poll.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use super::transport::MAX_REPLY_BYTES;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

/// A server has this long to end after its stdin is closed, and as long again after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);
/// At most this many lines of stderr are given ahead of a line of stdout that is ready.
const MAX_STDERR_AHEAD: usize = 1000;
/// The most bytes that may wait for a server to read them.
const MAX_UNSENT_BYTES: usize = 16 << 20;
/// A longer line on stderr is given in pieces.
const MAX_STDERR_LINE_BYTES: usize = 8 << 10;

/// Dropping this ends the process, and the processes that it started in its own group.
pub struct ServerProcess {
    running: system::Running,
    unsent: VecDeque<u8>,
    stdout: Lines,
    stderr: Lines,
    /// A line of stdout that is ready, and how many lines of stderr have been given ahead of it.
    next_line: Option<(Vec<u8>, usize)>,
    stdin_closed_at: Option<Instant>,
    is_terminated: bool,
}

pub enum ProcessEvent {
    /// A line on stdout, without its line break.
    Line(Vec<u8>),
    Stderr(String),
    /// A line on stdout is longer than any reply may be.
    TooLong,
    Exited(ExitStatus),
}

/// The bytes that have been read from one output, and are not yet a whole line.
#[derive(Default)]
struct Lines {
    bytes: VecDeque<u8>,
    /// This many of the bytes are known to have no line break.
    searched: usize,
}

impl ServerProcess {
    /// Unless `reads_stderr` is true, the child's stderr goes where the command says.
    pub fn start(command: &mut Command, reads_stderr: bool) -> io::Result<Self> {
        Ok(Self::of(system::start(command, true, reads_stderr)?))
    }

    /// Starts a child that reads our own stdin.
    pub fn start_on_our_stdin(command: &mut Command) -> io::Result<Self> {
        Ok(Self::of(system::start(command, false, false)?))
    }

    fn of(running: system::Running) -> Self {
        Self {
            running,
            unsent: VecDeque::new(),
            stdout: Lines::default(),
            stderr: Lines::default(),
            next_line: None,
            stdin_closed_at: None,
            is_terminated: false,
        }
    }

    /// Queues one line for the child's stdin. `poll` writes it when the child is ready.
    pub fn send(&mut self, line: &[u8]) -> io::Result<()> {
        if self.unsent.len() > MAX_UNSENT_BYTES {
            return Err(io::Error::other("it has stopped reading its stdin"));
        }
        self.unsent.extend(line);
        self.unsent.push_back(b'\n');
        self.write_some();
        Ok(())
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.running.child.try_wait(), Ok(None))
    }

    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Gives the next thing that the child has done, or `None` if it has done nothing new.
    pub fn poll(&mut self) -> Option<ProcessEvent> {
        self.write_some();
        #[cfg(windows)]
        self.running.limit_files();
        // This is asked first, so that all the child's output is read before its exit is reported.
        let status = self.running.child.try_wait().ok().flatten();
        let has_exited = status.is_some();
        if self.next_line.is_none() {
            let line = self.stdout.next(&mut self.running.stdout, MAX_REPLY_BYTES, has_exited);
            self.next_line = line.map(|line| (line, 0));
        }
        // A server prints a traceback before it replies, so stderr is given first.
        if self.next_line.as_ref().is_none_or(|(_, ahead)| *ahead < MAX_STDERR_AHEAD)
            && let Some(stderr) = &mut self.running.stderr
            && let Some(line) = self.stderr.next(stderr, MAX_STDERR_LINE_BYTES, has_exited)
        {
            if let Some((_, ahead)) = &mut self.next_line {
                *ahead += 1;
            }
            return Some(ProcessEvent::Stderr(String::from_utf8_lossy(&line).into_owned()));
        }
        let Some((line, _)) = self.next_line.take() else {
            return status.map(ProcessEvent::Exited);
        };
        #[cfg(windows)]
        self.running.note_output();
        Some(if line.len() > MAX_REPLY_BYTES {
            ProcessEvent::TooLong
        } else {
            ProcessEvent::Line(line)
        })
    }

    /// Polls until something happens. It gives `None` at the deadline.
    pub fn wait(&mut self, deadline: Instant) -> Option<ProcessEvent> {
        let started = Instant::now();
        while Instant::now() < deadline {
            if let Some(event) = self.poll() {
                return Some(event);
            }
            // A quick reply is noticed quickly, and a long wait costs little.
            let pause = started.elapsed() / 10;
            thread::sleep(pause.clamp(Duration::from_micros(50), Duration::from_millis(10)));
        }
        None
    }

    /// Gives what the child has written to stdout since its last line break.
    pub fn unfinished_line(&mut self) -> &[u8] {
        self.stdout.bytes.make_contiguous()
    }

    /// Closes stdin, which is how MCP asks a stdio server to exit. It gives the time by which the
    /// server should have done so.
    pub fn close_stdin(&mut self) -> Instant {
        self.running.stdin = None;
        *self.stdin_closed_at.get_or_insert_with(Instant::now) + GRACE
    }

    /// Sends SIGTERM now. An HTTP server does not end when its stdin is closed.
    pub fn terminate(&mut self) {
        self.running.terminate();
        self.is_terminated = true;
    }

    /// Takes the next step in ending the process: closing its stdin, and later SIGTERM. It says
    /// whether the process has ended, or has used up its time to do so.
    pub fn has_had_time_to_end(&mut self) -> bool {
        let late_at = self.close_stdin();
        // A child that is writing can only end if somebody reads.
        let mut buffer = [0; 16 << 10];
        let _ = self.running.stdout.read(&mut buffer);
        if let Some(stderr) = &mut self.running.stderr {
            let _ = stderr.read(&mut buffer);
        }
        if !self.is_terminated && Instant::now() > late_at {
            self.terminate();
        }
        self.has_exited() || Instant::now() > late_at + GRACE
    }

    fn write_some(&mut self) {
        let Some(stdin) = &mut self.running.stdin else { return };
        while !self.unsent.is_empty() {
            match stdin.write(self.unsent.make_contiguous()) {
                Ok(count @ 1..) => drop(self.unsent.drain(..count)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                // The child has closed its stdin. `poll` reports it when the child exits.
                _ => self.unsent.clear(),
            }
        }
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        while !self.has_had_time_to_end() {
            thread::sleep(Duration::from_millis(2));
        }
        self.running.kill_all();
        let _ = self.running.child.kill();
        let _ = self.running.child.wait();
    }
}

impl Lines {
    /// Gives the next whole line. With `is_last`, it also gives a line that has no line break.
    fn next(&mut self, output: &mut impl Read, longest: usize, is_last: bool) -> Option<Vec<u8>> {
        let mut buffer = [0; 16 << 10];
        loop {
            let unsearched = &self.bytes.make_contiguous()[self.searched..];
            if unsearched.contains(&b'\n') {
                let end = self.searched + unsearched.iter().position(|&byte| byte == b'\n')?;
                let mut line = self.take(end + 1);
                line.truncate(end - usize::from(line.ends_with(b"\r\n")));
                return Some(line);
            }
            self.searched = self.bytes.len();
            if self.searched > longest {
                return Some(self.take(self.searched));
            }
            match output.read(&mut buffer) {
                Ok(count @ 1..) => self.bytes.extend(&buffer[..count]),
                _ if is_last && self.searched > 0 => return Some(self.take(self.searched)),
                _ => return None,
            }
        }
    }

    fn take(&mut self, count: usize) -> Vec<u8> {
        // Whichever part is shorter is copied, since a line may be very long.
        let taken = if count < self.bytes.len() / 2 {
            self.bytes.drain(..count).collect()
        } else {
            let rest = self.bytes.split_off(count);
            std::mem::replace(&mut self.bytes, rest).into()
        };
        self.searched = 0;
        taken
    }
}
