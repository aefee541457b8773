//! The errors for an HTTP request that cannot carry an MCP message.

use super::message::{Refusal, Request};
use crate::protocol::errors::too_large;
use crate::sockets::BodyFault;
use crate::text::explanation::explain;
use crate::text::quoting::quote;

pub const ALLOWED_METHODS: &str = "GET, POST, OPTIONS";

pub fn wrong_method(request: &Request) -> Refusal {
    let cause = explain!(
        "method-refused",
        "{path} does not accept the method {method}. Send JSON-RPC with POST to /mcp.",
        path = request.path,
        method = quote(&request.method)
    );
    Refusal::new(405, cause).with("Allow", ALLOWED_METHODS)
}

pub fn unless_json(request: &Request) -> Result<(), Refusal> {
    if request.lists("Content-Type", "application/json") {
        return Ok(());
    }
    let cause = explain!(
        "needs-json",
        "The body must be JSON. Add the header 'Content-Type: application/json'."
    );
    Err(Refusal::new(415, cause))
}

pub fn bad_body(fault: BodyFault) -> Refusal {
    match fault {
        BodyFault::TooLarge => Refusal::new(413, too_large()),
        BodyFault::TooSlow => {
            Refusal::new(408, explain!("body-too-slow", "The body came too slowly. Send it again."))
        }
        BodyFault::CutShort => Refusal::new(
            400,
            explain!(
                "body-cut-short",
                "The body is cut short or badly chunked. Send it again, whole."
            ),
        ),
        BodyFault::TurnedAway => {
            let cause = explain!(
                "uploads-stalled",
                "The server was waiting for other uploads. Nothing was done: send this again."
            );
            Refusal::new(503, cause).with("Retry-After", "1")
        }
        BodyFault::BadLength => Refusal::new(
            400,
            explain!(
                "bad-length",
                "Send one Content-Length, or else 'Transfer-Encoding: chunked'."
            ),
        ),
        BodyFault::NeedsLength => Refusal::new(
            411,
            explain!(
                "needs-length",
                "With 'Connection: Upgrade', send a Content-Length and no chunks."
            ),
        ),
    }
}
