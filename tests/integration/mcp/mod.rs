//! The methods of MCP, in each revision.

mod errors;
mod notifications;
mod real_clients;
mod revisions;
mod specification;
