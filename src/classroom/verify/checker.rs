//! Sends the requests of each check, and remembers the session and the last exchange.

use super::check_shape::check_result;
use super::envelope;
use super::outline::outline;
use super::probe::{self, Answer, Responder};
use super::report::{Finding, Report, Verdict};
use super::settings::{Settings, Target};
use super::stdio_server::{StdioServer, too_large};
use crate::client::{HeaderList, Url, mcp_headers};
use crate::data::JsonSlice;
use crate::mcp::revision::{self, LAST_WITH_HANDSHAKE, STATELESS};
use crate::security::redact;
use crate::text::quoting::{clip, on_one_line};
use crate::text::words::{Words, words};
use serde_json::{Value, json};
use std::io::{self, ErrorKind};
use std::time::Instant;

/// All the checks of one server may take this many times the timeout of one reply.
const TIMEOUTS_FOR_ALL: u32 = 15;
/// A stdio server has to start first, so its first reply may take this many times as long.
const TIMEOUTS_TO_START: u32 = 4;
/// The same, for a server that may have to be compiled first.
pub const TIMEOUTS_TO_BUILD: u32 = 200;
/// In each revision, trying the items of one list may take this many times the timeout.
const TIMEOUTS_FOR_A_LIST: u32 = 2;
/// The report has a line for this many items of a list, and after that only for those at fault.
const MAX_ITEMS_SHOWN: usize = 5;

pub struct Checker<'a> {
    pub target: Target,
    pub settings: &'a Settings,
    pub session: Option<String>,
    /// The revision is `None` until the server has agreed on one.
    pub revision: Option<String>,
    /// The `Mcp-Param-…` headers of the next request.
    pub argument_headers: HeaderList,
    /// This becomes true when there is no point in sending more.
    pub has_given_up: bool,
    pub was_redirected: bool,
    pub report: Report,
    pub responder: Responder,
    /// The whole text of the latest result. `request` gives only its outline.
    pub last_result: String,
    /// Processes that are already running, to be used from the last one before any is started.
    pub spare: Vec<StdioServer>,
    child: Option<StdioServer>,
    has_answered: bool,
    silences: usize,
    next_id: u32,
    started: Instant,
    /// What was sent last, and what came back.
    pub last_exchange: [String; 2],
}

impl<'a> Checker<'a> {
    pub fn new(target: &Target, settings: &'a Settings, report: Report) -> Self {
        Self {
            target: target.clone(),
            settings,
            session: None,
            revision: None,
            argument_headers: Vec::new(),
            has_given_up: false,
            was_redirected: false,
            report,
            responder: Responder::default(),
            last_result: String::new(),
            spare: Vec::new(),
            child: None,
            has_answered: false,
            silences: 0,
            next_id: 0,
            started: Instant::now(),
            last_exchange: Default::default(),
        }
    }

    /// Runs one check and reports it. It gives the check's value if it passed.
    pub fn check<T>(
        &mut self,
        title: Words,
        test: impl FnOnce(&mut Self) -> Verdict<T>,
    ) -> Option<T> {
        let verdict = if self.has_given_up {
            Err(Finding::Skipped(words!("see the failure above", "mira el fallo de arriba")))
        } else {
            test(self)
        };
        let (value, finding) = match verdict {
            Ok(value) => (Some(value), None),
            Err(finding) => (None, Some(finding)),
        };
        let token = self.settings.token.as_deref().filter(|token| token.len() > 3);
        let [sent, got] = self.last_exchange.each_ref().map(|text| redact::without(token, text));
        let stderr: Vec<_> = self.stderr().map(|line| redact::without(token, line)).collect();
        self.report.add(title, finding, [&sent, &got], &stderr);
        value
    }

    /// Reports a finding that needs no further request.
    pub fn add(&mut self, title: Words, finding: Finding) {
        if let Some(child) = &mut self.child {
            child.stderr.clear();
        }
        self.check(title, |_| Verdict::<()>::Err(finding));
    }

