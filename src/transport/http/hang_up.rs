//! Finds out whether a client has hung up, before its response is known.
//!
//! tiny_http does not let us read the socket, so only a failed write can show that. Every response
//! begins with the same letters, and so we can send those early.

use super::message::{Response, Sent};
use crate::sockets::{Channel, Listener, OpenResponse, PendingRequest, is_timeout};
use std::io::Write;
use std::net::SocketAddr;
use std::time::Duration;

const FIRST_LETTERS: &[u8] = b"HT";
/// A machine whose client has gone answers the first letter with a reset, within this time.
const TIME_FOR_A_RESET: Duration = Duration::from_millis(5);

/// A response of which only the first letters have been sent.
pub struct BegunResponse {
    socket: Box<dyn Write + Send>,
    peer: SocketAddr,
    channel: Channel,
    pub has_hung_up: bool,
}

impl BegunResponse {
    pub fn on(pending: PendingRequest) -> Self {
        let (peer, channel) = pending.origin();
        let mut socket = pending.raw.into_writer();
        let mut has_hung_up = false;
        for letter in FIRST_LETTERS {
            let written = socket.write_all(&[*letter]).and_then(|()| socket.flush());
            has_hung_up |= written.is_err_and(|error| !is_timeout(&error));
            std::thread::sleep(TIME_FOR_A_RESET);
        }
        Self { socket, peer, channel, has_hung_up }
    }

    pub fn finish(self, listener: &mut Listener, response: &Response) -> Sent {
        let head = response.head("Connection: close");
        let mut socket = OpenResponse::new(self.peer, self.socket, None);
        let open = &mut listener.open_responses;
        let written = socket.write_head_and_body(
            &head[FIRST_LETTERS.len()..],
            &response.body,
            &mut open.buffer,
        );
        let is_delivered = open.keep_if_unfinished(self.channel, socket, written);
        Sent { head, is_delivered }
    }
}
