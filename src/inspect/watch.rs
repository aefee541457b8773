//! Puts each message in the diagram, and matches each reply with its request.

use super::faults::{self, Checks, Question};
use crate::data::Cell;
use crate::explorer::{Exchange, Relayed, Trace, summary_of};
use crate::mcp::{MessageKind, Summary};
use crate::text::encoding::to_json;
use crate::text::quoting::{clip, printable};
use crate::text::words::{Words, words};
use crate::transport::http::{Headers, Refusal, Request};
use crate::verify::outline::outline_of;
use crate::verify::probe::Answer;
use serde_json::Value;
use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr};
use std::time::{Duration, Instant};

const MAX_AWAITED: usize = 1000;
const LONG_SILENCE: Duration = Duration::from_secs(10);

pub struct Watch {
    pub trace: Trace,
    /// Why the server cannot answer now, if it cannot.
    pub trouble: Option<Words>,
    /// The page shakes hands again when `starts` grows, and reads the lists again when `changes` does.
    pub starts: u64,
    pub changes: u64,
    pub moved_at: Instant,
    pub page_seen_at: Option<Instant>,
    pub target: String,
    awaited: VecDeque<Awaited>,
    checks: Checks,
}

/// The client that a message comes from or goes to.
#[derive(Clone)]
pub struct Sender {
    /// A reply is matched only with requests of the same route, since clients use the same ids.
    pub route: String,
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
        Self::of(&Request::new("", "", Headers::new(), ((Ipv4Addr::LOCALHOST, 0).into(), 0)))
    }

    pub fn on_route(self, route: &str, session: Option<String>) -> Self {
        Self { route: route.to_owned(), session, ..self }
    }

    pub fn on_stdin() -> Self {
        let line = ["stdin".to_owned(), String::new()];
        Self { session: Some("stdio".to_owned()), line, ..Self::nobody() }
    }
}

impl Watch {
    pub fn new(target: String) -> Self {
        Self {
            trace: Trace::default(),
            trouble: None,
            starts: 0,
            changes: 0,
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
        // The reply to `initialize` names the session, and so the lifeline that both belong on.
        let is_held_back =
            sender.is_background || message["method"] == "initialize" && sender.session.is_none();
        if !is_held_back {
            self.show_request(sender, body);
        }
        let items = message.as_array().map_or(std::slice::from_ref(&message), Vec::as_slice);
        for item in items.iter().filter(|item| !body.is_empty() && faults::needs_reply(item)) {
            if self.awaited.len() == MAX_AWAITED {
                self.awaited.pop_front();
            }
            self.awaited.push_back(Awaited {
                sender: sender.clone(),
                question: Question::of(item, sender.revision.as_deref()),
                sent_at: Instant::now(),
                is_overdue: false,
                unshown: is_held_back.then(|| body.to_vec()),
            });
        }
        self.moved_at = Instant::now();
    }

    /// Shows one message of the server's, with whatever is wrong with it.
    pub fn server_sent(&mut self, sender: &Sender, answer: &Answer) {
        let body = answer.body.as_bytes();
        let message = outline_of(body);
        let mut summary = summary_of(&to_json(&message));
        let (mut sender, mut duration, mut fault) = (sender.clone(), Duration::ZERO, None);
        if message.get("method").is_some() {
            self.changes += u64::from(summary.method.ends_with("/list_changed"));
            fault = faults::of_server_call(&to_json(&message));
        } else if let Value::Array(batch) = &message {
            for (item, whole) in batch.iter().zip(Cell(answer.body.trim()).items()) {
                let Some(awaited) = self.take_awaited(&sender.route, &item["id"]) else { continue };
                let part = Answer::from_stdio(answer.status, whole.0.to_owned());
                summary.error = summary.error.or(summary_of(&to_json(item)).error);
                summary.is_tool_error |= item["result"]["isError"] == true;
                fault = fault.or(self.checks.of_reply(&awaited.question, &part, &sender.route));
            }
        } else if let Some(mut awaited) = self.take_awaited(&sender.route, &message["id"]) {
            fault = self.checks.of_reply(&awaited.question, answer, &sender.route);
            awaited.sender.session = sender.session.clone();
            sender = Sender { reply_head: sender.reply_head, ..awaited.sender.clone() };
            sender.is_background &= fault.is_none();
            if let Some(request) = awaited.unshown.filter(|_| !sender.is_background) {
                self.show_request(&sender, &request);
            }
            (summary.kind, summary.method) = (MessageKind::Answer, awaited.question.method);
            duration = awaited.sent_at.elapsed();
        } else {
            summary.kind = MessageKind::Answer;
            fault = faults::of_unasked_reply(answer, sender.line[0] == "POST");
        }
        summary.client = None;
        self.moved_at = Instant::now();
        if !sender.is_background || message.get("method").is_some() {
            let status = if sender.reply_head.is_empty() { 0 } else { answer.status };
            self.show(&sender, summary, body, status, duration, from_server(fault));
        }
    }

    /// Shows something that is not a message, such as a crash or lines on stderr.
    pub fn event(&mut self, sender: &Sender, name: &str, text: &str, relayed: Relayed) {
        let (kind, method) = (MessageKind::Event, name.to_owned());
        let summary = Summary { kind, method, ..Summary::default() };
        self.show(sender, summary, text.as_bytes(), 0, Duration::ZERO, relayed);
    }

    pub fn refused(&mut self, sender: &Sender, refusal: &Refusal) {
        let status = refusal.status;
        let why = words!(
            "mcp-aula refused a request with HTTP {status}, and did not pass it on.",
            "mcp-aula ha rechazado una petición con HTTP {status} y no la ha reenviado."
        );
        self.event(sender, "refused", refusal.cause.text(), from_server(Some(why)));
    }

    /// Stops waiting for the replies on a route, and says whether any was still due.
    pub fn give_up(&mut self, route: &str) -> bool {
        let mut was_due = false;
        while let Some(index) = self.awaited.iter().position(|each| each.sender.route == route) {
            let Some(awaited) = self.awaited.remove(index) else { break };
            was_due |= !awaited.is_overdue;
            if let Some(request) = awaited.unshown.filter(|_| !awaited.sender.is_background) {
                self.show_request(&awaited.sender, &request);
            }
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
            "{method} has had no reply for {seconds} s. Unless it is just slow, check that the server answers it. On stdio, end the reply with a line break, and flush.",
            "{method} lleva {seconds} s sin respuesta. Si no es solo lentitud, comprueba que el servidor lo responde. En stdio, termina la respuesta con un salto de línea y haz flush."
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
            summary,
            status,
            is_stream: false,
            duration,
            is_private: false,
            relayed: Some(relayed),
        });
    }
}

pub fn from_server(fault: Option<Words>) -> Relayed {
    let remark = fault.map(|Words(english, spanish)| [english, spanish]);
    Relayed { is_from_server: true, is_fault: remark.is_some(), remark }
}

/// Makes a remark that is not a fault.
pub fn remark(words: Words) -> Relayed {
    Relayed { is_fault: false, ..from_server(Some(words)) }
}
