//! All that the protocol knows of a transport: who sent a message, and how to send them more.

use crate::api::User;
use crate::text::quoting::clip;
use std::net::IpAddr;

const MAX_SESSION_CHARS: usize = 128;

/// A way to one client: an HTTP response that stays open, or stdout.
pub type Channel = u64;

/// Takes the messages that are not the direct reply to a request.
pub trait Outbox {
    fn send(&mut self, channel: Channel, message: &[u8]);

    /// Leaves a last message, for the case that the transport itself has to end the channel.
    fn set_farewell(&mut self, _channel: Channel, _message: Vec<u8>) {}

    /// Nothing more will be sent.
    fn close(&mut self, _channel: Channel) {}

    fn is_open(&self, _channel: Channel) -> bool {
        true
    }
}

#[derive(Clone, Copy, Default)]
pub struct Caller<'a> {
    pub address: Option<IpAddr>,
    pub session: Option<&'a str>,
    pub user: Option<&'a User>,
    /// Only Streamable HTTP has these. On the other transports, a client has one channel for good.
    pub headers: Option<Headers<'a>>,
    pub channel: Channel,
    /// Set for a client that can take one reply and nothing before it, as curl and batches do.
    pub takes_only_a_reply: bool,
}

/// MCP's own HTTP headers.
#[derive(Clone, Copy, Default)]
pub struct Headers<'a> {
    pub version: Option<&'a str>,
    pub method: Option<&'a str>,
    pub name: Option<&'a str>,
}

/// What the server files a client's things under. A session id is no use to another user.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ClientKey {
    user: Option<String>,
    session: String,
}

impl Caller<'_> {
    /// A hand-typed request has no session, and goes by its address.
    pub fn key(&self) -> ClientKey {
        let session = match (self.session, self.address) {
            (Some(session), _) => format!("id {}", clip(session, MAX_SESSION_CHARS)),
            // `localhost` is two addresses, and a client may use either.
            (None, Some(address)) if address.is_loopback() => "loopback".to_owned(),
            (None, address) => address.map(|address| address.to_string()).unwrap_or_default(),
        };
        ClientKey { user: self.user.map(|user| user.name.clone()), session }
    }

    /// Whether the channel is for this request alone, and so ends with it.
    pub fn owns_its_channel(&self) -> bool {
        self.headers.is_some()
    }
}
