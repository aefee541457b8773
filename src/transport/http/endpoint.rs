//! The two ways to carry MCP over HTTP.
//!
//! In Streamable HTTP, each POST to `/mcp` gets its own reply, and a GET opens a stream for news.
//! In HTTP+SSE, of 2024-11-05, the GET comes first. Its stream names a URL to POST to, and then
//! carries every reply.

use super::message::{MESSAGES_PATH, Refusal, Request, Response};
use super::streams::Streams;
use crate::api::User;
use crate::mcp::Server;
use crate::mcp::revision::Revision;
use crate::mcp::{self, Caller, Headers, Outbox};
use crate::security::random::unguessable_id;
use crate::text::explanation::explain;
use crate::text::reply_bytes::ReplyBytes;

pub fn caller<'a>(
    request: &'a Request,
    user: Option<&'a User>,
    streams: &Streams,
) -> Result<Caller<'a>, Refusal> {
    let (address, session) = (Some(request.peer.ip()), request.session());
    match request.path.as_str() {
        MESSAGES_PATH => {
            let channel = session.and_then(|session| streams.sse_stream(session, user));
            let cause = explain!(
                "stream-closed",
                "This session's event stream has closed, or belongs to another user. GET /sse again."
            );
            let channel = channel.ok_or_else(|| Refusal::new(404, cause))?;
            Ok(Caller { address, session, user, channel, ..Caller::default() })
        }
        "/sse" if request.method == "POST" => {
            Err(Refusal::new(405, explain!("sse-takes-get", "/sse only takes GET. POST to /mcp."))
                .with("Allow", "GET, OPTIONS"))
        }
        _ => Ok(Caller {
            address,
            session,
            user,
            headers: Some(mcp_headers_of(request)),
            channel: request.channel,
            takes_only_a_reply: !request.lists("Accept", "text/event-stream"),
        }),
    }
}

pub fn mcp_headers_of(request: &Request) -> Headers<'_> {
    Headers {
        version: request.header("MCP-Protocol-Version"),
        method: request.header("Mcp-Method"),
        name: request.header("Mcp-Name"),
    }
}

pub fn open_stream(
    server: &mut Server,
    request: &Request,
    user: Option<&User>,
    streams: &mut Streams,
) -> Result<Response, Refusal> {
    if request.path == MESSAGES_PATH {
        return Err(Refusal::new(405, explain!("post-here", "Send JSON-RPC here with POST.")));
    }
    let caller = caller(request, user, streams)?;
    let is_sse_path = request.path == "/sse";
    match Revision::of_caller(&caller, None) {
        Err(error) => {
            return Ok(Response::json(400, mcp::malformed(server, &caller, None, &error).body));
        }
        Ok(revision) if !revision.has_handshake() => {
            return Err(Refusal::new(
                405,
                explain!(
                    "no-get-stream",
                    "This revision has no GET stream. POST subscriptions/listen."
                ),
            ));
        }
        Ok(_) if caller.takes_only_a_reply && !is_sse_path => {
            return Err(Refusal::new(
                405,
                explain!(
                    "get-needs-accept",
                    "Send JSON-RPC with POST. For notifications, add 'Accept: text/event-stream'."
                ),
            ));
        }
        Ok(_) => mcp::open_stream(server, &caller, streams),
    }
    // A Streamable HTTP client has already sent `initialize`, so it has a session id or a version
    // header. Any other client is using HTTP+SSE.
    let has_had_handshake = caller.session.or(request.header("MCP-Protocol-Version")).is_some();
    if has_had_handshake && !is_sse_path {
        return Ok(Response::stream());
    }
    let session = unguessable_id();
    streams.start_sse(
        request.channel,
        &session,
        user,
        &format!("{MESSAGES_PATH}?sessionId={session}"),
    );
    Ok(Response { sse_session: Some(session), ..Response::stream() })
}

/// Replies in the old HTTP+SSE transport. The reply goes on the client's stream, and the POST
/// itself only gets 202.
pub fn reply_on_stream(
    caller: &Caller,
    body: Option<ReplyBytes>,
    streams: &mut Streams,
) -> Response {
    if let Some(body) = body {
        streams.send(caller.channel, &body.whole());
    }
    Response::empty(202)
}
