//! The explorer: a web page that is built into the program. It is an ordinary client of `/mcp`.
//!
//! - `page/` has its JavaScript, and `assets` serves those files. `policy` says what it may call.
//! - `trace` keeps every client's latest messages, for the diagram. Each is an `entry`, whose
//!   headers and bodies are `stored_text`.
//! - `views` answers what the page asks beyond MCP, such as one page of a table.

mod assets;
mod entry;
mod policy;
mod stored_text;
mod trace;
pub mod views;

pub use assets::{PAGE, SANDBOX, SANDBOX_POLICY, asset};
pub use entry::Relayed;
pub use policy::page_policy;
pub use stored_text::MAX_KEPT_BYTES;
pub use trace::{Exchange, Trace, summary_of};
