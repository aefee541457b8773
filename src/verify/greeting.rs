//! The first checks: the health check, and the handshake or its stand-in.

use super::checker::{Checker, client_info};
use super::envelope;
use super::report::{Finding, Verdict, words};
use super::shape;
use crate::client::Url;
use crate::mcp::revision::{LAST_WITH_HANDSHAKE, STATELESS};
use serde_json::{Value, json};

pub fn health(checker: &mut Checker) {
    checker.check(words!("the health check", "la comprobación de estado"), |checker| {
        for path in ["/health", "/"] {
            let url = Url { path: path.to_owned(), ..checker.url.clone() };
            match checker.send_to(&url, "GET", &[], "") {
                Ok(answer) if answer.status == 200 => return Ok(()),
                Err(failure) if checker.has_given_up => return Err(failure),
                _ => {}
            }
        }
        Err(Finding::Advice(words!(
            "Answer GET /health with 200. MCP does not ask for it, but it shows that the server is up.",
            "Responde a GET /health con 200. MCP no lo exige, pero muestra que el servidor está en marcha."
        )))
    });
}

/// Gives the server's capabilities, if it got that far.
pub fn meet(checker: &mut Checker) -> Option<Value> {
    let capabilities = checker.check(words!("initialize", "initialize"), initialize);
    let capabilities = if checker.is_stateless() {
        return checker.check(words!("server/discover", "server/discover"), discover);
    } else {
        capabilities?
    };
    checker.check(words!("notifications/initialized", "notifications/initialized"), |checker| {
        let answer = checker
            .post_message(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        match (answer.status, answer.body.trim()) {
            (202, "") => Ok(()),
            _ => Err(no_reply_is_due()),
        }
    });
    checker.check(words!("ping", "ping"), |checker| checker.result("ping", json!({})));
    if capabilities["logging"].is_object() {
        checker.check(words!("logging/setLevel", "logging/setLevel"), |checker| {
            let refusal = words!(
                "The server declares logging, so answer this method.",
                "El servidor declara logging, así que responde a este método."
            );
            checker
                .request("logging/setLevel", json!({ "level": "error" }))?
                .map_err(|_| Finding::Advice(refusal))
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

fn initialize(checker: &mut Checker) -> Verdict<Value> {
    let params = json!({ "protocolVersion": LAST_WITH_HANDSHAKE.0, "capabilities": {}, "clientInfo": client_info() });
    let mut result = match checker.request("initialize", params.clone())? {
        Ok(result) => result,
        Err(error) => {
            checker.revision = Some(STATELESS.0.to_owned());
            if matches!(checker.request("server/discover", json!({})), Ok(Ok(_))) {
                return Err(Finding::Skipped(words!(
                    "the server speaks only 2026-07-28",
                    "el servidor solo habla 2026-07-28"
                )));
            }
            // Again, so that the report shows this exchange and not the other.
            checker.revision = None;
            return checker
                .request("initialize", params)
                .and(Err(envelope::unwanted("initialize", &error)));
        }
    };
    shape::check(&result, "result", &shape::INITIALIZE)?;
    checker.revision = result["protocolVersion"].as_str().map(str::to_owned);
    Ok(result["capabilities"].take())
}

fn discover(checker: &mut Checker) -> Verdict<Value> {
    let mut result = checker.result("server/discover", json!({}))?;
    shape::check(&result, "result", &shape::DISCOVER)?;
    Ok(result["capabilities"].take())
}
