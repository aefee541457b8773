//! Calls that talk back: runs a handler, and carries its progress and its questions to the client.
//!
//! With a handshake, a question is a request of the server's, and the call waits in `pending`:
//!
//! ```text
//! ← {"id":"7f…","method":"elicitation/create","params":{"message":"Sure?", …}}
//! → {"id":"7f…","result":{"action":"accept","content":{"sure":true}}}
//! ```
//!
//! From 2026-07-28 the question is the call's result, and the client calls again:
//!
//! ```text
//! ← {"result":{"resultType":"input_required","inputRequests":{"confirm":{…}},"requestState":"7f…"}}
//! → {"method":"tools/call","params":{…,"inputResponses":{"confirm":{…}},"requestState":"7f…"}}
//! ```

use super::caller::{Caller, Outbox};
use super::incoming::Incoming;
use super::methods::lifecycle::malformed;
use super::reply::{MessageKind, Outcome, Reply};
use super::revision::{ResultKind, target_of};
use super::server::Server;
use super::state::clients::Clients;
use super::state::pending::CallState;
use crate::api::{Activity, Args, Call, Content, Handler, HandlerReport, Shown, scopes_of};
use crate::protocol::errors::{FORGOTTEN, INTERNAL_ERROR, RpcError, SESSION_ENDED};
use crate::protocol::json_rpc::{self, Body, Id};
use crate::protocol::messages::Question;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub enum Turn {
    Done(crate::Result<Content>),
    Asks(Questions),
}

