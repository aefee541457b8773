//! A first MCP server: it offers a folder of JSON as resources and query tools, and takes a tool
//! of yours in ten lines.
//!
//! To use it, start at [`Server`]. To call a server or to test one, start at [`Client`].
//!
//! To learn how a server works, first read `docs/course/scratch/scratch.rs`, which is a whole one in
//! a single file. Then follow one `resources/read` through six files here:
//!
//! 1. `transport/http/mod.rs` is the accept loop.
//! 2. `transport/http/read_write.rs` reads the `tiny_http::Request`, and later writes the response.
//! 3. `transport/http/routes.rs` hands the body to MCP, and chooses the HTTP status.
//! 4. `protocol/json_rpc.rs` parses the JSON-RPC envelope.
//! 5. `mcp/dispatch.rs` has one `match`, with a line for each method.
//! 6. `mcp/methods/resources.rs` does the read.
//!
//! `docs/architecture.md` describes the rest.

#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]
// A few items of the client, the trace and the transport are used only by the classroom's tools.
#![cfg_attr(not(feature = "classroom"), allow(dead_code, unused_imports, unused_macros))]

mod api;
mod builtin;
#[cfg(feature = "classroom")]
mod classroom;
mod cli;
mod client;
mod data;
mod entry;
mod explorer;
mod logging;
mod mcp;
mod protocol;
mod query;
mod security;
mod sockets;
mod text;
mod transport;

pub use api::{
    Arg, Args, Call, Content, HttpError, HttpRequest, Level, Prompt, Resource, Route, Tool, User,
};
pub use builtin::add_builtins;
pub use client::{Client, ClientError, ClientErrorKind};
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
