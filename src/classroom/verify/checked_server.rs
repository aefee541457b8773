//! The server that is being checked: sends it messages over HTTP or stdio, and decides when to give up.

use super::forms::{self, Forms};
use super::probe::{self, RawReply, no_http_reply};
use super::report::{Finding, Verdict};
use super::settings::{Settings, Target};
use super::stdio_server::StdioServer;
use crate::client::{HeaderList, HttpExchange, Url, client_info, mcp_headers};
use crate::mcp::revision::{self, STATELESS};
use crate::text::quoting::{clip, on_one_line};
use crate::text::words::words;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::rc::Rc;
use std::time::Instant;

pub const CLIENT_NAME: &str = "mcp-aula-verify";
/// All the checks of one server may take this many times the timeout of one reply.
const TIMEOUTS_FOR_ALL: u32 = 15;
/// A stdio server has to start first, so its first reply may take this many times as long.
const TIMEOUTS_TO_START: u32 = 4;
/// A server that may have to be compiled first gets this many timeouts for its first reply.
pub const TIMEOUTS_TO_BUILD: u32 = 200;

pub struct CheckedServer<'a> {
    pub target: Target,
    settings: &'a Settings,
    pub session: Option<String>,
    /// The revision is `None` until the server has agreed on one.
    pub revision: Option<String>,
    /// The `Mcp-Param-…` headers of the next request.
    pub argument_headers: HeaderList,
    /// This becomes true when there is no point in sending more.
    pub has_given_up: bool,
    pub was_redirected: bool,
    pub forms: Rc<RefCell<Forms>>,
    /// What was sent last, and what came back.
    pub last_exchange: [String; 2],
    /// The whole text of the latest result. `request` gives only its outline.
    pub last_result: String,
    pub next_id: u32,
    pub process: Option<StdioServer>,
    /// Processes that are already running. Each connection takes the last one, if any is left.
    spare: Vec<StdioServer>,
    /// The session's GET stream, on which some servers send their questions.
    stream: Option<HttpExchange>,
    has_answered: bool,
    timeouts: usize,
    started: Instant,
}

impl<'a> CheckedServer<'a> {
    pub fn new(target: &Target, settings: &'a Settings, spare: Vec<StdioServer>) -> Self {
        Self {
            target: target.clone(),
            settings,
            session: None,
            revision: None,
            argument_headers: Vec::new(),
            has_given_up: false,
            was_redirected: false,
            forms: Rc::default(),
            last_exchange: Default::default(),
            last_result: String::new(),
            next_id: 0,
            process: None,
            spare,
            stream: None,
            has_answered: false,
            timeouts: 0,
            started: Instant::now(),
        }
    }

    /// Gives the last lines that a stdio server has written to stderr since our latest request.
    pub fn stderr(&self) -> impl Iterator<Item = &String> {
        self.process.iter().flat_map(|process| &process.stderr)
    }

    pub fn has_exited(&mut self) -> bool {
        self.process.as_mut().is_some_and(StdioServer::has_exited)
    }

    /// We declare apps, so that the server names its pages. We declare forms only to call a tool.
    pub fn capabilities(&self) -> Value {
        let mut capabilities = json!({ "extensions": crate::protocol::apps::declaration() });
        if !self.settings.calls.is_empty() {
            capabilities["elicitation"] = json!({});
        }
        capabilities
    }

    pub fn is_stateless(&self) -> bool {
        self.revision.as_deref() == Some(STATELESS.0)
    }

    pub fn url(&self) -> Option<Url> {
        match &self.target {
            Target::Http(url) => Some(url.clone()),
            Target::Stdio(_) => None,
        }
    }

    pub fn post_message(&mut self, mut message: Value) -> Verdict<RawReply> {
        if self.is_stateless() {
            message["params"]["_meta"] =
                revision::metadata(&client_info(CLIENT_NAME), &self.capabilities());
        }
        let Some(url) = self.url() else { return self.write_line(&message) };
        let request = message["method"].as_str().map(|method| (method, &message["params"]));
        let headers = [self.headers(request), std::mem::take(&mut self.argument_headers)].concat();
        let reply = self.send(&url, "POST", &headers, &message.to_string())?;
        if self.was_redirected {
            return Ok(reply);
        }
        let Some(new_url) = reply.redirect.clone() else { return Ok(reply) };
        self.target = Target::Http(new_url.clone());
        self.was_redirected = true;
        self.send(&new_url, "POST", &headers, &message.to_string())
    }

    pub fn headers(&self, request: Option<(&str, &Value)>) -> HeaderList {
        mcp_headers(
            self.settings.token.as_deref(),
            self.session.as_deref(),
            self.revision.as_deref(),
            request,
        )
    }

