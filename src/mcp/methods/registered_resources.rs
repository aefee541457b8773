//! Reads a resource that the server's author registered: one with a handler, or a tool's page.

use super::filtered_read::Metadata;
use super::{app_page, lists};
use crate::mcp::incoming::{Incoming, handler_error};
use crate::mcp::revision::ResultKind;
use crate::mcp::run_handler::{self, HandlerOf, Turn};
use crate::mcp::{Outbox, Reply, Server};
use crate::protocol::errors::{INTERNAL_ERROR, RESOURCE_NOT_FOUND, RpcError};
use crate::protocol::messages::Contents;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
struct HandlerResult {
    contents: Vec<Contents>,
    metadata: Metadata,
}

pub fn has(server: &Server, uri: &str) -> bool {
    server.resource_at(uri).is_some() || app_page::tool_at(server, uri).is_some()
}

pub fn read(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
    uri: &str,
) -> Result<Reply, RpcError> {
    if let Some((index, values)) = server.resource_at(uri) {
        return run_its_handler(server, incoming, outbox, index, &values);
    }
    match app_page::tool_at(server, uri) {
        Some(tool) => app_page::read(server, incoming, tool),
        None => Err(lists::unknown_resource(server, incoming, uri)),
    }
}

fn run_its_handler(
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
    incoming.reply_as(ResultKind::Cacheable, server, HandlerResult { contents, metadata })
}
