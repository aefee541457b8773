//! Tells whether a student's server is listening on this machine.

use crate::client::Url;
use std::time::{Duration, Instant};

/// We look at a port this often while we wait for it to open or to close.
pub const PAUSE: Duration = Duration::from_millis(50);
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);

pub fn is_open(url: &Url) -> bool {
    // Each address gets its own time, because Windows is slow to refuse a connection.
    let addresses = url.addresses().unwrap_or_default();
    addresses.iter().any(|address| std::net::TcpStream::connect_timeout(address, PAUSE * 4).is_ok())
}

/// The next student's server needs the same port.
pub fn wait_until_closed(urls: &[Url]) {
    let started = Instant::now();
    while urls.iter().any(is_open) && started.elapsed() < TIME_TO_CLOSE {
        std::thread::sleep(PAUSE);
    }
}
