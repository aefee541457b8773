//! MCP on stdin and stdout, one message a line, for hosts that start the server themselves.
//!
//! The loop sleeps in `read`, so it announces a changed file when the next message wakes it.

use crate::logging::{self, RequestLine};
use crate::mcp::Server;
use crate::mcp::{self, Caller, Channel, Outbox, Reply};
use crate::protocol::errors::{MAX_MESSAGE_BYTES, RpcError, too_large};
use crate::security::shared_token::SharedToken;
use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

/// Writes to stdout. It remembers the first write that fails, and that ends the loop.
struct Stdout(io::Result<()>);

pub fn serve(mut server: Server, shared_token: &SharedToken) -> io::Result<()> {
    let mut stdout = Stdout(Ok(()));
    while let Some(line) = read_line()? {
        let started = Instant::now();
        server.database.reload_if_cheap();
        mcp::tick(&mut server, &mut stdout);

        // There are no headers here, so a token comes from the environment.
        let user = shared_token.token().and_then(|token| server.user_of(token));
        let caller = Caller { user: user.as_ref(), ..Caller::default() };
        let Reply { body, summary, .. } = match line.len() {
            0..=MAX_MESSAGE_BYTES => mcp::handle(&mut server, &line, &caller, &mut stdout),
            _ => mcp::malformed(&server, &caller, None, &RpcError::invalid_request(too_large())),
        };
        let body = body.as_ref().map(|body| body.whole());
        if let Some(body) = &body {
            stdout.write_line(body);
        }

        let status = if summary.error.is_some() { &"error" } else { &"ok" };
        let duration = started.elapsed();
        let user = user.as_ref().map(|user| &*user.name);
        log::info!(
            "{}",
            RequestLine {
                summary: &summary,
                status,
                duration,
                client: None,
                user,
                delivered: true
            }
        );
        logging::messages(&line, &body.unwrap_or_default(), None);
        // A handler's save is announced now, and not with the next message.
        mcp::tick(&mut server, &mut stdout);
        if stdout.0.is_err() {
            break;
        }
    }
    stdout.0
}

impl Outbox for Stdout {
    fn has_gone(&mut self, _: Channel) -> bool {
        self.0.is_err()
    }

    fn send(&mut self, _: Channel, message: &[u8]) {
        self.write_line(message);
        logging::messages(&[], message, None);
    }
}

impl Stdout {
    fn write_line(&mut self, message: &[u8]) {
        let mut stdout = io::stdout();
        if self.0.is_ok() {
            self.0 = stdout
                .write_all(message)
                .and_then(|()| stdout.write_all(b"\n"))
                .and_then(|()| stdout.flush());
        }
    }
}

/// Reads the next line that is not blank. If a line is over the size limit, it keeps only enough to
/// show that.
fn read_line() -> io::Result<Option<Vec<u8>>> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let room = (MAX_MESSAGE_BYTES + "\r\n".len()) as u64;
        if stdin.by_ref().take(room).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        match line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")) {
            Some(content) => line.truncate(content.len()),
            None => drop(stdin.skip_until(b'\n')?),
        }
        let content = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if !content.trim_ascii().is_empty() {
            return Ok(Some(line));
        }
    }
}
