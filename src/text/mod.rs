//! Small helpers for text. Nothing here knows about MCP.
//!
//! - `encoding` has percent-encoding and base64, and `timestamp` reads and writes dates.
//!   `month_names` reads those that are written with words.
//! - `explanation` is an error or a note, with a code by which it can be translated. `words` is a
//!   sentence for a terminal, in both languages.
//! - `quoting` makes somebody else's text short and safe enough for a message.
//! - `reply_bytes` holds a finished reply, without copying the file that is in it.
//! - `fold_accents` lets a filter treat `España` and `espana` as equal.

pub mod encoding;
pub mod explanation;
pub mod fold_accents;
pub mod month_names;
pub mod quoting;
pub mod reply_bytes;
pub mod timestamp;
pub mod words;
