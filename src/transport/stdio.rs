//! MCP on stdin and stdout, one message a line, for hosts that start the server themselves.
//!
//! The loop sleeps in `read`, so it announces a changed file when the next message wakes it.

use crate::json::Json;
use crate::logging::{self, RequestLine};
use crate::mcp::{Audience, Caller, MAX_STREAMS, Outcome, Reply, Server};
use crate::rpc::{INVALID_REQUEST, MAX_MESSAGE_BYTES, RpcError, TOO_LARGE};
use crate::secrets::Secrets;
use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

pub fn serve(mut server: Server, secrets: &Secrets) -> io::Result<()> {
    let caller = Caller::default();
    let mut listeners: VecDeque<Audience> = VecDeque::new();
    while let Some(line) = read_line()? {
        let started = Instant::now();
        server.data.look_if_cheap();
        let changes = server.data.poll();
        let session = server.has_handshake().then(|| Audience::Session(caller.label()));
        for audience in session.iter().chain(&listeners) {
            for notification in server.notifications(audience, &changes) {
                write_line(&notification)?;
                logging::messages(secrets, &[], Some(&notification));
            }
        }

        let Reply { body, outcome, summary } = match line.len() {
            0..=MAX_MESSAGE_BYTES => server.handle(&line, &caller),
            _ => Reply::malformed(None, RpcError::new(INVALID_REQUEST, TOO_LARGE)),
        };
        body.iter().try_for_each(write_line)?;
        let status = if summary.error.is_some() { &"error" } else { &"ok" };
        let duration = started.elapsed();
        log::info!(
            "{}",
            RequestLine { summary: &summary, status, duration, client: None, delivered: true }
        );
        logging::messages(secrets, &line, body.as_ref());

        match outcome {
            Outcome::Listening(listener) => listeners.push_back(Audience::Listener(listener)),
            Outcome::Cancelled(id) => listeners.retain(|listener| !listener.was_opened_by(&id)),
            _ => {}
        }
        if listeners.len() > MAX_STREAMS {
            listeners
                .pop_front()
                .and_then(|oldest| oldest.farewell())
                .iter()
                .try_for_each(write_line)?;
        }
    }
    Ok(())
}

/// The next line that is not blank. Of a line past the limit, only enough is kept to show that.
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

fn write_line(message: &Json) -> io::Result<()> {
    let mut stdout = io::stdout();
    message.pieces().iter().try_for_each(|piece| stdout.write_all(piece))?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}
