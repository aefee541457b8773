//! Tells the log and the explorer's trace of each request and its response.

use super::message::{Request, Response, Sent};
use crate::explorer::{Exchange, MAX_KEPT_BYTES, Trace};
use crate::logging::{self, RequestLine};
use crate::security::redact;
use log::Level;
use std::time::Duration;

/// Records one request and its response.
pub fn record(
    trace: &mut Trace,
    request: &Request,
    mut response: Response,
    Sent { head, is_delivered: delivered }: Sent,
    duration: Duration,
) {
    let Response { summary, status, user, .. } = &mut response;
    if summary.method.is_empty() {
        summary.method = request.method.clone();
        summary.target = Some(request.path.clone());
    }
    // Only a valid token is hidden. An invalid one is no secret, and may be a short word that
    // appears everywhere.
    let token = if user.is_some() { request.bearer_token() } else { None };
    if let Some(token) = token {
        let texts = [Some(&mut summary.method), summary.target.as_mut(), summary.client.as_mut()];
        for text in texts.into_iter().flatten() {
            *text = redact::without(Some(token), text);
        }
        summary.id.take_if(|id| id.get().contains(token));
    }
    // The explorer's own polling comes every second, and would bury the log.
    let is_background = request.header("X-Explorer-Background").is_some();
    let level = if is_background && !request.is_for_mcp() { Level::Trace } else { Level::Info };
    let client = Some(request.peer.ip());
    let user = user.as_ref().map(|user| &*user.name);
    log::log!(level, "{}", RequestLine { summary, status, duration, client, user, delivered });
    let sent = response.body.start(MAX_KEPT_BYTES);
    if request.is_for_mcp() {
        logging::messages(&request.body, &sent, token);
    }

    let is_page = request.path == "/trace"
        || request.path.starts_with("/explorer/")
        || request.path == "/favicon.ico"
        || response.headers.iter().any(|(_, value)| value.starts_with("text/html"));
    if is_background || is_page {
        return;
    }
    let new_session =
        response.headers.iter().find(|(name, _)| *name == "Mcp-Session-Id").map(|(_, id)| &**id);
    let bodies = [(&request.body[..], request.body.len()), (&sent, response.body.len())];
    let bodies = if response.is_private { Default::default() } else { bodies };
    trace.record(Exchange {
        channel: request.channel,
        address: request.peer.ip(),
        session: new_session.or(response.sse_session.as_deref()).or(request.session()),
        user: response.user,
        line: [&request.method, &request.path],
        request_head: request.headers.text.as_bytes(),
        reply_head: &head,
        bodies,
        summary: response.summary,
        status: response.status,
        is_stream: response.is_stream,
        duration,
        is_private: response.is_private,
        relayed: None,
    });
    trace.place_messages();
}