    /// Tries each named item of a list, for as long as there is time.
    pub fn check_each<T>(
        &mut self,
        method: &str,
        items: &[(String, T)],
        mut test: impl FnMut(&mut Self, &T) -> Verdict,
    ) {
        let (started, mut unshown, mut faults) = (Instant::now(), 0, 0);
        for (index, (name, item)) in items.iter().enumerate() {
            let is_late = started.elapsed() > self.settings.timeout * TIMEOUTS_FOR_A_LIST;
            if is_late || faults > MAX_ITEMS_SHOWN || self.has_given_up {
                let left = items.len() - index;
                let title = words!("{method} of the last {left}", "{method} de los últimos {left}");
                let why = words!(
                    "there was no time, or too many had failed",
                    "no ha habido tiempo, o ya habían fallado demasiados"
                );
                self.add(title, Finding::Skipped(why));
                break;
            }
            let verdict = test(self, item);
            if verdict.is_ok() && index >= MAX_ITEMS_SHOWN {
                unshown += 1;
                continue;
            }
            faults += usize::from(matches!(verdict, Err(Finding::Failure(_))));
            // The test itself may have given up, and its own failure must then be shown.
            let has_given_up = std::mem::take(&mut self.has_given_up);
            self.check(Words::same(format!("{method} {name}")), |_| verdict);
            self.has_given_up = has_given_up;
        }
        if unshown > 0 {
            let title = words!("{method} of {unshown} more", "{method} de otros {unshown}");
            self.report.add(title, None, ["", ""], &[]);
        }
    }

