//! A first MCP server: it offers a folder of JSON as resources and query tools, and takes a tool
//! of yours in ten lines.
//!
//! ```no_run
//! use mcp_aula::{Server, json};
//!
//! #[derive(serde::Deserialize)]
//! struct Customer {
//!     country: String,
//! }
//!
//! let mut server = Server::new("Shop");
//! server
//!     .tool("count_customers", "Count a country's customers", |data, args| {
//!         let country = args.text("country")?;
//!         let customers: Vec<Customer> = data.load("customers")?;
//!         Ok(json!({ "count": customers.iter().filter(|c| c.country == country).count() }))
//!     })
//!     .text_arg("country", "For example, España");
//! server.run();
//! ```
//!
//! # Reading the source
//!
//! A `resources/read` passes through these files, in this order:
//!
//! 1. `transport/http/mod.rs`: the loop that takes a request and sends its reply.
//! 2. `rpc.rs`: the JSON-RPC envelope.
//! 3. `mcp/exchange.rs`: the checks before a method runs.
//! 4. `mcp/mod.rs`: the `match` on the method.
//! 5. `mcp/resources.rs`, then `mcp/files.rs`: the answer.
//!
//! `docs/architecture.md` maps the other files and states the invariants.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod api;
mod builtin;
mod cli;
mod data;
mod encoding;
mod json;
mod logging;
mod mcp;
mod query;
mod rpc;
mod secrets;
mod timestamp;
mod transport;
mod wording;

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
