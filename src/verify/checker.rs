//! Runs one check at a time, and remembers the session and the last exchange.

use super::envelope;
use super::probe::{self, Answer, PATIENCE};
use super::report::{Finding, Language, Report, Verdict, Words, words};
use crate::client::{Url, mcp_headers};
use crate::mcp::revision::{self, STATELESS};
use crate::security::redact;
use serde_json::{Value, json};
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

/// So that a slow server with endless lists does not hold the student.
const TIME_FOR_ALL: Duration = Duration::from_secs(30);

pub struct Checker {
    pub url: Url,
    pub token: Option<String>,
    pub session: Option<String>,
    /// The revision is `None` until the client and the server have agreed on one.
    pub revision: Option<String>,
    /// Set once there is no point in sending more.
    pub has_given_up: bool,
    silences: usize,
    next_id: u32,
    started: Instant,
    last_exchange: [String; 2],
    report: Report,
}

impl Checker {
    pub fn new(url: &Url, token: Option<String>, language: Language, print: fn(&str)) -> Self {
        let (report, shown) =
            (Report::new(language, print), format!("http://{}{}", url.authority, url.path));
        report.say(words!("Checking {shown}", "Comprobando {shown}"));
        let (session, revision, has_given_up, silences, next_id, last_exchange) =
            Default::default();
        Self {
            url: url.clone(),
            token,
            session,
            revision,
            has_given_up,
            silences,
            next_id,
            started: Instant::now(),
            last_exchange,
            report,
        }
    }

    /// Gives the check's value if it passed.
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
        let (value, finding) =
            verdict.map_or_else(|finding| (None, Some(finding)), |value| (Some(value), None));
        let [sent, got] = self.last_exchange.each_ref().map(|text| {
            redact::without(self.token.as_deref().filter(|token| token.len() > 3), text)
        });
        self.report.add(title, finding, [&sent, &got]);
        value
    }

    pub fn is_stateless(&self) -> bool {
        self.revision.as_deref() == Some(STATELESS.0)
    }

    /// A request's result. An error in its place is a failure.
    pub fn result(&mut self, method: &str, params: Value) -> Verdict<Value> {
        self.request(method, params)?.map_err(|error| envelope::unwanted(method, &error))
    }

    /// A request's result or its error, in a good envelope.
    pub fn request(&mut self, method: &str, params: Value) -> Verdict<Result<Value, Value>> {
        // Ids start at 0 and may be text, as official clients' do, since beginners trip on both.
        let id = if self.next_id % 2 == 0 {
            json!(self.next_id)
        } else {
            json!(format!("check-{}", self.next_id))
        };
        self.next_id += 1;
        let answer = self.post_message(
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }),
        )?;
        self.session = self.session.take().or(answer.session.clone());
        envelope::check(&answer, &id, self.revision.is_some())
    }

    pub fn post_message(&mut self, mut message: Value) -> Verdict<Answer> {
        if self.is_stateless() {
            message["params"]["_meta"] = revision::metadata(&client_info(), &json!({}));
        }
        let request = message["method"].as_str().map(|method| (method, &message["params"]));
        self.send("POST", &self.headers(request), &message.to_string())
    }

    pub fn headers(&self, request: Option<(&str, &Value)>) -> Vec<(&'static str, String)> {
        mcp_headers(
            self.token.as_deref(),
            self.session.as_deref(),
            self.revision.as_deref(),
            request,
        )
    }

    pub fn send(
        &mut self,
        method: &str,
        headers: &[(&str, String)],
        body: &str,
    ) -> Verdict<Answer> {
        self.send_to(&self.url.clone(), method, headers, body)
    }

    pub fn send_to(
        &mut self,
        url: &Url,
        method: &str,
        headers: &[(&str, String)],
        body: &str,
    ) -> Verdict<Answer> {
        let answer = probe::send(url, method, headers, body, method == "POST");
        let got = answer.as_ref().map_or_else(ToString::to_string, |answer| {
            format!(
                "HTTP {} {}",
                answer.status,
                answer.body.split_whitespace().take(1000).collect::<Vec<_>>().join(" ")
            )
        });
        self.last_exchange = [format!("{method} {} {body}", url.path), got];
        if self.started.elapsed() > TIME_FOR_ALL {
            self.has_given_up = true;
            return Err(Finding::Failure(words!(
                "The server is too slow to check. Answer sooner.",
                "El servidor es demasiado lento para comprobarlo. Responde antes."
            )));
        }
        answer.map_err(|error| self.explain(&error))
    }

    /// Says whether nothing failed.
    pub fn finish(self) -> bool {
        if self.session.is_some() && !self.has_given_up {
            let _ = probe::send(&self.url, "DELETE", &self.headers(None), "", false);
        }
        self.report.finish()
    }

    fn explain(&mut self, error: &io::Error) -> Finding {
        let seconds = PATIENCE.as_secs();
        self.silences += usize::from(error.kind() == ErrorKind::TimedOut);
        self.has_given_up = self.silences > 1 || error.kind() == ErrorKind::ConnectionRefused;
        Finding::Failure(match error.kind() {
            ErrorKind::ConnectionRefused => words!(
                "Nothing is listening there. Start the server and check the port, or see whether the last request crashed it.",
                "Ahí no escucha nadie. Arranca el servidor y revisa el puerto, o mira si la última petición lo ha tumbado."
            ),
            ErrorKind::TimedOut => words!(
                "No whole reply came in {seconds} s. Answer every request, and end the reply.",
                "No ha llegado una respuesta completa en {seconds} s. Responde a cada petición y termina la respuesta."
            ),
            ErrorKind::InvalidData => {
                words!("Send the reply as UTF-8.", "Envía la respuesta en UTF-8.")
            }
            _ => words!(
                "No whole HTTP reply came. Check the URL, and look for a crash in the server's terminal.",
                "No ha llegado una respuesta HTTP completa. Revisa la URL y busca un error en la terminal del servidor."
            ),
        })
    }
}

pub fn client_info() -> Value {
    json!({ "name": "mcp-aula-verify", "version": crate::VERSION })
}
