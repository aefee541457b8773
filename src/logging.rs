//! The log on stderr: one `key=value` line for each request or event.

use crate::mcp::Summary;
use crate::security::redact;
use crate::security::shared_token::SharedToken;
use crate::text::quoting::{clip, printable};
use crate::text::timestamp;
use log::{Level, LevelFilter};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::{self, Display};
use std::io::Write;
use std::net::IpAddr;
use std::panic;
use std::time::Duration;

const MAX_FIELD_CHARS: usize = 200;
const MAX_MESSAGE_BYTES: usize = 16 * 1024;

pub fn start(shared_token: SharedToken) {
    let mut logger = env_logger::Builder::new();
    logger
        .filter_level(LevelFilter::Info)
        .parse_default_env()
        .filter_module("tiny_http", LevelFilter::Off);
    logger.format(move |line, record| {
        let mut text = String::with_capacity(256);
        text.extend(["time=", &timestamp::now(), " level=", record.level().as_str(), " "]);
        let _ = fmt::write(&mut text, *record.args());
        let text = if shared_token.has_token() { shared_token.hide_token(&text) } else { text };
        line.write_all((printable(text) + "\n").as_bytes())
    });
    // A program that has a logger of its own keeps it.
    let _ = logger.try_init();

    panic::set_hook(Box::new(|panic| {
        // tiny_http's own threads panic when a client vanishes early. That is not the student's bug.
        if panic.location().is_some_and(|place| place.file().contains("tiny_http")) {
            return log::debug!("event=panic detail={:?}", panic.to_string());
        }
        log::error!("event=panic detail={:?}", panic.to_string());
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            let _ = writeln!(std::io::stderr(), "{backtrace}");
        }
    }));
}

/// The log line of one request, such as `method=resources/read id=1 target=mcp://customers
/// status=200 duration=0.085ms client=::1`.
pub struct RequestLine<'a> {
    pub summary: &'a Summary,
    pub status: &'a dyn Display,
    pub duration: Duration,
    pub client: Option<IpAddr>,
    pub user: Option<&'a str>,
    pub delivered: bool,
}

impl Display for RequestLine<'_> {
    fn fmt(&self, line: &mut fmt::Formatter) -> fmt::Result {
        let Summary { method, id, target, error, .. } = self.summary;
        let id = id.as_ref().map_or("", |id| id.get().trim_matches('"'));
        let target = target.as_deref().unwrap_or_default();
        let target = if target.contains('=') {
            &redact::mask(target, redact::names_a_secret(target))
        } else {
            target
        };
        for (name, text) in [("method=", &**method), ("id=", id), ("target=", target)] {
            line.write_str(name)?;
            LogField(text).fmt(line)?;
            line.write_str(" ")?;
        }
        let micros = self.duration.as_micros() as u64;
        write!(line, "status={} duration={}.{:03}ms", self.status, micros / 1000, micros % 1000)?;
        if let Some(code) = error {
            write!(line, " error={code}")?;
        }
        if self.summary.is_tool_error {
            line.write_str(" isError=true")?;
        }
        if let Some(user) = self.user {
            write!(line, " user={}", LogField(user))?;
        }
        if let Some(client) = self.client {
            write!(line, " client={client}")?;
        }
        if self.delivered { Ok(()) } else { write!(line, " delivered=false") }
    }
}

/// Logs the messages themselves when `RUST_LOG=debug` is set. `token` is the caller's token, which
/// is hidden if it appears in a message.
pub fn messages(received: &[u8], sent: &[u8], token: Option<&str>) {
    if log::log_enabled!(Level::Debug) {
        let [received, sent] = [received, sent].map(|bytes| {
            let start = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_MESSAGE_BYTES)]);
            redact::without(token, &start)
        });
        for (event, text) in [("received", &received), ("sent", &sent)] {
            if !text.is_empty() {
                log::debug!(
                    "event={event} message={}",
                    redact::mask(text, redact::names_a_secret(&received))
                );
            }
        }
    }
}

/// A client's text in a log line. It is put in quotes unless it is plain, so that it cannot look
/// like another field of the line.
struct LogField<'a>(&'a str);

impl Display for LogField<'_> {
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
