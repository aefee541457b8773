//! Every path that is not MCP: the health check, the explorer, and the author's own routes.

use super::guard::{Guard, Identity, refuse_scope};
use super::message::{Refusal, Request, Response};
use super::responder::Responder;
use crate::api::{Content, HttpError, HttpRequest, scopes_of};
use crate::data::{Data, MissingScope, Problem, explanation_of};
use crate::explorer::{self, views};
use crate::mcp::{Outbox, Server};
use crate::protocol::errors::panicked;
use crate::text::encoding::to_json;
use crate::text::explanation::explain;
use crate::text::quoting::quote;
use crate::text::timestamp;
use serde::Serialize;
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

#[derive(Serialize)]
struct Health<'a> {
    status: &'a str,
    server: &'a str,
    version: &'a str,
    timestamp: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
}

pub fn answer(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    identity: &Identity,
    responder: &mut Responder,
) -> Result<Response, Refusal> {
    let path = request.path.as_str();
    if server.routes.iter().any(|route| route.path == path) {
        return answer_route(server, guard, request, identity, responder);
    }
    let trace = &responder.http.trace;
    let response = match path {
        "/" if request.lists("Accept", "text/html") => page_file(request)?,
        "/" | "/health" => health(server, identity),
        "/trace" => {
            let viewer = identity.clone()?;
            guard.check_local(request)?;
            Response::json(
                200,
                Some(trace.show(&request.query, viewer.as_ref(), &guard.shared_token)),
            )
        }
        "/explorer/about" => {
            let caller = identity.as_ref().ok().map(Option::as_ref);
            let mut about =
                views::about(server, &trace.run(), guard.shared_token.has_token(), caller);
            if caller.is_some() && guard.check_local(request).is_ok() {
                about["command"] = views::command(server);
            }
            Response::json(200, Some(to_json(&about)))
        }
        "/explorer/fields" => answer_view(server, identity, request, views::fields)?,
        "/explorer/records" => answer_view(server, identity, request, views::records)?,
        _ => page_file(request)?,
    };
    match request.method.as_str() {
        "GET" | "HEAD" => Ok(response),
        _ => Err(Refusal::new(
            405,
            explain!("only-get", "{path} only takes GET. Send JSON-RPC with POST to /mcp.", path),
        )
        .with("Allow", "GET, HEAD")),
    }
}

/// Gives the explorer's page, or one of its scripts.
pub fn page_file(request: &Request) -> Result<Response, Refusal> {
    if request.path == "/" {
        let page =
            Response::new(200, "text/html; charset=utf-8", explorer::PAGE.as_bytes().to_vec());
        return Ok(page.with("Content-Security-Policy", explorer::page_policy(&request.query)));
    }
    if request.path == "/explorer/sandbox" {
        let page =
            Response::new(200, "text/html; charset=utf-8", explorer::SANDBOX.as_bytes().to_vec());
        return Ok(page.with("Content-Security-Policy", explorer::SANDBOX_POLICY));
    }
    // After a 401, a host may try to sign in with OAuth. It shows this reply to its user.
    if request.path == "/register" {
        let cause = explain!(
            "no-oauth",
            "This server does not register OAuth clients. If it needs a token, add the \
                     header 'Authorization: Bearer <token>' to the host's settings. MCP is at /mcp."
        );
        return Err(Refusal::new(404, cause));
    }
    let Some((content_type, text)) = explorer::asset(&request.path) else {
        let path = quote(&request.path);
        let cause = explain!(
            "nothing-here",
            "There is nothing at {path}. MCP is at /mcp, and the health check at /health.",
            path
        );
        return Err(Refusal::new(404, cause));
    };
    Ok(Response::new(200, content_type, text.as_bytes().to_vec()))
}

/// Problems quote the files, so a caller gets only those of the files that they may read.
fn health(server: &Server, identity: &Identity) -> Response {
    let database = &server.database;
    let mut problems = Vec::new();
    if let Ok(user) = identity {
        problems = database.for_caller(scopes_of(user.as_ref())).problems();
    }
    if !database.rule_mistakes.is_empty() {
        let cause = explain!(
            "stray-rule",
            "a rule does not name a table. The server's log and --check say which rule."
        );
        problems.push(Problem::new(Path::new("access rules"), cause));
    }
    let status = if database.is_healthy() { "healthy" } else { "degraded" };
    let version = &server.version;
    let timestamp = timestamp::now();
    let health = Health { status, server: &server.name, version, timestamp, problems };
    Response::json(200, Some(to_json(&health)))
}

