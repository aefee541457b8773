//! A tool's page. A host reads it as a resource, from the URI that `tools/list` gave for the tool.
//!
//! ```text
//! → {"method":"resources/read","params":{"uri":"ui://my_loans"}}
//! ← {"result":{"contents":[{"uri":"ui://my_loans","mimeType":"text/html;profile=mcp-app","text":"<!doctype…"}]}}
//! ```

use crate::api::Tool;
use crate::mcp::Server;
use crate::mcp::incoming::Incoming;
use crate::mcp::reply::Reply;
use crate::mcp::revision::ResultKind;
use crate::protocol::apps::MIME_TYPE;
use crate::protocol::errors::RpcError;
use serde_json::json;

pub fn tool_at<'a>(server: &'a Server, uri: &str) -> Option<&'a Tool> {
    let is_its_page =
        |tool: &&Tool| uri.starts_with("ui:") && tool.app_uri().as_deref() == Some(uri);
    server.tools.iter().find(is_its_page)
}

pub fn read(server: &Server, incoming: &Incoming, tool: &Tool) -> Result<Reply, RpcError> {
    incoming.require_scopes(&tool.scopes)?;
    let page = json!({ "uri": tool.app_uri(), "mimeType": MIME_TYPE, "text": tool.app });
    incoming.reply_as(ResultKind::Cacheable, server, json!({ "contents": [page] }))
}
