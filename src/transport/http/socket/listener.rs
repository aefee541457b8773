//! Takes requests from tiny_http in rounds, and gives their responses back to it.

use super::body::{self, Abandoned, BodyState};
use super::fairness::{Arrival, Turns};
use super::head::{self, Clock};
use super::open_responses::{Framing, OpenResponse, OpenResponses};
use super::port::Port;
use super::timeouts::is_timeout;
use crate::mcp::Channel;
use crate::protocol::reply_bytes::ReplyBytes;
use crate::transport::http::message::{HeaderList, Refusal, Request, Response};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};
use std::{mem, thread};
use tiny_http::{HTTPVersion, Method};

/// Clients are told to reuse a connection for 2 s. That is only safe within a second of its
/// request, because the connection's silence counts from the request and not from the reply.
const REUSABLE_FOR: Duration = Duration::from_millis(800);
const UPKEEP_INTERVAL: Duration = Duration::from_millis(250);
/// A round takes no new request after this long, so that finished replies go out.
const LONGEST_ROUND: Duration = Duration::from_millis(1);
const SHORTEST_WAIT: Duration = Duration::from_millis(2);
const LONGEST_WAIT: Duration = Duration::from_millis(25);

/// A body of up to this size is copied after its head, since one write costs less than three.
const MAX_ONE_WRITE_BYTES: usize = 256 << 10;
/// Of a larger one, this much is: with less than a full loopback packet, large reads are slower.
const FIRST_WRITE_BYTES: usize = 64 << 10;

pub struct Listener {
    pub open_responses: OpenResponses,
    /// The one with the latest request comes first.
    ports: Vec<Port>,
    turns: Turns,
    abandoned: Abandoned,
    clock: Clock,
    last_channel: Channel,
    is_in_round: bool,
    collected_at: Instant,
    round_started_at: Instant,
    tended_at: Instant,
}

