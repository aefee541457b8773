//! One file for each group of MCP's methods.
//!
//! - `lifecycle` has `initialize`, with which a client and the server meet.
//! - `resources`, `tools` and `prompts` are the three things that a server can offer, and
//!   `lists` names them.
//! - `data_uri` takes `mcp://customers/3` apart, and `filtered_read` finds the records that it names.
//! - `completion` suggests values for an argument, and `subscriptions` follows changes.
//! - `registered_resources` runs the handler of an author's own resource.
//! - `app_page` reads a tool's own page, for a host that has MCP Apps.

mod app_page;
pub mod completion;
pub mod data_uri;
pub mod filtered_read;
pub mod lifecycle;
pub mod lists;
pub mod prompts;
mod registered_resources;
pub mod resources;
pub mod subscriptions;
pub mod tools;
