//! MCP over HTTP. **Start reading the source here**, at [`serve`].
//!
//! - `read_write` receives a `tiny_http::Request`, reads its body, and writes its response.
//! - `routes` decides what the response is, after the checks in `guard`.
//! - `message` defines the request and the response as plain data, and `headers` holds the headers.
//!   `refusals` has the errors for a request that is not good HTTP.
//! - `responder` sends one response, which may become an event stream. `state` keeps the open streams.
//! - `endpoint` opens event streams, and `other_paths` answers every path but `/mcp`.
//! - `log_and_trace` records each exchange, and `hang_up` finds out whether a client has left.

mod endpoint;
mod guard;
mod hang_up;
mod headers;
mod log_and_trace;
mod message;
mod other_paths;
mod read_write;
mod refusals;
mod responder;
mod routes;
mod state;

pub use endpoint::mcp_headers_of;
pub use guard::Guard;
pub use headers::Headers;
pub use message::{Refusal, Request, Response};
pub use other_paths::page_file;
pub use read_write::{read_request, receive, write_response};

use crate::mcp::{self, Server};
use crate::sockets::Listener;
use responder::Responder;
use state::HttpState;

/// The accept loop. It owns the `Server`, with all its data, and answers one request at a time. So
/// no other code needs a thread or a lock.
pub fn serve(mut server: Server, listener: Listener, guard: &Guard) -> ! {
    let mut http = HttpState::new(listener);
    loop {
        if let Some(mut pending) = receive(&mut http.listener) {
            // 1. Read the request's headers and its body.
            let request = read_request(&mut http.listener, &mut pending);

            // 2. Work out the response. A slow handler sends its progress through the responder.
            let mut responder = Responder::new(&mut http, pending, &request, guard);
            let response = routes::answer(&mut server, guard, &request, &mut responder);

            // 3. Send the response. This calls `write_response`, and then writes a line in the log.
            responder.respond(response);
        } else {
            // Between requests, the server reloads changed files and tells their subscribers.
            mcp::tick(&mut server, &mut http);
            http.update_trace();
        }
    }
}
