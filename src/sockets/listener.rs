//! Keeps the requests that tiny_http has given us in line. They are answered in rounds, and each
//! connection gets one request answered in each round.

use super::body::{self, Abandoned, BodyFault, BodyState, Received};
use super::fairness::Turns;
use super::open_responses::OpenResponses;
use super::pending::PendingRequest;
use super::port::{self, Port};
use super::timeouts::{LongerAccept, is_timeout};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::thread;
use std::time::{Duration, Instant};

const UPKEEP_INTERVAL: Duration = Duration::from_millis(250);
/// A round ends after this long, so that the loop also gets to its other work.
const LONGEST_ROUND: Duration = Duration::from_millis(1);
const SHORTEST_WAIT: Duration = Duration::from_millis(2);
const LONGEST_WAIT: Duration = Duration::from_millis(25);

pub struct Listener {
    pub open_responses: OpenResponses,
    /// A loop that has other things to poll can shorten the wait for a request with this.
    pub longest_wait: Duration,
    /// The addresses that we listen on. The one that got the latest request comes first.
    ports: Vec<Port>,
    turns: Turns,
    abandoned: Abandoned,
    /// The connections whose later requests must get no reply.
    to_ignore: Vec<SocketAddr>,
    has_begun_round: bool,
    collected_at: Instant,
    round_started_at: Instant,
    polled_at: Instant,
}

/// A body that is being read.
pub struct Upload {
    /// The most bytes to read.
    pub length: u64,
    wait: Option<Wait>,
}

/// The time during which the loop waits for one client's body.
struct Wait {
    started: Instant,
    _accepting: Vec<io::Result<LongerAccept>>,
}

impl Listener {
    /// With no host, this listens on 127.0.0.1 and on ::1, because Windows clients try ::1 first
    /// for `localhost`.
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
        Ok(Self {
            open_responses: OpenResponses::default(),
            longest_wait: LONGEST_WAIT,
            ports,
            turns: Turns::default(),
            abandoned: Abandoned::default(),
            to_ignore: Vec::new(),
            has_begun_round: false,
            collected_at: now,
            round_started_at: now,
            polled_at: now,
        })
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.ports.iter().map(|port| port.address).collect()
    }

    /// Gives the tiny_http server of the address that got the latest request.
    pub fn tiny_http(&self) -> &tiny_http::Server {
        &self.ports[0].server
    }

    /// Starts a round with what tiny_http gave, and with every other request that has come.
    pub fn put_in_line(&mut self, received: port::FromTinyHttp) {
        let mut first = Some(received);
        let mut busy = 0;
        for (index, port) in self.ports.iter_mut().enumerate() {
            let first = first.take().unwrap_or_else(|| port.server.try_recv());
            if port.collect(first, self.collected_at, &mut self.turns) {
                busy = index;
            }
        }
        self.ports.swap(0, busy);
        self.collected_at = Instant::now();
        self.turns.note_collected();
        self.turns.start_round();
        if !self.turns.is_over() {
            self.round_started_at = self.collected_at;
        }
    }

    /// Says whether more requests of the present round may be waiting.
    pub fn is_in_round(&self) -> bool {
        self.has_begun_round
    }

    /// Gives the next request of this round, whose body is still to be read.
    pub fn next_in_line(&mut self) -> Option<PendingRequest> {
        let is_long = self.has_begun_round && self.round_started_at.elapsed() > LONGEST_ROUND;
        let next =
            if is_long { None } else { self.turns.next(|peer| self.open_responses.make_way(peer)) };
        self.has_begun_round = next.is_some();
        next
    }

    /// Checks the headers that describe the body, before any of it is read.
    pub fn begin_upload(&mut self, pending: &mut PendingRequest) -> Result<Upload, BodyFault> {
        let may_wait = pending.may_keep_us_waiting();
        let is_too_late = may_wait && self.turns.has_waited_long(pending);
        let length = body::length_to_read(&pending.raw, is_too_late);
        let length = length.map_err(|refused| self.note_refused(pending, refused))?;
        let wait = if may_wait { Some(self.begin_wait()) } else { None };
        Ok(Upload { length, wait })
    }

    /// Checks that the whole body came. `received` is how many bytes did.
    pub fn end_upload(
        &mut self,
        pending: &mut PendingRequest,
        upload: Upload,
        received: Received,
    ) -> Result<(), BodyFault> {
        if let Some(wait) = upload.wait {
            self.turns.note_upload(wait.started.elapsed());
        }
        let checked = body::check_received(&pending.raw, upload.length, received);
        checked.map_err(|refused| self.note_refused(pending, refused))
    }

    /// Sends a status, a head and a body to a request whose own body was not read. It says
    /// whether the client is still connected.
    pub fn refuse_upload(
        &mut self,
        pending: PendingRequest,
        response: (u16, &[u8], &[u8]),
    ) -> bool {
        let drains = pending.body != BodyState::Stalled && !self.turns.has_waited_long(&pending);
        let wait = if drains { Some(self.begin_wait()) } else { None };
        let sent = self.abandoned.refuse(pending.raw, response, drains);
        if let Some(wait) = wait {
            self.turns.note_upload(wait.started.elapsed());
        }
        self.open_responses.ended.push((pending.peer, sent.as_ref().is_err_and(is_timeout)));
        sent.is_ok()
    }

    fn note_refused(
        &mut self,
        pending: &mut PendingRequest,
        (fault, state): (BodyFault, BodyState),
    ) -> BodyFault {
        // After a body with wrong length headers, we cannot tell where the next request starts.
        if matches!(state, BodyState::Unframed | BodyState::Misframed) {
            self.to_ignore.push(pending.peer);
        }
        pending.body = state;
        fault
    }

    fn begin_wait(&self) -> Wait {
        let accepting = self.ports.iter().map(Port::keep_accepting).collect();
        Wait { started: Instant::now(), _accepting: accepting }
    }

    /// Does the chores that are due between rounds, and gives how long the loop may wait for a request.
    pub fn poll(&mut self) -> Duration {
        for peer in self.to_ignore.drain(..) {
            self.turns.ignore(peer);
        }
        self.open_responses.poll();
        for (peer, has_stalled) in self.open_responses.ended.drain(..) {
            self.turns.release(peer);
            // A stalled client would stall again, so we ignore its later requests. We ignore no
            // other client, because a new connection may get the same port.
            if has_stalled {
                log::info!("event=dropped client={} delivered=false", peer.ip());
                self.turns.ignore(peer);
            }
        }
        // On a busy core, this lets tiny_http's threads hand in their requests all at once.
        thread::yield_now();
        // Polling a port can free an old request that had no thread. After a stall we collect first,
        // so that the old request does not pass for the newest.
        if self.polled_at.elapsed() >= UPKEEP_INTERVAL && !self.turns.has_just_stalled() {
            for port in &mut self.ports {
                port.poll();
            }
            self.abandoned.release_the_gone();
            self.turns.forget_idle_peers();
            self.polled_at = Instant::now();
        }
        if self.turns.has_waiting() || self.open_responses.is_busy() {
            return Duration::ZERO;
        }
        // tiny_http lets us wait on only one port at a time. The wait is short while the server is
        // busy, and longer when it is idle, to save battery.
        (self.round_started_at.elapsed() / 10)
            .clamp(SHORTEST_WAIT, LONGEST_WAIT)
            .min(self.longest_wait)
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
