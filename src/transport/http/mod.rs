//! MCP over HTTP. **Start reading the source here**, at [`serve`].
//!
//! - `read_write` reads a `tiny_http::Request`, and writes its response.
//! - `routes` decides what the response is, after the checks in `guard`.
//! - `message` defines the request and the response as plain data.
//! - `endpoint` opens event streams, and `other_paths` answers every path but `/mcp`.
//! - `connections` keeps the responses that are not finished, and `log_and_trace` records them.
//! - `socket/` works around the faults of tiny_http. You do not need it to learn MCP.

mod connections;
mod endpoint;
mod guard;
mod log_and_trace;
mod message;
mod other_paths;
mod read_write;
mod routes;
mod socket;

pub use connections::Connections;
pub use guard::Guard;
pub use message::{Refusal, Request, Response};
pub use other_paths::page_file;
pub use read_write::{read_request, write_response};
pub use socket::{Connection, Listener, has_deadlines};

use crate::mcp::{self, Server};

/// The accept loop. It owns the `Server`, with all its data, and answers one request at a time. So
/// no other code needs a thread or a lock.
pub fn serve(mut server: Server, mut connections: Connections, guard: &Guard) -> ! {
    loop {
        // tiny_http accepts the connections. Each `connection` holds one `tiny_http::Request`. If
        // nobody is asking, this waits a few milliseconds and gives `None`.
        while let Some(mut connection) = connections.next_request() {
            let request = read_write::read_request(&mut connections.listener, &mut connection);

            // A handler may send progress before its result, so `connections` holds the way back
            // to the client while the request is being answered.
            connections.begin(&request, connection);
            let response = routes::answer(&mut server, guard, &request, &mut connections);

            // This ends in `read_write::write_response`.
            connections.respond(request, response);
        }
        // Between requests, the server reloads changed files and tells their subscribers.
        mcp::tick(&mut server, &mut connections);
    }
}
