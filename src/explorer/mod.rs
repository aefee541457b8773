//! The explorer: a page that is built into the program and is an ordinary client of `/mcp`, and the
//! trace of every client's messages, which the page draws.

mod assets;
mod entry;
mod packed;
mod trace;
pub mod views;

pub use assets::{PAGE, POLICY, asset};
pub use packed::MAX_KEPT_BYTES;
pub use trace::{Exchange, Trace};
