//! One HTTP request, and the messages that come while its response is open.

use super::events::Events;
use super::headers::HeaderList;
use super::http_client::{Download, Url, time_left};
use std::io;
use std::time::{Duration, Instant};

/// While two responses are open, we wait this long on one before we poll the other.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const SHORTEST_RETRY_MS: u64 = 20;

pub struct HttpExchange {
    url: Url,
    pub headers: HeaderList,
    /// The raw response, whatever its status.
    pub response: Download,
    /// The response that continues an event stream which ended early.
    pub resumed: Option<Download>,
    events: Events,
}

impl HttpExchange {
    pub fn start(
        url: &Url,
        method: &str,
        headers: HeaderList,
        body: &[u8],
        deadline: Instant,
    ) -> io::Result<Self> {
        let response = url.request(method, &headers, body, deadline)?;
        Ok(Self { url: url.clone(), headers, response, resumed: None, events: Events::default() })
    }

    /// Waits for a message on this response's event stream, or on the session's `get_stream`. It
    /// gives `None` when the response has ended or redirects.
    pub fn next_message(
        &mut self,
        get_stream: &mut Option<Self>,
        deadline: Instant,
    ) -> io::Result<Option<Vec<u8>>> {
        while self.url.after_redirect(&self.response).is_none() {
            let response = self.resumed.as_mut().unwrap_or(&mut self.response);
            if response.is_event_stream()
                && let Some(message) = self.events.next(&mut response.body)
            {
                return Ok(Some(message));
            }
            if !response.is_over {
                let timeout = time_left(deadline)?;
                response.advance(if get_stream.is_some() {
                    timeout.min(POLL_INTERVAL)
                } else {
                    timeout
                })?;
                if let Some(message) = get_stream.as_mut().and_then(Self::poll) {
                    return Ok(Some(message));
                }
            } else if response.is_event_stream()
                && let Some(last_id) = self.events.last_id.clone()
            {
                self.resume(last_id, deadline)?;
            } else {
                break;
            }
        }
        Ok(None)
    }

    /// Gives a message that has already arrived on this event stream, without waiting for one.
    pub fn poll(&mut self) -> Option<Vec<u8>> {
        if !self.response.is_over && self.response.advance(Duration::ZERO).is_err() {
            self.response.is_over = true;
        }
        self.events.next(&mut self.response.body)
    }

    /// Gives the headers for a further request in the same session.
    pub fn session_headers(&self) -> HeaderList {
        let mut headers = self.headers.clone();
        headers.retain(|(name, _)| {
            name != "Mcp-Method" && name != "Mcp-Name" && !name.starts_with("Mcp-Param-")
        });
        // The request for `initialize` has no session yet, and its response names one.
        if headers.iter().all(|(name, _)| name != "Mcp-Session-Id")
            && let Some(session) = self.response.header("Mcp-Session-Id")
        {
            headers.push(("Mcp-Session-Id".to_owned(), session.to_owned()));
        }
        headers
    }

    /// Asks for the rest of an event stream. A server may end one early on purpose, and a network
    /// may cut one.
    fn resume(&mut self, last_id: String, deadline: Instant) -> io::Result<()> {
        let pause = Duration::from_millis(self.events.retry_ms.max(SHORTEST_RETRY_MS));
        std::thread::sleep(pause.min(time_left(deadline)?));
        self.events.start_again();
        let mut headers = self.session_headers();
        headers.push(("Last-Event-ID".to_owned(), last_id));
        self.resumed = Some(self.url.request("GET", &headers, b"", deadline)?);
        Ok(())
    }
}
