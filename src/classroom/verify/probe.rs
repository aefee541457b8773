//! Sends one HTTP request, and gives what comes back, however wrong it is.

use super::outline::outline_of;
use crate::client::{Answerer, Download, HeaderList, HttpExchange, Url, time_left};
use crate::text::words::{Words, words};
use serde_json::Value;
use serde_json::value::to_raw_value;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

pub struct RawReply {
    pub status: u16,
    pub content_type: String,
    pub session: Option<String>,
    /// The body. For an event stream, it is the first response on it.
    pub body: String,
    /// Where the server redirects to, if that is on the same host and port.
    pub redirect: Option<Url>,
}

impl RawReply {
    pub fn of(response: &Download, body: String) -> Self {
        Self {
            status: response.status,
            content_type: response.header("Content-Type").unwrap_or_default().to_lowercase(),
            session: response.header("Mcp-Session-Id").map(str::to_owned),
            body,
            redirect: None,
        }
    }

    /// Presents a line from a stdio server as an HTTP response, so that the same checks apply.
    pub fn from_stdio(status: u16, body: String) -> Self {
        Self {
            status,
            content_type: "application/json".to_owned(),
            session: None,
            body,
            redirect: None,
        }
    }
}

/// Sends a POST, and answers the server's own requests until its response comes.
pub fn post(
    url: &Url,
    headers: &HeaderList,
    body: &str,
    timeout: Duration,
    get_stream: &mut Option<HttpExchange>,
    answerer: &mut Answerer,
) -> io::Result<RawReply> {
    let deadline = Instant::now() + timeout;
    let mut exchange =
        HttpExchange::start(url, "POST", headers.clone(), body.as_bytes(), deadline)?;
    while let Some(bytes) = exchange.next_message(get_stream, deadline)? {
        let message = outline_of(&bytes);
        if message.get("method").is_none() {
            return reply_of(url, &exchange.response, bytes);
        }
        if let Some(response) = response_to(&message, answerer) {
            url.request("POST", &exchange.session_headers(), &response, deadline)?
                .wait_for_status(deadline)?;
        }
    }
    let last_response = exchange.resumed.as_mut().unwrap_or(&mut exchange.response);
    let body = std::mem::take(&mut last_response.body);
    reply_of(url, &exchange.response, body)
}

/// Sends a GET or a DELETE. An event stream is closed as soon as its headers have come.
pub fn without_body(
    url: &Url,
    method: &str,
    headers: &HeaderList,
    timeout: Duration,
) -> io::Result<RawReply> {
    let deadline = Instant::now() + timeout;
    let mut response = url.request(method, headers, b"", deadline)?;
    response.wait_for_status(deadline)?;
    if response.is_event_stream() {
        return reply_of(url, &response, Vec::new());
    }
    while !response.is_over {
        response.advance(time_left(deadline)?)?;
    }
    let body = std::mem::take(&mut response.body);
    reply_of(url, &response, body)
}

/// Gives our response to a message of the server's, if that is a request. Unlike the client, this
/// also answers a request whose envelope is wrong.
pub fn response_to(message: &Value, answerer: &mut Answerer) -> Option<Vec<u8>> {
    let id = to_raw_value(message.get("id")?).ok()?;
    Some(answerer.response(&id, message["method"].as_str()?, &message["params"]))
}

fn reply_of(url: &Url, response: &Download, body: Vec<u8>) -> io::Result<RawReply> {
    let body =
        String::from_utf8(body).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
    Ok(RawReply { redirect: url.after_redirect(response), ..RawReply::of(response, body) })
}

pub fn no_http_reply(error: &io::Error) -> Words {
    match error.kind() {
        ErrorKind::ConnectionRefused => words!(
            "Nothing is listening there. Start the server and check the port, or see whether the last request crashed it.",
            "Ahí no escucha nadie. Arranca el servidor y revisa el puerto, o mira si la última petición lo ha tumbado."
        ),
        ErrorKind::FileTooLarge => too_large(),
        ErrorKind::InvalidData => {
            words!("Send the reply as UTF-8.", "Envía la respuesta en UTF-8.")
        }
        _ => words!(
            "No whole HTTP reply came. Check the URL, and look for a crash in the server's terminal.",
            "No ha llegado una respuesta HTTP completa. Revisa la URL y busca un error en la terminal del servidor."
        ),
    }
}

pub fn too_large() -> Words {
    words!(
        "The reply is larger than 128 MiB, or never ends. Send less.",
        "La respuesta supera los 128 MiB o no termina nunca. Envía menos."
    )
}
