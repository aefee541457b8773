//! The client's side of the protocol: the handshake or its absence, requests, and questions.

use super::answers::Responder;
use super::transport::{ClientMessage, SessionEnded, Transport};
use crate::mcp::revision::{self, LAST_WITH_HANDSHAKE, Revision, STATELESS};
use crate::protocol::errors::{FORGOTTEN, INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError};
use crate::protocol::json_rpc::{self, Body, Message};
use crate::protocol::messages::Question;
use crate::text::quoting::clip;
use crate::{Result, VERSION};
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// This limit stops a server that keeps asking questions from holding the client for ever.
const MAX_QUESTIONS: usize = 100;

pub struct Session {
    pub transport: Box<dyn Transport>,
    pub token: Option<String>,
    pub timeout: Duration,
    pub wanted_revision: Option<String>,
    pub answers: Responder,
    pub on_notification: Option<Box<OnNotification>>,
    /// The revision in use. It is `None` while the client is not connected.
    pub revision: Option<Revision>,
    last_id: u64,
}

type OnNotification = dyn FnMut(&str, &Value);

/// A response's `result`, or its `error`. In both cases the connection still works.
type RpcOutcome = Result<Box<RawValue>, Value>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Interim {
    result_type: String,
    input_requests: BTreeMap<String, Question>,
    request_state: Option<String>,
}

impl Session {
    pub fn new(transport: Box<dyn Transport>) -> Self {
        let (token, wanted_revision, answers, on_notification, revision, last_id) =
            Default::default();
        Self {
            transport,
            token,
            timeout: Duration::from_secs(5),
            wanted_revision,
            answers,
            on_notification,
            revision,
            last_id,
        }
    }

    pub fn connect(&mut self) -> Result<()> {
        if self.revision.is_none() {
            self.transport.open(self.token.as_deref())?;
            self.greet().inspect_err(|_| self.revision = None)?;
        }
        Ok(())
    }

    /// After a failure of the transport, the next request connects again.
    pub fn request(&mut self, method: &str, params: &Value) -> Result<RpcOutcome> {
        self.connect()?;
        let mut response = self.converse(method, params.clone());
        let has_ended = match &response {
            // Once progress has begun a stream, it is too late for the status to say so.
            Ok(answer) => answer.as_ref().is_err_and(|error| error["message"] == FORGOTTEN),
            Err(error) => error.is::<SessionEnded>(),
        };
        if has_ended {
            self.revision = None;
            self.connect()?;
            response = self.converse(method, params.clone());
        }
        response.inspect_err(|_| self.revision = None)
    }

    /// Tries `initialize` first, because every server that a student writes knows it, and then
    /// `server/discover`.
    fn greet(&mut self) -> Result<()> {
        let wanted = self
            .wanted_revision
            .as_deref()
            .map(Revision::parse)
            .transpose()
            .map_err(|error| error.message)?;
        let mut refusal = Value::Null;
        if wanted.is_none_or(Revision::has_handshake) {
            let version = wanted.unwrap_or(LAST_WITH_HANDSHAKE).0;
            let params = json!({ "protocolVersion": version, "capabilities": self.answers.capabilities(), "clientInfo": info() });
            match self.exchange("initialize", &params)? {
                Ok(result) => return self.finish_handshake(&serde_json::from_str(result.get())?),
                Err(error) if wanted.is_some() => return Err(message_of(&error).into()),
                Err(error) => refusal = error,
            }
        }
        self.revision = Some(STATELESS);
        match self.converse("server/discover", json!({}))? {
            Ok(_) => {}
            // The server knows neither method, but it may still know the one that the program wants
            // to call.
            Err(_) if refusal["code"] == METHOD_NOT_FOUND => {
                self.revision = Some(LAST_WITH_HANDSHAKE)
            }
            Err(error) => {
                return Err(message_of(if refusal.is_null() { &error } else { &refusal }).into());
            }
        }
        Ok(())
    }

    fn finish_handshake(&mut self, result: &Value) -> Result<()> {
        let revision = Revision::negotiate(result["protocolVersion"].as_str().unwrap_or_default());
        self.revision = Some(revision);
        let deadline = self.deadline();
        self.send(json_rpc::notification("notifications/initialized", json!({})), None, deadline)?;
        if self.answers.capabilities() != json!({}) {
            self.transport.listen(revision.0, deadline);
        }
        if self.on_notification.is_some() && result["capabilities"]["logging"].is_object() {
            let _ = self.exchange("logging/setLevel", &json!({ "level": "info" }))?;
        }
        Ok(())
    }

