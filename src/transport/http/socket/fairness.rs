//! Connections take turns, so that one which sends many requests at once delays the others by one.

use super::body;
use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

const MAX_WAITING_REQUESTS: usize = 10_000;
/// By then, a silent connection has timed out.
const IDLE: Duration = Duration::from_secs(4);
/// An upload that has waited this long for other uploads is sent away, so that stalls do not add up.
const LONGEST_WAIT_FOR_UPLOADS: Duration = Duration::from_millis(400);
/// An upload that takes this long is a stall.
const STALL: Duration = Duration::from_secs(2);
/// tiny_http may hand over a new connection this long after a stall that it waited through.
const LATEST_HANDOVER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Turns {
    peers: HashMap<SocketAddr, Peer>,
    line: VecDeque<SocketAddr>,
    /// Those with more to ask. They go behind whoever came during their turn.
    served: Vec<SocketAddr>,
    /// Those that have yet to take an earlier reply.
    held: Vec<SocketAddr>,
    /// All the time that the loop has spent waiting for uploads, and how much at the last collection.
    uploading: Duration,
    uploading_when_collected: Duration,
    stall_ended_at: Option<Instant>,
}

pub struct Arrival {
    pub request: tiny_http::Request,
    pub peer: SocketAddr,
    /// The earliest that it can have come. `None` if its connection is not to be used again.
    pub since: Option<Instant>,
    /// [`Turns::uploading`] at that time.
    uploading: Duration,
}

struct Peer {
    waiting: VecDeque<Arrival>,
    seen_at: Instant,
    is_ignored: bool,
}

impl Turns {
    /// Says whether the connection is a new one.
    pub fn add(&mut self, request: tiny_http::Request, since: Option<Instant>) -> bool {
        let address = request.remote_addr().expect("a TCP peer has an address");
        let address = SocketAddr::new(address.ip().to_canonical(), address.port());
        let (is_new, now) = (!self.peers.contains_key(&address), Instant::now());
        let new_peer = || Peer { waiting: VecDeque::new(), seen_at: now, is_ignored: false };
        let peer = self.peers.entry(address).or_insert_with(new_peer);
        peer.seen_at = now;
        if peer.waiting.is_empty() && !peer.is_ignored {
            self.line.push_back(address);
        }
        peer.waiting.push_back(Arrival {
            request,
            peer: address,
            since,
            uploading: self.uploading_when_collected,
        });
        if peer.is_ignored || peer.waiting.len() > MAX_WAITING_REQUESTS {
            self.ignore(address);
        }
        is_new
    }

    pub fn start_round(&mut self) {
        self.line.extend(self.served.drain(..));
    }

    pub fn is_over(&self) -> bool {
        self.line.is_empty()
    }

    pub fn note_collected(&mut self) {
        if self.stall_ended_at.is_none_or(|ended| ended.elapsed() > LATEST_HANDOVER) {
            self.uploading_when_collected = self.uploading;
        }
    }

    pub fn note_upload(&mut self, waited: Duration) {
        self.uploading += waited;
        if waited > STALL {
            self.stall_ended_at = Some(Instant::now());
        }
    }

    pub fn has_waited_long(&self, arrival: &Arrival) -> bool {
        self.uploading - arrival.uploading > LONGEST_WAIT_FOR_UPLOADS
    }

    pub fn release(&mut self, address: SocketAddr) {
        if let Some(index) = self.held.iter().position(|other| *other == address) {
            self.line.push_back(self.held.swap_remove(index));
        }
    }

    /// A connection that is not free is held until it is released.
    pub fn next(&mut self, mut is_free: impl FnMut(SocketAddr) -> bool) -> Option<Arrival> {
        let mut address = self.line.pop_front()?;
        while !is_free(address) {
            self.held.push(address);
            address = self.line.pop_front()?;
        }
        let waiting = &mut self.peers.get_mut(&address)?.waiting;
        if waiting.len() > 1 {
            self.served.push(address);
        }
        waiting.pop_front()
    }

    /// tiny_http cannot close a connection. With no replies, it falls silent and times out.
    pub fn ignore(&mut self, address: SocketAddr) {
        if let Some(peer) = self.peers.get_mut(&address) {
            (peer.is_ignored, peer.seen_at) = (true, Instant::now());
            peer.waiting.drain(..).for_each(|arrival| body::discard(arrival.request));
            self.line.retain(|other| *other != address);
            self.served.retain(|other| *other != address);
            self.held.retain(|other| *other != address);
        }
    }

    pub fn forget_idle_peers(&mut self) {
        self.peers.retain(|_, peer| !peer.waiting.is_empty() || peer.seen_at.elapsed() < IDLE);
    }
}
