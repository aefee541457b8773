//! One line of the diagram, and how much of it a viewer is shown.
//!
//! Secrets are hidden only when somebody views the trace, so that requests are not slowed down.

use super::stored_text::StoredText;
use crate::api::User;
use crate::mcp::MessageKind;
use crate::security::redact::{self, MASK};
use crate::security::shared_token::SharedToken;
use crate::text::quoting::clip;
use crate::text::timestamp;
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::IpAddr;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

/// The trace shows only this much of a session id. That is enough to tell sessions apart, but not
/// to use one.
const SESSION_CHARS_SHOWN: usize = 8;

/// A person types each request of these programs, so all of them come from one terminal.
const TYPED_BY_HAND: [&str; 4] = ["curl/", "PowerShell/", "Wget/", "HTTPie/"];

/// A request with its response, or one message that the server sent on a stream.
#[derive(Clone)]
pub struct TraceEntry {
    pub time: SystemTime,
    pub details: Rc<EntryDetails>,
    pub duration: Duration,
    /// For a message on a stream, `request_head`, `request_body` and `reply_head` belong to the
    /// request that opened the stream.
    pub request_head: Rc<StoredText>,
    pub request_body: Rc<StoredText>,
    pub reply_head: Rc<StoredText>,
    pub sent: Rc<StoredText>,
}

#[derive(Clone, PartialEq)]
pub struct EntryDetails {
    pub address: IpAddr,
    pub session: Option<String>,
    pub client: Option<String>,
    pub user: Option<User>,
    pub is_from_server: bool,
    pub kind: MessageKind,
    pub line: String,
    pub method: String,
    pub target: Option<String>,
    pub status: u16,
    pub error: Option<i32>,
    pub is_tool_error: bool,
    pub is_question: bool,
    pub is_private: bool,
    pub relayed: Option<Relayed>,
}

/// Marks an entry of `--inspect`. Such an entry is one message, and its reply is another entry.
#[derive(Clone, Default, PartialEq)]
pub struct Relayed {
    pub is_from_server: bool,
    /// What the diagram says about the message, in English and in Spanish.
    pub remark: Option<[String; 2]>,
    pub is_fault: bool,
    /// This tells the entry's client from others. It is empty if no client caused the entry.
    pub client_key: String,
    /// The name in a URL such as `/mcp?ana`. It outranks the name that the client gives.
    pub url_name: Option<String>,
    /// The number of the stdio server's process.
    pub process: Option<usize>,
    /// The id of the request that a reply answers, as JSON.
    pub request_id: Option<String>,
    /// What the server wrote to stderr just before a reply that failed.
    pub cause: Option<String>,
}

pub struct TraceViewer<'a> {
    pub user: Option<&'a User>,
    pub shared_token: &'a SharedToken,
    pub wants_bodies: bool,
}