    pub fn send(
        &mut self,
        url: &Url,
        method: &str,
        headers: &HeaderList,
        body: &str,
    ) -> Verdict<RawReply> {
        let timeout = self.settings.timeout;
        let reply = if method == "POST" {
            let mut answerer = forms::answerer(&self.forms);
            probe::post(url, headers, body, timeout, &mut self.stream, &mut answerer)
        } else {
            probe::without_body(url, method, headers, timeout)
        };
        let got = match &reply {
            Ok(reply) => format!("HTTP {} {}", reply.status, excerpt_of(&reply.body)),
            Err(error) => error.to_string(),
        };
        self.last_exchange = [format!("{method} {} {body}", url.path), got];
        self.check_time()?;
        self.has_answered |= reply.is_ok();
        reply.map_err(|error| self.explain(&error))
    }

    /// Sends a message to a stdio server, and gives its reply in the form that HTTP would.
    fn write_line(&mut self, message: &Value) -> Verdict<RawReply> {
        self.last_exchange = [message.to_string(), String::new()];
        let mut timeout = self.settings.timeout;
        // Nothing more can be checked after any failure below.
        self.has_given_up = true;
        if let (None, Target::Stdio(launch)) = (&self.process, &self.target) {
            let start = || StdioServer::start(launch, self.settings.token.as_deref());
            self.process = Some(self.spare.pop().map_or_else(start, Ok).map_err(Finding::Failure)?);
            timeout *= if launch.may_build() { TIMEOUTS_TO_BUILD } else { TIMEOUTS_TO_START };
        }
        let process = self.process.as_mut().expect("it was just started");
        let sent_at = Instant::now();
        let is_first = !process.has_answered;
        if !is_first {
            process.stderr.clear();
        }
        process.send(message.to_string().as_bytes());
        let reply = match message.get("id") {
            Some(_) => {
                let body = process
                    .receive(timeout, &mut forms::answerer(&self.forms))
                    .map_err(Finding::Failure)?;
                RawReply::from_stdio(200, body)
            }
            None => RawReply::from_stdio(202, String::new()),
        };
        // The time that a server takes to start does not count towards the limit for all checks.
        if is_first {
            self.started += sent_at.elapsed();
        }
        self.last_exchange[1] = excerpt_of(&reply.body);
        self.has_given_up = false;
        self.check_time()?;
        Ok(reply)
    }

    /// Opens the session's GET stream, because some servers ask their questions there.
    pub fn listen(&mut self) {
        let deadline = Instant::now() + self.settings.timeout;
        if self.session.is_some()
            && let Some(url) = self.url()
            && let Ok(mut stream) =
                HttpExchange::start(&url, "GET", self.headers(None), b"", deadline)
        {
            let _ = stream.response.wait_for_status(deadline);
            self.stream = Some(stream);
        }
    }

    /// Ends the session. For a stdio server, it closes the process and gives it back.
    pub fn disconnect(&mut self) -> Option<StdioServer> {
        if self.session.is_some()
            && !self.has_given_up
            && let Some(url) = self.url()
        {
            let _ = probe::without_body(&url, "DELETE", &self.headers(None), self.settings.timeout);
        }
        self.session = None;
        self.stream = None;
        let mut process = self.process.take()?;
        process.close();
        Some(process)
    }

    fn check_time(&mut self) -> Verdict {
        if self.started.elapsed() < self.settings.timeout * TIMEOUTS_FOR_ALL {
            return Ok(());
        }
        self.has_given_up = true;
        Err(Finding::Failure(words!(
            "The server is too slow to check. Answer sooner, or give a longer --timeout.",
            "El servidor es demasiado lento para comprobarlo. Responde antes o da un --timeout mayor."
        )))
    }

    fn explain(&mut self, error: &io::Error) -> Finding {
        if error.kind() == ErrorKind::TimedOut {
            self.timeouts += 1;
        }
        // A server that has never answered costs one timeout, so that it does not delay a class.
        let allowed_timeouts = usize::from(self.has_answered);
        self.has_given_up = self.timeouts > allowed_timeouts
            || matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::FileTooLarge);
        let seconds = self.settings.timeout.as_secs();
        Finding::Failure(match error.kind() {
            ErrorKind::TimedOut => words!(
                "No whole reply came in {seconds} s. Answer every request, and end the reply. If the server is only slow, give a longer --timeout.",
                "No ha llegado una respuesta completa en {seconds} s. Responde a cada petición y termina la respuesta. Si el servidor solo es lento, da un --timeout mayor."
            ),
            _ => no_http_reply(error),
        })
    }
}

/// Gives the start of a body on one line, for the report.
fn excerpt_of(body: &str) -> String {
    on_one_line(&clip(body, 5000), usize::MAX)
}
