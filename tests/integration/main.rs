//! Blocking tests against the real binary, each with a server and a folder of its own. The folders
//! here are named as those of `src/`.

mod api;
mod architecture;
#[cfg(feature = "classroom")]
mod classroom;
mod cli;
mod client;
mod data;
mod docs;
mod mcp;
mod protocol;
mod query;
mod releases;
mod sockets;
mod support;
mod transport;
