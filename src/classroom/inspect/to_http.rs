//! Passes each request to an HTTP server on a connection of its own, and the response back.

use super::diagram::{from_server, remark};
use super::front::{Front, HeldRequest};
use super::sender::{Sender, origin_of};
use super::watch::Watch;
use super::{Inspected, LONGEST_WAIT, MAX_WAITING, faults};
use crate::classroom::verify::no_http_reply;
use crate::classroom::verify::outline::outline_of;
use crate::classroom::verify::probe::RawReply;
use crate::client::{Download, Events, Url};
use crate::text::explanation::explain;
use crate::text::words::words;
use crate::transport::http::{Refusal, Request, Response};
use serde_json::Value;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

/// These request headers are about the connection to us, so they are not passed on.
const OWN_HEADERS: &str = "host connection keep-alive content-length transfer-encoding te expect \
    upgrade http2-settings accept-encoding cookie proxy-authorization x-explorer-tab x-explorer-background";
const REPLY_HEADERS: [&str; 7] = [
    "Content-Type",
    "Content-Encoding",
    "Mcp-Session-Id",
    "MCP-Protocol-Version",
    "WWW-Authenticate",
    "Retry-After",
    "Allow",
];
/// Connecting blocks, so each try is short. A server that accepts none for this long is given up.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const CONNECT_PAUSE: Duration = Duration::from_millis(250);

pub struct ToHttp {
    url: Url,
    addresses: Vec<SocketAddr>,
    /// The other paths that the server has told clients to use, in a redirect or an `endpoint` event.
    named_paths: Vec<String>,
    forwarded: Vec<Forwarded>,
    connect_again_at: Instant,
    polled_at: Instant,
    polls: u64,
}

struct Forwarded {
    held: HeldRequest,
    sender: Sender,
    /// The whole request, which waits here until there is a connection.
    bytes: Vec<u8>,
    download: Option<Download>,
    events: Events,
    /// This is true for a POST of HTTP+SSE, whose reply comes on the client's GET stream.
    replies_elsewhere: bool,
    /// This much of the stream is known to hold no end of an event.
    searched: usize,
}

impl ToHttp {
    pub fn new(url: &Url) -> Result<Self, String> {
        let addresses = url.addresses().map_err(|error| {
            format!("Cannot find {}: {error}. Check the name in the URL.", url.authority)
        })?;
        let now = Instant::now();
        Ok(Self {
            url: url.clone(),
            addresses,
            named_paths: Vec::new(),
            forwarded: Vec::new(),
            connect_again_at: now,
            polled_at: now,
            polls: 0,
        })
    }

    fn bytes_of(&self, request: &Request, has_own_token: bool) -> io::Result<Vec<u8>> {
        let mut path = if request.path == "/mcp" { &self.url.path } else { &request.path }.clone();
        if !request.query.is_empty() {
            path += if path.contains('?') { "&" } else { "?" };
            path += &request.query;
        }
        let mut headers = request.headers.to_list();
        let is_from_page =
            headers.iter().any(|(name, _)| name.to_lowercase().starts_with("x-explorer-"));
        headers.retain(|(name, _)| match name.to_lowercase().as_str() {
            "authorization" => !has_own_token,
            "origin" => !is_from_page,
            name => !OWN_HEADERS.split_whitespace().any(|own| own == name),
        });
        Url { path, ..self.url.clone() }.request_bytes(&request.method, &headers, &request.body)
    }

    /// Tries each address briefly, and tells the page when the server stops or comes back.
    fn connect(&mut self, sender: &Sender, watch: &mut Watch) -> io::Result<TcpStream> {
        let mut error = io::Error::from(ErrorKind::ConnectionRefused);
        for address in &self.addresses {
            let timeout = Duration::from_millis(if address.ip().is_loopback() { 20 } else { 200 });
            match TcpStream::connect_timeout(address, timeout) {
                Ok(socket) => {
                    if watch.error.take().is_some() {
                        watch.starts += 1;
                        let note = words!(
                            "The server is listening again.",
                            "El servidor vuelve a escuchar."
                        );
                        watch.event(sender, "start", "", remark(note));
                    }
                    return Ok(socket);
                }
                Err(other) if other.kind() == ErrorKind::TimedOut => error = other,
                Err(_) => {}
            }
        }
        if error.kind() == ErrorKind::TimedOut {
            self.connect_again_at = Instant::now() + CONNECT_PAUSE;
        }
        Err(error)
    }