impl TraceEntry {
    /// Writes the entry as JSON for the page. `name` is the client's name from its `initialize`.
    pub fn show(&self, number: u64, name: Option<&str>, viewer: &TraceViewer) -> Value {
        let details = &*self.details;
        let head = self.request_head.text();
        let header = |wanted: &str| {
            let mut headers = head.lines().filter_map(|line| line.split_once(": "));
            headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
        };
        let authorization = if details.user.is_some() { header("Authorization") } else { None };
        let token = authorization.and_then(|value| value.split_whitespace().nth(1));
        let hide = |text: &str| redact::without(token, &viewer.shared_token.hide_token(text));
        let agent = clip(header("User-Agent").unwrap_or_default(), 200);
        let user = details.user.as_ref().map(|user| &user.name);
        // One tab of the page counts as one client, even when it changes revision or sends no
        // session id.
        let tab = header("X-Explorer-Tab").or(header("X-Explorer-Background"));
        let url_name = details.relayed.as_ref().and_then(|relayed| relayed.url_name.as_deref());
        let is_terminal =
            tab.or(url_name).is_none() && TYPED_BY_HAND.iter().any(|tool| agent.contains(tool));
        let name = match url_name.or(details.client.as_deref()).or(name) {
            _ if is_terminal => None,
            None if tab.is_some() => Some("Explorer"),
            name => name,
        };
        // The id is a hash, which hides the session. It stays the same after a restart.
        let mut id = DefaultHasher::new();
        let relayed_key = details.relayed.as_ref().map(|relayed| &*relayed.client_key);
        match tab.or(url_name).or(relayed_key).or(details.session.as_deref()) {
            Some(key) if !is_terminal => (user, key).hash(&mut id),
            _ => {
                // A client with no session gives its name in `initialize`, and never again.
                let name = if details.method == "initialize" { None } else { name };
                (user, name, &agent, Some(details.address).filter(|ip| !ip.is_loopback()))
                    .hash(&mut id);
            }
        }
        let id = id.finish();
        // A viewer sees the bodies of a user's entry only if they are that user, and still have the
        // same scopes.
        let is_own = details.user.as_ref().is_none_or(|owner| {
            viewer.user.is_some_and(|viewer| {
                viewer.name == owner.name
                    && owner.scopes.iter().all(|scope| viewer.has_scope(scope))
            })
        });
        let target = if is_own { details.target.as_deref() } else { None };
        let mut shown = json!({
            "number": number,
            "time": timestamp::format(self.time),
            "client": { "id": format!("{id:016x}"), "name": name.map(hide), "user": user },
            "tab": tab.map(hide),
            "address": details.address,
            "agent": hide(&agent),
            "session": details.session.as_deref().map(|session| clip(&hide(session), SESSION_CHARS_SHOWN)),
            "from": if details.is_from_server { "server" } else { "client" },
            "kind": details.kind,
            "method": hide(&details.method),
            "target": target.map(|target| hide(&redact::mask(target, redact::names_a_secret(target)))),
            "status": details.status,
            "error": details.error,
            "isError": details.is_tool_error,
            "isQuestion": details.is_question,
            "isStream": self.reply_head.text().contains("text/event-stream"),
            "ms": self.duration.as_secs_f64() * 1e3,
            "isWithheld": !is_own,
            "isPrivate": details.is_private,
        });
        if let Some(Relayed { remark, is_fault, client_key, process, request_id, cause, .. }) =
            &details.relayed
        {
            let masked = |text: &str| hide(&redact::mask(text, redact::names_a_secret(text)));
            shown["hasClient"] = json!(!client_key.is_empty());
            shown["process"] = json!(process);
            shown["requestId"] = json!(request_id.as_deref().map(hide));
            shown["cause"] = json!(cause.as_deref().map(masked));
            shown["isOneWay"] = json!(true);
            shown["isFault"] = json!(is_fault);
            shown["remark"] =
                json!(remark.as_ref().map(|both| both.each_ref().map(|text| masked(text))));
            if details.kind == MessageKind::Event {
                shown["output"] = json!(masked(&self.sent.text()));
            }
        }
        if viewer.wants_bodies && is_own {
            let is_about_a_secret = redact::names_a_secret(&self.request_body.text());
            let body = |packed: &StoredText| {
                let text = hide(&redact::mask(&packed.text(), is_about_a_secret));
                json!({ "text": text, "bytes": packed.size, "cut": packed.is_cut() })
            };
            let lines = |head: &str| {
                head.trim_end().lines().map(|line| hide(&mask_header(line))).collect::<Vec<_>>()
            };
            shown["sent"] = body(&self.sent);
            if !details.is_from_server {
                shown["request"] = json!({ "line": hide(&details.line), "headers": lines(&head), "body": body(&self.request_body) });
            }
            if !details.is_from_server || details.relayed.is_some() {
                shown["replyHeaders"] = json!(lines(&self.reply_head.text()));
            }
        }
        shown
    }
}

fn mask_header(line: &str) -> String {
    match line.split_once(": ") {
        Some((name, value)) if name.eq_ignore_ascii_case("Mcp-Session-Id") => {
            format!("{name}: {}", clip(value, SESSION_CHARS_SHOWN))
        }
        // A value in base64 could be a URI with a password in it.
        Some((name, value)) if redact::is_secret(name) || value.starts_with("=?base64?") => {
            format!("{name}: {MASK}")
        }
        _ => clip(&redact::mask(line, redact::names_a_secret(line)), 512),
    }
}
