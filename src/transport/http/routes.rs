//! Which path gets which answer, and which HTTP status each outcome of MCP's has.

use super::connections::Connections;
use super::endpoint;
use super::guard::{Guard, Identity, refuse_scope};
use super::message::{Refusal, Request, Response};
use super::other_paths;
use crate::api::User;
use crate::mcp::Server;
use crate::mcp::{self, Outcome, Reply};
use crate::text::quoting::quote;

const ALLOWED: &str = "GET, POST, OPTIONS";

pub fn answer(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    connections: &mut Connections,
) -> Response {
    let identity = guard.identify(server, request);
    let mut response = route(server, guard, request, &identity, connections)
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
    connections: &mut Connections,
) -> Result<Response, Refusal> {
    guard.check(request)?;
    request.unread.clone().map_or(Ok(()), Err)?;
    if !request.is_for_mcp() {
        return other_paths::answer(server, guard, request, identity, connections.trace());
    }
    let method = request.method.as_str();
    if method == "OPTIONS" {
        // A browser gets to see the 405 for DELETE only if it may send one.
        return Ok(Guard::preflight("GET, POST, DELETE, OPTIONS"));
    }
    if !matches!(method, "GET" | "POST") {
        let cause = format!(
            "{} takes no {}. Send JSON-RPC with POST to /mcp.",
            request.path,
            quote(method)
        );
        return Err(Refusal::new(405, cause).with("Allow", ALLOWED));
    }
    let user = identity.clone()?;
    let response = match method {
        "POST" => post(server, request, user.as_ref(), connections)?,
        _ => endpoint::open_stream(server, request, user.as_ref(), connections)
            .map_err(|refusal| refusal.with("Allow", ALLOWED))?,
    };
    Ok(response)
}

fn post(
    server: &mut Server,
    request: &Request,
    user: Option<&User>,
    connections: &mut Connections,
) -> Result<Response, Refusal> {
    if !request.lists("Content-Type", "application/json") {
        return Err(Refusal::new(
            415,
            "The body must be JSON. Add the header 'Content-Type: application/json'.",
        ));
    }
    let caller = endpoint::caller(request, user, connections)?;
    let Reply { body, outcome, summary } = mcp::handle(server, &request.body, &caller, connections);
    let response = match outcome {
        Outcome::Answered | Outcome::Initialized(_) | Outcome::Open
            if !caller.owns_its_channel() =>
        {
            endpoint::reply_on_stream(&caller, body, connections)
        }
        Outcome::Answered => Response::json(200, body),
        Outcome::Initialized(session) => Response::json(200, body).with("Mcp-Session-Id", session),
        Outcome::Open => Response::stream(),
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
