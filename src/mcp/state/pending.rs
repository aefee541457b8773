//! The calls that wait for the client to answer a question. They are stored as data, so other
//! clients are served meanwhile. Their number, size and age are limited.

use crate::api::{Answers, Early};
use crate::mcp::caller::{Caller, Channel, ClientKey, Outbox};
use crate::mcp::revision::{Revision, target_of};
use crate::protocol::errors::{INTERNAL_ERROR, RpcError};
use crate::protocol::json_rpc::{self, Body, Id, RpcRequest};
use crate::security::random::unguessable_id;
use crate::text::explanation::{Explanation, explain};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

const MAX_WAITING: usize = 500;
const MAX_KIB: usize = 256;
const MAX_AGE: Duration = Duration::from_secs(600);
/// This limit stops the server from asking for ever when a client always gives a wrong answer.
const MAX_ROUNDS: u32 = 50;

/// The list is in order of age, with the oldest first.
#[derive(Default)]
pub struct Pending(Vec<Waiting>);

pub struct Waiting {
    /// From 2026-07-28, the client sends this `requestState` back to continue the call.
    pub state: String,
    /// The id and the key of each question that has no answer yet.
    pub open_questions: Vec<(String, String)>,
    pub progress: CallState,
    pub revision: Revision,
    pub channel: Channel,
    owns_channel: bool,
    client: ClientKey,
    id: Id,
    method: String,
    params: String,
    since: Instant,
}

/// What a call remembers from one run of its handler to the next.
#[derive(Clone, Default)]
pub struct CallState {
    pub answers: Answers,
    /// The highest progress that the client has been told about.
    pub done: Option<usize>,
    rounds: u32,
}

impl Pending {
    pub fn park(
        &mut self,
        request: &RpcRequest,
        caller: &Caller,
        revision: Revision,
        mut progress: CallState,
        keys: Vec<String>,
        outbox: &mut dyn Outbox,
    ) -> Result<&Waiting, RpcError> {
        progress.rounds += 1;
        progress.answers.given.retain(|key, _| !keys.contains(key));
        progress.answers.early.clear();
        let params = request.params.to_string();
        if progress.rounds > MAX_ROUNDS {
            let message = explain!(
                "asked-too-often",
                "This call has asked the client a question {max_rounds} times, so it was stopped. Check that each answer fits its form.",
                max_rounds = MAX_ROUNDS
            );
            return Err(RpcError::invalid_params(message));
        }
        check_size(request.id.get().len() + params.len() + progress.answers.bytes())?;
        self.make_room(outbox);
        self.0.push(Waiting {
            state: unguessable_id(),
            open_questions: keys.into_iter().map(|key| (unguessable_id(), key)).collect(),
            progress,
            revision,
            channel: caller.channel,
            owns_channel: caller.owns_its_channel(),
            client: caller.key(),
            id: request.id.clone(),
            method: request.method.clone(),
            params,
            since: Instant::now(),
        });
        Ok(self.0.last().expect("it was just added"))
    }

    /// Continues a call in 2026-07-28. It gives the answers in the request, and the earlier ones
    /// that its `requestState` stands for.
    pub fn resume(&mut self, request: &RpcRequest, caller: &Caller) -> Result<CallState, RpcError> {
        let new_answers = match &request.params["inputResponses"] {
            Value::Null => Map::new(),
            Value::Object(answers) => answers.clone(),
            _ => {
                return Err(RpcError::invalid_params(explain!(
                    "bad-answers",
                    "params.inputResponses must be an object, with an answer under each key."
                )));
            }
        };
        let state = &request.params["requestState"];
        if state.is_null() {
            let early = self.early_answers(new_answers, request, caller);
            let answers = Answers { early, ..Answers::default() };
            return Ok(CallState { answers, ..CallState::default() });
        }
        let is_it = |waiting: &Waiting| {
            *state == waiting.state && waiting.is_live_for(caller) && waiting.is_same_call(request)
        };
        let index = self.0.iter().position(is_it);
        let refusal = || {
            RpcError::invalid_params(explain!(
                "unknown-state",
                "No call like this one has that requestState: it is unknown, was used already, has expired or belongs to another client. Start the call again."
            ))
        };
        let Waiting { mut progress, open_questions, .. } =
            self.0.remove(index.ok_or_else(refusal)?);
        // An earlier round's answer cannot be changed.
        progress.answers.given.extend(
            new_answers
                .into_iter()
                .filter(|(key, _)| open_questions.iter().any(|(_, open)| open == key)),
        );
        progress.done = None;
        Ok(progress)
    }

