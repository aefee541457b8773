//! The workarounds that tiny_http needs to serve a whole class. You can learn MCP without reading
//! this folder.
//!
//! tiny_http reads each request's headers on a thread of its own, and leaves the body and the reply
//! to our loop. So one slow client could make everyone wait. Each file here prevents one cause of that.
//!
//! - `port` keeps accepting connections, and `timeouts` gives their sockets timeouts.
//! - `fairness` makes connections take turns.
//! - `body` limits the size of a request's body, and the time that it may take.
//! - `head` writes a response's headers, and `open_responses` sends the rest without waiting.
//!   `write_buffer` joins the two, so that a small response takes one write.
//! - `listener` puts these together, and gives the loop one `connection` at a time.

mod body;
mod connection;
mod fairness;
mod head;
mod listener;
mod open_responses;
mod port;
mod timeouts;
mod write_buffer;

pub use body::read_within;
pub use connection::Connection;
pub use head::head_of;
pub use listener::Listener;
pub use open_responses::OpenResponse;
pub use timeouts::has_deadlines;
