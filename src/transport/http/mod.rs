//! MCP over HTTP: the accept loop, which owns the server and does one thing at a time.

mod explorer;
mod guard;
mod message;
mod routes;
mod socket;
mod streams;
mod trace;

pub use guard::Guard;
pub use socket::Listener;

use crate::logging::{self, RequestLine};
use crate::mcp::Server;
use log::Level;
use message::Response;
use std::time::Instant;
use streams::Streams;
use trace::Trace;

pub fn serve(mut server: Server, mut listener: Listener, guard: &Guard) -> ! {
    let mut streams = Streams::new();
    let mut trace = Trace::default();
    loop {
        // This waits a few milliseconds at most, so the lines below run with or without traffic.
        if let Some((mut request, mut connection)) = listener.next_request() {
            let started = Instant::now();
            streams.end_on_connection(request.peer);
            let response = match connection.read_body(&mut request) {
                Ok(()) => routes::answer(&mut server, guard, &trace, &request),
                Err((status, cause)) => Response::refusal(status, cause),
            };
            let response = guard.with_cors(&request, response);
            let sent = listener.send(connection, &response);

            let duration = started.elapsed();
            let line = RequestLine {
                summary: &response.summary(&request),
                status: &response.status,
                duration,
                client: Some(request.peer.ip()),
                delivered: sent.is_ok(),
            };
            let level = if explorer::is_polling(&request) { Level::Trace } else { Level::Info };
            log::log!(level, "{line}");
            if request.is_for_mcp() {
                logging::messages(&guard.secrets, &request.body, response.json());
            }
            trace.record(&request, &response, &line);

            if let (Ok(Some(events)), Some(audience)) = (sent, response.audience) {
                streams.add(&request, audience, events);
            }
        }
        let changes = server.data.poll();
        streams.announce(&server, &changes, &mut trace);
        streams.keep_alive();
    }
}
