//! Every difference between the revisions of MCP. No other file compares them.
//!
//! Up to 2025-11-25, a client opens with the `initialize` handshake. From 2026-07-28 there is none:
//! each request says who sends it in `params._meta`, and repeats its method in HTTP headers.

use super::caller::{Caller, McpHeaders};
use super::reply::Outcome;
use crate::api::{ClientCapabilities, Level, Style};
use crate::protocol::errors::{
    FORBIDDEN, INVALID_PARAMS, METHOD_NOT_FOUND, RATE_LIMITED, RESOURCE_NOT_FOUND, RpcError,
    SESSION_ENDED,
};
use crate::protocol::json_rpc::RpcRequest;
use crate::text::encoding::base64_encode;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{list, quote};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// A version of MCP. Its name is a date, so a later revision compares as greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Revision(pub &'static str);

pub const SUPPORTED: [&str; 5] =
    ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
pub const STATELESS: Revision = Revision("2026-07-28");
pub const LAST_WITH_HANDSHAKE: Revision = Revision("2025-11-25");
/// Only this revision has batches. The specification says to assume it when a request names no
/// revision.
const WITH_BATCHES: Revision = Revision("2025-03-26");

pub const HEADER_MISMATCH: i32 = -32020;
const MISSING_CAPABILITY: i32 = -32021;
pub const UNSUPPORTED_VERSION: i32 = -32022;
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const CLIENT_INFO_KEY: &str = "io.modelcontextprotocol/clientInfo";
const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";

#[derive(Clone, Copy, Serialize)]
pub struct ServerInfo<'a> {
    pub name: &'a str,
    pub version: &'a str,
}

/// A result, with its `_meta` and what 2026-07-28 adds to it.
#[derive(Serialize)]
pub struct Adapted<'a, T> {
    #[serde(flatten)]
    result: T,
    #[serde(flatten)]
    additions: Option<Additions>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<ResultMeta<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Additions {
    result_type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl_ms: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_scope: Option<&'static str>,
}

#[derive(Serialize)]
struct ResultMeta<'a> {
    #[serde(
        rename = "io.modelcontextprotocol/serverInfo",
        skip_serializing_if = "Option::is_none"
    )]
    server_info: Option<ServerInfo<'a>>,
    /// The code and the values of a tool's error, or of each note.
    #[serde(rename = "mcp-aula/explanations", skip_serializing_if = "<[_]>::is_empty")]
    explanations: &'a [Explanation],
}

#[derive(Clone, Copy, PartialEq)]
pub enum ResultKind {
    Plain,
    /// The result of a list or a read, which a client may cache.
    Cacheable,
    Question,
}

impl Revision {
    /// Finds the revision of a request. `agreed` is the revision from the caller's `initialize`.
    pub fn of_request(
        request: &RpcRequest,
        caller: &Caller,
        agreed: Option<Self>,
    ) -> Result<Self, RpcError> {
        if has_metadata(&request.params) || request.method == "server/discover" {
            return Self::of_stateless(request, caller);
        }
        // `initialize` always starts a handshake, even if it has the header of another revision.
        if request.method == "initialize" {
            return Ok(LAST_WITH_HANDSHAKE);
        }
        match Self::of_caller(caller, agreed)? {
            revision if revision >= STATELESS => Self::of_stateless(request, caller),
            revision => Ok(revision),
        }
    }

    /// Gives the revision in the request's header, or else the one that `initialize` agreed on.
    pub fn of_caller(caller: &Caller, agreed: Option<Self>) -> Result<Self, RpcError> {
        match caller.headers.and_then(|headers| headers.version) {
            Some(version) => Self::parse(version),
            None => Ok(agreed.unwrap_or(WITH_BATCHES)),
        }
    }

    /// Chooses the revision for `initialize`: the one that the client wants if we have it, and
    /// otherwise our latest one with a handshake.
    pub fn negotiate(wanted: &str) -> Self {
        Self::parse(wanted)
            .ok()
            .filter(|revision| revision.has_handshake())
            .unwrap_or(LAST_WITH_HANDSHAKE)
    }

