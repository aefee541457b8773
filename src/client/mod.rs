//! A blocking client. `calls` is what a program uses, `session` speaks the protocol, and a `link`
//! carries the messages: over HTTP, to a spawned server, or to one in memory.

mod answers;
mod calls;
mod events;
mod http;
mod link;
mod memory;
mod over_http;
mod session;
mod spawned;

pub use calls::Client;
pub use events::Events;
pub use http::{Download, Url};
pub use over_http::mcp_headers;
