//! The lists from which a client learns what the server offers.
//!
//! ```text
//! → {"method":"tools/list"}
//! ← {"result":{"tools":[{"name":"describe_data","description":"…","inputSchema":{…}}]}}
//! ```

use super::data_uri::{FILTER_TEMPLATE, RECORD_TEMPLATE};
use crate::api::{Prompt, Resource, Tool};
use crate::mcp::Server;
use crate::mcp::incoming::Incoming;
use crate::mcp::reply::Reply;
use crate::protocol::errors::RpcError;
use crate::protocol::messages::ResourceInfo;
use crate::text::explanation::explain;
use crate::text::quoting::{self, quote};

pub fn resources(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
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

pub fn templates(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    let mut templates = Vec::new();
    if incoming.data.is_in_use() {
        let record = json_resource("record", "One record of a table, by its id");
        let filter = json_resource("filter", "The records of a table whose field has this value");
        templates.push(ResourceInfo { uri_template: RECORD_TEMPLATE.to_owned(), ..record });
        templates.push(ResourceInfo { uri_template: FILTER_TEMPLATE.to_owned(), ..filter });
    }
    for resource in &server.resources {
        if !resource.is_fixed() {
            templates.push(resource.info());
        }
    }
    incoming.reply_with_list(server, "resourceTemplates", templates)
}

pub fn tools(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    incoming.reply_with_list(server, "tools", server.tools.iter().map(Tool::info).collect())
}

pub fn prompts(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    incoming.reply_with_list(server, "prompts", server.prompts.iter().map(Prompt::info).collect())
}

pub fn unknown_resource(server: &Server, incoming: &Incoming, uri: &str) -> RpcError {
    let files = incoming.data.listing().into_iter().map(|file| file.uri);
    let known = quoting::list(
        files.chain(server.resources.iter().map(|resource| resource.template.text.clone())),
    );
    let reasons = incoming.data.why_missing();
    RpcError::not_found(
        uri,
        explain!(
            "unknown-resource",
            "Unknown resource {uri}. The resources are: {known}. {reasons}",
            known,
            reasons,
            uri = quote(uri)
        ),
    )
}

fn json_resource(name: &str, description: &str) -> ResourceInfo {
    let description = Some(description.to_owned());
    let mime_type = Some("application/json".to_owned());
    ResourceInfo { name: name.to_owned(), description, mime_type, ..ResourceInfo::default() }
}
