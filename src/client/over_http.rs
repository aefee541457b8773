//! The client's side of Streamable HTTP.

use super::error::{ClientError, ClientErrorKind};
use super::headers::{HeaderList, mcp_headers};
use super::http_client::Url;
use super::http_exchange::HttpExchange;
use super::transport::{ClientMessage, SessionEnded, Transport};
use crate::Result;
use crate::protocol::json_rpc::{self, Message};
use crate::text::quoting::clip;
use std::time::{Duration, Instant};

const MAX_REDIRECTS: usize = 3;

pub struct OverHttp {
    url: Url,
    token: Option<String>,
    session: Option<String>,
    revision: Option<String>,
    /// The body of the present request, in case a redirect asks for it again.
    body: Vec<u8>,
    exchange: Option<HttpExchange>,
    /// The GET stream, on which a server may send pings and questions.
    stream: Option<HttpExchange>,
}

impl OverHttp {
    pub fn new(url: Url) -> Self {
        Self {
            url,
            token: None,
            session: None,
            revision: None,
            body: Vec::new(),
            exchange: None,
            stream: None,
        }
    }

    fn headers(&self) -> HeaderList {
        mcp_headers(self.token.as_deref(), self.session.as_deref(), self.revision.as_deref(), None)
    }

    /// Gives the message in the body of a response that has ended.
    fn only_message(&self, exchange: HttpExchange) -> Result<Vec<u8>> {
        // If the response began as a stream, the handler has run, and must not run twice.
        let may_be_repeated = exchange.resumed.is_none();
        let mut reply = exchange.resumed.unwrap_or(exchange.response);
        if reply.is_event_stream() {
            return Err("its stream ended with no response".into());
        }
        let status = reply.status;
        let body = std::mem::take(&mut reply.body);
        let text = match json_rpc::parse(&body) {
            message
                if may_be_repeated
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
        self.session = None;
        self.exchange = None;
        self.stream = None;
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, deadline: Instant) -> Result<()> {
        self.revision = message.revision.map(str::to_owned);
        let token = self.token.as_deref();
        let session = self.session.as_deref();
        let mut headers = mcp_headers(token, session, message.revision, message.request);
        headers.extend_from_slice(message.more_headers);
        let mut exchange =
            HttpExchange::start(&self.url, "POST", headers, &message.bytes, deadline)?;
        if message.request.is_some() {
            self.body.clone_from(&message.bytes);
            self.exchange = Some(exchange);
        } else {
            // A student's server may answer a notification wrongly, so we read only the status.
            exchange.response.wait_for_status(deadline)?;
        }
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>> {
        let mut redirects = 0;
        loop {
            let mut exchange = self.exchange.take().ok_or("it sent no response to the request")?;
            let message = exchange.next_message(&mut self.stream, deadline);
            if self.session.is_none() && exchange.response.status == 200 {
                self.session = exchange.response.header("Mcp-Session-Id").map(str::to_owned);
            }
            if let Some(message) = message? {
                self.exchange = Some(exchange);
                return Ok(message);
            }
            match self.url.after_redirect(&exchange.response) {
                Some(url) if redirects < MAX_REDIRECTS => self.url = url,
                _ => return self.only_message(exchange),
            }
            redirects += 1;
            self.exchange = Some(HttpExchange::start(
                &self.url,
                "POST",
                exchange.headers,
                &self.body,
                deadline,
            )?);
        }
    }

    fn poll(&mut self) -> Option<Vec<u8>> {
        self.stream.as_mut()?.poll()
    }

    fn listen(&mut self, deadline: Instant) {
        // A server with no sessions has no such stream, and may not expect a GET.
        if self.session.is_none() {
            return;
        }
        let Ok(mut stream) = HttpExchange::start(&self.url, "GET", self.headers(), b"", deadline)
        else {
            return;
        };
        let soon = deadline.min(Instant::now() + Duration::from_secs(1));
        let _ = stream.response.wait_for_status(soon);
        if stream.response.status == 0 || stream.response.is_event_stream() {
            self.stream = Some(stream);
        }
    }
}

/// A DELETE lets the server forget the session.
impl Drop for OverHttp {
    fn drop(&mut self) {
        let deadline = Instant::now() + Duration::from_millis(500);
        if self.session.is_some()
            && let Ok(mut reply) = self.url.request("DELETE", &self.headers(), b"", deadline)
        {
            let _ = reply.wait_for_status(deadline);
        }
    }
}
