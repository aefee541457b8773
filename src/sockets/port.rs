//! One address that we listen on. This file keeps it accepting connections.
//!
//! tiny_http has two faults here. Its accept thread ends at the first error, and its thread pool
//! can leave a new connection waiting behind busy ones. We work around both with a *knock*, which
//! is an empty connection to ourselves. A knock keeps `accept` from timing out, shows whether
//! anything still accepts, and makes the pool start another thread.

use super::fairness::Turns;
use super::timeouts::{LongerAccept, listen};
use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};
use std::{iter, mem, panic};
use tiny_http::Server;

const KNOCK_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_UNANSWERED_KNOCKS: u32 = 4;
const MAX_KNOCKS_IN_A_ROW: usize = 4;
const KNOCK_PAUSE: Duration = Duration::from_millis(5);
/// For this long after a new connection, others may still be waiting for a thread in tiny_http's
/// pool.
const SETTLING: Duration = Duration::from_millis(250);
/// We collect at most this many requests at a time, so that a flood of them cannot stop us from
/// answering.
const MAX_COLLECTED: usize = 1024;
/// A replaced tiny_http server is dropped after this long. By then all its connections have closed.
const RETIREMENT: Duration = Duration::from_secs(10);

/// What tiny_http gives when we ask it for a request.
pub type Received = io::Result<Option<tiny_http::Request>>;

pub struct Port {
    pub address: SocketAddr,
    socket: TcpListener,
    pub server: Server,
    /// Servers that accept no more but may still have connections, with the time of their last use.
    retired: Vec<(Server, Instant)>,
    last_knock: Option<io::Result<TcpStream>>,
    unanswered_knocks: u32,
    has_failed: bool,
    knocks_owed: usize,
    knocked_at: Instant,
}

impl Port {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        // This fails unless the address belongs to this machine, so the knock below never goes
        // elsewhere. It uses any free port, because opening and closing the real one would cut off
        // a client that is waiting for it.
        drop(listen((address.ip(), 0).into())?);
        // macOS and Windows let one server take 0.0.0.0 and another 127.0.0.1, on the same port.
        if address.port() != 0 && knock(address).is_ok() {
            return Err(ErrorKind::AddrInUse.into());
        }
        let socket = listen(address)?;
        Ok(Self {
            address: socket.local_addr()?,
            server: start_server(&socket)?,
            socket,
            retired: Vec::new(),
            last_knock: None,
            unanswered_knocks: 0,
            has_failed: false,
            knocks_owed: 0,
            knocked_at: Instant::now(),
        })
    }

    /// Puts in line the `first` thing that `server` gave, and all the requests that came with it. They
    /// came after `since`. This says whether there were any.
    pub fn collect(&mut self, first: Received, since: Instant, turns: &mut Turns) -> bool {
        let received = iter::once(first).chain(iter::repeat_with(|| self.server.try_recv()));
        let mut has_requests = false;
        for received in received.map_while(Result::transpose).take(MAX_COLLECTED) {
            match received {
                // When a new client arrives, others may be waiting for a thread. We knock twice, so
                // that the pool starts two more.
                Ok(request) => self.knocks_owed += 2 * usize::from(turns.add(request, Some(since))),
                Err(_) => self.has_failed = true,
            }
            has_requests = true;
        }
        for (server, used_at) in &mut self.retired {
            for request in iter::from_fn(|| server.try_recv().ok()?).take(MAX_COLLECTED) {
                turns.add(request, None);
                *used_at = Instant::now();
            }
        }
        if self.knocks_owed > 0 && self.knocked_at.elapsed() >= KNOCK_PAUSE {
            let owed = mem::take(&mut self.knocks_owed).min(MAX_KNOCKS_IN_A_ROW);
            let _ = (0..owed).try_for_each(|_| knock(self.address).map(drop));
            self.knocked_at = Instant::now();
        }
        has_requests
    }

    /// Keeps `accept` from timing out while the loop waits for an upload and cannot knock.
    pub fn keep_accepting(&self) -> io::Result<LongerAccept> {
        let longer = LongerAccept::on(&self.socket)?;
        if self.knocked_at.elapsed() < SETTLING {
            knock(self.address)?;
        }
        Ok(longer)
    }

    /// Checks that tiny_http still accepts connections, and starts it again if it does not. The
    /// listener calls this a few times a second.
    pub fn tend(&mut self) {
        // With no file descriptor left, the accept thread panics and reports no error.
        match self.last_knock.take().map(was_answered) {
            Some(Some(true)) => {
                self.unanswered_knocks = 0;
                // Dropping a server connects to its address, which blocks unless something accepts.
                self.retired.retain(|(_, used_at)| used_at.elapsed() < RETIREMENT);
            }
            Some(Some(false)) => self.unanswered_knocks += 1,
            _ => {}
        }
        if (self.has_failed || self.unanswered_knocks >= MAX_UNANSWERED_KNOCKS)
            && let Ok(server) = start_server(&self.socket)
        {
            log::debug!("event=listener-rebuilt address={}", self.address);
            self.retired.push((mem::replace(&mut self.server, server), Instant::now()));
            (self.has_failed, self.unanswered_knocks) = (false, 0);
        }
        self.last_knock = Some(knock(self.address));
    }
}

fn knock(address: SocketAddr) -> io::Result<TcpStream> {
    let ip = match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    let knock = TcpStream::connect_timeout(&(ip, address.port()).into(), KNOCK_TIMEOUT)?;
    knock.shutdown(Shutdown::Write)?;
    knock.set_nonblocking(true)?;
    Ok(knock)
}

/// Says whether tiny_http accepted a knock, which it shows by closing it. It gives `None` if we
/// could not even connect.
fn was_answered(knock: io::Result<TcpStream>) -> Option<bool> {
    match knock {
        Ok(mut knock) => {
            Some(!knock.read(&mut [0]).is_err_and(|e| e.kind() == ErrorKind::WouldBlock))
        }
        Err(error) => (error.kind() == ErrorKind::TimedOut).then_some(false),
    }
}

fn start_server(socket: &TcpListener) -> io::Result<Server> {
    let socket = socket.try_clone()?;
    let started = panic::catch_unwind(|| Server::from_listener(socket, None));
    started.map_err(|_| io::Error::other("no thread is left"))?.map_err(io::Error::other)
}
