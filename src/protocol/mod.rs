//! The messages that the server and the client both use.
//!
//! - `json_rpc` parses and writes the JSON-RPC envelope, and `errors` has the error codes.
//! - `messages` has the shapes that MCP puts inside the envelope, such as a tool's result.
//! - `stdout_lines` tells a message from a stray `print`.
//! - `host_rules` says which legal tools a host refuses, and `apps` has the names of MCP Apps.

pub mod apps;
pub mod errors;
pub mod host_rules;
pub mod json_rpc;
pub mod messages;
pub mod stdout_lines;
