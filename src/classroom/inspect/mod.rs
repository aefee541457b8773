//! `--inspect`: stands between clients and anyone's server, and shows their messages in the explorer.
//!
//! This is one loop with no thread, so nothing here waits for the server. Each turn of the loop
//! passes on whatever has arrived.
//!
//! - `front` takes the clients' HTTP requests, and `page` answers those that are for the explorer.
//! - `to_http` passes requests to an HTTP server.
//! - `to_stdio` passes them to a stdio server. Each process is a `child`, with a `bridge` to its clients.
//! - `swaps` keeps the ids of one process apart, and `clients` chooses a request's lifeline.
//! - `host` passes on the messages of a host that talks on our own stdin and stdout.
//! - `watch` sees every message, with its `sender`. `pending` matches a reply with its request,
//!   `faults` checks it as `--verify` does, and `diagram` records it.

mod bridge;
mod child;
mod clients;
mod diagram;
mod faults;
mod front;
mod host;
mod page;
mod pending;
mod sender;
mod swaps;
mod to_http;
mod to_stdio;
mod watch;

pub use host::{COPY_FLAG, copy_stdin};

use crate::classroom::verify::Target;
use crate::security::redact;
use crate::security::shared_token::SharedToken;
use crate::sockets::Listener;
use crate::text::explanation::explain;
use crate::transport::http::{Guard, Refusal};
use front::{Front, HeldRequest};
use host::Host;
use std::time::Duration;
use to_http::ToHttp;
use to_stdio::ToStdio;
use watch::Watch;

/// The most requests that may wait for the server, and how long one may wait for its first byte.
const MAX_WAITING: usize = 256;
const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// The server that is inspected.
trait Inspected {
    fn serves(&self, path: &str) -> bool;

    /// Gives the command for a host's settings. An HTTP server has none.
    fn command_for_host(&self) -> Option<Vec<String>> {
        None
    }

    /// Describes the processes that one tab of the page uses. We start none for an HTTP server.
    fn processes_of(&mut self, _tab: &str) -> Option<serde_json::Value> {
        None
    }

    fn restart_processes_of(&mut self, _tab: &str, _: &mut Front, _: &mut Watch) {}

    /// Passes a client's request to the server.
    fn take(&mut self, held: HeldRequest, front: &mut Front, watch: &mut Watch);

    /// Passes the server's output to the clients.
    fn poll(&mut self, front: &mut Front, watch: &mut Watch);
}

/// Runs until it is stopped, or until the host closes our stdin.
pub fn run(
    target: &Target,
    listener: Listener,
    guard: Guard,
    has_host: bool,
) -> Result<(), String> {
    let mut watch = Watch::new(shown(target, &guard.shared_token));
    let mut front = Front { listener, guard };
    let mut host = None;
    let mut server: Box<dyn Inspected> = match target {
        Target::Http(url) => Box::new(ToHttp::new(url)?),
        Target::Stdio(launch) => {
            let command = &launch.words;
            if has_host {
                host = Some(Host::start(command)?);
            }
            Box::new(ToStdio::new(command))
        }
    };
    loop {
        front.listener.longest_wait = pause(&watch, has_host);
        while let Some(mut held) = front.next_request() {
            match page::answer(&mut front, &held.request, server.as_mut(), &mut watch) {
                Ok(Some(response)) => front.respond(&mut held, response),
                Ok(None) => server.take(held, &mut front, &mut watch),
                Err(refusal) => front.refuse(&mut held, refusal, &mut watch),
            }
        }
        server.poll(&mut front, &mut watch);
        watch.note_silences();
        if host.as_mut().is_some_and(|host| host.poll(&mut watch).is_break()) {
            return Ok(());
        }
    }
}

/// Names the server for a person, without the passwords that its URL or command may hold.
pub fn shown(target: &Target, shared_token: &SharedToken) -> String {
    let text = target.to_string();
    shared_token.hide_token(&redact::mask(&text, redact::names_a_secret(&text)))
}

/// Chooses how long the loop may sleep. A new HTTP request wakes it, but the server's output and
/// the host's do not.
fn pause(watch: &Watch, has_host: bool) -> Duration {
    if watch.moved_at.elapsed() < Duration::from_millis(20) {
        Duration::from_micros(200)
    } else if has_host || watch.pending.is_any_due() {
        Duration::from_millis(4)
    } else {
        Duration::MAX
    }
}

fn too_many() -> Refusal {
    Refusal::new(
        503,
        explain!(
            "inspected-is-busy",
            "Too many requests are waiting for the inspected server. Try again when it has answered some."
        ),
    )
}