    /// Collects the answers that came with no `requestState`. The conformance suite requires that a
    /// form can be filled in advance. Such an answer does not count if this is the call that the
    /// client was last asked about, or if a call like this one is waiting with a different
    /// question.
    fn early_answers(
        &self,
        answers: Map<String, Value>,
        request: &RpcRequest,
        caller: &Caller,
    ) -> BTreeMap<String, Early> {
        let latest = self.0.iter().rfind(|waiting| waiting.is_live_for(caller));
        if answers.is_empty() || latest.is_some_and(|waiting| waiting.is_same_call(request)) {
            return BTreeMap::new();
        }
        let alike: Vec<_> = self.0.iter().filter(|waiting| waiting.is_same_call(request)).collect();
        let mut early = BTreeMap::new();
        for (key, answer) in answers {
            let shown = alike.iter().filter_map(|waiting| waiting.progress.answers.shown.get(&key));
            let open_questions = shown.map(|shown| shown.text.clone()).collect();
            early.insert(key, Early { answer, open_questions });
        }
        early
    }

    /// Stores one answer in a revision with a handshake. It gives the call once all its questions
    /// are answered.
    pub fn answer(
        &mut self,
        id: &RawValue,
        answer: Value,
        caller: &Caller,
        outbox: &dyn Outbox,
    ) -> Result<Option<Waiting>, RpcError> {
        let id: String = serde_json::from_str(id.get()).unwrap_or_default();
        let is_it = |waiting: &Waiting| {
            waiting.open_questions.iter().any(|(open, _)| *open == id)
                && waiting.is_live_for(caller)
                && outbox.is_open(waiting.channel)
        };
        let refusal = || {
            RpcError::invalid_request(explain!(
                "unknown-answer",
                "No question has this answer's id: it is unknown, was used already, has expired or belongs to another client. Start the call again."
            ))
        };
        let index = self.0.iter().position(is_it).ok_or_else(refusal)?;
        let Waiting { open_questions, progress, params, .. } = &mut self.0[index];
        check_size(params.len() + answer.to_string().len() + progress.answers.bytes())?;
        let (_, key) = open_questions.remove(
            open_questions.iter().position(|(open, _)| *open == id).expect("it was just found"),
        );
        progress.answers.given.insert(key, answer);
        Ok(open_questions.is_empty().then(|| self.0.remove(index)))
    }

    /// Ends a waiting call, because the client has cancelled its request.
    pub fn cancel(&mut self, caller: &Caller, request_id: &Value, outbox: &mut dyn Outbox) {
        let is_it = |waiting: &Waiting| {
            waiting.revision.has_handshake()
                && waiting.is_live_for(caller)
                && json_rpc::is_same_id(&waiting.id, request_id)
        };
        if let Some(index) = self.0.iter().position(is_it) {
            self.0.remove(index).end(None, outbox);
        }
    }

    /// Ends the calls that have waited too long at `now`, and forgets those whose clients have gone.
    pub fn expire(&mut self, now: Instant, outbox: &mut dyn Outbox) {
        self.0.retain(|waiting| {
            let is_gone = waiting.revision.has_handshake() && !outbox.is_open(waiting.channel);
            if is_gone {
                log::info!(
                    "event=abandoned detail=\"a client left without answering its question\""
                );
            }
            !is_gone
        });
        while self.0.first().is_some_and(|oldest| now - oldest.since > MAX_AGE) {
            self.0.remove(0).give_up(
                explain!("no-answer", "No answer came in ten minutes. Start the call again."),
                outbox,
            );
        }
    }

