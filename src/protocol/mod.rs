//! The messages that the server and the client both use.
//!
//! - `json_rpc` parses and writes the JSON-RPC envelope, and `errors` has the error codes.
//! - `messages` has the shapes that MCP puts inside the envelope, such as a tool's result.
//! - `reply_bytes` holds a finished reply until a transport has sent it.

pub mod errors;
pub mod json_rpc;
pub mod messages;
pub mod reply_bytes;
