//! Watches each message that passes, and decides how the diagram shows it.

use super::clients::KnownClients;
use super::diagram::{self, from_server, remark};
use super::faults::{self, Checks};
use super::pending::PendingRequests;
use super::sender::Sender;
use super::swaps::Edits;
use crate::classroom::verify::outline::{outline, outline_of};
use crate::classroom::verify::probe::RawReply;
use crate::data::JsonSlice;
use crate::explorer::{Relayed, Trace, summary_of};
use crate::mcp::{Channel, MessageKind, Summary};
use crate::text::encoding::to_json;
use crate::text::quoting::clip;
use crate::text::words::{Words, words};
use crate::transport::http::Refusal;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

const MAX_BACKGROUND_FAULTS: usize = 1000;
const LONG_SILENCE: Duration = Duration::from_secs(10);

pub struct Watch {
    pub trace: Trace,
    /// Why an HTTP server cannot answer now, if it cannot. For stdio, each `Child` has its own error.
    pub error: Option<Words>,
    /// The page shakes hands again when `starts` grows, and reads the lists again when `changes` does.
    pub starts: u64,
    pub changes: u64,
    /// Every process of a stdio server is restarted when this grows.
    pub restarts: u64,
    /// How many processes of a stdio server have been given a number.
    pub processes: usize,
    pub clients: KnownClients,
    pub moved_at: Instant,
    pub page_seen_at: Option<Instant>,
    pub target: String,
    pub pending: PendingRequests,
    checks: Checks,
    /// The faults that the page's own requests have met. Each is shown only once.
    background_faults: BTreeSet<String>,
}

/// The client's message that a message of the server's belongs to.
#[derive(Clone, Copy)]
pub struct Addressee {
    pub channel: Channel,
    /// This is true for the reply after which nothing more is due.
    pub is_last: bool,
}

impl Watch {
    pub fn new(target: String) -> Self {
        Self {
            trace: Trace::default(),
            error: None,
            starts: 0,
            changes: 0,
            restarts: 0,
            processes: 0,
            clients: KnownClients::default(),
            background_faults: BTreeSet::new(),
            moved_at: Instant::now(),
            page_seen_at: None,
            target,
            pending: PendingRequests::default(),
            checks: Checks::default(),
        }
    }

    /// Shows a client's message. It gives the swaps that a stdio server needs.
    pub fn client_sent(&mut self, sender: &Sender, body: &[u8]) -> Edits {
        if !sender.is_background {
            diagram::show_request(&mut self.trace, sender, body);
        }
        self.moved_at = Instant::now();
        self.pending.client_sent(sender, body)
    }

    /// Shows one message of an HTTP server's, with whatever is wrong with it.
    pub fn server_sent(&mut self, sender: &Sender, mut reply: RawReply) {
        let message = outline_of(reply.body.as_bytes());
        self.server_sent_after("", sender, &mut reply, &message);
    }

