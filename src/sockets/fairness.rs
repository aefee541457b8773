//! Connections take turns, so that one which sends many requests at once delays the others by one.

use super::body::{self, BodyState};
use super::open_responses::Channel;
use super::pending::PendingRequest;
use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

const MAX_WAITING_REQUESTS: usize = 10_000;
/// After this long, a connection that sent nothing has timed out, and we can forget it.
const IDLE: Duration = Duration::from_secs(4);
/// An upload is turned away once it has waited this long behind others, which is for more than three
/// that stalled. Nothing shows whether an upload will stall until we try to read it.
const LONGEST_WAIT_FOR_UPLOADS: Duration = Duration::from_millis(10_500);
/// An upload that takes this long counts as stalled.
const STALL: Duration = Duration::from_millis(500);
/// After a stall, the requests that have no upload get this long to themselves.
const PAUSE_AFTER_STALL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Turns {
    peers: HashMap<SocketAddr, Peer>,
    line: VecDeque<SocketAddr>,
    /// The connections that have had their turn and have more requests. They go to the back of the
    /// line.
    served: Vec<SocketAddr>,
    /// The connections that must wait, because an earlier reply on them is not finished.
    held: Vec<SocketAddr>,
    /// The total time that the loop has waited for uploads, and that total when we last collected
    /// requests.
    uploading: Duration,
    uploading_when_collected: Duration,
    /// This is set from the end of a stall until no upload is waiting.
    stall_ended_at: Option<Instant>,
    last_channel: Channel,
}

struct Peer {
    waiting: VecDeque<PendingRequest>,
    seen_at: Instant,
    is_ignored: bool,
}

impl Turns {
    /// Puts a request in line, and says whether its connection is a new one.
    pub fn add(&mut self, request: tiny_http::Request, since: Option<Instant>) -> bool {
        let address = request.remote_addr().expect("a TCP peer has an address");
        let address = SocketAddr::new(address.ip().to_canonical(), address.port());
        let is_new = !self.peers.contains_key(&address);
        let now = Instant::now();
        let new_peer = || Peer { waiting: VecDeque::new(), seen_at: now, is_ignored: false };
        let peer = self.peers.entry(address).or_insert_with(new_peer);
        peer.seen_at = now;
        if peer.waiting.is_empty() && !peer.is_ignored {
            self.line.push_back(address);
        }
        self.last_channel += 1;
        peer.waiting.push_back(PendingRequest {
            raw: request,
            peer: address,
            channel: self.last_channel,
            body: BodyState::Read,
            since,
            uploading: self.uploading_when_collected,
            started: now,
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

    pub fn has_waiting(&self) -> bool {
        !self.line.is_empty() || !self.served.is_empty()
    }

    pub fn note_collected(&mut self) {
        self.uploading_when_collected = self.uploading;
    }

    /// Says whether an upload has stalled since we last collected requests.
    pub fn has_just_stalled(&self) -> bool {
        self.uploading - self.uploading_when_collected > STALL
    }

    pub fn note_upload(&mut self, waited: Duration) {
        self.uploading += waited.min(body::TIMEOUT);
        if waited > STALL {
            self.stall_ended_at = Some(Instant::now());
        }
    }

    pub fn has_waited_long(&self, pending: &PendingRequest) -> bool {
        self.uploading - pending.uploading > LONGEST_WAIT_FOR_UPLOADS
    }

    pub fn release(&mut self, address: SocketAddr) {
        if let Some(index) = self.held.iter().position(|other| *other == address) {
            self.line.push_back(self.held.swap_remove(index));
        }
    }

    /// Gives the next request in line. A connection that is not free is set aside until it is
    /// released.
    pub fn next(&mut self, mut is_free: impl FnMut(SocketAddr) -> bool) -> Option<PendingRequest> {
        let mut address = self.next_address()?;
        while !is_free(address) {
            self.held.push(address);
            address = self.next_address()?;
        }
        let waiting = &mut self.peers.get_mut(&address)?.waiting;
        if waiting.len() > 1 {
            self.served.push(address);
        }
        Some(PendingRequest { started: Instant::now(), ..waiting.pop_front()? })
    }

    /// After a stall, the other uploads that were waiting may stall too. So requests with no upload go
    /// first, and then the newest of those uploads. One that we get after the stall only looks newer,
    /// because tiny_http may have had no thread for it until then.
    fn next_address(&mut self) -> Option<SocketAddr> {
        let Some(stall_ended_at) = self.stall_ended_at else { return self.line.pop_front() };
        let upload_of = |address: &SocketAddr| {
            self.peers[address].waiting.front().filter(|first| first.may_keep_us_waiting())
        };
        let was_waiting = |address: &SocketAddr| {
            upload_of(address).is_some_and(|upload| self.uploading - upload.uploading > STALL)
        };
        let position = if stall_ended_at.elapsed() < PAUSE_AFTER_STALL {
            self.line.iter().position(|address| upload_of(address).is_none())?
        } else if let Some(newest) = self.line.iter().rposition(was_waiting) {
            newest
        } else {
            self.stall_ended_at = None;
            0
        };
        self.line.remove(position)
    }

    /// tiny_http gives us no way to close a connection. So we stop replying on it, and it times
    /// out.
    pub fn ignore(&mut self, address: SocketAddr) {
        if let Some(peer) = self.peers.get_mut(&address) {
            peer.is_ignored = true;
            peer.seen_at = Instant::now();
            for pending in peer.waiting.drain(..) {
                body::discard(pending.raw);
            }
            self.line.retain(|other| *other != address);
            self.served.retain(|other| *other != address);
            self.held.retain(|other| *other != address);
        }
    }

    pub fn forget_idle_peers(&mut self) {
        self.peers.retain(|_, peer| !peer.waiting.is_empty() || peer.seen_at.elapsed() < IDLE);
    }
}
