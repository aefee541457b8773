//! Resources: data that a client reads by its URI.
//!
//! ```text
//! → {"method":"resources/read","params":{"uri":"mcp://customers"}}
//! ← {"result":{"contents":[{"uri":"mcp://customers","mimeType":"application/json","text":"[…]"}]}}
//! ```

use super::app_page;
use super::data_uri::DataUri;
use super::filtered_read::{self, Metadata};
use super::lists::unknown_resource;
use crate::mcp::Server;
use crate::mcp::caller::Outbox;
use crate::mcp::incoming::{Incoming, handler_error};
use crate::mcp::reply::Reply;
use crate::mcp::revision::ResultKind;
use crate::mcp::run_handler::{self, HandlerOf, Turn};
use crate::protocol::errors::{INTERNAL_ERROR, RESOURCE_NOT_FOUND, RpcError};
use crate::text::reply_bytes::ReplyBytes;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Serialize)]
struct ReadResult<'a, C> {
    /// MCP requires a list, because one URI may stand for several things.
    contents: Vec<C>,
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
    incoming.require_handshake(server)?;
    let uri = incoming.text(&["uri"])?;
    if let Some((index, values)) = server.resource_at(uri) {
        return read_registered(server, incoming, outbox, index, &values);
    }
    if let Some(tool) = app_page::tool_at(server, uri) {
        return app_page::read(server, incoming, tool);
    }

    // `mcp://customers` names a file that is already in memory. A URI never becomes a path.
    let Some(address) = DataUri::parse(uri).map_err(RpcError::invalid_params)? else {
        return Err(unknown_resource(server, incoming, uri));
    };
    let source = match incoming.data.find(&address.name) {
        Ok(Some(source)) => source,
        // MCP requires an error for an unknown URI, and not an empty result.
        Ok(None) => return Err(unknown_resource(server, incoming, uri)),
        Err(error) => return Err(handler_error(&error, INTERNAL_ERROR)),
    };

    // A plain read gives the file's text as it was loaded.
    let (text, metadata) = if filtered_read::is_wanted(&address, incoming.params()) {
        filtered_read::read(&incoming.data, &source, &address, incoming.params())?
    } else {
        (source.text().escaped(), Metadata::of_whole(&source))
    };

    // MCP sends the content as a string, so the file's JSON travels inside a JSON string.
    let contents = vec![FileContents { uri, mime_type: "application/json", text: &text }];
    let result = ReadResult { contents, metadata: &metadata };
    let response = incoming.response(ResultKind::Cacheable, server, result, &metadata.notes);

    // This writes the response as JSON. The text may be large, so all replies share one copy of it.
    Ok(Reply::answered(ReplyBytes::sharing(&response, &text)))
}

/// Reads a resource that the author registered, by running its handler.
fn read_registered(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
    index: usize,
    values: &Value,
) -> Result<Reply, RpcError> {
    let resource = &server.resources[index];
    incoming.require_scopes(&resource.scopes)?;
    let args = resource.args_from(values).map_err(RpcError::invalid_params)?;
    let code = if resource.is_fixed() { INTERNAL_ERROR } else { RESOURCE_NOT_FOUND };
    let content =
        match run_handler::run(server, HandlerOf::Resource(index), &args, incoming, outbox)? {
            Turn::Done(result) => result.map_err(|error| handler_error(&error, code))?,
            Turn::Asked(reply) => return Ok(reply),
        };
    let metadata = Metadata::new(content.record_count());
    let mime_type = server.resources[index].mime_type.as_deref();
    let contents = content.into_contents(incoming.text(&["uri"])?, mime_type);
    incoming.reply_as(ResultKind::Cacheable, server, ReadResult { contents, metadata: &metadata })
}
