//! A first MCP server.
#![forbid(unsafe_code)]

mod data;
mod encoding;
mod json;
mod query;
mod timestamp;
mod wording;

pub use data::Data;

/// Any error.
pub type Error = Box<dyn std::error::Error>;
/// What a handler returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;
