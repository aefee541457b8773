//! The client's side of the protocol: the handshake or its absence, requests, and questions.

use super::answers::Answerer;
use super::error::{ClientError, ClientErrorKind};
use super::headers::HeaderList;
use super::transport::{ClientMessage, SessionEnded, Transport};
use crate::mcp::revision::{self, LAST_WITH_HANDSHAKE, Revision, STATELESS};
use crate::protocol::errors::{METHOD_NOT_FOUND, SESSION_ENDED};
use crate::protocol::json_rpc::{self, Body, Message, RpcRequest};
use crate::protocol::messages::Question;
use crate::text::quoting::clip;
use crate::{Result, VERSION};
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const CLIENT_NAME: &str = "mcp-aula";

/// This limit stops a server that keeps asking questions from holding the client for ever.
const MAX_QUESTIONS: usize = 100;

/// Some servers ask for the roots just after the handshake, and refuse every call until they have them.
const TIME_TO_ASK_FOR_ROOTS: Duration = Duration::from_millis(300);

pub struct Session {
    pub transport: Box<dyn Transport>,
    pub token: Option<String>,
    pub timeout: Duration,
    pub wanted_revision: Option<String>,
    pub answers: Answerer,
    pub on_notification: Option<Box<OnNotification>>,
    /// The revision in use. It is `None` while the client is not connected.
    pub revision: Option<Revision>,
    /// The `Mcp-Param-…` headers of the present tool call.
    pub argument_headers: HeaderList,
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
        Self {
            transport,
            token: None,
            timeout: Duration::from_secs(5),
            wanted_revision: None,
            answers: Answerer::default(),
            on_notification: None,
            revision: None,
            argument_headers: Vec::new(),
            last_id: 0,
        }
    }

    pub fn connect(&mut self) -> Result<()> {
        if self.revision.is_none() {
            self.transport.open(self.token.as_deref())?;
            self.initialize().inspect_err(|_| self.revision = None)?;
        }
        Ok(())
    }

    /// After a failure of the transport, the next request connects again.
    pub fn request(&mut self, method: &str, params: &Value) -> Result<RpcOutcome> {
        if self.revision.is_some() {
            self.answer_what_has_come(Duration::ZERO);
        }
        if self.transport.is_closed() {
            self.revision = None;
        }
        self.connect()?;
        let mut response = self.converse(method, params.clone());
        let has_ended = match &response {
            // A response that began as a stream has the status 200, so only its error can say
            // that the session has ended.
            Ok(Err(error)) => {
                error["code"] == SESSION_ENDED && error["data"]["sessionEnded"] == true
            }
            Ok(Ok(_)) => false,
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
    fn initialize(&mut self) -> Result<()> {
        let wanted = self
            .wanted_revision
            .as_deref()
            .map(Revision::parse)
            .transpose()
            .map_err(|error| error.message)?;
        let mut refusal = Value::Null;
        if wanted.is_none_or(Revision::has_handshake) {
            let version = wanted.unwrap_or(LAST_WITH_HANDSHAKE).0;
            let params = initialize_params(version, self.answers.capabilities(), CLIENT_NAME);
            match self.exchange("initialize", &params)? {
                Ok(result) => return self.finish_handshake(&serde_json::from_str(result.get())?),
                Err(error) if wanted.is_some() => return Err(rpc_failure(&error)),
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
                return Err(rpc_failure(if refusal.is_null() { &error } else { &refusal }));
            }
        }
        Ok(())
    }

    fn finish_handshake(&mut self, result: &Value) -> Result<()> {
        let agreed = result["protocolVersion"].as_str().unwrap_or(LAST_WITH_HANDSHAKE.0);
        let revision = Revision::parse(agreed).map_err(|error| error.message)?;
        self.revision = Some(Revision::negotiate(revision.0));
        let deadline = self.deadline();
        self.send(json_rpc::notification("notifications/initialized", json!({})), None, deadline)?;
        self.transport.listen(deadline);
        if self.answers.roots.is_some() {
            self.answer_what_has_come(TIME_TO_ASK_FOR_ROOTS);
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
            params["_meta"] =
                revision::metadata(&client_info(CLIENT_NAME), &self.answers.capabilities());
        }
        if self.on_notification.is_some() {
            params["_meta"]["progressToken"] = json!(self.last_id + 1);
        }
        let mut retry = params.clone();
        for _ in 0..MAX_QUESTIONS {
            let response = self.exchange(method, &retry)?;
            let interim = match &response {
                Ok(result) if is_stateless => {
                    serde_json::from_str(result.get()).unwrap_or_default()
                }
                _ => Interim::default(),
            };
            if interim.result_type != "input_required" {
                return Ok(response);
            }
            let mut answers = Map::new();
            for (key, Question { method, params }) in interim.input_requests {
                let params = serde_json::from_str(params.as_deref().map_or("null", RawValue::get))?;
                answers.insert(
                    key,
                    self.answers.answer(&method, &params).map_err(|error| error.message)?,
                );
            }
            retry = params.clone();
            retry["inputResponses"] = answers.into();
            if let Some(state) = interim.request_state {
                retry["requestState"] = state.into();
            }
        }
        Err(format!("it asked more than {MAX_QUESTIONS} questions").into())
    }

    /// Answers the pings and questions that the server sends between our requests. It waits for
    /// at least `wait`, in case more come.
    fn answer_what_has_come(&mut self, wait: Duration) {
        let started = Instant::now();
        while started.elapsed() < wait + self.timeout.min(Duration::from_secs(1)) {
            match self.transport.poll().map(|bytes| json_rpc::parse(&bytes)) {
                Some(Message::Request(question)) => {
                    // If this fails, the request that follows fails too, and reports why.
                    let _ = self.answer(&question, &mut self.deadline());
                }
                Some(Message::Notification { method, params }) => self.notify(&method, &params),
                Some(_) => {}
                None if started.elapsed() >= wait => return,
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    fn answer(&mut self, question: &RpcRequest, deadline: &mut Instant) -> Result<()> {
        let asked_at = Instant::now();
        let answer = self.answers.response(&question.id, &question.method, &question.params);
        // The time that a person takes to answer does not count against the server.
        *deadline += asked_at.elapsed();
        self.send(answer, None, *deadline)
    }

    fn notify(&mut self, method: &str, params: &Value) {
        if let Some(listen) = &mut self.on_notification {
            listen(method, params);
        }
    }

    /// Sends one request and waits for its response. After a timeout, it tells the server to stop.
    fn exchange(&mut self, method: &str, params: &Value) -> Result<RpcOutcome> {
        self.last_id += 1;
        let id = to_raw_value(&self.last_id)?;
        let deadline = self.deadline();
        self.send(
            json_rpc::write(Some(&id), Body::Call { method, params }),
            Some((method, params)),
            deadline,
        )?;
        let outcome = self.wait_for_response(&id, deadline);
        let is_timeout = outcome
            .as_ref()
            .is_err_and(|error| ClientError::kind_of(error) == ClientErrorKind::Timeout);
        // MCP forbids a client to cancel `initialize`, and before that there is no revision.
        if is_timeout && self.revision.is_some() {
            let params = json!({ "requestId": id, "reason": "The client's timeout has passed." });
            let soon = Instant::now() + Duration::from_millis(200);
            let _ =
                self.send(json_rpc::notification("notifications/cancelled", params), None, soon);
        }
        outcome
    }

    fn wait_for_response(
        &mut self,
        own_id: &RawValue,
        mut deadline: Instant,
    ) -> Result<RpcOutcome> {
        let mut questions = 0;
        loop {
            let bytes = self.transport.receive(deadline)?;
            match json_rpc::parse(&bytes) {
                // A response with no id must be for this request, since no other is open. Some
                // servers put the id in quotes.
                Message::Response { id, outcome }
                    if id.as_ref().is_none_or(|id| id.get().trim_matches('"') == own_id.get()) =>
                {
                    return Ok(outcome);
                }
                Message::Response { outcome: Err(error), .. } => return Ok(Err(error)),
                Message::Response { .. } => {}
                Message::Notification { method, params } => self.notify(&method, &params),
                Message::Request(question) if questions < MAX_QUESTIONS => {
                    questions += 1;
                    self.answer(&question, &mut deadline)?;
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
            &ClientMessage {
                bytes,
                revision: self.revision.map(|revision| revision.0),
                request,
                more_headers: &self.argument_headers,
            },
            deadline,
        )
    }

    pub fn deadline(&self) -> Instant {
        const A_YEAR: Duration = Duration::from_secs(365 * 86_400);
        Instant::now() + self.timeout.min(A_YEAR)
    }
}

/// Turns the `error` of a response into an error for the caller.
pub fn rpc_failure(error: &Value) -> crate::Error {
    let message = match error["message"].as_str() {
        Some(message) => format!("{message} (error {})", error["code"]),
        None => error.to_string(),
    };
    ClientError::boxed(
        error["code"].as_i64().map_or(ClientErrorKind::Other, ClientErrorKind::Rpc),
        message,
    )
}

pub fn initialize_params(revision: &str, capabilities: Value, client_name: &str) -> Value {
    let info = client_info(client_name);
    json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": info })
}

pub fn client_info(name: &str) -> Value {
    json!({ "name": name, "version": VERSION })
}
