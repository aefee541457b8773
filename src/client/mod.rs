//! A blocking MCP client.
//!
//! - `calls` has the methods that a program uses, and `session` speaks the protocol for them.
//! - `answers` answers the server's questions.
//! - A `transport` carries the messages: `over_http`, `over_stdio` or `in_memory`.
//! - `http_client` sends one HTTP request, and `events` reads an event stream.

mod answers;
mod calls;
mod events;
mod http_client;
mod in_memory;
mod over_http;
mod over_stdio;
mod session;
mod transport;

pub use calls::Client;
pub use events::Events;
pub use http_client::{Download, Url};
pub use over_http::mcp_headers;
