//! The log on stderr: one `key=value` line for each request or event.

use crate::json::Json;
use crate::mcp::Summary;
use crate::quoting::{clip, printable};
use crate::secrets::Secrets;
use crate::timestamp;
use log::{Level, LevelFilter};
use std::fmt::{self, Display};
use std::io::Write;
use std::net::IpAddr;
use std::time::Duration;
use std::{panic, thread};

const MAX_FIELD_CHARS: usize = 200;
pub const MAX_KEPT_BYTES: usize = 16 * 1024;

pub fn start(secrets: Secrets) {
    let mut logger = env_logger::Builder::new();
    logger
        .filter_level(LevelFilter::Info)
        .parse_default_env()
        .filter_module("tiny_http", LevelFilter::Off);
    logger.format(move |line, record| {
        let mut text = String::with_capacity(256);
        text.extend(["time=", &timestamp::now(), " level=", record.level().as_str(), " "]);
        let _ = fmt::write(&mut text, *record.args());
        let text = if secrets.has_token() { secrets.hide_token(&text) } else { text };
        line.write_all((printable(text) + "\n").as_bytes())
    });
    // A program that has a logger of its own keeps it.
    let _ = logger.try_init();

    // tiny_http's own threads panic when a client vanishes early. That is not the student's bug.
    let own_thread = thread::current().id();
    panic::set_hook(Box::new(move |panic| {
        let level = if thread::current().id() == own_thread { Level::Error } else { Level::Debug };
        log::log!(level, "event=panic detail={:?}", panic.to_string());
    }));
}

/// `method=resources/read id=1 target=mcp://customers status=200 duration=0.085ms client=::1`
pub struct RequestLine<'a> {
    pub summary: &'a Summary,
    pub status: &'a dyn Display,
    pub duration: Duration,
    pub client: Option<IpAddr>,
    pub delivered: bool,
}

impl Display for RequestLine<'_> {
    fn fmt(&self, line: &mut fmt::Formatter) -> fmt::Result {
        let Summary { method, id, target, error } = self.summary;
        let id = id.as_ref().map_or("", |id| id.get().trim_matches('"'));
        let target = target.as_deref().unwrap_or_default();
        write!(line, "method={} id={} target={} ", Field(method), Field(id), Field(target))?;
        let micros = self.duration.as_micros() as u64;
        write!(line, "status={} duration={}.{:03}ms", self.status, micros / 1000, micros % 1000)?;
        if let Some(code) = error {
            write!(line, " error={code}")?;
        }
        if let Some(client) = self.client {
            write!(line, " client={client}")?;
        }
        if self.delivered { Ok(()) } else { write!(line, " delivered=false") }
    }
}

/// At `RUST_LOG=debug`, the messages themselves.
pub fn messages(secrets: &Secrets, received: &[u8], sent: Option<&Json>) {
    if log::log_enabled!(Level::Debug) {
        let sent = sent.map(Json::pieces).unwrap_or_default();
        for (event, pieces) in [("received", &[received][..]), ("sent", &sent)] {
            let start = start_of(pieces, Vec::new());
            if !start.is_empty() {
                log::debug!(
                    "event={event} message={}",
                    secrets.mask_message(&String::from_utf8_lossy(&start))
                );
            }
        }
    }
}

/// As much of a message as the log and the trace keep, in a buffer that may have been used before.
pub fn start_of(pieces: &[&[u8]], mut start: Vec<u8>) -> Vec<u8> {
    let size: usize = pieces.iter().map(|piece| piece.len()).sum();
    start.clear();
    start.reserve_exact(size.min(MAX_KEPT_BYTES));
    for piece in pieces {
        start.extend(&piece[..piece.len().min(MAX_KEPT_BYTES - start.len())]);
    }
    start
}

/// A client's text, quoted unless it is plain, so that it cannot pass for another field.
struct Field<'a>(&'a str);

impl Display for Field<'_> {
    fn fmt(&self, line: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'=' | b'\\');
        match self.0 {
            "" => line.write_str("-"),
            text if text.len() <= MAX_FIELD_CHARS && text.bytes().all(is_plain) => {
                line.write_str(text)
            }
            text => write!(line, "{:?}", clip(text, MAX_FIELD_CHARS)),
        }
    }
}
