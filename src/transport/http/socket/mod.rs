//! tiny_http, and every workaround that it needs to hold a class. You can learn MCP without
//! reading this folder.
//!
//! tiny_http reads each request's head on a thread of its own, and leaves the body and the reply
//! to the loop. So one slow client could hold everyone up, and each file here prevents a way for
//! that to happen: `port` keeps accepting, `fairness` shares the loop fairly, `body` and `send` put
//! deadlines on reading and writing.

mod body;
mod fairness;
mod port;
mod send;

pub use send::Events;

use super::message::{HeaderList, Request, Response};
use body::{Abandoned, BodyState};
use fairness::{Arrival, Turns};
use port::Port;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::thread;
use std::time::{Duration, Instant};

/// How long a client may be silent in mid-request or mid-reply. Idle connections close then too.
const SILENCE: Duration = Duration::from_secs(3);
/// How long a request's body and reply may take together. One last silence can follow.
const PATIENCE: Duration = Duration::from_secs(4);
/// Clients are told to reuse a connection for 2 s. That is only safe within a second of its
/// request, because the connection's [`SILENCE`] counts from the request and not from the reply.
const REUSABLE_FOR: Duration = Duration::from_millis(800);
const UPKEEP_INTERVAL: Duration = Duration::from_millis(250);
/// A round takes no new request after this long, so that finished replies go out.
const LONGEST_ROUND: Duration = Duration::from_millis(1);
const SHORTEST_WAIT: Duration = Duration::from_millis(2);
const LONGEST_WAIT: Duration = Duration::from_millis(25);

pub struct Listener {
    /// The one with the latest request comes first.
    ports: Vec<Port>,
    turns: Turns,
    abandoned: Abandoned,
    /// Where replies are put together. It is kept, to save an allocation for each.
    buffer: Vec<u8>,
    collected_at: Instant,
    round_started_at: Instant,
    tended_at: Instant,
}

/// The way back to the client of one request.
pub struct Connection {
    arrival: Arrival,
    body: BodyState,
    patience: Duration,
}

impl Listener {
    /// With no host, listens on both loopbacks: for `localhost`, Windows clients try ::1 first.
    pub fn bind(host: Option<IpAddr>, port: u16) -> Result<Self, String> {
        let first = Port::bind((host.unwrap_or(Ipv4Addr::LOCALHOST.into()), port).into());
        let mut ports = vec![first.map_err(|error| explain(&error, port))?];
        if host.is_none() {
            match Port::bind((Ipv6Addr::LOCALHOST, ports[0].address.port()).into()) {
                Ok(second) => ports.push(second),
                Err(error) if error.kind() != ErrorKind::AddrInUse => {
                    log::debug!("event=no-ipv6 detail={error:?}")
                }
                Err(_) if port == 0 => return Self::bind(host, port),
                Err(error) => return Err(explain(&error, port)),
            }
        }
        let now = Instant::now();
        let (turns, abandoned, buffer) = Default::default();
        Ok(Self {
            ports,
            turns,
            abandoned,
            buffer,
            collected_at: now,
            round_started_at: now,
            tended_at: now,
        })
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.ports.iter().map(|port| port.address).collect()
    }

    /// Gathers the requests that have come, and waits a moment if there are none.
    pub fn start_round(&mut self) {
        // On a busy core, this lets tiny_http's threads hand in their requests all at once.
        thread::yield_now();
        self.collect(Duration::ZERO);
        if self.tended_at.elapsed() >= UPKEEP_INTERVAL {
            self.ports.iter_mut().for_each(Port::tend);
            self.abandoned.release_the_gone();
            self.turns.forget_idle_peers();
            self.tended_at = Instant::now();
        }
        self.turns.start_round();
        if self.turns.is_over() {
            // Only one port can be waited on. Short waits suit a busy server, long ones a battery.
            self.collect((self.round_started_at.elapsed() / 10).clamp(SHORTEST_WAIT, LONGEST_WAIT));
        }
        if !self.turns.is_over() {
            self.round_started_at = Instant::now();
        }
    }

    /// The round's next request, with its body still to be read. A connection has one a round.
    pub fn next_request(&mut self) -> Option<(Request, Connection)> {
        if self.round_started_at.elapsed() > LONGEST_ROUND {
            return None;
        }
        let arrival = self.turns.next()?;
        Some((
            describe(&arrival),
            Connection { arrival, body: BodyState::Read, patience: PATIENCE },
        ))
    }

    /// Writes the response. For a stream, gives the means to write more.
    pub fn send(
        &mut self,
        connection: Connection,
        response: &Response,
    ) -> io::Result<Option<Events>> {
        let peer = connection.arrival.peer;
        let is_lost = matches!(connection.body, BodyState::Unframed | BodyState::Misframed);
        let sent = match connection.body {
            BodyState::Read | BodyState::Unframed => connection.reply(response, &mut self.buffer),
            BodyState::TooLarge | BodyState::Misframed | BodyState::Stalled => {
                self.abandoned.refuse(connection, response).map(|()| None)
            }
        };
        // What follows a badly framed body is not a request, and a stalled client would stall again.
        // Others are never ignored: a new connection may soon have the same address and port.
        if is_lost || sent.as_ref().is_err_and(is_timeout) {
            self.turns.ignore(peer);
        }
        sent
    }

    fn collect(&mut self, wait: Duration) {
        let mut busy = 0;
        for (index, port) in self.ports.iter_mut().enumerate() {
            let wait = if index == 0 { wait } else { Duration::ZERO };
            if port.collect(wait, self.collected_at, &mut self.turns) {
                busy = index;
            }
        }
        self.ports.swap(0, busy);
        self.collected_at = Instant::now();
    }
}

fn describe(Arrival { request, peer, .. }: &Arrival) -> Request {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let headers = request.headers().iter().map(|h| (h.field.as_str().as_str(), h.value.as_str()));
    Request {
        peer: *peer,
        method: request.method().as_str().to_owned(),
        path: path.to_owned(),
        query: query.to_owned(),
        headers: HeaderList::new(headers),
        body: Vec::new(),
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

fn explain(error: &io::Error, port: u16) -> String {
    match error.kind() {
        ErrorKind::AddrInUse => format!(
            "Port {port} is in use. Stop the other server, or choose another port with --port (make run PORT=…)."
        ),
        ErrorKind::AddrNotAvailable => {
            "This machine does not have that address. Correct --host.".to_owned()
        }
        _ => format!("Cannot listen on port {port}: {error}. Choose another with --port."),
    }
}