pub struct Questions {
    by_key: BTreeMap<String, Question>,
    progress: CallState,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InputRequired {
    input_requests: BTreeMap<String, Question>,
    request_state: String,
}

pub fn run(
    handler: &mut Handler,
    args: &Args,
    clients: &mut Clients,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Turn, RpcError> {
    let Incoming { request, caller, revision, data, .. } = incoming;
    let declared = clients.sessions.declared(caller);
    let (abilities, log_level) = revision
        .declared_in(&request.params)
        .unwrap_or(Ok((declared.abilities, declared.log_level)))?;
    let mut progress = match incoming.resumed {
        Some(progress) => progress.clone(),
        None if revision.has_handshake() => CallState::default(),
        None => clients.pending.resume(request, caller)?,
    };

    let other_handler_runs = clients.handler_runs - progress.runs;
    let activity = || Activity { file_changes: data.count_file_changes(), other_handler_runs };
    clients.handler_runs += 1;
    progress.runs += 1;

    let token = &request.params["_meta"]["progressToken"];
    let mut report = |report| {
        let notification = match report {
            _ if caller.takes_only_a_reply => return,
            // A handler that runs again repeats itself, and progress must only grow.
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
        outbox.send(caller.channel, &notification);
    };
    let mut call = Call {
        user: caller.user,
        abilities,
        form_style: revision.form_style(),
        answers: &progress.answers,
        activity: &activity,
        asked: BTreeMap::new(),
        report: &mut report,
        unanswered: BTreeMap::new(),
        lacking: None,
        announced: Vec::new(),
    };
    let result = handler(data, args, &mut call);
    let Call { unanswered, lacking, announced, .. } = call;
    clients.announced.extend(announced);

    let is_forgotten =
        revision.has_handshake() && caller.session.is_some() && declared.revision.is_none();
    match (result, lacking) {
        // A 404 tells a client to initialize again, and so to declare once more what it can do.
        (Err(_), Some(_)) if is_forgotten && !data.has_saved() => {
            Err(RpcError::new(SESSION_ENDED, FORGOTTEN))
        }
        (Err(error), Some(capability)) => {
            match revision.missing_capability(capability, error.to_string()) {
                Some(error) => Err(error),
                None => Ok(Turn::Done(Err(error))),
            }
        }
        (result, _) if unanswered.is_empty() => Ok(Turn::Done(result)),
        (Ok(content), _) => {
            log::warn!(
                "event=question-dropped detail=\"the handler went on without its answer: put ? after ask\""
            );
            Ok(Turn::Done(Ok(content)))
        }
        (Err(_), _) if data.has_saved() => {
            let message = "The handler saved, and then asked. It would save again with the answer, so \
                           the call ends here, with that one save made. Ask first, and save last.";
            Err(RpcError::new(INTERNAL_ERROR, message))
        }
        (Err(_), _) => {
            for (key, question) in &unanswered {
                let shown = Shown { text: question.text(), activity: activity() };
                progress.answers.shown.insert(key.clone(), shown);
            }
            Ok(Turn::Asks(Questions { by_key: unanswered, progress }))
        }
    }
}

pub fn ask(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
    questions: Questions,
) -> Result<Reply, RpcError> {
    let (Incoming { request, caller, revision, .. }, Questions { by_key, progress }) =
        (incoming, questions);
    if revision.has_handshake() && caller.takes_only_a_reply {
        return Err(RpcError::invalid_request(
            "This call asks a question, which needs a stream. Send it outside any batch, with \
             'Accept: application/json, text/event-stream'.",
        ));
    }
    let keys = by_key.keys().cloned().collect();
    let waiting =
        server.clients.pending.park(request, caller, *revision, progress, keys, outbox)?;
    if !revision.has_handshake() {
        let result = InputRequired { input_requests: by_key, request_state: waiting.state.clone() };
        let mut reply = incoming.reply_as(ResultKind::Question, server, result)?;
        reply.summary.is_question = true;
        return Ok(reply);
    }
    for ((id, _), Question { method, params }) in waiting.open_questions.iter().zip(by_key.values())
    {
        let id = to_raw_value(id).expect("a text is JSON");
        outbox.send(caller.channel, &json_rpc::write(Some(&id), Body::Call { method, params }));
    }
    Ok(Reply::later())
}

/// Takes a client's response to a question. With the last one in, `run_again` answers the call.
pub fn on_answer(
    server: &mut Server,
    id: Option<Id>,
    outcome: Result<Box<RawValue>, Value>,
    caller: &Caller,
    outbox: &mut dyn Outbox,
    run_again: fn(&mut Server, &Incoming, &mut dyn Outbox) -> Reply,
) -> Reply {
    let mut accepted = Reply::accepted(MessageKind::Answer, "answer".to_owned());
    // An error with no id complains of one of our messages. Replying could go on for ever.
    let Some(id) = id else { return accepted };
    let answer = match outcome {
        Ok(result) => serde_json::from_str(result.get()).unwrap_or_default(),
        Err(error) => {
            json!({ "error": { "message": error["message"].as_str().unwrap_or("it sent an error") } })
        }
    };
    let waiting = match server.clients.pending.answer(&id, answer, caller, outbox) {
        Ok(Some(waiting)) => waiting,
        Ok(None) => return accepted,
        Err(error) => {
            let mut refusal = malformed(server, caller, None, &error);
            (refusal.summary.kind, refusal.summary.method) =
                (MessageKind::Answer, accepted.summary.method);
            return refusal;
        }
    };
    let (request, caller) = (
        waiting.request(),
        Caller { channel: waiting.channel, takes_only_a_reply: false, ..*caller },
    );
    let incoming = Incoming {
        request: &request,
        caller: &caller,
        revision: waiting.revision,
        data: server.database.for_caller(scopes_of(caller.user)),
        resumed: Some(&waiting.progress),
    };
    let reply = run_again(server, &incoming, outbox);
    if !matches!(reply.outcome, Outcome::Open) {
        waiting.end(reply.body.as_ref().map(|body| body.whole()).as_deref(), outbox);
    }
    // The log has no other line for how the call ended.
    accepted.summary.target = target_of(&request.method, &request.params).map(str::to_owned);
    accepted.summary.is_tool_error = reply.summary.is_tool_error;
    accepted
}
