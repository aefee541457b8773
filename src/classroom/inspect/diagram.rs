//! Records messages and events in the trace, from which the explorer draws its diagram.

use super::sender::Sender;
use crate::explorer::{Exchange, Relayed, Trace, summary_of};
use crate::mcp::{MessageKind, Summary};
use crate::text::quoting::{clip, printable};
use crate::text::words::Words;
use std::time::Duration;

/// The diagram shows this much of the end of what a server printed, since a traceback ends with its cause.
const MAX_OUTPUT_BYTES: usize = 8000;

pub fn show_event(
    trace: &mut Trace,
    sender: &Sender,
    summary: Summary,
    text: &str,
    relayed: Relayed,
) {
    let summary = Summary { kind: MessageKind::Event, ..summary };
    let start = (text.len().saturating_sub(MAX_OUTPUT_BYTES)..)
        .find(|&at| text.is_char_boundary(at))
        .unwrap_or(0);
    let end = [if start > 0 { "…" } else { "" }, &text[start..]].concat();
    show(trace, sender, summary, end.as_bytes(), 0, Duration::ZERO, relayed);
}

pub fn show_request(trace: &mut Trace, sender: &Sender, body: &[u8]) {
    let mut summary = Summary { is_question: false, ..summary_of(body) };
    if summary.kind == MessageKind::Http {
        summary.method = sender.line[0].clone();
    }
    show(trace, sender, summary, body, 0, Duration::ZERO, Relayed::default());
}

pub fn show(
    trace: &mut Trace,
    sender: &Sender,
    summary: Summary,
    body: &[u8],
    status: u16,
    duration: Duration,
    relayed: Relayed,
) {
    if relayed.is_fault
        && let Some([english, _]) = &relayed.remark
    {
        log::warn!("{}", printable(format!("{}: {english}", clip(&summary.method, 60))));
    }
    let body = (body, body.len());
    let nothing = (&[][..], 0);
    trace.record(Exchange {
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
            url_name: sender.url_name.clone(),
            process: sender.process,
            ..relayed
        }),
    });
}

pub fn from_server(fault: Option<Words>) -> Relayed {
    let remark = fault.map(|Words(english, spanish)| [english, spanish]);
    Relayed { is_from_server: true, is_fault: remark.is_some(), remark, ..Relayed::default() }
}

/// Makes a remark that is not a fault.
pub fn remark(words: Words) -> Relayed {
    Relayed { is_fault: false, ..from_server(Some(words)) }
}
