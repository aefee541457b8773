//! tiny_http, and every workaround that it needs to hold a class. You can learn MCP without
//! reading this folder.
//!
//! tiny_http reads each request's head on a thread of its own, and leaves the body and the reply
//! to the loop. So one slow client could hold everyone up, and each file here prevents a way for
//! that to happen: `port` keeps accepting, `fairness` shares the loop, `body` puts a deadline on
//! reading, and `wires` never waits to write. `listener` puts them together.

mod body;
mod fairness;
mod head;
mod listener;
mod port;
mod timeouts;
mod wires;

pub use listener::{Connection, Listener};
pub use timeouts::has_deadlines;