    /// Shows a message of a server that printed `stderr` just before, and swaps its ids back.
    /// `message` is the reply's outline. It says which request the message belongs to, if any.
    pub fn server_sent_after(
        &mut self,
        stderr: &str,
        sender: &Sender,
        reply: &mut RawReply,
        message: &Value,
    ) -> Option<Addressee> {
        let mut summary = summary_of(&to_json(message));
        let is_reply = message.get("method").is_none();
        let mut edits = Edits::default();
        let mut fault = None;
        let mut owner = None;
        if !is_reply {
            if summary.method.ends_with("/list_changed") {
                self.changes += 1;
            }
            fault = faults::of_server_call(&to_json(message));
            owner = self.pending.server_sent(sender, message);
        } else if message.is_array() {
            let mut targets = Vec::new();
            for item in JsonSlice(reply.body.trim()).items() {
                let outline = outline(item);
                summary.error = summary.error.or(summary_of(&to_json(&outline)).error);
                summary.is_tool_error |= outline["result"]["isError"] == true;
                if outline["id"].is_null() {
                    continue;
                }
                let Some(awaited) = self.pending.take(sender, &outline["id"]) else { continue };
                edits.swap_back(&reply.body, item, &awaited.id, &awaited.token);
                let mut part = RawReply::from_stdio(reply.status, item.0.to_owned());
                awaited.swap_back(&mut part.body);
                fault = fault.or(self.checks.of_reply(&awaited.request, &part, &sender.route));
                targets.extend(awaited.request.target.clone());
                owner = Some(awaited);
            }
            summary.target = Some(targets.join(", "));
            owner = owner.or_else(|| self.pending.take(sender, &Value::Null));
        } else {
            owner = self.pending.take(sender, &message["id"]);
        }
        match &owner {
            Some(awaited) if message.is_object() => awaited.swap_back(&mut reply.body),
            _ => edits.apply(&mut reply.body),
        }

        let mut sender = sender.clone();
        let mut duration = Duration::ZERO;
        let mut request_id = None;
        let mut addressee = None;
        if let Some(awaited) = owner {
            // A server may also answer the requests of a batch one by one.
            if is_reply && (message.is_array() || !awaited.is_in_batch) {
                self.pending.abandon(&awaited.sender);
            }
            let is_last =
                is_reply && (!awaited.is_in_batch || self.pending.settle(&awaited.sender));
            addressee = Some(Addressee { channel: awaited.sender.channel, is_last });
            sender = Sender { reply_head: sender.reply_head, ..awaited.sender };
            if is_reply {
                if !message.is_array() {
                    fault = self.checks.of_reply(&awaited.request, reply, &sender.route);
                    request_id = Some(clip(&awaited.request.id.to_string(), 200));
                    summary.method = awaited.request.method;
                    summary.target = awaited.request.target;
                }
                summary.kind = MessageKind::Answer;
                duration = awaited.sent_at.elapsed();
                let is_news = fault.as_ref().is_some_and(|fault| {
                    self.background_faults.len() < MAX_BACKGROUND_FAULTS
                        && self.background_faults.insert(fault.0.clone())
                });
                sender.is_background &= !is_news;
                if !sender.is_background
                    && let Some(request) = awaited.unshown
                {
                    diagram::show_request(&mut self.trace, &sender, &request);
                }
            }
        } else if is_reply {
            summary.kind = MessageKind::Answer;
            fault = faults::of_unasked_reply(reply, sender.line[0] == "POST");
            // A stdio server's stray reply is not the page's own, whoever spoke last.
            sender.is_background &= sender.process.is_none();
        }
        self.moved_at = Instant::now();
        if addressee.is_none() && sender.is_shared {
            let why = words!(
                "Several clients share this process, and the message does not say which running request it is for, so it was not passed on. A client with its own URL, such as /mcp?ana, gets all of its messages.",
                "Varios clientes comparten este proceso, y el mensaje no dice a qué petición en curso pertenece, así que no se ha reenviado. Un cliente con su propia URL, como /mcp?ana, recibe todos sus mensajes."
            );
            let relayed = if fault.is_some() { from_server(fault) } else { remark(why) };
            self.event(&sender.anyone(), "unclaimed", &clip(&reply.body, 2000), relayed);
            return None;
        }
        if sender.is_background && is_reply {
            return addressee;
        }
        let has_failed = summary.error.is_some() || summary.is_tool_error;
        let relayed = match faults::why_normal(&sender.line[0], &summary, reply.status) {
            Some(why) if fault.is_none() => remark(why),
            _ if has_failed && !stderr.is_empty() => {
                Relayed { cause: Some(stderr.to_owned()), ..from_server(fault) }
            }
            _ => from_server(fault),
        };
        let status = if sender.reply_head.is_empty() { 0 } else { reply.status };
        diagram::show(
            &mut self.trace,
            &sender,
            summary,
            reply.body.as_bytes(),
            status,
            duration,
            Relayed { request_id, ..relayed },
        );
        addressee
    }

    /// Shows something that is not a message, such as a crash or lines on stderr.
    pub fn event(&mut self, sender: &Sender, name: &str, text: &str, relayed: Relayed) {
        // A crash names the call that it cut short.
        let running = if name == "stop" { self.pending.only_running(sender, false) } else { None };
        let target = running.and_then(|running| running.request.target.clone());
        let summary = Summary { method: name.to_owned(), target, ..Summary::default() };
        diagram::show_event(&mut self.trace, sender, summary, text, relayed);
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

    /// Adds one remark to the diagram when a request has had no reply for a long time.
    pub fn note_silences(&mut self) {
        let Some(late) = self.pending.next_late(LONG_SILENCE) else { return };
        if let Some(request) = &late.unshown {
            diagram::show_request(&mut self.trace, &late.sender, request);
        }
        let method = clip(&late.request.method, 60);
        let seconds = LONG_SILENCE.as_secs();
        let note = words!(
            "{method} has had no reply for {seconds} s. Unless it is just slow, look for a loop or a wait that never ends. Code that writes to stdout itself must end each reply with a line break, and flush.",
            "{method} lleva {seconds} s sin respuesta. Si no es solo lentitud, busca un bucle o una espera que no termina. Si tu código escribe en stdout, debe terminar cada respuesta con un salto de línea y hacer flush."
        );
        let summary = Summary {
            method: "silence".to_owned(),
            target: late.request.target,
            ..Summary::default()
        };
        diagram::show_event(&mut self.trace, &late.sender, summary, "", remark(note));
    }
}
