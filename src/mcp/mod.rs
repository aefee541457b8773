//! The server's side of MCP. A message goes into [`handle`], and a [`Reply`] comes out. Nothing here
//! touches a socket.
//!
//! - Start at `dispatch`, whose one `match` lists every method. `methods/` answers each of them.
//! - `server` defines [`Server`], and registers tools, prompts and resources on it. `server_access`
//!   sets its users and access rules, and `server_data` chooses its files.
//! - `state/` is what the server remembers about its clients.
//! - `caller` says who sent a message, `incoming` is the request, and `reply` is the outcome.
//! - `run_handler` runs the author's code, and `questions` carries what it asks to the client.
//! - `revision` has the differences between versions of MCP, and `batch` handles a list of messages.
//! - `between_requests` tells subscribers about files that have changed.

mod batch;
mod between_requests;
mod caller;
mod dispatch;
mod incoming;
mod methods;
mod questions;
mod reply;
pub mod revision;
mod run_handler;
mod server;
mod server_access;
mod server_data;
mod state;

pub use between_requests::{open_stream, tick};
pub use caller::{Caller, Channel, McpHeaders, Outbox};
pub use dispatch::handle;
pub use methods::lifecycle::malformed;
pub use reply::{MessageKind, Outcome, Reply, Summary};
pub use server::Server;
pub use state::clients::Clients;
