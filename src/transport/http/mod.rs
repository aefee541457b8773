//! MCP over HTTP. **Start reading the source here**, at [`serve`].
//!
//! - `read_write` receives a `tiny_http::Request`, reads its body, and writes its response.
//! - `routes` decides what the response is, after the checks in `guard`.
//! - `message` defines the request and the response as plain data, and `headers` holds the headers.
//! - `endpoint` opens event streams, and `other_paths` answers every path but `/mcp`.
//! - `streams` turns a response into an event stream, and `log_and_trace` records each exchange.
//! - `hang_up` finds out whether a client that has waited long is still there.

mod endpoint;
mod guard;
mod hang_up;
mod headers;
mod log_and_trace;
mod message;
mod other_paths;
mod read_write;
mod routes;
mod streams;

pub use endpoint::mcp_headers_of;
pub use guard::Guard;
pub use headers::Headers;
pub use message::{Refusal, Request, Response};
pub use other_paths::page_file;
pub use read_write::{read_request, receive_requests, write_response};

use crate::mcp::{self, Server};
use crate::sockets::Listener;
use streams::Streams;

/// The accept loop. It owns the `Server`, with all its data, and answers one request at a time. So
/// no other code needs a thread or a lock.
pub fn serve(mut server: Server, listener: Listener, guard: &Guard) -> ! {
    let mut streams = Streams::new(listener);
    loop {
        receive_requests(&mut streams.listener);
        while let Some(mut connection) = streams.listener.next_in_line() {
            // Receive: the connection holds a `tiny_http::Request`, whose body we read here.
            let request = read_request(&mut streams.listener, &mut connection);
            let started = connection.started;

            // Answer: a handler may send progress before its result, so `streams` holds the
            // connection meanwhile.
            streams.hold(connection, &request, guard);
            let mut response = routes::answer(&mut server, guard, &request, &mut streams);

            // Send: the response is written now, before the next request is touched.
            let sent = streams.respond(&mut response);
            log_and_trace::record(&mut streams.trace, request, response, sent, started.elapsed());
        }
        // Between requests, the server reloads changed files and tells their subscribers.
        mcp::tick(&mut server, &mut streams);
        streams.update_trace();
    }
}
