//! Puts each message in the diagram, and matches each reply with its request.

use super::clients::{Clients, Identity};
use super::faults::{self, Checks, Question};
use crate::classroom::verify::outline::outline_of;
use crate::classroom::verify::probe::Answer;
use crate::data::JsonSlice;
use crate::explorer::{Exchange, Relayed, Trace, summary_of};
use crate::mcp::{MessageKind, Summary};
use crate::text::encoding::{one_or_many, to_json};
use crate::text::quoting::{clip, printable};
use crate::text::words::{Words, words};
use crate::transport::http::{Headers, Refusal, Request};
use serde_json::{Value, json};
use std::collections::{BTreeSet, VecDeque};
use std::net::{IpAddr, Ipv4Addr};
use std::time::{Duration, Instant};

const MAX_AWAITED: usize = 1000;
/// The diagram shows this much of the end of what a server printed, since a traceback ends with its cause.
const MAX_OUTPUT_BYTES: usize = 8000;
const LONG_SILENCE: Duration = Duration::from_secs(10);

pub struct Watch {
    pub trace: Trace,
    /// Why an HTTP server cannot answer now, if it cannot. Each copy of a stdio server has its own.
    pub trouble: Option<Words>,
    /// The page shakes hands again when `starts` grows, and reads the lists again when `changes` does.
    pub starts: u64,
    pub changes: u64,
    /// Every copy of a stdio server is restarted when this grows.
    pub restarts: u64,
    /// How many copies of a stdio server have been given a number.
    pub copies: usize,
    pub clients: Clients,
    pub moved_at: Instant,
    pub page_seen_at: Option<Instant>,
    pub target: String,
    awaited: VecDeque<Awaited>,
    checks: Checks,
    /// The faults that the page's own requests have met. Each is shown only once.
    background_faults: BTreeSet<String>,
}

/// The client that a message comes from or goes to.
#[derive(Clone)]
pub struct Sender {
    /// A reply is matched only with requests of the same route, since clients use the same ids.
    pub route: String,
    pub identity: Identity,
    pub copy: Option<usize>,
    pub session: Option<String>,
    pub revision: Option<String>,
    /// The status line and headers of the server's response, once they have come.
    pub reply_head: String,
    /// The page reads the server's lists in the background. That is shown only if it goes wrong.
    pub is_background: bool,
    address: IpAddr,
    line: [String; 2],
    head: String,
}

#[derive(Clone)]
struct Awaited {
    sender: Sender,
    question: Question,
    sent_at: Instant,
    /// This is true once we no longer count on a reply: it was cancelled, is late, or was faulty.
    is_overdue: bool,
    /// The request itself, if it is not in the diagram yet.
    unshown: Option<Vec<u8>>,
}

impl Awaited {
    /// A subscription's reply comes only when it ends, so it is never due.
    fn is_due(&self) -> bool {
        !self.is_overdue && self.question.method != "subscriptions/listen"
    }
}

impl Sender {
    pub fn of(request: &Request) -> Self {
        let header = |name| request.header(name).map(str::to_owned);
        Self {
            route: request.channel.to_string(),
            identity: Identity { key: origin_of(request), name: None },
            copy: None,
            session: header("Mcp-Session-Id"),
            revision: header("MCP-Protocol-Version"),
            reply_head: String::new(),
            is_background: header("X-Explorer-Background").is_some(),
            address: request.peer.ip(),
            line: [request.method.clone(), request.path.clone()],
            head: request.headers.text.clone(),
        }
    }

    /// Stands for the client of an event that no client caused.
    pub fn nobody() -> Self {
        let request = Request::new("", "", Headers::new(), ((Ipv4Addr::LOCALHOST, 0).into(), 0));
        Self { identity: Identity::default(), ..Self::of(&request) }
    }

    pub fn on_stdin() -> Self {
        let line = ["stdin".to_owned(), String::new()];
        Self { identity: Identity { key: "stdin".to_owned(), name: None }, line, ..Self::nobody() }
    }
}

