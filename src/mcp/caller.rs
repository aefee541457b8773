//! Says who sent a message, and how to send more messages to them. This is all that the protocol
//! code knows about HTTP or stdio.

use crate::api::User;
use crate::text::quoting::clip;
use std::net::IpAddr;

const MAX_SESSION_CHARS: usize = 128;

/// The number of an open way to one client: an HTTP response that stays open, or stdout.
pub type Channel = u64;

/// Delivers every message that is not the direct reply to a request, such as progress.
pub trait Outbox {
    fn send(&mut self, channel: Channel, message: &[u8]);

    /// Stores a last message, which the transport sends if it has to close the channel itself.
    fn set_farewell(&mut self, _channel: Channel, _message: Vec<u8>) {}

    /// Closes a channel on which the server has nothing more to send.
    fn close(&mut self, _channel: Channel) {}

    /// Tries to find out whether the client of the present request has disconnected.
    fn has_gone(&mut self, _channel: Channel) -> bool {
        false
    }

    /// Says whether the client has hung up while the server kept its request waiting. That wait was
    /// in line behind other requests, and `for_lock` more.
    fn has_given_up(&mut self, _channel: Channel, _for_lock: std::time::Duration) -> bool {
        false
    }

    fn is_open(&self, _channel: Channel) -> bool {
        true
    }
}

#[derive(Clone, Copy, Default)]
pub struct Caller<'a> {
    pub address: Option<IpAddr>,
    pub session: Option<&'a str>,
    pub user: Option<&'a User>,
    /// Only Streamable HTTP has these headers. On the other transports, a client keeps one channel
    /// for all its requests.
    pub headers: Option<McpHeaders<'a>>,
    pub channel: Channel,
    /// This is true when the client can take only one reply and no progress before it. Plain curl
    /// and a request in a batch are like that.
    pub takes_only_a_reply: bool,
}

/// MCP's own HTTP headers.
#[derive(Clone, Copy, Default)]
pub struct McpHeaders<'a> {
    pub version: Option<&'a str>,
    pub method: Option<&'a str>,
    pub name: Option<&'a str>,
}

/// The key under which the server remembers a client. It includes the user's name, so that one user
/// cannot use another's session id.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ClientKey {
    user: Option<String>,
    session: String,
}

impl Caller<'_> {
    /// A request that is typed by hand has no session id, so its IP address identifies it.
    pub fn key(&self) -> ClientKey {
        let session = match (self.session, self.address) {
            (Some(session), _) => format!("id {}", clip(session, MAX_SESSION_CHARS)),
            // `localhost` is two addresses, and a client may use either.
            (None, Some(address)) if address.is_loopback() => "loopback".to_owned(),
            (None, address) => address.map(|address| address.to_string()).unwrap_or_default(),
        };
        ClientKey { user: self.user.map(|user| user.name.clone()), session }
    }

    /// Says whether the channel belongs to this request alone, and so closes after its reply.
    pub fn owns_its_channel(&self) -> bool {
        self.headers.is_some()
    }
}
