//! Finds out whether this system's accepted sockets inherit their listener's timeouts.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
#[cfg(unix)]
use std::os::fd::OwnedFd as OwnedSocket;
#[cfg(windows)]
use std::os::windows::io::OwnedSocket;

pub fn has_deadlines() -> bool {
    let socket = TcpStream::from(OwnedSocket::from(TcpListener::bind("127.0.0.1:0").unwrap()));
    socket.set_read_timeout(Some(super::HANG)).unwrap();
    let listener = TcpListener::from(OwnedSocket::from(socket));
    let _client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    listener.accept().unwrap().0.read_timeout().unwrap().is_some()
}

/// A test that would hang without them returns when this is true. It says so on the terminal.
pub fn lacks_deadlines() -> bool {
    if has_deadlines() {
        return false;
    }
    let is_imitation = std::env::var("LD_PRELOAD").is_ok_and(|path| path.contains("macos_sockets"));
    assert!(is_imitation || !cfg!(target_os = "linux"), "on Linux, no test may be skipped");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Unlike `eprintln!`, this is shown for a test that passes.
    let reason = format!("skipped {test}: accepted sockets have no timeouts on this system\n");
    std::io::stderr().write_all(reason.as_bytes()).unwrap();
    true
}
