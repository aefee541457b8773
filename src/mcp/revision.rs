//! Every difference between the revisions of MCP. No other file compares them.
//!
//! Up to 2025-11-25, a client opens with the `initialize` handshake. From 2026-07-28 there is none:
//! each request says who sends it in `params._meta`, and repeats its method in HTTP headers.

use super::exchange::target_of;
use super::lifecycle::ServerInfo;
use super::resources::RESOURCE_NOT_FOUND;
use super::{Caller, Headers, Outcome};
use crate::encoding::base64_encode;
use crate::json::Json;
use crate::quoting::{list, quote};
use crate::rpc::{INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, Request, RpcError};
use serde_json::json;

/// A date, so that later revisions compare as greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Revision(pub &'static str);

pub const SUPPORTED: [&str; 5] =
    ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const STATELESS: Revision = Revision("2026-07-28");
const LAST_WITH_HANDSHAKE: Revision = Revision("2025-11-25");
/// The only revision with batches, and the one to assume when a request names none.
const WITH_BATCHES: Revision = Revision("2025-03-26");

const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";

const HANDSHAKE_METHODS: [&str; 4] =
    ["initialize", "ping", "resources/subscribe", "resources/unsubscribe"];
const STATELESS_METHODS: [&str; 2] = ["server/discover", "subscriptions/listen"];
const COMMON_METHODS: [&str; 8] = [
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "tools/list",
    "tools/call",
    "prompts/list",
    "prompts/get",
    "completion/complete",
];

impl Revision {
    pub fn of_request(
        request: &Request,
        caller: &Caller,
        handshake: Option<Self>,
    ) -> Result<Self, RpcError> {
        if has_metadata(request) || request.method == "server/discover" {
            return Self::of_stateless(request, caller);
        }
        // `initialize` chooses the handshake, whatever header an earlier attempt left behind.
        if request.method == "initialize" {
            return Ok(LAST_WITH_HANDSHAKE);
        }
        match Self::of_caller(caller, handshake)? {
            revision if revision >= STATELESS => Self::of_stateless(request, caller),
            revision => Ok(revision),
        }
    }

    /// The header's revision over HTTP, and the negotiated one on stdio.
    pub fn of_caller(caller: &Caller, handshake: Option<Self>) -> Result<Self, RpcError> {
        match caller.headers {
            Some(headers) => headers.version.map_or(Ok(WITH_BATCHES), Self::parse),
            None => Ok(handshake.unwrap_or(WITH_BATCHES)),
        }
    }

    /// The client's revision if it has a handshake, or else the latest that has.
    pub fn negotiate(wanted: &str) -> Self {
        Self::parse(wanted)
            .ok()
            .filter(|&revision| revision < STATELESS)
            .unwrap_or(LAST_WITH_HANDSHAKE)
    }

    pub fn check_batch(self) -> Result<(), RpcError> {
        if self == WITH_BATCHES {
            return Ok(());
        }
        let message = format!("Revision {} has no batches. Send each message by itself.", self.0);
        Err(RpcError::new(INVALID_REQUEST, message))
    }

    pub fn check_method(self, method: &str) -> Result<(), RpcError> {
        let elsewhere: &[&str] =
            if self >= STATELESS { &HANDSHAKE_METHODS } else { &STATELESS_METHODS };
        if elsewhere.contains(&method) { Err(unknown_method(method)) } else { Ok(()) }
    }

    pub fn adapt_result(self, method: &str, result: Json, server_info: ServerInfo) -> Json {
        if self < STATELESS {
            return result;
        }
        let meta = Json::object().with(SERVER_INFO_KEY, &server_info);
        let result = result.with("resultType", "complete").with_json("_meta", meta);
        match method.ends_with("/list") || matches!(method, "resources/read" | "server/discover") {
            // A file may be edited at any moment, so nothing stays fresh.
            true => result.with("ttlMs", &0).with("cacheScope", "private"),
            false => result,
        }
    }

