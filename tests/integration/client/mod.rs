//! The blocking client.

mod calls;
mod other_servers;
