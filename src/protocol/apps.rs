//! The names of MCP Apps, the extension with which a tool shows a page of its own in the host.

use serde_json::{Value, json};

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// Gives the value that a client or a server puts under `capabilities.extensions`, to say that it
/// has apps.
pub fn declaration() -> Value {
    json!({ EXTENSION: { "mimeTypes": [MIME_TYPE] } })
}