    /// Moves one request along, and says whether it is finished.
    fn advance(
        &mut self,
        each: &mut Forwarded,
        front: &mut Front,
        watch: &mut Watch,
    ) -> io::Result<bool> {
        let waited = each.held.came_at.elapsed();
        let Some(download) = &mut each.download else {
            if Instant::now() >= self.connect_again_at {
                match self.connect(&each.sender, watch) {
                    Ok(socket) => {
                        each.download =
                            Some(Download::start(socket, std::mem::take(&mut each.bytes))?)
                    }
                    Err(error) if error.kind() != ErrorKind::TimedOut => return Err(error),
                    Err(_) => {}
                }
            }
            let is_late = each.download.is_none() && waited > CONNECT_TIMEOUT;
            return if is_late { Err(ErrorKind::ConnectionRefused.into()) } else { Ok(false) };
        };
        let outcome = download.take_what_has_come();
        if outcome.as_ref().is_ok_and(|has_moved| *has_moved) {
            watch.moved_at = Instant::now();
        }
        // The response to HEAD has the length of a body, but no body.
        download.is_over |= download.status != 0 && each.held.request.method == "HEAD";
        let is_stream = download.status != 0 && download.is_event_stream();
        if !each.held.has_begun() && (is_stream || download.is_over) {
            each.sender.reply_head.clone_from(&download.head);
            if let Some(session) = download.header("Mcp-Session-Id") {
                each.sender.session = Some(session.to_owned());
                watch.clients.set_session(&each.sender.identity, Some(session));
            }
            let mut response = self.head_of(download, is_stream);
            if !is_stream {
                let body = std::mem::take(&mut download.body);
                let answer = RawReply::of(download, String::from_utf8_lossy(&body).into_owned());
                // 202 with no message is the right response when no reply is due on this connection.
                let is_accepted = answer.status == 202 && !body.contains(&b'{');
                response.body = body.into();
                front.respond(&mut each.held, response);
                if !is_accepted
                    || !each.replies_elsewhere && watch.pending.is_awaited(&each.sender.route)
                {
                    watch.server_sent(&each.sender, answer);
                }
                return Ok(true);
            }
            front.respond(&mut each.held, response);
        }
        if is_stream {
            self.pass_events(each, front, watch);
        } else if waited > LONGEST_WAIT {
            return Err(ErrorKind::TimedOut.into());
        }
        outcome?;
        Ok(front.is_over(&each.held)
            || each.download.as_ref().is_some_and(|download| download.is_over))
    }

    fn head_of(&mut self, download: &Download, is_stream: bool) -> Response {
        // The sandbox stops a browser from running the server's HTML as if it were the explorer's.
        let mut response = Response { is_stream, ..Response::empty(download.status) }
            .with("Content-Security-Policy", "sandbox");
        let printable = |value: &str| value.replace(|c: char| c.is_control(), " ");
        for name in REPLY_HEADERS {
            if let Some(value) = download.header(name) {
                response = response.with(name, printable(value));
            }
        }
        // A client that is redirected within the server must still go through us.
        if let Some(url) = self.url.after_redirect(download) {
            self.allow(&url.path);
            response = response.with("Location", url.path);
        } else if let Some(place) = download.header("Location") {
            response = response.with("Location", printable(place));
        }
        response
    }

