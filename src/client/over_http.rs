//! The client's side of Streamable HTTP.

use super::events::Events;
use super::http_client::{Download, Url, time_left};
use super::transport::{ClientMessage, SessionEnded, Transport};
use crate::Result;
use crate::mcp::revision::{self, STATELESS};
use crate::protocol::json_rpc::{self, Message};
use crate::text::quoting::clip;
use serde_json::Value;
use std::mem;
use std::time::{Duration, Instant};

/// With two responses open, how long to wait on one before looking at the other.
const GLANCE: Duration = Duration::from_millis(10);

pub struct OverHttp {
    url: Url,
    token: Option<String>,
    session: Option<String>,
    /// The response to the present request, and the GET stream.
    reply: Option<(Download, Events)>,
    stream: Option<(Download, Events)>,
}

impl OverHttp {
    pub fn new(url: Url) -> Self {
        Self { url, token: None, session: None, reply: None, stream: None }
    }

    fn request(
        &self,
        method: &str,
        message: &ClientMessage,
        deadline: Instant,
    ) -> Result<Download> {
        let headers = mcp_headers(
            self.token.as_deref(),
            self.session.as_deref(),
            message.revision,
            message.request,
        );
        Ok(self.url.request(method, &headers, &message.bytes, deadline)?)
    }

    /// A whole response that is not an event stream.
    fn only_message(&self, mut reply: Download) -> Result<Vec<u8>> {
        let (status, body) = (reply.status, mem::take(&mut reply.body));
        match json_rpc::parse(&body) {
            _ if status == 404 && self.session.is_some() => Err(SessionEnded.into()),
            Message::Response { outcome: Err(error), .. } if matches!(status, 401 | 403) => {
                Err(format!("HTTP {status}: {}", error["message"].as_str().unwrap_or_default())
                    .into())
            }
            Message::Response { .. } => Ok(body),
            _ if status == 200 => Ok(body),
            _ => {
                let place = reply
                    .header("Location")
                    .map(|place| format!(", to {place}"))
                    .unwrap_or_default();
                Err(format!(
                    "HTTP {status}{place}: {}",
                    clip(String::from_utf8_lossy(&body).trim(), 200)
                )
                .into())
            }
        }
    }
}

impl Transport for OverHttp {
    fn open(&mut self, token: Option<&str>) -> Result<()> {
        (self.token, self.session, self.reply, self.stream) =
            (token.map(str::to_owned), None, None, None);
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, deadline: Instant) -> Result<()> {
        let mut reply = self.request("POST", message, deadline)?;
        match message.request {
            Some(_) => self.reply = Some((reply, Events::default())),
            // A server that a student wrote may answer a notification wrongly. That does not
            // matter, so we read only the status.
            None => reply.advance_until(deadline, |reply| reply.status != 0)?,
        }
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>> {
        loop {
            let (reply, events) =
                self.reply.as_mut().ok_or("it sent no response to the request")?;
            if self.session.is_none() {
                self.session = reply
                    .header("Mcp-Session-Id")
                    .filter(|_| reply.status == 200)
                    .map(str::to_owned);
            }
            if let Some(message) =
                reply.is_event_stream().then(|| events.next(&mut reply.body)).flatten()
            {
                return Ok(message);
            }
            if reply.is_over {
                let (reply, _) = self.reply.take().expect("it was just read");
                return if reply.is_event_stream() {
                    Err("its stream ended with no response".into())
                } else {
                    self.only_message(reply)
                };
            }
            let (patience, before) = (time_left(deadline)?, (reply.status, reply.body.len()));
            reply.advance(if self.stream.is_some() { GLANCE.min(patience) } else { patience })?;
            let is_quiet = !reply.is_over && before == (reply.status, reply.body.len());
            if let Some((stream, events)) = self.stream.as_mut().filter(|_| is_quiet) {
                if let Some(message) = events.next(&mut stream.body) {
                    return Ok(message);
                }
                if stream.is_over || stream.advance(GLANCE).is_err() {
                    self.stream = None;
                }
            }
        }
    }

    fn listen(&mut self, revision: &str, deadline: Instant) {
        let nothing = ClientMessage { bytes: Vec::new(), revision: Some(revision), request: None };
        // A server with no sessions has no such stream, and may not expect a GET.
        if let Some(Ok(mut stream)) =
            self.session.is_some().then(|| self.request("GET", &nothing, deadline))
        {
            let _ = stream
                .advance_until(deadline.min(Instant::now() + Duration::from_secs(1)), |stream| {
                    stream.status != 0
                });
            self.stream = (stream.status == 0 || stream.is_event_stream())
                .then(|| (stream, Events::default()));
        }
    }
}

/// Lets the server forget the session.
impl Drop for OverHttp {
    fn drop(&mut self) {
        let deadline = Instant::now() + Duration::from_millis(500);
        let nothing = ClientMessage { bytes: Vec::new(), revision: None, request: None };
        if let Some(Ok(mut reply)) =
            self.session.is_some().then(|| self.request("DELETE", &nothing, deadline))
        {
            let _ = reply.advance_until(deadline, |reply| reply.status != 0);
        }
    }
}

/// `request` is a method and its parameters.
pub fn mcp_headers(
    token: Option<&str>,
    session: Option<&str>,
    revision: Option<&str>,
    request: Option<(&str, &Value)>,
) -> Vec<(&'static str, String)> {
    let mut headers = vec![
        ("Content-Type", "application/json".to_owned()),
        ("Accept", "application/json, text/event-stream".to_owned()),
    ];
    headers.extend(token.map(|token| ("Authorization", format!("Bearer {token}"))));
    headers.extend(session.map(|session| ("Mcp-Session-Id", session.to_owned())));
    headers.extend(revision.map(|revision| ("MCP-Protocol-Version", revision.to_owned())));
    if let Some((method, params)) = request.filter(|_| revision == Some(STATELESS.0)) {
        headers.push(("Mcp-Method", method.to_owned()));
        let is_plain =
            |name: &str| name.chars().all(|c| c.is_ascii_graphic()) && !name.starts_with("=?");
        let name = revision::target_of(method, params);
        headers.extend(name.map(|name| {
            (
                "Mcp-Name",
                if is_plain(name) { name.to_owned() } else { revision::encoded_name(name) },
            )
        }));
    }
    headers
}
