//! The first checks: the health check, and then `initialize` or `server/discover`.

use super::checked_server::CLIENT_NAME;
use super::checker::Checker;
use super::envelope;
use super::outline::outline_of;
use super::probe::RawReply;
use super::report::{Finding, Verdict};
use crate::client::{Url, initialize_params};
use crate::mcp::revision::{LAST_WITH_HANDSHAKE, STATELESS};
use crate::text::words::{Words, words};
use serde_json::{Value, json};

pub fn health(checker: &mut Checker) {
    let Some(url) = checker.server.url() else { return };
    checker.check(words!("the health check", "la comprobación de estado"), |checker| {
        for path in ["/health", "/"] {
            let url = Url { path: path.to_owned(), ..url.clone() };
            match checker.server.send(&url, "GET", &Vec::new(), "") {
                Ok(reply) if reply.status == 200 => return Ok(()),
                Err(failure) if checker.server.has_given_up => return Err(failure),
                _ => {}
            }
        }
        Err(Finding::Note(words!(
            "Answer GET /health with 200. MCP does not ask for it, but it shows that the server is up.",
            "Responde a GET /health con 200. MCP no lo exige, pero muestra que el servidor está en marcha."
        )))
    });
}

/// Checks the handshake, and gives the server's capabilities if it succeeds.
pub fn initialize(checker: &mut Checker) -> Option<Value> {
    let mut capabilities = checker.check(words!("initialize", "initialize"), send_initialize);
    if checker.server.is_stateless() {
        capabilities = checker.check(words!("server/discover", "server/discover"), discover);
    }
    if checker.server.was_redirected {
        let url = checker.server.target.to_string();
        let remark = words!(
            "The URL redirects to {url}. Give hosts that one, since some do not follow a redirect.",
            "La URL redirige a {url}. Dales esa a los hosts, porque algunos no siguen redirecciones."
        );
        checker.add(words!("the URL", "la URL"), Finding::Note(remark));
    }
    let capabilities = capabilities?;
    if checker.server.is_stateless() {
        return Some(capabilities);
    }
    checker.check(words!("notifications/initialized", "notifications/initialized"), |checker| {
        let reply = checker
            .server
            .post_message(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        match (reply.status, reply.body.trim()) {
            (202, "") => Ok(()),
            _ => Err(no_reply_is_due()),
        }
    });
    checker.check(words!("ping", "ping"), |checker| checker.server.result("ping", Value::Null));
    if capabilities["logging"].is_object() {
        checker.check(words!("logging/setLevel", "logging/setLevel"), |checker| {
            let refusal = words!(
                "The server declares logging, so answer this method.",
                "El servidor declara logging, así que responde a este método."
            );
            checker
                .server
                .request("logging/setLevel", json!({ "level": "error" }))?
                .map_err(|_| Finding::Note(refusal))
        });
    }
    Some(capabilities)
}

pub fn no_reply_is_due() -> Finding {
    Finding::Failure(words!(
        "A message with no id is a notification. Answer it with HTTP 202 and no body.",
        "Un mensaje sin id es una notificación. Responde con HTTP 202 y sin cuerpo."
    ))
}

/// Gives the server's capabilities in 2026-07-28, if it also speaks that revision.
pub fn discover_after_handshake(checker: &mut Checker) -> Option<Value> {
    if checker.server.has_given_up {
        return None;
    }
    checker.server.revision = Some(STATELESS.0.to_owned());
    let reply = try_discover(checker);
    let is_crash = match &reply {
        Ok(reply) => reply.status >= 500,
        Err(_) => checker.server.has_exited(),
    };
    if is_crash {
        let fix = words!(
            "Newer official clients begin with this request, and do not connect if it breaks the server. Answer it as any unknown method, with the error -32601.",
            "Los clientes oficiales más nuevos empiezan por esta petición, y no conectan si rompe el servidor. Respóndela como cualquier método desconocido, con el error -32601."
        );
        checker.server.has_given_up = false;
        checker
            .check(Words::same("server/discover"), |_| Verdict::<()>::Err(Finding::Failure(fix)));
    }
    if !has_result(reply) {
        // A server need not have this revision, so its process ends without a report.
        checker.server.process = None;
        checker.server.has_given_up = false;
        return None;
    }
    checker.report.say(words!(
        "Checking it again in revision 2026-07-28",
        "Comprobándolo de nuevo en la revisión 2026-07-28"
    ));
    checker.check(words!("server/discover", "server/discover"), discover)
}

fn try_discover(checker: &mut Checker) -> Verdict<RawReply> {
    checker
        .server
        .post_message(json!({ "jsonrpc": "2.0", "id": "discover", "method": "server/discover" }))
}

/// Says whether a reply has a result, whatever its shape.
fn has_result(reply: Verdict<RawReply>) -> bool {
    let reply = reply.map(|reply| outline_of(reply.body.as_bytes()));
    reply.is_ok_and(|reply| reply["result"].as_object().is_some_and(|result| !result.is_empty()))
}

fn send_initialize(checker: &mut Checker) -> Verdict<Value> {
    let params =
        initialize_params(LAST_WITH_HANDSHAKE.0, checker.server.capabilities(), CLIENT_NAME);
    let outcome = checker.server.request("initialize", params);
    let exchange = checker.server.last_exchange.clone();
    let failure = match outcome {
        Ok(Ok(mut result)) => {
            checker.server.revision = result["protocolVersion"].as_str().map(str::to_owned);
            return Ok(result["capabilities"].take());
        }
        Ok(Err(error)) => {
            checker.server.revision = Some(STATELESS.0.to_owned());
            if has_result(try_discover(checker)) {
                return Err(Finding::Skipped(words!(
                    "the server speaks only 2026-07-28",
                    "el servidor solo habla 2026-07-28"
                )));
            }
            checker.server.revision = None;
            envelope::unwanted("initialize", &error)
        }
        Err(_) if exchange[1].starts_with("HTTP 4") && is_old_transport(checker) => {
            checker.server.has_given_up = true;
            Finding::Failure(words!(
                "This server uses HTTP+SSE, the old transport of 2024-11-05. Switch to Streamable HTTP, which takes a POST at /mcp.",
                "Este servidor usa HTTP+SSE, el transporte antiguo de 2024-11-05. Cambia a Streamable HTTP, que atiende un POST en /mcp."
            ))
        }
        Err(failure) => failure,
    };
    checker.server.last_exchange = exchange;
    Err(failure)
}

/// An HTTP+SSE server takes no POST at its URL, and answers a GET with an event stream.
fn is_old_transport(checker: &mut Checker) -> bool {
    let Some(url) = checker.server.url() else { return false };
    let sse = Url { path: "/sse".to_owned(), ..url.clone() };
    let is_stream = |checker: &mut Checker, url| {
        let reply = checker.server.send(url, "GET", &checker.server.headers(None), "");
        reply.is_ok_and(|reply| reply.content_type.starts_with("text/event-stream"))
    };
    // A server that answers at `/sse` has only the old HTTP+SSE transport, unless it has `/mcp` too.
    let mcp = Url { path: "/mcp".to_owned(), ..url.clone() };
    let lacks_mcp = |checker: &mut Checker| {
        checker
            .server
            .send(&mcp, "POST", &checker.server.headers(None), "{}")
            .is_ok_and(|reply| reply.status == 404)
    };
    lacks_mcp(checker) && (is_stream(checker, &url) || is_stream(checker, &sse))
}

fn discover(checker: &mut Checker) -> Verdict<Value> {
    Ok(checker.server.result("server/discover", Value::Null)?["capabilities"].take())
}
