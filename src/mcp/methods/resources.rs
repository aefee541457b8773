//! Resources: data that a client reads by its URI.
//!
//! ```text
//! → {"method":"resources/read","params":{"uri":"mcp://customers"}}
//! ← {"result":{"contents":[{"uri":"mcp://customers","mimeType":"application/json","text":"[…]"}]}}
//! ```

use super::data_uri::{DataUri, FILTER_TEMPLATE, RECORD_TEMPLATE};
use super::filtered_read::{self, Metadata};
use crate::api::{Args, Resource};
use crate::mcp::Server;
use crate::mcp::caller::Outbox;
use crate::mcp::incoming::{Incoming, handler_error};
use crate::mcp::reply::Reply;
use crate::mcp::revision::ResultKind;
use crate::mcp::run_handler::{self, Turn};
use crate::protocol::errors::{INTERNAL_ERROR, RESOURCE_NOT_FOUND, RpcError};
use crate::protocol::messages::ResourceInfo;
use crate::text::quoting::{self, quote};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

const JSON: &str = "application/json";

#[derive(Serialize)]
struct ReadResult<T> {
    contents: T,
    /// The lesson's own addition to MCP.
    metadata: Metadata,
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
    let address = DataUri::parse(uri).map_err(RpcError::invalid_params)?;
    let address = address.ok_or_else(|| unknown_resource(server, incoming, uri))?;
    let source =
        incoming.data.find(&address.name).map_err(|error| handler_error(&error, INTERNAL_ERROR))?;
    let source = source.ok_or_else(|| unknown_resource(server, incoming, uri))?;

    // With no filter and no id, this is the file's text as it was loaded.
    let (text, metadata) =
        filtered_read::apply(&incoming.data, &source, &address, incoming.params())?;
    let contents = [FileContents { uri, mime_type: JSON, text: &text }];
    incoming.reply_with_file(server, ReadResult { contents, metadata }, &text)
}

pub fn list(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let files =
        incoming.data.listing().into_iter().filter(|file| server.resource_at(&file.uri).is_none());
    let files = files.map(|file| ResourceInfo {
        uri: file.uri,
        ..json_resource(&file.title, &file.description)
    });
    let registered = server.resources.iter().filter(|resource| resource.is_fixed());
    incoming.reply_with_list(
        server,
        "resources",
        files.chain(registered.map(Resource::info)).collect(),
    )
}

pub fn list_templates(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let for_data = [
        (RECORD_TEMPLATE, json_resource("record", "One record of a table, by its id")),
        (
            FILTER_TEMPLATE,
            json_resource("filter", "The records of a table whose field has this value"),
        ),
    ];
    let for_data = for_data.into_iter().filter(|_| incoming.data.is_in_use());
    let for_data =
        for_data.map(|(template, info)| ResourceInfo { uri_template: template.to_owned(), ..info });
    let registered = server.resources.iter().filter(|resource| !resource.is_fixed());
    incoming.reply_with_list(
        server,
        "resourceTemplates",
        for_data.chain(registered.map(Resource::info)).collect(),
    )
}

pub fn unknown_resource(server: &Server, incoming: &Incoming, uri: &str) -> RpcError {
    let files = incoming.data.listing().into_iter().map(|file| file.uri);
    let known = quoting::list(
        files.chain(server.resources.iter().map(|resource| resource.template.text.clone())),
    );
    RpcError::not_found(
        uri,
        format!("Unknown resource {}. The resources are: {known}.", quote(uri)),
    )
}

fn read_registered(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
    index: usize,
    values: &Value,
) -> Result<Reply, RpcError> {
    let resource = &mut server.resources[index];
    incoming.require_scopes(&resource.scopes)?;
    let args = Args::check(&resource.args, values).map_err(RpcError::invalid_params)?;
    let code = if resource.is_fixed() { INTERNAL_ERROR } else { RESOURCE_NOT_FOUND };
    let content = match run_handler::run(
        &mut resource.handler,
        &args,
        &mut server.clients,
        incoming,
        outbox,
    )? {
        Turn::Done(result) => result.map_err(|error| handler_error(&error, code))?,
        Turn::Asks(questions) => return run_handler::ask(server, incoming, outbox, questions),
    };
    let metadata = Metadata::new(content.record_count());
    let contents = content.into_contents(incoming.text(&["uri"])?, resource.mime_type.as_deref());
    incoming.reply_as(ResultKind::Cacheable, server, ReadResult { contents, metadata })
}

fn json_resource(name: &str, description: &str) -> ResourceInfo {
    let (description, mime_type) = (Some(description.to_owned()), Some(JSON.to_owned()));
    ResourceInfo { name: name.to_owned(), description, mime_type, ..ResourceInfo::default() }
}