    pub fn parse(text: &str) -> Result<Self, RpcError> {
        SUPPORTED.into_iter().find(|&known| known == text).map(Self).ok_or_else(|| {
            let requested = quote(text);
            let supported = list(SUPPORTED);
            let message = explain!(
                "unsupported-version",
                "Unsupported protocol version {requested}. Use one of: {supported}.",
                requested,
                supported
            );
            RpcError::new(UNSUPPORTED_VERSION, message)
                .with_data("supported", json!(SUPPORTED))
                .with_data("requested", json!(text))
        })
    }

    /// Says whether a client starts with `initialize`. Those revisions also have sessions and a GET
    /// stream, and the server sends its questions as requests.
    pub fn has_handshake(self) -> bool {
        self < STATELESS
    }

    pub fn has_batches(self) -> bool {
        self == WITH_BATCHES
    }

    pub fn form_style(self) -> Style {
        if self < LAST_WITH_HANDSHAKE { Style::FirstForms } else { Style::Form }
    }

    pub fn adapt_result<'a, T>(
        self,
        result: T,
        kind: ResultKind,
        server_info: ServerInfo<'a>,
        explanations: &'a [Explanation],
    ) -> Adapted<'a, T> {
        let is_cacheable = kind == ResultKind::Cacheable;
        let additions = Additions {
            result_type: if kind == ResultKind::Question { "input_required" } else { "complete" },
            // A file may be edited at any moment, so a client must not cache the result.
            ttl_ms: is_cacheable.then_some(0),
            cache_scope: is_cacheable.then_some("private"),
        };
        let is_stateless = self >= STATELESS;
        let meta = ResultMeta { server_info: is_stateless.then_some(server_info), explanations };
        let has_meta = is_stateless || !explanations.is_empty();
        Adapted {
            result,
            additions: is_stateless.then_some(additions),
            meta: has_meta.then_some(meta),
        }
    }

    pub fn adapt_error(self, mut error: RpcError) -> (RpcError, Outcome) {
        let outcome = match error.code {
            FORBIDDEN => Outcome::Forbidden(
                error.data.iter().filter_map(|data| data["scope"].as_str()).collect(),
            ),
            SESSION_ENDED => Outcome::NotFound,
            RATE_LIMITED => Outcome::RateLimited,
            MISSING_CAPABILITY => Outcome::Malformed,
            METHOD_NOT_FOUND if self >= STATELESS => Outcome::NotFound,
            RESOURCE_NOT_FOUND if self >= STATELESS => {
                error.code = INVALID_PARAMS;
                Outcome::Answered
            }
            _ => Outcome::Answered,
        };
        (error, outcome)
    }

    pub fn unknown_method(self, method: &str) -> RpcError {
        let opening = if self.has_handshake() { "initialize" } else { "server/discover" };
        RpcError::new(
            METHOD_NOT_FOUND,
            explain!(
                "unknown-method",
                "Unknown method {method} in revision {revision}. To begin, use one of: {opening}, resources/list, resources/read, tools/list, tools/call.",
                method = quote(method),
                revision = self.0,
                opening,
            ),
        )
    }

    /// Builds the error for a client that cannot answer a question. Before 2026-07-28 there is no
    /// such error code, so this gives `None`.
    pub fn missing_capability(self, capability: &str, error: &crate::Error) -> Option<RpcError> {
        let explanation = error.downcast_ref::<Explanation>().cloned();
        let error = explanation
            .map_or(RpcError::in_words(MISSING_CAPABILITY, error.to_string()), |own| {
                RpcError::new(MISSING_CAPABILITY, own)
            });
        (self >= STATELESS)
            .then(|| error.with_data("requiredCapabilities", json!({ capability: {} })))
    }

    /// From 2026-07-28 there are no sessions, so each request declares the client's capabilities
    /// and log level. This reads them.
    pub fn declared_in(
        self,
        params: &Value,
    ) -> Option<Result<(ClientCapabilities, Option<Level>), RpcError>> {
        let capabilities = ClientCapabilities::declared_in(&params["_meta"][CAPABILITIES_KEY]);
        let level = Option::deserialize(&params["_meta"][LOG_LEVEL_KEY]);
        let level = level.map_err(|error| {
            RpcError::invalid_params(explain!(
                "bad-log-level",
                "{place}: {error}. Send a level such as info.",
                place = LOG_LEVEL_KEY,
                error
            ))
        });
        (self >= STATELESS).then(|| Ok((capabilities, level?)))
    }

    /// The specification fixes the order of these checks: the metadata, the headers, and then the
    /// version.
    fn of_stateless(request: &RpcRequest, caller: &Caller) -> Result<Self, RpcError> {
        let meta = &request.params["_meta"];
        let has_capabilities = meta[CAPABILITIES_KEY].is_object();
        let version = if has_capabilities { meta[VERSION_KEY].as_str() } else { None };
        let Some(version) = version else {
            let needed = json!({ VERSION_KEY: STATELESS.0, CAPABILITIES_KEY: {} });
            let message = explain!(
                "needs-meta",
                "This request needs params._meta, with at least {needed}.",
                needed
            );
            return Err(RpcError::invalid_params(message));
        };
        if let Some(headers) = caller.headers {
            check_headers(headers, request, version)?;
        }
        let revision = Self::parse(version)?;
        // A client calls `server/discover` to learn our revisions, so it works under any of them.
        Ok(if request.method == "server/discover" { STATELESS } else { revision })
    }
}

