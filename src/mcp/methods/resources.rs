//! Resources: data that a client reads by its URI.
//!
//! ```text
//! → {"method":"resources/read","params":{"uri":"mcp://customers"}}
//! ← {"result":{"contents":[{"uri":"mcp://customers","mimeType":"application/json","text":"[…]"}]}}
//! ```

use super::data_uri::DataUri;
use super::filtered_read::{self, Metadata};
use super::{lists, registered_resources};
use crate::mcp::incoming::{Incoming, handler_error};
use crate::mcp::revision::ResultKind;
use crate::mcp::{Outbox, Reply, Server};
use crate::protocol::errors::{INTERNAL_ERROR, RpcError};
use crate::text::reply_bytes::ReplyBytes;
use serde::Serialize;
use serde_json::value::RawValue;

#[derive(Serialize)]
struct FileResult<'a> {
    /// MCP requires a list, because one URI may stand for several things.
    contents: Vec<FileContents<'a>>,
    /// This member is our own addition. MCP lets a result have more members than it requires.
    metadata: &'a Metadata,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FileContents<'a> {
    uri: &'a str,
    mime_type: &'a str,
    text: &'a RawValue,
}

pub fn read(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    // A client must have sent `initialize`, unless its revision has no handshake.
    incoming.require_handshake(server)?;
    let uri = incoming.text(&["uri"])?;
    if !registered_resources::has(server, uri) {
        return read_file(server, incoming, uri);
    }
    // The server's author has registered a handler or a page at this URI.
    registered_resources::read(server, incoming, outbox, uri)
}

fn read_file(server: &Server, incoming: &Incoming, uri: &str) -> Result<Reply, RpcError> {
    // `mcp://customers` names a file that is already in memory. A URI never becomes a path.
    let Some(address) = DataUri::parse(uri).map_err(RpcError::invalid_params)? else {
        return Err(lists::unknown_resource(server, incoming, uri));
    };
    let source = match incoming.data.find(&address.name) {
        Ok(Some(source)) => source,
        // MCP requires an error for an unknown URI, and not an empty result.
        Ok(None) => return Err(lists::unknown_resource(server, incoming, uri)),
        Err(error) => return Err(handler_error(&error, INTERNAL_ERROR)),
    };

    // A plain read gives the file's text as it was loaded. A URI may also have a filter or an id.
    let (text, metadata) = if filtered_read::is_plain(&address, incoming.params()) {
        (source.text().escaped(), Metadata::of_whole(&source))
    } else {
        filtered_read::read(&incoming.data, &source, &address, incoming.params())?
    };

    // MCP sends the content as a string, so the file's JSON travels inside a JSON string.
    let contents = vec![FileContents { uri, mime_type: "application/json", text: &text }];
    let result = FileResult { contents, metadata: &metadata };
    let response = incoming.response(ResultKind::Cacheable, server, result, &metadata.notes);

    // This writes the response as JSON. The text may be large, so all replies share one copy of it.
    Ok(Reply::answered(ReplyBytes::sharing(&response, &text)))
}
