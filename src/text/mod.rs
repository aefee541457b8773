//! Small helpers for text. Nothing here knows about MCP.
//!
//! - `encoding` has percent-encoding and base64, and `timestamp` reads and writes dates.
//! - `quoting` makes somebody else's text short and safe enough for a message.
//! - `fold_accents` lets a filter treat `España` and `espana` as equal.

pub mod encoding;
pub mod fold_accents;
pub mod quoting;
pub mod timestamp;
