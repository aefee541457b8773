//! [`ClientError`]: why a call to another server failed.

use std::fmt;
use std::io::{self, ErrorKind};

/// The error inside every failed call of a [`Client`](crate::Client). Its text names the server.
///
/// ```
/// use mcp_aula::{Client, ClientError, ClientErrorKind, Server, json};
///
/// let error = Client::in_memory(Server::new("Empty")).call_tool("add", json!({})).unwrap_err();
/// let kind = error.downcast_ref::<ClientError>().map(ClientError::kind);
/// assert_eq!(kind, Some(ClientErrorKind::Rpc(-32602)));
/// ```
#[derive(Debug)]
pub struct ClientError {
    kind: ClientErrorKind,
    message: String,
}

/// The kinds of failure that a caller may want to treat differently.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientErrorKind {
    /// The tool ran, and its result has `isError`.
    Tool,
    /// The server answered with the JSON-RPC error that has this code.
    Rpc(i64),
    /// The server refused the request with this HTTP status.
    Http(u16),
    /// The server did not answer in time.
    Timeout,
    /// The server could not be reached, or what it sent is not MCP.
    Other,
}

impl ClientError {
    /// Says what kind of failure this is.
    pub fn kind(&self) -> ClientErrorKind {
        self.kind
    }

    pub(super) fn boxed(kind: ClientErrorKind, message: impl ToString) -> crate::Error {
        Self { kind, message: message.to_string() }.into()
    }

    pub(crate) fn kind_of(error: &crate::Error) -> ClientErrorKind {
        if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == ErrorKind::TimedOut) {
            return ClientErrorKind::Timeout;
        }
        error.downcast_ref().map_or(ClientErrorKind::Other, Self::kind)
    }
}

impl fmt::Display for ClientError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ClientError {}
