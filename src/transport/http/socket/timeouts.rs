//! The deadlines of tiny_http's sockets. It hides them, but each inherits the listening one's options.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
#[cfg(unix)]
use std::os::fd::OwnedFd as OwnedSocket;
#[cfg(windows)]
use std::os::windows::io::OwnedSocket;
use std::time::Duration;

/// How long a client may be silent in mid-request. Idle connections close then too.
const SILENCE: Duration = Duration::from_secs(3);
/// `accept` has the same timeout, so it would end just as a stalled upload does.
const SILENCE_AND_MORE: Duration = Duration::from_secs(4);
/// On Windows, a write that times out may have sent any part of its bytes.
pub const WRITES_CAN_RESUME: bool = !cfg!(windows);
const WRITE_WAIT: Duration = if WRITES_CAN_RESUME { Duration::from_millis(2) } else { SILENCE };

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    // Only `TcpStream` has the setters, hence the round trip.
    let socket = TcpStream::from(OwnedSocket::from(TcpListener::bind(address)?));
    // Otherwise the end of a reply can wait 40 ms for an acknowledgement.
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(SILENCE))?;
    socket.set_write_timeout(Some(WRITE_WAIT))?;
    Ok(TcpListener::from(OwnedSocket::from(socket)))
}

/// While this is kept, each new `accept` outlasts a silence.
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

/// Finds out by accepting a connection of our own. macOS passes no timeout on.
pub fn has_deadlines() -> bool {
    let inherited = || {
        let listener = listen((Ipv4Addr::LOCALHOST, 0).into())?;
        let _client = TcpStream::connect(listener.local_addr()?)?;
        let (accepted, _) = listener.accept()?;
        io::Result::Ok(accepted.read_timeout()?.and(accepted.write_timeout()?))
    };
    inherited().is_ok_and(|timeout| timeout.is_some())
}

/// Unix says the first, and Windows the second.
pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
