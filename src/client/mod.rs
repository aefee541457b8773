//! A blocking MCP client.
//!
//! - `calls` has the methods that a program uses, and `session` speaks the protocol for them.
//! - `answers` answers the server's questions, and `error` says why a call failed.
//! - A `transport` carries the messages: `over_http`, `over_stdio` or `in_memory`.
//! - `http_client` sends one HTTP request, with MCP's `headers`. `http_exchange` takes the messages out
//!   of its response, and `events` parses an event stream.
//! - `process/` runs a stdio server as a child process.

mod answers;
mod calls;
mod error;
mod events;
mod headers;
mod http_client;
mod http_exchange;
mod in_memory;
mod over_http;
mod over_stdio;
mod process;
mod session;
mod transport;

pub use answers::Answerer;
pub use calls::Client;
pub use error::{ClientError, ClientErrorKind};
pub use events::Events;
pub use headers::{HeaderList, argument_headers, mcp_headers};
pub use http_client::{Download, Url, time_left};
pub use http_exchange::HttpExchange;
pub use process::{ProcessEvent, ServerProcess};
pub use session::{client_info, initialize_params};
pub use transport::{ClientMessage, Transport};
