//! Takes the messages out of an event stream, which has the content type `text/event-stream`.
//!
//! ```text
//! event: message
//! data: {"jsonrpc":"2.0","id":1,"result":{}}
//!
//! ```

use std::mem;

#[derive(Default)]
pub struct Events {
    /// The id of the latest event. A client sends it to continue a stream that was cut.
    pub last_id: Option<String>,
    /// How many milliseconds the server wants a client to wait before it does that.
    pub retry_ms: u64,
    /// In HTTP+SSE, the first event names the URL that the client must POST to.
    pub endpoint: Option<String>,
    line: Vec<u8>,
    /// The `data` of the event that is being read.
    data: Vec<u8>,
    kind: Option<String>,
    /// This becomes `last_id` only when its event is whole.
    id: Option<String>,
    /// A line may end in CR, LF or both, so an LF just after a CR is skipped.
    is_after_cr: bool,
}

impl Events {
    /// Takes bytes off the front of `stream` until they make a message.
    pub fn next(&mut self, stream: &mut Vec<u8>) -> Option<Vec<u8>> {
        let mut used = 0;
        let mut message = None;
        for piece in stream.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            used += piece.len();
            if mem::replace(&mut self.is_after_cr, piece.ends_with(b"\r")) && piece == b"\n" {
                continue;
            }
            self.line.extend(piece);
            if piece.ends_with(b"\r") || piece.ends_with(b"\n") {
                message = self.end_line();
            }
            if message.is_some() {
                break;
            }
        }
        stream.drain(..used);
        message
    }

    /// Forgets a half-read event, for a stream that is going to be continued.
    pub fn start_again(&mut self) {
        *self = Self { last_id: self.last_id.take(), retry_ms: self.retry_ms, ..Self::default() };
    }

    fn end_line(&mut self) -> Option<Vec<u8>> {
        let line = mem::take(&mut self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii_end();
        let text = |value: &[u8]| String::from_utf8_lossy(value).trim().to_owned();
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data.reserve(data.len() + 1);
            self.data.extend(data.strip_prefix(b" ").unwrap_or(data));
            self.data.push(b'\n');
        } else if let Some(kind) = line.strip_prefix(b"event:") {
            self.kind = Some(text(kind));
        } else if let Some(id) = line.strip_prefix(b"id:") {
            self.id = Some(text(id));
        } else if let Some(milliseconds) = line.strip_prefix(b"retry:") {
            self.retry_ms = text(milliseconds).parse().unwrap_or(0);
        } else if line.is_empty() {
            let mut data = mem::take(&mut self.data);
            self.last_id = self.id.take().or(self.last_id.take());
            match self.kind.take().as_deref() {
                Some("endpoint") => self.endpoint = Some(text(&data)),
                None | Some("" | "message") if !data.trim_ascii().is_empty() => {
                    data.truncate(data.trim_ascii_end().len());
                    return Some(data);
                }
                _ => {}
            }
        }
        None
    }
}
