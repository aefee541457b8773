//! The protocol. A message goes into [`handle`], and what the server has to say goes to an
//! [`Outbox`]. Nothing here touches a socket.
//!
//! Start at `dispatch`, whose one `match` lists every method. Each kind of method has a file.

mod batch;
mod caller;
mod clients;
mod completion;
mod conversation;
mod data_uri;
mod dispatch;
mod filters;
mod followers;
mod incoming;
mod lifecycle;
mod pending;
mod prompts;
mod rate_limit;
mod reply;
mod resources;
pub mod revision;
mod session;
mod subscriptions;
mod tools;
mod upkeep;

pub use caller::{Caller, Channel, Headers, Outbox};
pub use clients::Clients;
pub use dispatch::handle;
pub use lifecycle::malformed;
pub use reply::{Kind, Outcome, Reply, Summary};
pub use upkeep::{open_stream, tick};
