//! The client's side of Streamable HTTP.

use super::error::{ClientError, ClientErrorKind};
use super::events::Events;
use super::headers::{HeaderList, mcp_headers};
use super::http_client::{Download, Url, time_left};
use super::transport::{ClientMessage, SessionEnded, Transport};
use crate::Result;
use crate::protocol::json_rpc::{self, Message};
use crate::text::quoting::clip;
use std::mem;
use std::time::{Duration, Instant};

/// While two responses are open, we wait this long on one before we look at the other.
const GLANCE: Duration = Duration::from_millis(10);
const MAX_REDIRECTS: usize = 3;

pub struct OverHttp {
    url: Url,
    token: Option<String>,
    session: Option<String>,
    revision: Option<String>,
    /// The headers and the body of the present request, in case it has to be sent again.
    request: (HeaderList, Vec<u8>),
    reply: Option<(Download, Events)>,
    /// This is false once the reply has begun as a stream, since the handler has then run.
    may_be_repeated: bool,
    /// The GET stream, on which a server may send pings and questions.
    stream: Option<(Download, Events)>,
}

impl OverHttp {
    pub fn new(url: Url) -> Self {
        let request = (Vec::new(), Vec::new());
        Self {
            url,
            token: None,
            session: None,
            revision: None,
            request,
            reply: None,
            may_be_repeated: true,
            stream: None,
        }
    }

    fn headers(&self) -> HeaderList {
        mcp_headers(self.token.as_deref(), self.session.as_deref(), self.revision.as_deref(), None)
    }

    /// Gives the message in a whole response that is not an event stream.
    fn only_message(&self, mut reply: Download) -> Result<Vec<u8>> {
        let (status, body) = (reply.status, mem::take(&mut reply.body));
        let text = match json_rpc::parse(&body) {
            message
                if self.may_be_repeated
                    && self.session.is_some()
                    && is_about_the_session(status, &body, &message) =>
            {
                return Err(SessionEnded(status, clip(&String::from_utf8_lossy(&body), 200)).into());
            }
            Message::Response { outcome: Err(error), .. } if matches!(status, 401 | 403) => {
                error["message"].as_str().unwrap_or_default().to_owned()
            }
            Message::Response { .. } => return Ok(body),
            _ if status == 200 => return Ok(body),
            _ => clip(String::from_utf8_lossy(&body).trim(), 200),
        };
        let place =
            reply.header("Location").map(|place| format!(", to {place}")).unwrap_or_default();
        Err(ClientError::boxed(
            ClientErrorKind::Http(status),
            format!("HTTP {status}{place}: {text}"),
        ))
    }
}

/// Says whether the server refused a request only because it has forgotten our session. MCP says 404
/// for that, but many servers send 400. A handler that did run may cause either status too, and its
/// error then repeats the request's id, which in our requests is a number.
fn is_about_the_session(status: u16, body: &[u8], message: &Message) -> bool {
    let text = String::from_utf8_lossy(body).to_lowercase().replace('-', " ");
    let is_answer = matches!(message, Message::Response { id: Some(id), .. } if id.get().parse::<u64>().is_ok());
    match status {
        400 | 404 if is_answer => ["session id", "session not found", "sessionended"]
            .iter()
            .any(|words| text.contains(words)),
        400 => text.contains("session") || text.contains("not initialized"),
        status => status == 404,
    }
}

impl Transport for OverHttp {
    fn open(&mut self, token: Option<&str>) -> Result<()> {
        self.token = token.map(str::to_owned);
        (self.session, self.reply, self.stream) = (None, None, None);
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, deadline: Instant) -> Result<()> {
        self.revision = message.revision.map(str::to_owned);
        let (token, session) = (self.token.as_deref(), self.session.as_deref());
        let mut headers = mcp_headers(token, session, message.revision, message.request);
        headers.extend_from_slice(message.more_headers);
        let mut reply = self.url.request("POST", &headers, &message.bytes, deadline)?;
        if message.request.is_some() {
            self.request = (headers, message.bytes.clone());
            (self.reply, self.may_be_repeated) = (Some((reply, Events::default())), true);
        } else {
            // A student's server may answer a notification wrongly, so we read only the status.
            reply.advance_until(deadline, |reply| reply.status != 0)?;
        }
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>> {
        let mut redirects = 0;
        loop {
            let (reply, events) =
                self.reply.as_mut().ok_or("it sent no response to the request")?;
            if self.session.is_none() && reply.status == 200 {
                self.session = reply.header("Mcp-Session-Id").map(str::to_owned);
            }
            if let Some(url) = self.url.after_redirect(reply).filter(|_| redirects < MAX_REDIRECTS)
            {
                *reply = url.request("POST", &self.request.0, &self.request.1, deadline)?;
                (self.url, redirects) = (url, redirects + 1);
                continue;
            }
            if reply.is_event_stream()
                && let Some(message) = events.next(&mut reply.body)
            {
                return Ok(message);
            }
            if reply.is_over {
                let (reply, mut events) = self.reply.take().expect("it was just read");
                if !reply.is_event_stream() {
                    return self.only_message(reply);
                }
                self.may_be_repeated = false;
                self.reply =
                    Some((self.url.resume(&self.headers(), &mut events, deadline)?, events));
                continue;
            }
            let patience = time_left(deadline)?;
            reply.advance(if self.stream.is_some() { GLANCE.min(patience) } else { patience })?;
            if let Some(message) = self.poll() {
                return Ok(message);
            }
        }
    }

    fn poll(&mut self) -> Option<Vec<u8>> {
        let (stream, events) = self.stream.as_mut()?;
        let has_failed = !stream.is_over && stream.advance(Duration::ZERO).is_err();
        let message = events.next(&mut stream.body);
        if message.is_none() && (has_failed || stream.is_over) {
            self.stream = None;
        }
        message
    }

    fn listen(&mut self, deadline: Instant) {
        // A server with no sessions has no such stream, and may not expect a GET.
        if self.session.is_none() {
            return;
        }
        let Ok(mut stream) = self.url.request("GET", &self.headers(), b"", deadline) else {
            return;
        };
        let soon = deadline.min(Instant::now() + Duration::from_secs(1));
        let _ = stream.advance_until(soon, |stream| stream.status != 0);
        if stream.status == 0 || stream.is_event_stream() {
            self.stream = Some((stream, Events::default()));
        }
    }

    fn abandon_request(&mut self) {
        self.reply = None;
    }
}

/// A DELETE lets the server forget the session.
impl Drop for OverHttp {
    fn drop(&mut self) {
        let deadline = Instant::now() + Duration::from_millis(500);
        if self.session.is_some()
            && let Ok(mut reply) = self.url.request("DELETE", &self.headers(), b"", deadline)
        {
            let _ = reply.advance_until(deadline, |reply| reply.status != 0);
        }
    }
}
