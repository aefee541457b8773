//! Checks what the server does with requests that are wrong, or that it does not expect.

use super::checker::Checker;
use super::handshake::no_reply_is_due;
use super::report::{Finding, Verdict};
use crate::client::Url;
use crate::protocol::errors::{INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR};
use crate::text::words::words;
use serde_json::{Value, json};

pub fn try_all(checker: &mut Checker, is_initialized: bool) {
    checker.check(words!("an unknown method", "un método desconocido"), |checker| {
        let fix = words!("Answer it with the error -32601.", "Responde con el error -32601.");
        match checker.server.request("no/such-method", json!({}))? {
            Err(error) if error["code"] == METHOD_NOT_FOUND => Ok(()),
            Err(_) => Err(Finding::Note(fix)),
            Ok(_) => Err(Finding::Failure(fix)),
        }
    });
    // The other checks are about HTTP.
    let Some(url) = &checker.server.url() else { return };
    checker.check(words!("a body that is not JSON", "un cuerpo que no es JSON"), |checker| {
        refuses(checker, url, r#"{"jsonrpc":"#, PARSE_ERROR)
    });
    checker.check(words!("a request with no method", "una petición sin método"), |checker| {
        refuses(checker, url, r#"{"jsonrpc":"2.0","id":99}"#, INVALID_REQUEST)
    });
    if !is_initialized {
        return;
    }
    checker.check(words!("an unknown notification", "una notificación desconocida"), |checker| {
        let reply = checker
            .server
            .post_message(json!({ "jsonrpc": "2.0", "method": "notifications/no-such-thing" }))?;
        match (reply.status, reply.body.trim()) {
            (202, "") | (400..500, _) => Ok(()),
            _ => Err(no_reply_is_due()),
        }
    });
    checker.check(words!("a GET to the MCP URL", "un GET a la URL de MCP"), |checker| {
        let reply = checker.server.send(url, "GET", &checker.server.headers(None), "")?;
        let fix = words!(
            "Clients look for a stream here. Answer 405 if you have none.",
            "Los clientes buscan aquí un flujo de eventos. Responde 405 si no lo tienes."
        );
        if reply.status == 405 || reply.content_type.starts_with("text/event-stream") {
            Ok(())
        } else if checker.server.is_stateless() {
            Err(Finding::Note(fix))
        } else {
            Err(Finding::Failure(fix))
        }
    });
    // MCP requires a server to check the Origin, but official SDKs leave that to their users. So this
    // is only a note.
    checker.check(words!("a request from a foreign web page", "una petición desde una web ajena"), |checker| {
        let headers = [checker.server.headers(None), vec![("Origin".to_owned(), "http://foreign.example".to_owned())]].concat();
        match checker.server.send(url, "POST", &headers, r#"{"jsonrpc":"2.0","id":98,"method":"ping"}"#)?.status {
            403 => Ok(()),
            _ => Err(Finding::Note(words!(
                "Answer 403 to an Origin header that you do not know, or any web page can call your server.",
                "Responde 403 a una cabecera Origin que no conozcas, o cualquier web podrá llamar a tu servidor."
            ))),
        }
    });
}

/// Checks that the server refuses this body. MCP allows an HTTP error with no JSON-RPC error in it.
fn refuses(checker: &mut Checker, url: &Url, body: &str, code: i32) -> Verdict {
    let reply = checker.server.send(url, "POST", &checker.server.headers(None), body)?;
    let error = serde_json::from_str::<Value>(&reply.body).unwrap_or_default()["error"].take();
    let fix = words!(
        "Answer it with the JSON-RPC error {code}.",
        "Responde con el error JSON-RPC {code}."
    );
    match reply.status {
        _ if error["code"] == code => Ok(()),
        401 | 404 | 405 => Err(Finding::Skipped(words!(
            "the server does not get as far as reading it",
            "el servidor no llega a leerlo"
        ))),
        status if status >= 400 || error.is_object() => Err(Finding::Note(fix)),
        _ => Err(Finding::Failure(fix)),
    }
}