    pub fn adapt_error(self, error: RpcError) -> (RpcError, Outcome) {
        let is_stateless = self >= STATELESS;
        match error.code {
            METHOD_NOT_FOUND => {
                let own: &[&str] =
                    if is_stateless { &STATELESS_METHODS } else { &HANDSHAKE_METHODS };
                let methods = list(own.iter().chain(&COMMON_METHODS));
                let message =
                    format!("{} In revision {}, use one of: {methods}.", error.message, self.0);
                let outcome = if is_stateless { Outcome::NoSuchMethod } else { Outcome::Answered };
                (RpcError { message, ..error }, outcome)
            }
            RESOURCE_NOT_FOUND if is_stateless => {
                (RpcError { code: INVALID_PARAMS, ..error }, Outcome::Answered)
            }
            _ => (error, Outcome::Answered),
        }
    }

    /// The order of the checks is the specification's: metadata, then headers, then the version.
    fn of_stateless(request: &Request, caller: &Caller) -> Result<Self, RpcError> {
        let meta = &request.params["_meta"];
        let Some(version) =
            meta[VERSION_KEY].as_str().filter(|_| meta[CAPABILITIES_KEY].is_object())
        else {
            let needed = json!({ VERSION_KEY: STATELESS.0, CAPABILITIES_KEY: {} });
            let message = format!("This request needs params._meta, with at least {needed}.");
            return Err(RpcError::invalid_params(message));
        };
        if let Some(headers) = caller.headers {
            check_headers(headers, request, version)?;
        }
        let revision = Self::parse(version)?;
        // Discovery is how a client learns the revisions, so it answers under any of them.
        Ok(if request.method == "server/discover" { STATELESS } else { revision })
    }

    fn parse(text: &str) -> Result<Self, RpcError> {
        SUPPORTED.into_iter().find(|&known| known == text).map(Self).ok_or_else(|| {
            let (requested, supported) = (quote(text), list(SUPPORTED));
            let message =
                format!("Unsupported protocol version {requested}. Use one of: {supported}.");
            let data = json!({ "supported": SUPPORTED, "requested": text });
            RpcError::new(UNSUPPORTED_VERSION, message).with_data(data)
        })
    }
}

pub fn has_metadata(request: &Request) -> bool {
    request.params["_meta"].get(VERSION_KEY).is_some()
}

/// Whether the caller's revision has the stream that `GET /mcp` opens.
pub fn has_get_stream(caller: &Caller) -> Result<bool, RpcError> {
    Ok(Revision::of_caller(caller, None)? < STATELESS)
}

/// [`Revision::adapt_error`] adds the methods that there are.
pub fn unknown_method(method: &str) -> RpcError {
    RpcError::new(METHOD_NOT_FOUND, format!("Unknown method {}.", quote(method)))
}

/// A proxy routes by the headers and the server acts on the body, so the two must agree.
fn check_headers(headers: Headers, request: &Request, version: &str) -> Result<(), RpcError> {
    let agree = |name: &str, header: Option<&str>, body: &str| {
        if header == Some(body) {
            return Ok(());
        }
        let (found, body) = (header.map_or("missing".to_owned(), quote), quote(body));
        let message = format!("The {name} header is {found}. Send {body}, as the body says.");
        Err(RpcError::new(HEADER_MISMATCH, message))
    };
    agree("MCP-Protocol-Version", headers.version, version)?;
    agree("Mcp-Method", headers.method, &request.method)?;
    let is_named = matches!(&*request.method, "tools/call" | "resources/read" | "prompts/get");
    match target_of(request).filter(|_| is_named) {
        Some(target) if headers.name.is_some_and(is_encoded) => agree(
            "Mcp-Name",
            headers.name,
            &format!("=?base64?{}?=", base64_encode(target.as_bytes())),
        ),
        Some(target) => agree("Mcp-Name", headers.name, target),
        None => Ok(()),
    }
}

fn is_encoded(header: &str) -> bool {
    header.starts_with("=?base64?") && header.ends_with("?=")
}
