//! Sends one request, and takes what comes back, however wrong it is.

use crate::client::{Download, Events, Url};
use serde_json::Value;
use std::io;
use std::time::{Duration, Instant};

#[derive(Clone)]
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

/// The event stream of a GET is closed as soon as its headers have come.
pub fn send(
    url: &Url,
    method: &str,
    headers: &[(String, String)],
    body: &str,
    patience: Duration,
) -> io::Result<Answer> {
    let deadline = Instant::now() + patience;
    let mut reply = url.request(method, headers, body.as_bytes(), deadline)?;
    reply.advance_until(deadline, |reply| reply.status != 0 && reply.is_event_stream())?;
    let body = match reply.is_event_stream() {
        true if method == "POST" => first_response(&mut reply, deadline)?,
        true => Vec::new(),
        false => std::mem::take(&mut reply.body),
    };
    let body = String::from_utf8(body)
        .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
    Ok(Answer { redirect: url.after_redirect(&reply), ..Answer::of(&reply, body) })
}

fn first_response(stream: &mut Download, deadline: Instant) -> io::Result<Vec<u8>> {
    let mut events = Events::default();
    let is_response = |message: &Vec<u8>| {
        serde_json::from_slice::<Value>(message).unwrap_or_default().get("method").is_none()
    };
    loop {
        if let Some(response) =
            std::iter::from_fn(|| events.next(&mut stream.body)).find(is_response)
        {
            return Ok(response);
        }
        if stream.is_over {
            return Ok(Vec::new());
        }
        let length = stream.body.len();
        stream.advance_until(deadline, |stream| stream.body.len() > length)?;
    }
}
