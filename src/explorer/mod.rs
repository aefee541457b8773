//! The explorer: its page, and the trace that the page draws.

pub mod assets;
pub mod trace;
