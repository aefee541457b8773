//! The messages that the server and the client both use.
//!
//! - `json_rpc` parses and writes the JSON-RPC envelope, and `errors` has the error codes.
//! - `messages` has the shapes that MCP puts inside the envelope, such as a tool's result.

pub mod errors;
pub mod json_rpc;
pub mod messages;
