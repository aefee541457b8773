//! The two ways to carry MCP over HTTP.
//!
//! In Streamable HTTP, each POST to `/mcp` gets its own reply, and a GET opens a stream for news.
//! In HTTP+SSE, of 2024-11-05, the GET comes first. Its stream names a URL to POST to, and then
//! carries every reply.

use super::guard::Identity;
use super::message::{MESSAGES_PATH, Refusal, Request, Response};
use super::refusals::ALLOWED_METHODS;
use super::responder::Responder;
use super::state::HttpState;
use crate::api::User;
use crate::mcp::revision::Revision;
use crate::mcp::{self, Caller, McpHeaders, Outbox, Server};
use crate::security::random::unguessable_id;
use crate::text::explanation::explain;

pub fn caller<'a>(
    request: &'a Request,
    user: Option<&'a User>,
    http: &HttpState,
) -> Result<Caller<'a>, Refusal> {
    let address = Some(request.peer.ip());
    let session = request.session();
    match request.path.as_str() {
        MESSAGES_PATH => {
            let channel = session.and_then(|session| http.sse_stream(session, user));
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

pub fn mcp_headers_of(request: &Request) -> McpHeaders<'_> {
    McpHeaders {
        version: request.header("MCP-Protocol-Version"),
        method: request.header("Mcp-Method"),
        name: request.header("Mcp-Name"),
    }
}

pub fn open_stream(
    server: &mut Server,
    request: &Request,
    identity: &Identity,
    responder: &mut Responder,
) -> Result<Response, Refusal> {
    let user = identity.clone()?;
    open_stream_for(server, request, user.as_ref(), responder)
        .map_err(|refusal| refusal.with("Allow", ALLOWED_METHODS))
}

fn open_stream_for(
    server: &mut Server,
    request: &Request,
    user: Option<&User>,
    responder: &mut Responder,
) -> Result<Response, Refusal> {
    if request.path == MESSAGES_PATH {
        return Err(Refusal::new(405, explain!("post-here", "Send JSON-RPC here with POST.")));
    }
    let caller = caller(request, user, responder.http)?;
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
        Ok(_) => mcp::open_stream(server, &caller, responder),
    }
    // A Streamable HTTP client has already sent `initialize`, so it has a session id or a version
    // header. Any other client is using HTTP+SSE.
    let has_had_handshake = caller.session.or(request.header("MCP-Protocol-Version")).is_some();
    if has_had_handshake && !is_sse_path {
        return Ok(Response::stream());
    }
    let session = unguessable_id();
    responder.begin_stream();
    responder.http.start_sse(
        request.channel,
        &session,
        user,
        &format!("{MESSAGES_PATH}?sessionId={session}"),
    );
    Ok(Response { sse_session: Some(session), ..Response::stream() })
}

/// Replies in the old HTTP+SSE transport. The reply goes on the client's stream, and the POST
/// itself only gets 202. A refusal stays the POST's own response.
pub fn move_to_stream(caller: &Caller, response: Response, responder: &mut Responder) -> Response {
    if response.status != 200 {
        return response;
    }
    if response.body.len() > 0 {
        responder.send(caller.channel, &response.body.whole());
    }
    Response::empty(202)
}
