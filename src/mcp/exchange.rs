//! The one way into the protocol, for HTTP and stdio alike: parse, check, dispatch, wrap.

use super::rate_limit::RATE_LIMITED;
use super::revision::Revision;
use super::{Answer, Listener, Server};
use crate::json::Json;
use crate::rpc::{self, INTERNAL_ERROR, Id, Message, Request, RpcError};
use serde_json::Value;
use serde_json::value::RawValue;
use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a transport knows of a message's sender. On stdio, that is nothing.
#[derive(Default)]
pub struct Caller<'a> {
    pub address: Option<IpAddr>,
    pub headers: Option<Headers<'a>>,
}

/// MCP's own HTTP headers.
#[derive(Clone, Copy, Default)]
pub struct Headers<'a> {
    pub version: Option<&'a str>,
    pub session: Option<&'a str>,
    pub method: Option<&'a str>,
    pub name: Option<&'a str>,
}

pub struct Reply {
    pub body: Option<Json>,
    pub outcome: Outcome,
    pub summary: Summary,
}

pub enum Outcome {
    /// The body is a result, or an error from a request that was in order.
    Answered,
    /// As `Answered`, for an `initialize` that worked.
    Initialized,
    /// The body is the first message of a stream.
    Listening(Listener),
    /// A notification, so there is no body.
    Accepted,
    /// A notification that cancels the request with this id.
    Cancelled(Value),
    Malformed,
    NoSuchMethod,
    RateLimited,
}

/// For the log.
#[derive(Default)]
pub struct Summary {
    pub method: String,
    pub id: Option<Id>,
    pub target: Option<String>,
    pub error: Option<i32>,
}

impl Server {
    pub(crate) fn handle(&mut self, bytes: &[u8], caller: &Caller) -> Reply {
        match rpc::decode(bytes).map(|text| (text, rpc::split_batch(text))) {
            Ok((text, None)) => self.handle_message(rpc::parse(text), caller),
            Ok((_, Some(messages))) => self.handle_batch(&messages, caller),
            Err(error) => Reply::malformed(None, error),
        }
    }

    pub(super) fn handle_message(&mut self, message: Message, caller: &Caller) -> Reply {
        match message {
            Message::Request(request) => {
                let mut reply = self.handle_request(&request, caller);
                reply.summary.target = target_of(&request).map(str::to_owned);
                reply.summary.method = request.method;
                reply
            }
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                Reply::silent(method, Outcome::Cancelled(params["requestId"].clone()))
            }
            Message::Notification { method, .. } => Reply::silent(method, Outcome::Accepted),
            Message::Response => Reply::silent(String::new(), Outcome::Accepted),
            Message::Invalid(id, error) => Reply::malformed(id.as_deref(), error),
        }
    }

    fn handle_request(&mut self, request: &Request, caller: &Caller) -> Reply {
        let id = Some(&*request.id);
        let revision = match Revision::of_request(request, caller, self.handshake) {
            Ok(revision) => revision,
            Err(error) => return Reply::malformed(id, error),
        };
        let answer = self.admit(request, caller, revision).and_then(|()| {
            // A student's `unwrap` costs this request, and not the server.
            let dispatch = AssertUnwindSafe(|| self.dispatch(request, caller));
            catch_unwind(dispatch).unwrap_or_else(|_| Err(panicked()))
        });
        match answer {
            Ok(Answer::Result(result)) => {
                let result = revision.adapt_result(&request.method, result, self.info());
                let is_handshake = request.method == "initialize";
                let outcome = if is_handshake { Outcome::Initialized } else { Outcome::Answered };
                Reply::new(id, Ok(result), outcome)
            }
            Ok(Answer::Stream(listener)) => Reply {
                body: Some(listener.acknowledgement()),
                outcome: Outcome::Listening(listener),
                summary: Summary { id: Some(request.id.clone()), ..Summary::default() },
            },
            Err(error) if error.code == RATE_LIMITED => {
                Reply::new(id, Err(error), Outcome::RateLimited)
            }
            Err(error) => {
                let (error, outcome) = revision.adapt_error(error);
                Reply::new(id, Err(error), outcome)
            }
        }
    }

    /// What must hold before any method runs.
    fn admit(
        &mut self,
        request: &Request,
        caller: &Caller,
        revision: Revision,
    ) -> Result<(), RpcError> {
        let Request { method, params, .. } = request;
        revision.check_method(method)?;
        if !params.is_object() && !params.is_null() {
            return Err(RpcError::invalid_params(
                r#"params must be an object, such as {"uri":"…"}."#,
            ));
        }
        if method.ends_with("/list") && !params["cursor"].is_null() && params["cursor"] != "" {
            return Err(RpcError::invalid_params(
                "Lists come whole, in one page. Leave the cursor out.",
            ));
        }
        self.require_handshake(request, caller)?;
        self.rate_limit.count(method, caller.address)
    }
}

impl Reply {
    pub fn malformed(id: Option<&RawValue>, error: RpcError) -> Self {
        Self::new(id, Err(error), Outcome::Malformed)
    }

    fn new(id: Option<&RawValue>, answer: Result<Json, RpcError>, outcome: Outcome) -> Self {
        let error = answer.as_ref().err().map(|error| error.code);
        let summary = Summary { id: id.map(RawValue::to_owned), error, ..Summary::default() };
        Self { body: Some(rpc::response(id, answer)), outcome, summary }
    }

    fn silent(method: String, outcome: Outcome) -> Self {
        Self { body: None, outcome, summary: Summary { method, ..Summary::default() } }
    }
}

/// The resource, tool or prompt that a request is about.
pub fn target_of(request: &Request) -> Option<&str> {
    let key = if request.method.starts_with("resources/") { "uri" } else { "name" };
    request.params[key].as_str()
}

fn panicked() -> RpcError {
    let message = "The handler panicked. The server's log has the file and line: \
                   return an error there with ? in place of unwrap.";
    RpcError::new(INTERNAL_ERROR, message)
}
