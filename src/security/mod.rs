//! Helpers for tokens and other secrets.
//!
//! - `shared_token` reads and checks the token in `MCP_AULA_TOKEN`.
//! - `redact` hides passwords and tokens in the log and the trace.
//! - `random` makes ids that nobody can guess.

pub mod random;
pub mod redact;
pub mod shared_token;
