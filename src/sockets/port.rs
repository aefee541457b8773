//! One address that we listen on. This file keeps it accepting connections.
//!
//! tiny_http has two faults here. Its accept thread ends at the first error, and its thread pool
//! can leave a new connection waiting behind busy ones. We work around both with a *probe*, which
//! is an empty connection to ourselves. A probe keeps `accept` from timing out, shows whether
//! anything still accepts, and makes the pool start another thread.

use super::fairness::Turns;
use super::timeouts::{LongerAccept, listen};
use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};
use std::{iter, mem, panic};
use tiny_http::Server;

const PROBE_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_UNANSWERED_PROBES: u32 = 4;
const MAX_PROBES_IN_A_ROW: usize = 4;
const PROBE_PAUSE: Duration = Duration::from_millis(5);
/// For this long after a new connection, others may still be waiting for a thread in tiny_http's
/// pool.
const SETTLING: Duration = Duration::from_millis(250);
/// We collect at most this many requests at a time, so that a flood of them cannot stop us from
/// answering.
const MAX_COLLECTED: usize = 1024;
/// A replaced tiny_http server is dropped after this long. By then all its connections have closed.
const RETIREMENT: Duration = Duration::from_secs(10);

/// What tiny_http gives when we ask it for a request.
pub type FromTinyHttp = io::Result<Option<tiny_http::Request>>;

pub struct Port {
    pub address: SocketAddr,
    socket: TcpListener,
    pub server: Server,
    /// Servers that accept no more but may still have connections, with the time of their last use.
    retired: Vec<(Server, Instant)>,
    last_probe: Option<io::Result<TcpStream>>,
    unanswered_probes: u32,
    has_failed: bool,
    probes_owed: usize,
    probed_at: Instant,
}

impl Port {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        // This fails unless the address belongs to this machine, so the probe below never goes
        // elsewhere. It uses any free port, because opening and closing the real one would cut off
        // a client that is waiting for it.
        drop(listen((address.ip(), 0).into())?);
        // macOS and Windows let one server take 0.0.0.0 and another 127.0.0.1, on the same port.
        if address.port() != 0 && probe(address).is_ok() {
            return Err(ErrorKind::AddrInUse.into());
        }
        let socket = listen(address)?;
        Ok(Self {
            address: socket.local_addr()?,
            server: start_server(&socket)?,
            socket,
            retired: Vec::new(),
            last_probe: None,
            unanswered_probes: 0,
            has_failed: false,
            probes_owed: 0,
            probed_at: Instant::now(),
        })
    }

    /// Puts in line the `first` thing that `server` gave, and all the requests that came with it. They
    /// came after `since`. This says whether there were any.
    pub fn collect(&mut self, first: FromTinyHttp, since: Instant, turns: &mut Turns) -> bool {
        let received = iter::once(first).chain(iter::repeat_with(|| self.server.try_recv()));
        let mut has_requests = false;
        for received in received.map_while(Result::transpose).take(MAX_COLLECTED) {
            match received {
                // When a new client arrives, others may be waiting for a thread. We probe twice, so
                // that the pool starts two more.
                Ok(request) => self.probes_owed += 2 * usize::from(turns.add(request, Some(since))),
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
        if self.probes_owed > 0 && self.probed_at.elapsed() >= PROBE_PAUSE {
            let owed = mem::take(&mut self.probes_owed).min(MAX_PROBES_IN_A_ROW);
            let _ = (0..owed).try_for_each(|_| probe(self.address).map(drop));
            self.probed_at = Instant::now();
        }
        has_requests
    }

    /// Keeps `accept` from timing out while the loop waits for an upload and cannot probe.
    pub fn keep_accepting(&self) -> io::Result<LongerAccept> {
        let longer = LongerAccept::on(&self.socket)?;
        if self.probed_at.elapsed() < SETTLING {
            probe(self.address)?;
        }
        Ok(longer)
    }

    /// Checks that tiny_http still accepts connections, and starts it again if it does not. The
    /// listener calls this a few times a second.
    pub fn poll(&mut self) {
        // With no file descriptor left, the accept thread panics and reports no error.
        match self.last_probe.take().map(was_answered) {
            Some(Some(true)) => {
                self.unanswered_probes = 0;
                // Dropping a server connects to its address, which blocks unless something accepts.
                self.retired.retain(|(_, used_at)| used_at.elapsed() < RETIREMENT);
            }
            Some(Some(false)) => self.unanswered_probes += 1,
            _ => {}
        }
        if (self.has_failed || self.unanswered_probes >= MAX_UNANSWERED_PROBES)
            && let Ok(server) = start_server(&self.socket)
        {
            log::debug!("event=listener-rebuilt address={}", self.address);
            self.retired.push((mem::replace(&mut self.server, server), Instant::now()));
            self.has_failed = false;
            self.unanswered_probes = 0;
        }
        self.last_probe = Some(probe(self.address));
    }
}

/// Opens a connection to our own port, to see whether tiny_http still accepts connections.
fn probe(address: SocketAddr) -> io::Result<TcpStream> {
    let ip = match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    let probe = TcpStream::connect_timeout(&(ip, address.port()).into(), PROBE_TIMEOUT)?;
    probe.shutdown(Shutdown::Write)?;
    probe.set_nonblocking(true)?;
    Ok(probe)
}

/// Says whether tiny_http accepted a probe, which it shows by closing it. It gives `None` if we
/// could not even connect.
fn was_answered(probe: io::Result<TcpStream>) -> Option<bool> {
    match probe {
        Ok(mut probe) => {
            Some(!probe.read(&mut [0]).is_err_and(|e| e.kind() == ErrorKind::WouldBlock))
        }
        Err(error) if error.kind() == ErrorKind::TimedOut => Some(false),
        Err(_) => None,
    }
}

fn start_server(socket: &TcpListener) -> io::Result<Server> {
    let socket = socket.try_clone()?;
    let started = panic::catch_unwind(|| Server::from_listener(socket, None));
    started.map_err(|_| io::Error::other("no thread is left"))?.map_err(io::Error::other)
}