    /// Passes on whole events only, because our own keep-alive comments must fall between them.
    fn pass_events(&mut self, each: &mut Forwarded, front: &mut Front, watch: &mut Watch) {
        let Some(download) = &mut each.download else { return };
        let body = &download.body;
        let is_end = |&end: &usize| {
            ["\n\n", "\n\r\n", "\r\r"].iter().any(|gap| body[..end].ends_with(gap.as_bytes()))
        };
        let end = if download.is_over {
            Some(body.len())
        } else {
            (each.searched + 1..=body.len()).rfind(is_end)
        };
        let Some(end) = end.filter(|end| *end > 0) else { return each.searched = body.len() };
        let rest = download.body.split_off(end);
        let mut whole = std::mem::replace(&mut download.body, rest);
        each.searched = download.body.len();
        let without_mark = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&whole);
        front.listener.open_responses.send(each.held.request.channel, without_mark);
        while let Some(message) = each.events.next(&mut whole) {
            let answer = RawReply::of(download, String::from_utf8_lossy(&message).into_owned());
            drop(message);
            watch.server_sent(&each.sender, answer);
        }
        // In HTTP+SSE, the replies to the POSTs at this endpoint come on this stream.
        if let Some(endpoint) = &each.events.endpoint {
            self.allow(endpoint);
            each.sender.route = endpoint.split_once('?').unwrap_or_default().1.to_owned();
            each.sender.session = Some(each.sender.route.clone());
            each.sender.identity =
                watch.clients.identify("", Some(&each.sender.route), &Value::Null);
        }
    }

    fn allow(&mut self, target: &str) {
        let path = target.split('?').next().unwrap_or_default();
        if !self.serves(path) && self.named_paths.len() < 16 {
            self.named_paths.push(path.to_owned());
        }
    }

    fn fail(each: &mut Forwarded, error: &io::Error, front: &mut Front, watch: &mut Watch) {
        let why = no_http_reply(error);
        let request: Value = serde_json::from_slice(&each.held.request.body).unwrap_or_default();
        let body = faults::no_reply(&request["id"], &why);
        front.respond(&mut each.held, Response::json(502, Some(body)));
        if !each.sender.is_background {
            watch.event(&each.sender, "stop", &error.to_string(), from_server(Some(why.clone())));
        }
        watch.pending.give_up(&each.sender.route);
        if error.kind() == ErrorKind::ConnectionRefused {
            watch.error = Some(why);
        }
    }

    /// While the page is open, this opens a connection once a second, to see whether the server is
    /// running.
    fn look(&mut self, watch: &mut Watch) {
        let is_watched = watch.page_seen_at.is_some_and(|seen| seen > self.polled_at);
        if !is_watched
            || watch.pending.is_any_due()
            || self.polled_at.elapsed() < Duration::from_secs(1)
        {
            return;
        }
        self.polled_at = Instant::now();
        // A quick restart may fall between two polls, so every fourth poll makes the page read its
        // lists again.
        self.polls += 1;
        if self.polls.is_multiple_of(4) {
            watch.changes += 1;
        }
        if self.connect(&Sender::nobody(), watch).is_err() && watch.error.is_none() {
            let why = no_http_reply(&ErrorKind::ConnectionRefused.into());
            watch.event(&Sender::nobody(), "stop", "", from_server(Some(why.clone())));
            watch.error = Some(why);
        }
    }
}

impl Inspected for ToHttp {
    fn serves(&self, path: &str) -> bool {
        path == "/mcp" || self.named_paths.iter().any(|named| named == path)
    }

    fn take(&mut self, mut held: HeldRequest, front: &mut Front, watch: &mut Watch) {
        let bytes = match self.bytes_of(&held.request, front.guard.shared_token.has_token()) {
            Ok(bytes) if self.forwarded.len() < MAX_WAITING => bytes,
            Ok(_) => return front.refuse(&mut held, super::too_many(), watch),
            Err(error) => {
                let refusal = Refusal::new(
                    400,
                    explain!("cannot-pass-on", "This cannot be passed on: {error}.", error),
                );
                return front.refuse(&mut held, refusal, watch);
            }
        };
        let mut sender = Sender::of(&held.request);
        let query = &held.request.query;
        let replies_elsewhere = self
            .forwarded
            .iter()
            .any(|stream| stream.events.endpoint.is_some() && stream.sender.route == *query);
        if replies_elsewhere {
            sender.route = query.clone();
            sender.session = Some(query.clone());
        }
        let origin = origin_of(&held.request);
        let message = outline_of(&held.request.body);
        sender.identity = watch.clients.identify(&origin, sender.session.as_deref(), &message);
        watch.client_sent(&sender, &held.request.body);
        let events = Events::default();
        self.forwarded.push(Forwarded {
            held,
            sender,
            bytes,
            download: None,
            events,
            replies_elsewhere,
            searched: 0,
        });
    }

    fn poll(&mut self, front: &mut Front, watch: &mut Watch) {
        for mut each in std::mem::take(&mut self.forwarded) {
            match self.advance(&mut each, front, watch) {
                Ok(false) => {
                    self.forwarded.push(each);
                    continue;
                }
                Ok(true) if each.replies_elsewhere => {}
                Ok(true) => {
                    // A stream with event ids may end early, and be continued by a GET.
                    let is_cut = !front.is_over(&each.held) && each.events.last_id.is_none();
                    if watch.pending.give_up(&each.sender.route) && is_cut {
                        let why = words!(
                            "The server ended its event stream before the reply. Send the reply as a data: line, with an empty line after it.",
                            "El servidor ha cerrado su flujo de eventos antes de responder. Envía la respuesta en una línea data: seguida de una línea vacía."
                        );
                        watch.event(&each.sender, "stop", "", from_server(Some(why)));
                    }
                }
                Err(error) => Self::fail(&mut each, &error, front, watch),
            }
            front.end_stream(&each.held);
        }
        self.look(watch);
    }
}