    /// From 2026-07-28 a result may be a question, and then the request goes again with the answer.
    fn converse(&mut self, method: &str, mut params: Value) -> Result<RpcOutcome> {
        let is_stateless = self.revision.is_some_and(|revision| !revision.has_handshake());
        if is_stateless {
            params["_meta"] = revision::metadata(&info(), &self.answers.capabilities());
        }
        if self.on_notification.is_some() {
            params["_meta"]["progressToken"] = json!(self.last_id + 1);
        }
        let mut retry = params.clone();
        for _ in 0..MAX_QUESTIONS {
            let response = self.exchange(method, &retry)?;
            let interim = response
                .as_ref()
                .ok()
                .filter(|_| is_stateless)
                .and_then(|result| serde_json::from_str::<Interim>(result.get()).ok());
            let Some(interim) = interim.filter(|interim| interim.result_type == "input_required")
            else {
                return Ok(response);
            };
            let mut answers = Map::new();
            for (key, Question { method, params }) in interim.input_requests {
                let params = serde_json::from_str(params.as_deref().map_or("null", RawValue::get))?;
                answers.insert(key, self.answers.answer(&method, &params)?);
            }
            retry = params.clone();
            retry["inputResponses"] = answers.into();
            if let Some(state) = interim.request_state {
                retry["requestState"] = state.into();
            }
        }
        Err(format!("it asked more than {MAX_QUESTIONS} questions").into())
    }

    /// Sends one request, and deals with all that comes before its response.
    fn exchange(&mut self, method: &str, params: &Value) -> Result<RpcOutcome> {
        self.last_id += 1;
        let (own_id, mut deadline, mut questions) =
            (to_raw_value(&self.last_id)?, self.deadline(), 0);
        self.send(
            json_rpc::write(Some(&own_id), Body::Call { method, params }),
            Some((method, params)),
            deadline,
        )?;
        loop {
            let bytes = self.transport.receive(deadline)?;
            match json_rpc::parse(&bytes) {
                // An error with no id is about the only request that is open. Some servers quote ids.
                Message::Response { id, outcome }
                    if id.as_ref().is_none_or(|id| id.get().trim_matches('"') == own_id.get()) =>
                {
                    return Ok(outcome);
                }
                Message::Response { outcome: Err(error), .. } => return Ok(Err(error)),
                Message::Response { .. } => {}
                Message::Notification { method, params } => {
                    self.on_notification.iter_mut().for_each(|listen| listen(&method, &params))
                }
                Message::Request(question) if questions < MAX_QUESTIONS => {
                    let (asked_at, id) = (Instant::now(), Some(&*question.id));
                    let answer = match self.answers.answer(&question.method, &question.params) {
                        Ok(result) => json_rpc::write(id, Body::Success { result }),
                        Err(error) => json_rpc::write(
                            id,
                            Body::Failure { error: RpcError::new(INTERNAL_ERROR, error) },
                        ),
                    };
                    // The time that a person takes to answer is not the server's.
                    (deadline, questions) = (deadline + asked_at.elapsed(), questions + 1);
                    self.send(answer, None, deadline)?;
                }
                _ => {
                    return Err(format!(
                        "it sent what is not a response: {}",
                        clip(&String::from_utf8_lossy(&bytes), 200)
                    )
                    .into());
                }
            }
        }
    }

    fn send(
        &mut self,
        bytes: Vec<u8>,
        request: Option<(&str, &Value)>,
        deadline: Instant,
    ) -> Result<()> {
        self.transport.send(
            &ClientMessage { bytes, revision: self.revision.map(|revision| revision.0), request },
            deadline,
        )
    }

    fn deadline(&self) -> Instant {
        const A_YEAR: Duration = Duration::from_secs(365 * 86_400);
        Instant::now() + self.timeout.min(A_YEAR)
    }
}

pub fn message_of(error: &Value) -> String {
    match error["message"].as_str() {
        Some(message) => format!("{message} (error {})", error["code"]),
        None => error.to_string(),
    }
}

fn info() -> Value {
    json!({ "name": "mcp-aula", "version": VERSION })
}
