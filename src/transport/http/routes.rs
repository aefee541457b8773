//! Decides the response to an HTTP request. A POST to `/mcp` goes to `mcp::handle`, and the outcome
//! of that decides the HTTP status.

use super::guard::{Guard, Identity, refuse_scope};
use super::message::{Refusal, Request, Response};
use super::responder::Responder;
use super::{endpoint, other_paths, refusals};
use crate::mcp::{self, Outcome, Server};

pub fn answer(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    responder: &mut Responder,
) -> Response {
    // A client may prove who it is with the header `Authorization: Bearer <token>`.
    let identity = guard.identify(server, request);
    let response = match route(server, guard, request, &identity, responder) {
        Ok(response) => response,
        Err(refusal) => refusal.into_response(request),
    };
    guard.finish(server, request, identity, response)
}

fn route(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    identity: &Identity,
    responder: &mut Responder,
) -> Result<Response, Refusal> {
    // MCP requires a server to check `Origin`, or any web page could call it through a browser.
    guard.check(request)?;
    if request.is_for_mcp() {
        match request.method.as_str() {
            // MCP uses one path. A POST carries a message, and a GET opens a stream of notifications.
            "POST" => post(server, request, identity, responder),
            "GET" => endpoint::open_stream(server, request, identity, responder),
            // A browser asks with OPTIONS before it lets a web page send a POST or a DELETE.
            "OPTIONS" => Ok(Guard::preflight("GET, POST, DELETE, OPTIONS")),
            _ => Err(refusals::wrong_method(request)),
        }
    } else {
        other_paths::answer(server, guard, request, identity, responder)
    }
}

fn post(
    server: &mut Server,
    request: &Request,
    identity: &Identity,
    responder: &mut Responder,
) -> Result<Response, Refusal> {
    // `Identity` is a `Result`, so a wrong token ends here, with 401.
    let user = identity.clone()?;
    refusals::unless_json(request)?;
    let caller = endpoint::caller(request, user.as_ref(), responder.http)?;

    // From here on, the work is the same as on stdio. `mcp::handle` knows nothing about HTTP,
    // and sees the responder only as an `Outbox`: a place to send progress and questions.
    let reply = mcp::handle(server, &request.body, &caller, responder);
    let body = reply.body;
    let mut response = match reply.outcome {
        // A JSON-RPC error, such as an unknown URI, is still a successful HTTP exchange.
        Outcome::Answered => Response::json(200, body),
        // The client repeats this session id in a header of each later request.
        Outcome::Initialized(session) => Response::json(200, body).with("Mcp-Session-Id", session),
        // MCP requires 202 and no body for a message that gets no reply.
        Outcome::Accepted => Response::empty(202),
        // The reply will come later, as an event on a response that stays open.
        Outcome::Open => Response::stream(),
        Outcome::Malformed => Response::json(400, body),
        Outcome::Forbidden(scopes) => {
            refuse_scope(server, request, &scopes, Response::json(403, body))
        }
        Outcome::NotFound => Response::json(404, body),
        Outcome::RateLimited => Response::json(429, body).with("Retry-After", "1"),
    };
    // The old HTTP+SSE transport sends every reply on a stream that the client opened first.
    if request.is_for_old_transport() {
        response = endpoint::move_to_stream(&caller, response, responder);
    }
    Ok(Response { summary: reply.summary, ..response })
}
