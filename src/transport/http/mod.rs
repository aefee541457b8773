//! MCP over HTTP: the accept loop, which owns the server and does one thing at a time.

mod connections;
mod endpoint;
mod guard;
mod log_and_trace;
mod message;
mod other_paths;
mod routes;
mod socket;

pub use connections::Connections;
pub use guard::Guard;
pub use socket::{Listener, has_deadlines};

use crate::mcp;
use crate::mcp::Server;

pub fn serve(mut server: Server, mut connections: Connections, guard: &Guard) -> ! {
    loop {
        // With nobody asking, this waits a few milliseconds and then gives `None`.
        while let Some(request) = connections.next_request() {
            let response = routes::answer(&mut server, guard, &request, &mut connections);
            connections.respond(request, response);
        }
        // Changed files, and questions that nobody answered.
        mcp::tick(&mut server, &mut connections);
    }
}
