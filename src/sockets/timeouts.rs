//! Gives tiny_http's sockets their timeouts. tiny_http does not let us reach those sockets, but
//! each one inherits the options of the listening socket.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
#[cfg(unix)]
use std::os::fd::OwnedFd as OwnedSocket;
#[cfg(windows)]
use std::os::windows::io::OwnedSocket;
use std::time::Duration;

/// A client that sends nothing for this long is disconnected, whether or not it is in the middle of
/// a request.
const SILENCE: Duration = Duration::from_secs(3);
/// `accept` shares the read timeout, so it would time out at the same moment as a stalled upload.
/// While we wait for one, it gets this longer timeout.
const SILENCE_AND_MORE: Duration = Duration::from_secs(4);
/// On Windows, a write that times out may have sent any part of its bytes.
pub const WRITES_CAN_RESUME: bool = !cfg!(windows);
const WRITE_WAIT: Duration = if WRITES_CAN_RESUME { Duration::from_millis(2) } else { SILENCE };

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    // Only `TcpStream` has methods to set these options, so the listener is converted to one and
    // back.
    let socket = TcpStream::from(OwnedSocket::from(TcpListener::bind(address)?));
    // Without this, TCP can hold the end of a reply back for 40 ms while it waits for an
    // acknowledgement.
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(SILENCE))?;
    socket.set_write_timeout(Some(WRITE_WAIT))?;
    Ok(TcpListener::from(OwnedSocket::from(socket)))
}

/// While this value exists, `accept` has the longer timeout.
pub struct LongerAccept(TcpStream);

impl LongerAccept {
    pub fn on(listener: &TcpListener) -> io::Result<Self> {
        let socket = TcpStream::from(OwnedSocket::from(listener.try_clone()?));
        socket.set_read_timeout(Some(SILENCE_AND_MORE))?;
        Ok(Self(socket))
    }
}

impl Drop for LongerAccept {
    fn drop(&mut self) {
        let _ = self.0.set_read_timeout(Some(SILENCE));
    }
}

/// Says whether accepted sockets inherit timeouts, which they do not on macOS. It finds out by
/// connecting to itself.
pub fn has_deadlines() -> bool {
    let inherited = || {
        let listener = listen((Ipv4Addr::LOCALHOST, 0).into())?;
        let _client = TcpStream::connect(listener.local_addr()?)?;
        let (accepted, _) = listener.accept()?;
        io::Result::Ok(accepted.read_timeout()?.and(accepted.write_timeout()?))
    };
    inherited().is_ok_and(|timeout| timeout.is_some())
}

/// Unix reports a timeout as `WouldBlock`, and Windows as `TimedOut`.
pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