fn answer_view(
    server: &Server,
    identity: &Identity,
    request: &Request,
    view: fn(&Server, &Data, &str) -> crate::Result<Content>,
) -> Result<Response, Refusal> {
    let data = server.database.for_caller(scopes_of(identity.clone()?.as_ref()));
    let result = view(server, &data, &request.query);
    Ok(match result {
        Ok(content) => {
            // The page gets the codes of the notes where a tool's result has them.
            let notes = json!({ "mcp-aula/explanations": content.notes() });
            Response::json(
                200,
                Some(format!(r#"{{"_meta":{notes},{}"#, &content.to_text()[1..]).into_bytes()),
            )
        }
        Err(error) => failure(server, request, &error),
    })
}

fn answer_route(
    server: &mut Server,
    guard: &Guard,
    request: &Request,
    identity: &Identity,
    responder: &mut Responder,
) -> Result<Response, Refusal> {
    let method = if request.method == "HEAD" { "GET" } else { &request.method };
    let here = server.routes.iter().filter(|route| route.path == request.path);
    let allowed = here.map(|route| route.method.as_str()).collect::<Vec<_>>().join(", ");
    let Some(index) =
        server.routes.iter().position(|route| route.path == request.path && route.method == method)
    else {
        return match method {
            "OPTIONS" => Ok(Guard::preflight(&allowed)),
            _ => Err(Refusal::new(
                405,
                explain!("route-takes", "{path} takes {allowed}.", allowed, path = request.path),
            )
            .with("Allow", allowed)),
        };
    };
    // A route with no scope needs no user, because it may be where users get their tokens. The
    // shared token still protects every route.
    let is_open = server.routes[index].scopes.is_empty() && !guard.shared_token.has_token();
    let (user, data) = match identity {
        Ok(user) => (user.clone(), server.database.for_caller(scopes_of(user.as_ref()))),
        Err(_) if is_open => (None, server.database.for_anonymous()),
        Err(refusal) => return Err(refusal.clone()),
    };
    let body = String::from_utf8(request.body.clone()).map_err(|_| {
        Refusal::new(400, explain!("body-not-utf8", "The body is not UTF-8. Send it as UTF-8."))
    })?;
    let headers = request.headers.to_list();
    let given = HttpRequest { query: request.query.clone(), headers, body, user };

    let route = &mut server.routes[index];
    let scopes = scopes_of(given.user.as_ref());
    let result = catch_unwind(AssertUnwindSafe(|| {
        MissingScope::check(&route.scopes, scopes)?;
        data.begin_handler(|| given.sent_values());
        let content = (route.handler)(&data, &given)?;
        // The response to a HEAD has no body, so it cannot be begun early.
        data.commit(|waited| {
            request.method != "HEAD" && responder.has_given_up(request.channel, waited)
        })?;
        Ok(content)
    }));
    let response = match result
        .unwrap_or_else(|_| Err(HttpError::explained(500, panicked()).into()))
    {
        Ok(content) => {
            let (content_type, body) = content.into_body();
            Response::new(200, content_type.replace(|c: char| !matches!(c, ' '..='~'), ""), body)
        }
        Err(error) => failure(server, request, &error),
    };
    // This header stops a browser from running any script in the handler's response.
    Ok(Response { is_private: true, ..response }.with("Content-Security-Policy", "sandbox"))
}

fn failure(server: &Server, request: &Request, error: &crate::Error) -> Response {
    // The description of a broken file quotes that file, and a route may be called by anyone.
    if error.is::<Problem>() {
        let broken =
            explain!("data-file-broken", "A data file is broken. The server's log says where.");
        return failure(server, request, &HttpError::explained(500, broken).into());
    }
    let own = error.downcast_ref::<HttpError>();
    let mut body = json!({ "error": error.to_string() });
    if let Some(explanation) =
        own.map_or_else(|| explanation_of(error), |own| own.explanation.clone())
    {
        body["explanation"] = json!(explanation);
    }
    let response = Response::json(own.map_or(400, |own| own.status), Some(to_json(&body)));
    match error.downcast_ref::<MissingScope>() {
        Some(missing) => refuse_scope(server, request, &missing.0.join(" "), response),
        None if response.status == 401 => response.with("WWW-Authenticate", "Bearer"),
        None => response,
    }
}