impl Watch {
    pub fn new(target: String) -> Self {
        Self {
            trace: Trace::default(),
            trouble: None,
            starts: 0,
            changes: 0,
            restarts: 0,
            copies: 0,
            clients: Clients::default(),
            background_faults: BTreeSet::new(),
            moved_at: Instant::now(),
            page_seen_at: None,
            target,
            awaited: VecDeque::new(),
            checks: Checks::default(),
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.awaited.iter().any(Awaited::is_due)
    }

    pub fn is_awaited(&self, route: &str) -> bool {
        self.awaited.iter().any(|awaited| awaited.sender.route == route)
    }

    pub fn client_sent(&mut self, sender: &Sender, body: &[u8]) {
        let message: Value = serde_json::from_slice(body).unwrap_or_default();
        if message["method"] == "notifications/cancelled" {
            let id = &message["params"]["requestId"];
            for awaited in &mut self.awaited {
                awaited.is_overdue |=
                    awaited.question.id == *id && awaited.sender.session == sender.session;
            }
        }
        if !sender.is_background {
            self.show_request(sender, body);
        }
        let items = one_or_many(&message);
        for item in items.iter().filter(|item| !body.is_empty() && faults::needs_reply(item)) {
            if self.awaited.len() == MAX_AWAITED {
                self.awaited.pop_front();
            }
            self.awaited.push_back(Awaited {
                sender: sender.clone(),
                question: Question::of(item, sender.revision.as_deref()),
                sent_at: Instant::now(),
                is_overdue: false,
                unshown: sender.is_background.then(|| body.to_vec()),
            });
        }
        self.moved_at = Instant::now();
    }

    /// Shows one message of the server's, with whatever is wrong with it.
    pub fn server_sent(&mut self, sender: &Sender, answer: &Answer) {
        self.server_sent_after("", sender, answer, &outline_of(answer.body.as_bytes()));
    }

    /// Does the same for a server that printed `stderr` just before. `message` is the answer's outline.
    pub fn server_sent_after(
        &mut self,
        stderr: &str,
        sender: &Sender,
        answer: &Answer,
        message: &Value,
    ) {
        let body = answer.body.as_bytes();
        let mut summary = summary_of(&to_json(message));
        let (mut sender, mut duration, mut fault) = (sender.clone(), Duration::ZERO, None);
        let mut request_id = None;
        if message.get("method").is_some() {
            self.changes += u64::from(summary.method.ends_with("/list_changed"));
            fault = faults::of_server_call(&to_json(message));
        } else if let Value::Array(batch) = message {
            for (item, whole) in batch.iter().zip(JsonSlice(answer.body.trim()).items()) {
                summary.error = summary.error.or(summary_of(&to_json(item)).error);
                summary.is_tool_error |= item["result"]["isError"] == true;
                let Some(awaited) = self.take_awaited(&sender.route, &item["id"]) else { continue };
                let part = Answer::from_stdio(answer.status, whole.0.to_owned());
                fault = fault.or(self.checks.of_reply(&awaited.question, &part, &sender.route));
            }
        } else if let Some(awaited) = self.take_awaited(&sender.route, &message["id"]) {
            fault = self.checks.of_reply(&awaited.question, answer, &sender.route);
            sender = Sender { reply_head: sender.reply_head, ..awaited.sender };
            let is_news = fault.as_ref().is_some_and(|fault| {
                self.background_faults.len() < MAX_AWAITED
                    && self.background_faults.insert(fault.0.clone())
            });
            sender.is_background &= !is_news;
            if let Some(request) = awaited.unshown.filter(|_| !sender.is_background) {
                self.show_request(&sender, &request);
            }
            request_id = Some(clip(&awaited.question.id.to_string(), 200));
            (summary.kind, summary.method) = (MessageKind::Answer, awaited.question.method);
            duration = awaited.sent_at.elapsed();
        } else {
            summary.kind = MessageKind::Answer;
            fault = faults::of_unasked_reply(answer, sender.line[0] == "POST");
        }
        self.moved_at = Instant::now();
        if sender.is_background && message.get("method").is_none() {
            return;
        }
        let has_failed = summary.error.is_some() || summary.is_tool_error;
        let relayed = match faults::why_normal(&sender.line[0], &summary, answer.status) {
            Some(why) if fault.is_none() => remark(why),
            _ => Relayed {
                cause: (has_failed && !stderr.is_empty()).then(|| stderr.to_owned()),
                ..from_server(fault)
            },
        };
        let status = if sender.reply_head.is_empty() { 0 } else { answer.status };
        self.show(&sender, summary, body, status, duration, Relayed { request_id, ..relayed });
    }

    /// Shows something that is not a message, such as a crash or lines on stderr.
    pub fn event(&mut self, sender: &Sender, name: &str, text: &str, relayed: Relayed) {
        let (kind, method) = (MessageKind::Event, name.to_owned());
        let summary = Summary { kind, method, ..Summary::default() };
        let start = (text.len().saturating_sub(MAX_OUTPUT_BYTES)..)
            .find(|&at| text.is_char_boundary(at))
            .unwrap_or(0);
        let end = [if start > 0 { "…" } else { "" }, &text[start..]].concat();
        self.show(sender, summary, end.as_bytes(), 0, Duration::ZERO, relayed);
    }

    pub fn refused(&mut self, sender: &Sender, refusal: &Refusal) {
        let status = refusal.status;
        let why = words!(
            "mcp-aula refused a request with HTTP {status}, and did not pass it on.",
            "mcp-aula ha rechazado una petición con HTTP {status} y no la ha reenviado."
        );
        // The page gets the cause with its code, so that it can translate it.
        let cause = json!({ "message": refusal.cause.text(), "explanation": refusal.cause });
        self.event(sender, "refused", &cause.to_string(), from_server(Some(why)));
    }

    /// Stops waiting for the replies on a route, and says whether any was still due.
    pub fn give_up(&mut self, route: &str) -> bool {
        let mut was_due = false;
        while let Some(index) = self.awaited.iter().position(|each| each.sender.route == route) {
            let Some(awaited) = self.awaited.remove(index) else { break };
            was_due |= !awaited.is_overdue;
        }
        was_due
    }

    /// Says so, once, when a request has had no reply for a long time.
    pub fn note_silences(&mut self) {
        let is_late =
            |awaited: &&mut Awaited| awaited.is_due() && awaited.sent_at.elapsed() > LONG_SILENCE;
        let Some(awaited) = self.awaited.iter_mut().find(is_late) else { return };
        awaited.is_overdue = true;
        let (sender, unshown) = (awaited.sender.clone(), awaited.unshown.take());
        let (method, seconds) = (clip(&awaited.question.method, 60), LONG_SILENCE.as_secs());
        if let Some(request) = unshown {
            self.show_request(&sender, &request);
        }
        let note = words!(
            "{method} has had no reply for {seconds} s. Unless it is just slow, look for a loop or a wait that never ends. Code that writes to stdout itself must end each reply with a line break, and flush.",
            "{method} lleva {seconds} s sin respuesta. Si no es solo lentitud, busca un bucle o una espera que no termina. Si tu código escribe en stdout, debe terminar cada respuesta con un salto de línea y hacer flush."
        );
        self.event(&sender, "silence", "", remark(note));
    }

    /// Finds the request that a reply answers. A reply with a wrong id is taken to be for the only
    /// request that it can be for. That request stays, in case its real reply is still to come.
    fn take_awaited(&mut self, route: &str, id: &Value) -> Option<Awaited> {
        let is_it = |awaited: &Awaited| awaited.sender.route == route && awaited.question.id == *id;
        if let Some(index) = self.awaited.iter().position(is_it) {
            return self.awaited.remove(index);
        }
        let mut due =
            self.awaited.iter_mut().filter(|each| each.sender.route == route && !each.is_overdue);
        let only = due.next().filter(|_| due.next().is_none())?;
        only.is_overdue = true;
        let unshown = only.unshown.take();
        Some(Awaited { unshown, ..only.clone() })
    }

    fn show_request(&mut self, sender: &Sender, body: &[u8]) {
        let mut summary = Summary { is_question: false, ..summary_of(body) };
        if summary.kind == MessageKind::Http {
            summary.method = sender.line[0].clone();
        }
        self.show(sender, summary, body, 0, Duration::ZERO, Relayed::default());
    }

    fn show(
        &mut self,
        sender: &Sender,
        summary: Summary,
        body: &[u8],
        status: u16,
        duration: Duration,
        relayed: Relayed,
    ) {
        if let Some([english, _]) = relayed.remark.as_ref().filter(|_| relayed.is_fault) {
            log::warn!("{}", printable(format!("{}: {english}", clip(&summary.method, 60))));
        }
        let (body, nothing) = ((body, body.len()), (&[][..], 0));
        self.trace.record(Exchange {
            channel: 0,
            address: sender.address,
            session: sender.session.as_deref(),
            user: None,
            line: [&sender.line[0], &sender.line[1]],
            request_head: sender.head.as_bytes(),
            reply_head: sender.reply_head.as_bytes(),
            bodies: if relayed.is_from_server { [nothing, body] } else { [body, nothing] },
            summary: Summary { client: sender.identity.name.clone(), ..summary },
            status,
            is_stream: false,
            duration,
            is_private: false,
            relayed: Some(Relayed {
                client_key: sender.identity.key.clone(),
                process: sender.copy,
                ..relayed
            }),
        });
    }
}

/// Gives all that tells one client from another before it has said its name.
pub fn origin_of(request: &Request) -> String {
    // A client may reach `localhost` by either of its two addresses.
    let address = Some(request.peer.ip()).filter(|address| !address.is_loopback());
    format!("{address:?} {:?} {}", tab_of(request).or(request.header("User-Agent")), request.query)
}

pub fn tab_of(request: &Request) -> Option<&str> {
    request.header("X-Explorer-Tab").or(request.header("X-Explorer-Background"))
}

pub fn from_server(fault: Option<Words>) -> Relayed {
    let remark = fault.map(|Words(english, spanish)| [english, spanish]);
    Relayed { is_from_server: true, is_fault: remark.is_some(), remark, ..Relayed::default() }
}

/// Makes a remark that is not a fault.
pub fn remark(words: Words) -> Relayed {
    Relayed { is_fault: false, ..from_server(Some(words)) }
}
