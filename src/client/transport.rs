//! What the client needs of a transport.

use crate::Result;
use serde_json::Value;
use std::io;
use std::time::Instant;

/// The client refuses a larger reply. This is enough for the largest data file, with its quotes
/// escaped.
pub const MAX_REPLY_BYTES: usize = 128 << 20;

pub trait Transport {
    /// Opens a new connection, and forgets any earlier one.
    fn open(&mut self, token: Option<&str>) -> Result<()>;

    fn send(&mut self, message: &ClientMessage, deadline: Instant) -> Result<()>;

    /// The next message from the server.
    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>>;

    /// Gives a message that has already arrived, without waiting for one.
    fn poll(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// Says whether the server is known to have gone, so that `open` is needed again.
    fn is_closed(&self) -> bool {
        false
    }

    /// Opens the stream on which some servers send their pings and questions.
    fn listen(&mut self, _deadline: Instant) {}
}

pub fn too_large() -> io::Error {
    let message = format!("its reply is larger than {} MiB", MAX_REPLY_BYTES >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

pub struct ClientMessage<'a> {
    pub bytes: Vec<u8>,
    /// The revision is `None` until the client and the server have agreed on one.
    pub revision: Option<&'a str>,
    /// The method and the parameters, if it is a request.
    pub request: Option<(&'a str, &'a Value)>,
    pub more_headers: &'a [(String, String)],
}

/// The server no longer knows our session, and did nothing with the request. This has the HTTP
/// status and the body with which it said so.
#[derive(Debug)]
pub struct SessionEnded(pub u16, pub String);

impl std::fmt::Display for SessionEnded {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "HTTP {}: {}", self.0, self.1)
    }
}

impl std::error::Error for SessionEnded {}
