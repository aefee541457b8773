//! The two ways for messages to arrive: `http` and `stdio`. Each is a loop that owns the server.

pub mod http;
pub mod stdio;
