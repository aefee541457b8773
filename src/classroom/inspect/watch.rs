//! Watches each message that passes, and decides how the diagram shows it.

use super::sender::Sender;

use super::clients::KnownClients;
use super::diagram::{self, from_server, remark};
use super::faults::{self, Checks};
use super::pending::PendingRequests;
use crate::classroom::verify::outline::outline_of;
use crate::classroom::verify::probe::RawReply;
use crate::data::JsonSlice;
use crate::explorer::{Relayed, Trace, summary_of};
use crate::mcp::MessageKind;
use crate::text::encoding::{one_or_many, to_json};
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

    pub fn client_sent(&mut self, sender: &Sender, body: &[u8]) {
        let message: Value = serde_json::from_slice(body).unwrap_or_default();
        if message["method"] == "notifications/cancelled" {
            self.pending.cancel(sender, &message["params"]["requestId"]);
        }
        if !sender.is_background {
            diagram::show_request(&mut self.trace, sender, body);
        }
        let items = one_or_many(&message);
        for item in items.iter().filter(|item| !body.is_empty() && faults::needs_reply(item)) {
            self.pending.add(sender, item, body);
        }
        self.moved_at = Instant::now();
    }

    /// Shows one message of the server's, with whatever is wrong with it.
    pub fn server_sent(&mut self, sender: &Sender, reply: &RawReply) {
        self.server_sent_after("", sender, reply, &outline_of(reply.body.as_bytes()));
    }

    /// Shows a message of a server that printed `stderr` just before. `message` is the reply's outline.
    pub fn server_sent_after(
        &mut self,
        stderr: &str,
        sender: &Sender,
        reply: &RawReply,
        message: &Value,
    ) {
        let body = reply.body.as_bytes();
        let mut summary = summary_of(&to_json(message));
        let mut sender = sender.clone();
        let mut duration = Duration::ZERO;
        let mut fault = None;
        let mut request_id = None;
        if message.get("method").is_some() {
            if summary.method.ends_with("/list_changed") {
                self.changes += 1;
            }
            fault = faults::of_server_call(&to_json(message));
        } else if let Value::Array(batch) = message {
            for (item, whole) in batch.iter().zip(JsonSlice(reply.body.trim()).items()) {
                summary.error = summary.error.or(summary_of(&to_json(item)).error);
                summary.is_tool_error |= item["result"]["isError"] == true;
                let Some(awaited) = self.pending.take(&sender.route, &item["id"]) else { continue };
                let part = RawReply::from_stdio(reply.status, whole.0.to_owned());
                fault = fault.or(self.checks.of_reply(&awaited.request, &part, &sender.route));
            }
        } else if let Some(awaited) = self.pending.take(&sender.route, &message["id"]) {
            fault = self.checks.of_reply(&awaited.request, reply, &sender.route);
            sender = Sender { reply_head: sender.reply_head, ..awaited.sender };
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
            request_id = Some(clip(&awaited.request.id.to_string(), 200));
            summary.kind = MessageKind::Answer;
            summary.method = awaited.request.method;
            duration = awaited.sent_at.elapsed();
        } else {
            summary.kind = MessageKind::Answer;
            fault = faults::of_unasked_reply(reply, sender.line[0] == "POST");
        }
        self.moved_at = Instant::now();
        if sender.is_background && message.get("method").is_none() {
            return;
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
            body,
            status,
            duration,
            Relayed { request_id, ..relayed },
        );
    }

    /// Shows something that is not a message, such as a crash or lines on stderr.
    pub fn event(&mut self, sender: &Sender, name: &str, text: &str, relayed: Relayed) {
        diagram::show_event(&mut self.trace, sender, name, text, relayed);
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
        self.event(&late.sender, "silence", "", remark(note));
    }
}