/// Gives the id for an error when the request's own id could not be read. It is null before
/// 2025-11-25, and is left out from then on.
pub fn id_of_no_request(version: Option<&str>) -> Option<&'static RawValue> {
    let is_recent = |version: &str| version.starts_with('2') && version >= LAST_WITH_HANDSHAKE.0;
    (!version.is_some_and(is_recent)).then_some(RawValue::NULL)
}

pub fn has_metadata(params: &Value) -> bool {
    params["_meta"].get(VERSION_KEY).is_some()
}

pub fn client_name(params: &Value) -> Option<&str> {
    params["clientInfo"]["name"].as_str().or(params["_meta"][CLIENT_INFO_KEY]["name"].as_str())
}

/// Builds the `_meta` that our client sends with each request in 2026-07-28.
pub fn metadata(client_info: &Value, capabilities: &Value) -> Value {
    let version = STATELESS.0;
    let level = Level::Info;
    json!({ VERSION_KEY: version, CLIENT_INFO_KEY: client_info, CAPABILITIES_KEY: capabilities, LOG_LEVEL_KEY: level })
}

/// Gives the resource, tool or prompt that a request is about.
pub fn target_of<'a>(method: &str, params: &'a Value) -> Option<&'a str> {
    params[if method.starts_with("resources/") { "uri" } else { "name" }].as_str()
}

/// Encodes a name that is not plain ASCII, so that it can go in the `Mcp-Name` header.
pub fn encoded_name(name: &str) -> String {
    format!("=?base64?{}?=", base64_encode(name.as_bytes()))
}

/// Checks that the headers agree with the body, since a proxy routes by the headers and the server
/// acts on the body.
fn check_headers(headers: McpHeaders, request: &RpcRequest, version: &str) -> Result<(), RpcError> {
    let agree = |name: &str, header: Option<&str>, body: &str| {
        if header == Some(body) {
            return Ok(());
        }
        let body = quote(body);
        let message = match header.map(quote) {
            Some(found) => explain!(
                "header-differs",
                "The {name} header is {found}. Send {body}, as the body says.",
                name,
                found,
                body
            ),
            None => explain!(
                "header-missing",
                "The {name} header is missing. Send {body}, as the body says.",
                name,
                body
            ),
        };
        Err(RpcError::new(HEADER_MISMATCH, message))
    };
    agree("MCP-Protocol-Version", headers.version, version)?;
    agree("Mcp-Method", headers.method, &request.method)?;
    if !matches!(&*request.method, "tools/call" | "resources/read" | "prompts/get") {
        return Ok(());
    }
    let is_encoded = |header: &str| header.starts_with("=?base64?") && header.ends_with("?=");
    match target_of(&request.method, &request.params) {
        Some(target) if headers.name.is_some_and(is_encoded) => {
            agree("Mcp-Name", headers.name, &encoded_name(target))
        }
        Some(target) => agree("Mcp-Name", headers.name, target),
        None => Ok(()),
    }
}
