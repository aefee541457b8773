//! MCP over HTTP: the accept loop, which owns the server and does one thing at a time.

mod guard;
pub mod message;
mod routes;
mod socket;
mod streams;

pub use guard::Guard;
pub use socket::Listener;

use crate::explorer::{assets as explorer, trace::Trace};
use crate::logging::{self, RequestLine};
use crate::mcp::Server;
use log::Level;
use message::{Request, Response};
use std::time::{Duration, Instant};
use streams::Streams;

/// Each turn of the loop is a round: it answers the requests that are waiting, sends the replies
/// back to back, which wakes their clients only once, and then does the bookkeeping.
pub fn serve(mut server: Server, mut listener: Listener, guard: &Guard) -> ! {
    let (mut streams, mut trace) = (Streams::new(), Trace::default());
    let (mut answered, mut sent) = (Vec::new(), Vec::new());
    loop {
        // This waits a few milliseconds at most, so the last lines run with or without traffic.
        listener.start_round();
        while let Some((mut request, mut connection)) = listener.next_request() {
            let started = Instant::now();
            streams.end_on_connection(request.peer);
            let response = match connection.read_body(&mut request) {
                Ok(()) => routes::answer(&mut server, guard, &trace, &request),
                Err((status, cause)) => Response::refusal(status, cause),
            };
            answered.push((guard.with_cors(&request, response), request, connection, started));
        }

        for (mut response, request, connection, started) in answered.drain(..) {
            let delivery = listener.send(connection, &response);
            let delivered = delivery.is_ok();
            if let (Ok(Some(events)), Some(audience)) = (delivery, response.audience.take()) {
                streams.add(request.clone(), audience, events);
            }
            sent.push((request, response, started.elapsed(), delivered));
        }

        for (request, mut response, duration, delivered) in sent.drain(..) {
            log_exchange(&request, &mut response, duration, delivered, guard);
            trace.record(request, response, duration);
        }
        let changes = server.data.poll();
        streams.announce(&server, &changes, |request, notification| {
            logging::messages(&guard.secrets, &[], Some(notification));
            trace.record_notification(request, notification);
        });
        streams.keep_alive();
    }
}

fn log_exchange(
    request: &Request,
    response: &mut Response,
    duration: Duration,
    delivered: bool,
    guard: &Guard,
) {
    let Response { summary, status, .. } = response;
    if summary.method.is_empty() {
        (summary.method, summary.target) = (request.method.clone(), Some(request.path.clone()));
    }
    let level = if explorer::is_polling(request) { Level::Trace } else { Level::Info };
    let client = Some(request.peer.ip());
    log::log!(level, "{}", RequestLine { summary, status, duration, client, delivered });
    if request.is_for_mcp() {
        logging::messages(&guard.secrets, &request.body, response.json());
    }
}
