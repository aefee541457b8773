//! Runs the handler of a tool, prompt or resource, and carries its progress and its questions to
//! the client.

use super::caller::Outbox;
use super::incoming::Incoming;
use super::questions;
use super::reply::Reply;
use super::server::Server;
use super::state::pending::CallState;
use crate::api::{Args, Call, Content, HandlerReport};
use crate::protocol::errors::{RpcError, SESSION_ENDED, forgotten};
use crate::protocol::json_rpc;
use serde_json::json;
use std::cell::RefCell;
use std::collections::BTreeMap;

pub fn run(
    server: &mut Server,
    which: HandlerOf,
    args: &Args,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Turn, RpcError> {
    let handler = match which {
        HandlerOf::Tool(index) => &mut server.tools[index].handler,
        HandlerOf::Prompt(index) => &mut server.prompts[index].handler,
        HandlerOf::Resource(index) => &mut server.resources[index].handler,
    };
    let clients = &mut server.clients;
    let Incoming { request, caller, revision, data, .. } = incoming;
    let declared = clients.sessions.declared(caller);
    let (capabilities, log_level) = revision
        .declared_in(&request.params)
        .unwrap_or(Ok((declared.capabilities, declared.log_level)))?;
    let mut progress = match incoming.resumed {
        Some(progress) => progress.clone(),
        None if revision.has_handshake() => CallState::default(),
        None => clients.pending.resume(request, caller)?,
    };

    let shared_outbox = RefCell::new(&mut *outbox);
    let has_gone =
        || !caller.takes_only_a_reply && shared_outbox.borrow_mut().has_gone(caller.channel);
    let token = &request.params["_meta"]["progressToken"];
    let mut report = |report| {
        let notification = match report {
            _ if caller.takes_only_a_reply => return,
            // A handler that runs again reports the same progress again. MCP requires progress to
            // grow, so the repeated reports are left out.
            HandlerReport::Progress { done, total, message }
                if !token.is_null() && Some(done) > progress.done =>
            {
                progress.done = Some(done);
                let params = json!({ "progressToken": token, "progress": done, "total": total, "message": message });
                json_rpc::notification("notifications/progress", params)
            }
            HandlerReport::Log { level, data } if log_level.is_some_and(|least| level >= least) => {
                json_rpc::notification(
                    "notifications/message",
                    json!({ "level": level, "data": data }),
                )
            }
            _ => return,
        };
        shared_outbox.borrow_mut().send(caller.channel, &notification);
    };
    let is_session_forgotten =
        revision.has_handshake() && caller.session.is_some() && declared.revision.is_none();
    let mut call = Call {
        user: caller.user,
        capabilities,
        is_session_forgotten,
        form_style: revision.form_style(),
        answers: &mut progress.answers,
        asked: BTreeMap::new(),
        report: &mut report,
        has_gone: &has_gone,
        unanswered: BTreeMap::new(),
        missing_capability: None,
        announced: Vec::new(),
    };
    data.begin_handler(|| args.in_both_forms());
    let mut result = handler(data, args, &mut call);
    let Call { unanswered, missing_capability, announced, .. } = call;

    // A call saves all of its changes or none. If they are not saved, its announcements are dropped
    // too.
    let has_changes = data.has_changes();
    if has_changes {
        result = result.and_then(|content| {
            if let HandlerOf::Tool(index) = which {
                server.tools[index].structured(&content)?;
            }
            data.commit(|waited| outbox.has_given_up(caller.channel, waited))?;
            Ok(content)
        });
    }
    data.end_call();
    if result.is_ok() || !has_changes {
        server.clients.announced.extend(announced);
    }

    match (result, missing_capability) {
        // A 404 tells a client to initialize again, and so to declare once more what it can do.
        (Err(_), Some(_)) if is_session_forgotten => {
            Err(RpcError::new(SESSION_ENDED, forgotten()).with_data("sessionEnded", json!(true)))
        }
        (Err(error), Some(capability)) => match revision.missing_capability(capability, &error) {
            Some(error) => Err(error),
            None => Ok(Turn::Done(Err(error))),
        },
        (result, _) if unanswered.is_empty() => Ok(Turn::Done(result)),
        (Ok(content), _) => {
            log::warn!(
                "event=question-dropped detail=\"the handler went on without its answer: put ? after ask\""
            );
            Ok(Turn::Done(Ok(content)))
        }
        (Err(_), _) => {
            questions::ask(server, incoming, outbox, unanswered, progress).map(Turn::Asked)
        }
    }
}

/// Says whose handler to run, by its position in the server's list.
pub enum HandlerOf {
    Tool(usize),
    Prompt(usize),
    Resource(usize),
}

/// How one run of a handler ended.
pub enum Turn {
    Done(crate::Result<Content>),
    /// The handler asked a question. This is the reply for now.
    Asked(Reply),
}
