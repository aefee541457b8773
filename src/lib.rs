//! A first MCP server: it offers a folder of JSON as resources and query tools, and takes a tool
//! of yours in ten lines.
//!
//! To use it, start at [`Server`], and at [`Client`] to call or to test one. To read it, follow a
//! `resources/read` through five files:
//!
//! 1. `transport/http/mod.rs`: the accept loop.
//! 2. `transport/http/routes.rs`: from a path to MCP, and from MCP to a status.
//! 3. `rpc.rs`: the JSON-RPC envelope.
//! 4. `mcp/dispatch.rs`: one `match`, with a line for each method.
//! 5. `mcp/resources.rs`: the read itself.
//!
//! `docs/architecture.md` maps the rest and states the invariants.

#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

mod api;
mod builtin;
mod cli;
mod client;
mod data;
mod explorer;
mod logging;
mod mcp;
mod protocol;
mod query;
mod security;
mod text;
mod transport;
mod verify;

pub use api::{
    Arg, Args, Call, Content, HttpError, HttpRequest, Level, Prompt, Resource, Route, Tool, User,
};
pub use builtin::add_builtins;
pub use client::Client;
pub use data::Data;
pub use mcp::Server;
pub use protocol::messages::{PromptInfo, ResourceInfo, ToolInfo};
#[doc(no_inline)]
pub use serde_json::{self, Value, json};

/// Any error. In a handler, `?` converts to it, and so does `Err("Say what is wrong".into())`.
pub type Error = Box<dyn std::error::Error>;

/// What a handler returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/saving.md")]
#[doc = include_str!("../docs/users.md")]
struct TheManualCompiles;
