//! A first MCP server: it offers a folder of JSON as resources and query tools, and takes a tool
//! of yours in ten lines.
//!
//! To use it, start at [`Server`]. To read it, follow a `resources/read` from the loop in
//! `transport/http/mod.rs`, through `rpc.rs` and `mcp/exchange.rs`, to the `match` in `mcp/mod.rs`.
//! `docs/architecture.md` maps the rest and states the invariants.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod api;
mod builtin;
mod cli;
mod data;
mod encoding;
mod explorer;
mod json;
mod letters;
mod logging;
mod mcp;
mod query;
mod quoting;
mod rpc;
mod secrets;
mod timestamp;
mod transport;

pub use api::{Arg, Args, Content};
pub use builtin::add_builtins;
pub use data::Data;
pub use mcp::{Prompt, Resource, Server, Tool};
#[doc(no_inline)]
pub use serde_json::{Value, json};

/// Any error. In a handler, `?` converts to it, and so does `Err("Say what is wrong".into())`.
pub type Error = Box<dyn std::error::Error>;

/// What a handler returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct TheManualCompiles;