    /// Gives the last lines that a stdio server has written to stderr since our latest request.
    pub fn stderr(&self) -> impl Iterator<Item = &String> {
        self.child.iter().flat_map(|child| &child.stderr)
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.as_mut().is_some_and(StdioServer::has_exited)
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

    /// Gives a request's result. An error in its place is a failure.
    pub fn result(&mut self, method: &str, params: Value) -> Verdict<Value> {
        self.request(method, params)?.map_err(|error| envelope::unwanted(method, &error))
    }

    /// Gives a request's result or its error, if the whole reply has the right shape.
    pub fn request(&mut self, method: &str, params: Value) -> Verdict<Result<Value, Value>> {
        let outcome = self.request_once(method, params.clone());
        // Official clients leave empty params out. If the request works with them, that is the fault.
        if params.is_null()
            && !self.is_stateless()
            && !matches!(outcome, Ok(Ok(_)))
            && !self.has_given_up
        {
            let exchange = self.last_exchange.clone();
            let needs_params = matches!(self.request_once(method, json!({})), Ok(Ok(_)));
            self.last_exchange = exchange;
            if needs_params {
                return Err(Finding::Failure(words!(
                    r#"This request works only with "params":{{}}. Accept it with no params, as official clients send it."#,
                    r#"Esta petición solo funciona con "params":{{}}. Acéptala sin params, que es como la envían los clientes oficiales."#
                )));
            }
        }
        let outcome = outcome?;
        if outcome.is_ok() {
            let revision = self.revision.as_deref().unwrap_or(LAST_WITH_HANDSHAKE.0);
            check_result(method, JsonSlice(&self.last_result), revision)?;
        }
        Ok(outcome)
    }

    fn request_once(&mut self, method: &str, params: Value) -> Verdict<Result<Value, Value>> {
        // Ids start at 0 and may be text, as official clients' do. Beginners get both cases wrong.
        let id = if self.next_id.is_multiple_of(2) {
            json!(self.next_id)
        } else {
            json!(format!("check-{}", self.next_id))
        };
        self.next_id += 1;
        let mut message = json!({ "jsonrpc": "2.0", "id": id, "method": method });
        if !params.is_null() {
            message["params"] = params;
        }
        let answer = self.post_message(message)?;
        self.session = self.session.take().or(answer.session.clone());
        let outcome = envelope::check(&answer, &id, self.revision.is_some())?;
        Ok(outcome.map(|result| {
            result.0.clone_into(&mut self.last_result);
            outline(result)
        }))
    }

    pub fn post_message(&mut self, mut message: Value) -> Verdict<Answer> {
        if self.is_stateless() {
            message["params"]["_meta"] = revision::metadata(&client_info(), &self.capabilities());
        }
        let Some(url) = self.url() else { return self.write_line(&message) };
        let request = message["method"].as_str().map(|method| (method, &message["params"]));
        let headers = [self.headers(request), std::mem::take(&mut self.argument_headers)].concat();
        let answer = self.send(&url, "POST", &headers, &message.to_string())?;
        let Some(new_url) = answer.redirect.clone().filter(|_| !self.was_redirected) else {
            return Ok(answer);
        };
        (self.target, self.was_redirected) = (Target::Http(new_url.clone()), true);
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
    ) -> Verdict<Answer> {
        let answer =
            probe::send(url, (method, headers, body), self.settings.timeout, &mut self.responder);
        let got = match &answer {
            Ok(answer) => format!("HTTP {} {}", answer.status, excerpt_of(&answer.body)),
            Err(error) => error.to_string(),
        };
        self.last_exchange = [format!("{method} {} {body}", url.path), got];
        self.check_time()?;
        self.has_answered |= answer.is_ok();
        answer.map_err(|error| self.explain(&error))
    }

    /// Sends a message to a stdio server, and gives its reply in the form that HTTP would.
    fn write_line(&mut self, message: &Value) -> Verdict<Answer> {
        self.last_exchange = [message.to_string(), String::new()];
        let mut patience = self.settings.timeout;
        // Nothing more can be checked after any failure below.
        self.has_given_up = true;
        if let (None, Target::Stdio(launch)) = (&self.child, &self.target) {
            let start = || StdioServer::start(launch, self.settings.token.as_deref());
            self.child = Some(self.spare.pop().map_or_else(start, Ok).map_err(Finding::Failure)?);
            patience *= if launch.may_build() { TIMEOUTS_TO_BUILD } else { TIMEOUTS_TO_START };
        }
        let (child, sent_at) = (self.child.as_mut().expect("it was just started"), Instant::now());
        let is_first = !child.has_answered;
        if !is_first {
            child.stderr.clear();
        }
        child.send(&message.to_string());
        let answer = match message.get("id") {
            Some(_) => {
                let body =
                    child.receive(patience, &mut self.responder).map_err(Finding::Failure)?;
                Answer::from_stdio(200, body)
            }
            None => Answer::from_stdio(202, String::new()),
        };
        // The time that a server takes to start does not count.
        if is_first {
            self.started += sent_at.elapsed();
        }
        self.last_exchange[1] = excerpt_of(&answer.body);
        self.has_given_up = false;
        self.check_time()?;
        Ok(answer)
    }

    /// Ends the session, or the child process.
    pub fn end_connection(&mut self) {
        if let (Some(url), Some(_), false) = (self.url(), &self.session, self.has_given_up) {
            let request = ("DELETE", &self.headers(None), "");
            let _ = probe::send(&url, request, self.settings.timeout, &mut Responder::default());
        }
        (self.session, self.responder.stream) = (None, None);
        if let Some(mut child) = self.child.take() {
            child.close();
            let title = words!("only MCP messages on stdout", "solo mensajes MCP en stdout");
            self.report.add(title, child.check_stdout().err(), ["", ""], &[]);
        }
    }

    /// Ends the child process and reports nothing. This follows a request for a revision that the
    /// server turned out not to have.
    pub fn forget_connection(&mut self) {
        (self.child, self.has_given_up) = (None, false);
    }

    pub fn finish(self) -> Report {
        self.report.finish();
        self.report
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
            self.silences += 1;
        }
        // A server that has never answered costs one timeout, so that it does not delay a class.
        let allowed_silences = usize::from(self.has_answered);
        self.has_given_up = self.silences > allowed_silences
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

pub fn client_info() -> Value {
    json!({ "name": "mcp-aula-verify", "version": crate::VERSION })
}

/// A body may be huge, so it is clipped first.
fn excerpt_of(body: &str) -> String {
    on_one_line(&clip(body, 5000), usize::MAX)
}
