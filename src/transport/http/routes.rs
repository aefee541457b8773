//! Which path gets which answer.

use super::guard::Guard;
use super::message::{Refusal, Request, Response};
use crate::explorer::assets as explorer;
use crate::explorer::trace::Trace;
use crate::json::Json;
use crate::mcp::{Audience, Outcome, Reply, Server, has_get_stream};
use crate::quoting::quote;
use crate::{VERSION, timestamp};
use std::hash::{BuildHasher, RandomState};

const MCP_METHODS: &str = "GET, POST, OPTIONS";

pub fn answer(server: &mut Server, guard: &Guard, trace: &Trace, request: &Request) -> Response {
    route(server, guard, trace, request).unwrap_or_else(|(status, cause)| match status {
        401 => Response::refusal(status, cause).with("WWW-Authenticate", "Bearer"),
        405 if request.is_for_mcp() => Response::refusal(status, cause).with("Allow", MCP_METHODS),
        405 => Response::refusal(status, cause).with("Allow", "GET, HEAD"),
        _ => Response::refusal(status, cause),
    })
}

fn route(
    server: &mut Server,
    guard: &Guard,
    trace: &Trace,
    request: &Request,
) -> Result<Response, Refusal> {
    guard.check_host_and_origin(request)?;
    let (method, path) = (request.method.as_str(), request.path.as_str());
    if request.is_for_mcp() {
        return match method {
            "POST" => guard.check_token(request).and_then(|()| post(server, request)),
            "GET" => guard.check_token(request).and_then(|()| open_stream(request)),
            "OPTIONS" => Ok(Guard::preflight(MCP_METHODS)),
            _ => Err((405, format!("/mcp takes no {}. Send JSON-RPC with POST.", quote(method)))),
        };
    }
    let response = match path {
        "/" if request.lists("Accept", "text/html") => explorer::page(),
        "/" | "/health" => health(server, guard.check_token(request).is_ok()),
        "/trace" => {
            guard.check_token(request).and_then(|()| guard.check_local(request))?;
            Response::new(200, Some(trace.after(&request.query, &guard.secrets)))
        }
        _ => explorer::asset(path).ok_or_else(|| {
            let fix = "MCP is at /mcp, and the health check at /health";
            (404, format!("There is nothing at {}. {fix}.", quote(path)))
        })?,
    };
    match method {
        "GET" | "HEAD" => Ok(response),
        _ => Err((405, format!("{path} only takes GET. Send JSON-RPC with POST to /mcp."))),
    }
}

fn post(server: &mut Server, request: &Request) -> Result<Response, Refusal> {
    if !request.lists("Content-Type", "application/json") {
        let fix = "Add the header 'Content-Type: application/json'";
        return Err((415, format!("The body must be JSON. {fix}.")));
    }
    Ok(response_for(server.handle(&request.body, &request.caller())))
}

/// The one place where an outcome becomes an HTTP status.
fn response_for(Reply { body, outcome, summary }: Reply) -> Response {
    let response = match outcome {
        Outcome::Answered => Response::new(200, body),
        Outcome::Initialized => Response::new(200, body).with("Mcp-Session-Id", new_session_id()),
        Outcome::Listening(listener) => Response::stream(Audience::Listener(listener), body),
        Outcome::Accepted | Outcome::Cancelled(_) => Response::new(202, body),
        Outcome::Malformed => Response::new(400, body),
        Outcome::NoSuchMethod => Response::new(404, body),
        Outcome::RateLimited => Response::new(429, body).with("Retry-After", "1"),
    };
    Response { summary, ..response }
}

fn open_stream(request: &Request) -> Result<Response, Refusal> {
    let caller = request.caller();
    match has_get_stream(&caller) {
        Err(error) => Ok(response_for(Reply::malformed(None, error))),
        Ok(false) => {
            Err((405, "This revision has no GET stream. POST subscriptions/listen.".into()))
        }
        Ok(true) if request.lists("Accept", "text/event-stream") => {
            Ok(Response::stream(Audience::Session(caller.label()), None))
        }
        Ok(true) => {
            let fix = "For notifications, add 'Accept: text/event-stream'";
            Err((405, format!("Send JSON-RPC with POST. {fix}.")))
        }
    }
}

/// Problems quote the files, so only a client that may see the data gets them.
fn health(server: &Server, may_see_data: bool) -> Response {
    let problems = server.data.problems();
    let body = Json::object()
        .with("status", if problems.is_empty() { "healthy" } else { "degraded" })
        .with("server", &server.name)
        .with("version", VERSION)
        .with("timestamp", &timestamp::now())
        .with_some("problems", (may_see_data && !problems.is_empty()).then_some(problems));
    Response::new(200, Some(body))
}

/// The standard library keys each `RandomState` from the system's randomness.
fn new_session_id() -> String {
    let random = RandomState::new();
    format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
}
