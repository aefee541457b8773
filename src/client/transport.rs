//! What the client needs of a transport.

use crate::Result;
use serde_json::Value;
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

    /// Opens the stream on which some servers send their questions.
    fn listen(&mut self, _revision: &str, _deadline: Instant) {}
}

pub struct ClientMessage<'a> {
    pub bytes: Vec<u8>,
    /// The revision is `None` until the client and the server have agreed on one.
    pub revision: Option<&'a str>,
    /// The method and the parameters, if it is a request.
    pub request: Option<(&'a str, &'a Value)>,
}

/// The server no longer knows our session, and did nothing with the request.
#[derive(Debug)]
pub struct SessionEnded;

impl std::fmt::Display for SessionEnded {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("it has ended the session")
    }
}

impl std::error::Error for SessionEnded {}
