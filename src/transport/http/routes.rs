//! Decides the response to an HTTP request. A POST to `/mcp` goes to `mcp::handle`, and the outcome
//! of that decides the HTTP status.

use super::endpoint;
use super::guard::{Guard, Identity, refuse_scope};
use super::message::{Refusal, Request, Response};
use super::other_paths;
use super::streams::Streams;
use crate::api::User;
use crate::mcp::Server;
use crate::mcp::{self, Outcome, Reply};
use crate::text::explanation::explain;
use crate::text::quoting::quote;

const ALLOWED: &str = "GET, POST, OPTIONS";

pub fn answer(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    streams: &mut Streams,
) -> Response {
    // A client may prove who it is with the header `Authorization: Bearer <token>`.
    let identity = guard.identify(server, request);
    let mut response = route(server, guard, request, &identity, streams)
        .unwrap_or_else(|refusal| refusal.into_response(request));
    // The trace shows a user's messages to that user alone, even those that were refused.
    match identity {
        Ok(user) => response.user = user,
        Err(_) => {
            response.is_private |=
                server.authenticator.is_some() && request.bearer_token().is_some()
        }
    }
    guard.with_cors(request, response)
}

fn route(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    identity: &Identity,
    streams: &mut Streams,
) -> Result<Response, Refusal> {
    // MCP requires a server to check `Origin`, or any web page could call it through a browser.
    guard.check(request)?;
    if let Some(refusal) = &request.unread {
        return Err(refusal.clone());
    }
    if !request.is_for_mcp() {
        return other_paths::answer(server, guard, request, identity, streams);
    }
    let method = request.method.as_str();
    if method == "OPTIONS" {
        // A browser asks with OPTIONS before it lets a web page send a POST or a DELETE.
        return Ok(Guard::preflight("GET, POST, DELETE, OPTIONS"));
    }
    // MCP uses one path. A POST carries a message, and a GET opens a stream of notifications.
    if !matches!(method, "GET" | "POST") {
        let cause = explain!(
            "method-refused",
            "{path} does not accept the method {method}. Send JSON-RPC with POST to /mcp.",
            path = request.path,
            method = quote(method)
        );
        return Err(Refusal::new(405, cause).with("Allow", ALLOWED));
    }
    let user = identity.clone()?;
    let response = match method {
        "POST" => post(server, request, user.as_ref(), streams)?,
        _ => endpoint::open_stream(server, request, user.as_ref(), streams)
            .map_err(|refusal| refusal.with("Allow", ALLOWED))?,
    };
    Ok(response)
}

fn post(
    server: &mut Server,
    request: &Request,
    user: Option<&User>,
    streams: &mut Streams,
) -> Result<Response, Refusal> {
    if !request.lists("Content-Type", "application/json") {
        return Err(Refusal::new(
            415,
            explain!(
                "needs-json",
                "The body must be JSON. Add the header 'Content-Type: application/json'."
            ),
        ));
    }
    // From here on, the work is the same as on stdio. `mcp::handle` knows nothing about HTTP.
    let caller = endpoint::caller(request, user, streams)?;
    let Reply { body, outcome, summary } = mcp::handle(server, &request.body, &caller, streams);
    let response = match outcome {
        // The old HTTP+SSE transport sends every reply on the stream that the client opened first.
        Outcome::Answered | Outcome::Initialized(_) | Outcome::Open
            if !caller.owns_its_channel() =>
        {
            endpoint::reply_on_stream(&caller, body, streams)
        }
        // A JSON-RPC error, such as an unknown URI, is still a successful HTTP exchange.
        Outcome::Answered => Response::json(200, body),
        // The client repeats this session id in a header of each later request.
        Outcome::Initialized(session) => Response::json(200, body).with("Mcp-Session-Id", session),
        Outcome::Open => Response::stream(),
        // MCP requires 202 and no body for a message that gets no reply.
        Outcome::Accepted => Response::empty(202),
        Outcome::Malformed => Response::json(400, body),
        Outcome::Forbidden(scopes) => {
            refuse_scope(server, request, &scopes, Response::json(403, body))
        }
        Outcome::NotFound => Response::json(404, body),
        Outcome::RateLimited => Response::json(429, body).with("Retry-After", "1"),
    };
    Ok(Response { summary, ..response })
}
