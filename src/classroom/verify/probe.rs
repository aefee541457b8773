//! Sends one request, and takes what comes back, however wrong it is.

use super::outline::outline_of;
use crate::client::{Download, Events, HeaderList, Url, completed, time_left};
use crate::protocol::errors::METHOD_NOT_FOUND;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

pub struct Answer {
    pub status: u16,
    pub content_type: String,
    pub session: Option<String>,
    /// The body. For an event stream, it is the first response on it.
    pub body: String,
    /// Where the server redirects to, if that is on the same host and port.
    pub redirect: Option<Url>,
}

impl Answer {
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

/// Answers the requests that a server sends while we wait for its response.
#[derive(Default)]
pub struct Responder {
    /// What to say to the next forms. Any further form is declined.
    pub answers: VecDeque<Value>,
    /// The messages of the forms that were declined for lack of an answer.
    pub declined: Vec<String>,
    /// The session's GET stream, on which some servers send their questions.
    pub stream: Option<(Download, Events)>,
}

impl Responder {
    /// Gives our response to a message of the server's, if that is a request.
    pub fn response_to(&mut self, message: &Value) -> Option<String> {
        let mut response = json!({ "jsonrpc": "2.0", "id": message.get("id")? });
        match message["method"].as_str()? {
            "ping" => response["result"] = json!({}),
            "elicitation/create" => response["result"] = self.fill_in(&message["params"]),
            _ => {
                response["error"] = json!({ "code": METHOD_NOT_FOUND, "message": "Unknown method" })
            }
        }
        Some(response.to_string())
    }

    pub fn fill_in(&mut self, form: &Value) -> Value {
        let Some(answer) = self.answers.pop_front() else {
            self.declined.push(form["message"].as_str().unwrap_or_default().to_owned());
            return json!({ "action": "decline" });
        };
        completed(answer, &form["requestedSchema"])
    }

    fn next_on_stream(&mut self) -> Option<Vec<u8>> {
        let (stream, events) = self.stream.as_mut().filter(|(stream, _)| !stream.is_over)?;
        stream.advance(Duration::ZERO).ok()?;
        events.next(&mut stream.body)
    }
}

/// The event stream of a GET is closed as soon as its headers have come.
pub fn send(
    url: &Url,
    (method, headers, body): (&str, &HeaderList, &str),
    patience: Duration,
    responder: &mut Responder,
) -> io::Result<Answer> {
    let deadline = Instant::now() + patience;
    let mut reply = url.request(method, headers, body.as_bytes(), deadline)?;
    let (mut events, mut headers) = (Events::default(), headers.clone());
    headers.retain(|(name, _)| name != "Mcp-Method" && name != "Mcp-Name");
    let mut first_head = None;
    let body = loop {
        let is_stream = reply.status != 0 && reply.is_event_stream();
        if first_head.is_none() && (is_stream || reply.is_over) {
            first_head = Some(Answer {
                redirect: url.after_redirect(&reply),
                ..Answer::of(&reply, String::new())
            });
            // The reply to `initialize` names the session, which our further requests then need.
            let is_new = |_: &&str| headers.iter().all(|(name, _)| name != "Mcp-Session-Id");
            let session = reply.header("Mcp-Session-Id").filter(is_new).map(str::to_owned);
            headers.extend(session.map(|session| ("Mcp-Session-Id".to_owned(), session)));
        }
        let on_reply = if is_stream { events.next(&mut reply.body) } else { None };
        if is_stream && method != "POST" {
            break Vec::new();
        } else if let Some(bytes) = on_reply.or_else(|| responder.next_on_stream()) {
            let message = outline_of(&bytes);
            if message.get("method").is_none() {
                break bytes;
            }
            if let Some(response) = responder.response_to(&message) {
                let mut sent = url.request("POST", &headers, response.as_bytes(), deadline)?;
                sent.advance_until(deadline, |sent| sent.status != 0)?;
            }
        } else if !reply.is_over {
            reply.advance(time_left(deadline)?.min(Duration::from_millis(10)))?;
        } else if is_stream && events.last_id.is_some() {
            reply = url.resume(&headers, &mut events, deadline)?;
        } else {
            break std::mem::take(&mut reply.body);
        }
        time_left(deadline)?;
    };
    let body = String::from_utf8(body)
        .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
    Ok(Answer { body, ..first_head.unwrap_or_else(|| Answer::of(&reply, String::new())) })
}
