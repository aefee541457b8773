//! How a client and the server meet: `initialize`, or `server/discover` in its place.
//!
//! ```text
//! → {"method":"initialize","params":{"protocolVersion":"2025-11-25", …}}
//! ← {"result":{"protocolVersion":"2025-11-25","serverInfo":{…},"capabilities":{…}}}
//! ```

use super::revision::{self, Revision};
use super::{Caller, Server};
use crate::VERSION;
use crate::json::Json;
use crate::rpc::{INTERNAL_ERROR, Request, RpcError};
use serde::Serialize;
use serde_json::json;

#[derive(Serialize)]
pub struct ServerInfo<'a> {
    name: &'a str,
    version: &'a str,
}

impl Server {
    pub(super) fn initialize(&mut self, request: &Request) -> Result<Json, RpcError> {
        let revision = Revision::negotiate(request.text(&["protocolVersion"])?);
        self.handshake = Some(revision);
        self.data.look_now();
        let result =
            Json::object().with("protocolVersion", revision.0).with("serverInfo", &self.info());
        Ok(self.with_offer(result))
    }

    pub(super) fn discover(&self) -> Json {
        self.with_offer(Json::object().with("supportedVersions", &revision::SUPPORTED))
    }

    /// The lesson teaches that `initialize` comes first. Real clients show that they are past it,
    /// with a header or metadata, and so carry on when the server restarts.
    pub(super) fn require_handshake(
        &self,
        request: &Request,
        caller: &Caller,
    ) -> Result<(), RpcError> {
        let headers = caller.headers.unwrap_or_default();
        let is_bare =
            headers.version.or(headers.session).is_none() && !revision::has_metadata(request);
        let uses_data = matches!(&*request.method, "resources/read" | "tools/call");
        if self.handshake.is_none() && is_bare && uses_data {
            let message =
                "The server is not initialized. Call initialize first, then send this again.";
            return Err(RpcError::new(INTERNAL_ERROR, message));
        }
        Ok(())
    }

    pub(crate) fn has_handshake(&self) -> bool {
        self.handshake.is_some()
    }

    pub(super) fn info(&self) -> ServerInfo<'_> {
        ServerInfo { name: &self.name, version: VERSION }
    }

    /// Tools and prompts are fixed once the server runs, so only resources announce changes.
    fn with_offer(&self, result: Json) -> Json {
        let capabilities = json!({
            "resources": { "subscribe": true, "listChanged": true },
            "tools": {},
            "prompts": {},
            "completions": {},
        });
        result
            .with("capabilities", &capabilities)
            .with_some("instructions", self.instructions.as_ref())
    }
}
