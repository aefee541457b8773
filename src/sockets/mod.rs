//! The workarounds that tiny_http needs to serve a whole class. They know nothing of MCP, and you
//! can learn MCP without reading this folder.
//!
//! tiny_http reads each request's headers on a thread of its own, and leaves the body and the reply
//! to our loop. So one slow client could make everyone wait. Each file here prevents one cause of that.
//!
//! - `port` keeps accepting connections, and `timeouts` gives their sockets timeouts.
//! - `fairness` makes connections take turns.
//! - `body` limits the size of a request's body, and the time that it may take.
//! - `open_responses` keeps what a slow client has not taken yet, and sends it later.
//!   `write_buffer` joins a head and a body, so that a small response takes one write.
//! - `listener` puts these together, and gives the loop one `pending` request at a time.

mod body;
mod fairness;
mod listener;
mod open_responses;
mod pending;
mod port;
mod timeouts;
mod write_buffer;

pub use body::{BodyFault, read_within};
pub use listener::Listener;
pub use open_responses::{Channel, OpenResponse};
pub use pending::PendingRequest;
pub use timeouts::{has_deadlines, is_timeout};
