//! What the server remembers about its clients between requests. Each part has a size limit.
//!
//! - `clients` holds the four parts together.
//! - `session` has what each client said in `initialize`.
//! - `pending` has the calls that wait for the answer to a question.
//! - `subscribers` has the streams that wait for changes, and `rate_limit` counts calls.

pub mod clients;
pub mod pending;
pub mod rate_limit;
pub mod session;
pub mod subscribers;