/// The way back to the client of one request.
pub struct Connection {
    arrival: Arrival,
    channel: Channel,
    body: BodyState,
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
        let (open_responses, turns, abandoned, clock, last_channel, is_in_round) =
            Default::default();
        Ok(Self {
            open_responses,
            ports,
            turns,
            abandoned,
            clock,
            last_channel,
            is_in_round,
            collected_at: now,
            round_started_at: now,
            tended_at: now,
        })
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.ports.iter().map(|port| port.address).collect()
    }

    /// The next request, with its body still to be read. A connection has one a round, and each
    /// round ends with `None`.
    pub fn next_request(&mut self) -> Option<(Request, Connection)> {
        let is_first = !mem::replace(&mut self.is_in_round, true);
        if is_first {
            self.start_round();
        }
        let has_time = is_first || self.round_started_at.elapsed() <= LONGEST_ROUND;
        let Some(arrival) =
            has_time.then(|| self.turns.next(|peer| self.open_responses.make_way(peer))).flatten()
        else {
            self.is_in_round = false;
            return None;
        };
        self.last_channel += 1;
        let channel = self.last_channel;
        Some((describe(&arrival, channel), Connection { arrival, channel, body: BodyState::Read }))
    }

    pub fn read_body(
        &mut self,
        connection: &mut Connection,
        request: &mut Request,
    ) -> Result<(), Refusal> {
        let may_wait = connection.may_keep_us_waiting();
        let is_too_late = may_wait && self.turns.has_waited_long(&connection.arrival);
        let source = &mut connection.arrival.request;
        let read = if may_wait && !is_too_late {
            self.wait_for_upload(|_| body::read(source, request, false))
        } else {
            body::read(source, request, is_too_late)
        };
        read.map_err(|(refusal, state)| {
            connection.body = state;
            refusal
        })
    }

    /// Gives the head that was sent, and whether the client is still there.
    pub fn send(&mut self, connection: Connection, response: &Response) -> (Vec<u8>, bool) {
        let (peer, manner) = (connection.arrival.peer, connection.manner(response));
        let head = head::head(response, manner, &mut self.clock);
        let may_drain = !self.turns.has_waited_long(&connection.arrival);
        let Connection { arrival: Arrival { request, .. }, channel, body } = connection;
        // What follows a badly framed body is not a request.
        if matches!(body, BodyState::Unframed | BodyState::Misframed) {
            self.turns.ignore(peer);
        }
        if !matches!(body, BodyState::Read | BodyState::Unframed) {
            let sent = if may_drain && !matches!(body, BodyState::Stalled) {
                self.wait_for_upload(|this| this.abandoned.refuse(request, response, true))
            } else {
                self.abandoned.refuse(request, response, false)
            };
            self.open_responses.ended.push((peer, sent.as_ref().is_err_and(is_timeout)));
            return (head, sent.is_ok());
        }
        let body =
            if *request.method() == Method::Head { &ReplyBytes::default() } else { &response.body };
        let is_small = body.len() <= MAX_ONE_WRITE_BYTES;
        // A buffer of its own: the head is kept until the round ends, and must stay small.
        let mut start = head.clone();
        let copied =
            body.copy_start(if is_small { body.len() } else { FIRST_WRITE_BYTES }, &mut start);
        let rest = (!is_small).then(|| (body.clone(), copied));
        let framing = if manner == head::CHUNKED { Framing::Chunked } else { Framing::Bare };
        let open =
            OpenResponse::new(peer, request.into_writer(), response.is_stream.then_some(framing));
        let is_delivered = self.open_responses.start(channel, open, &start, rest);
        if response.is_stream {
            // Some clients and proxies show nothing of a stream until its first byte.
            self.open_responses.send_comment(channel);
        }
        (head, is_delivered)
    }

    fn wait_for_upload<T>(&mut self, wait: impl FnOnce(&mut Self) -> T) -> T {
        let _accepting: Vec<_> = self.ports.iter().map(Port::keep_accepting).collect();
        let started = Instant::now();
        let outcome = wait(self);
        self.turns.note_upload(started.elapsed());
        outcome
    }

    /// Gathers the requests that have come, and waits a moment if there are none.
    fn start_round(&mut self) {
        self.open_responses.tend();
        for (peer, has_stalled) in self.open_responses.ended.drain(..) {
            self.turns.release(peer);
            // It would stall again. Others are never ignored: a new connection may get their port.
            if has_stalled {
                log::info!("event=dropped client={} delivered=false", peer.ip());
                self.turns.ignore(peer);
            }
        }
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
        if self.turns.is_over() && !self.open_responses.is_busy() {
            // Only one port can be waited on. Short waits suit a busy server, long ones a battery.
            self.collect((self.round_started_at.elapsed() / 10).clamp(SHORTEST_WAIT, LONGEST_WAIT));
        }
        if !self.turns.is_over() {
            self.round_started_at = Instant::now();
        }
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
        self.turns.note_collected();
    }
}

impl Connection {
    /// Whether its body is still to come from the client.
    pub fn may_keep_us_waiting(&self) -> bool {
        body::is_still_to_come(&self.arrival.request)
    }

    /// The headers that say what becomes of the connection.
    fn manner(&self, response: &Response) -> &'static str {
        let Arrival { request, since, .. } = &self.arrival;
        let is_recent = since.is_some_and(|since| since.elapsed() < REUSABLE_FOR);
        let is_final = body::has_connection_option(request, "close")
            || body::has_connection_option(request, "upgrade");
        match *request.http_version() >= HTTPVersion(1, 1) {
            true if response.is_stream => head::CHUNKED,
            true if is_recent && !is_final && matches!(self.body, BodyState::Read) => {
                head::KEEP_ALIVE
            }
            _ => head::CLOSE,
        }
    }
}

fn describe(Arrival { request, peer, .. }: &Arrival, channel: Channel) -> Request {
    // A client that takes us for a proxy sends the whole URL, whose host then counts as `Host`.
    let absolute =
        request.url().split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("http"));
    let absolute =
        absolute.map(|(_, rest)| rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len())));
    let (host, target) =
        absolute.map_or((None, request.url()), |(host, target)| (Some(host), target));
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers = request.headers().iter().map(|header| match host {
        Some(host) if header.field.equiv("Host") => ("Host", host),
        _ => (header.field.as_str().as_str(), header.value.as_str()),
    });
    Request {
        peer: *peer,
        channel,
        method: request.method().as_str().to_owned(),
        path: if path.is_empty() { "/" } else { path }.to_owned(),
        query: query.to_owned(),
        headers: HeaderList::new(headers),
        body: Vec::new(),
        unread: None,
    }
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