    /// When the list is full, the client with the most waiting calls loses its oldest one. So one
    /// client cannot push out the others.
    fn make_room(&mut self, outbox: &mut dyn Outbox) {
        if self.0.len() < MAX_WAITING {
            return;
        }
        let mut counts: HashMap<&ClientKey, usize> = HashMap::new();
        for waiting in self.0.iter() {
            *counts.entry(&waiting.client).or_default() += 1;
        }
        let index = (0..self.0.len()).rev().max_by_key(|&index| counts[&self.0[index].client]);
        let cause = explain!(
            "too-many-waiting",
            "More than {max_waiting} calls were waiting for answers. Start this one again.",
            max_waiting = MAX_WAITING
        );
        self.0.remove(index.unwrap_or(0)).give_up(cause, outbox);
    }
}

impl Waiting {
    pub fn request(&self) -> RpcRequest {
        let params = serde_json::from_str(&self.params).unwrap_or_default();
        RpcRequest { id: self.id.clone(), method: self.method.clone(), params }
    }

    /// Withdraws the questions that are still open, and sends the call's reply if it has one.
    pub fn end(&self, reply: Option<&[u8]>, outbox: &mut dyn Outbox) {
        for (id, _) in &self.open_questions {
            outbox.send(
                self.channel,
                &json_rpc::notification("notifications/cancelled", json!({ "requestId": id })),
            );
        }
        if let Some(reply) = reply {
            outbox.send(self.channel, reply);
        }
        if self.owns_channel {
            outbox.close(self.channel);
        }
    }

    /// Ends a call with an error. In 2026-07-28 there is no open request to answer, so the client
    /// gets its error when it sends the `requestState`.
    fn give_up(self, cause: Explanation, outbox: &mut dyn Outbox) {
        if self.revision.has_handshake() {
            let error = RpcError::new(INTERNAL_ERROR, cause);
            self.end(Some(&json_rpc::write(Some(&self.id), Body::Failure { error })), outbox);
        }
    }

    fn is_live_for(&self, caller: &Caller) -> bool {
        self.client == caller.key() && self.since.elapsed() <= MAX_AGE
    }

    fn is_same_call(&self, request: &RpcRequest) -> bool {
        let identity = |RpcRequest { method, params, .. }: &RpcRequest| {
            let arguments =
                params["arguments"].as_object().filter(|arguments| !arguments.is_empty());
            json!([method, target_of(method, params), arguments])
        };
        identity(&self.request()) == identity(request)
    }
}

fn check_size(bytes: usize) -> Result<(), RpcError> {
    if bytes <= MAX_KIB << 10 {
        Ok(())
    } else {
        Err(RpcError::invalid_params(explain!(
            "waiting-too-large",
            "A call that waits for an answer may hold at most {max_kib} KiB of arguments, questions and answers. Send less.",
            max_kib = MAX_KIB
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::revision::LAST_WITH_HANDSHAKE;

    impl Outbox for Vec<Value> {
        fn send(&mut self, _: Channel, message: &[u8]) {
            self.push(serde_json::from_slice(message).unwrap());
        }
    }

    #[test]
    fn a_call_that_waits_too_long_is_ended_and_its_answer_refused() {
        let mut pending = Pending::default();
        let mut sent = Vec::new();
        let caller = Caller::default();
        let json_rpc::Message::Request(request) =
            json_rpc::parse(br#"{"jsonrpc":"2.0","id":7,"method":"tools/call"}"#)
        else {
            panic!()
        };
        let waiting = pending.park(
            &request,
            &caller,
            LAST_WITH_HANDSHAKE,
            CallState::default(),
            vec!["key".into()],
            &mut sent,
        );
        let question = waiting.ok().unwrap().open_questions[0].0.clone();
        pending.expire(Instant::now() + MAX_AGE / 2, &mut sent);
        assert!(sent.is_empty());
        pending.expire(Instant::now() + MAX_AGE * 2, &mut sent);
        assert_eq!(sent[0]["params"]["requestId"], question);
        assert_eq!(json!([sent[1]["id"], sent[1]["error"]["code"]]), json!([7, INTERNAL_ERROR]));
        let id = serde_json::value::to_raw_value(&question).unwrap();
        assert!(pending.answer(&id, json!({}), &caller, &sent).is_err());
    }
}
