//! Suggestions for an argument of a prompt or template, while a person types it.
//!
//! ```text
//! → {"method":"completion/complete","params":{"ref":{…},"argument":{"name":"table","value":"cu"}}}
//! ← {"result":{"completion":{"values":["customers"],"total":1,"hasMore":false}}}
//! ```

use super::data_uri::{FILTER_TEMPLATE, RECORD_TEMPLATE};
use crate::api::Arg;
use crate::data::Data;
use crate::mcp::Server;
use crate::mcp::incoming::{Incoming, forbidden, position_of};
use crate::mcp::reply::Reply;
use crate::protocol::errors::RpcError;
use crate::text::explanation::explain;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::{List, list, quote};
use serde_json::{Value, json};
use std::collections::HashSet;

/// The MCP specification allows at most this many suggestions in a reply.
const MAX_VALUES: usize = 100;

pub fn complete(server: &mut Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    server.clients.rate_limit.count(incoming.caller)?;
    let typed = without_case_or_accents(incoming.text(&["argument", "value"])?);
    let candidates = candidates(server, incoming)?;
    let mut seen = HashSet::new();
    let fits = |value: &&String| without_case_or_accents(*value).starts_with(&*typed);
    let mut values: Vec<_> =
        candidates.iter().filter(fits).filter(|value| seen.insert(*value)).collect();
    let total = values.len();
    values.truncate(MAX_VALUES);
    let completion = json!({ "values": values, "total": total, "hasMore": total > MAX_VALUES });
    incoming.reply(server, json!({ "completion": completion }))
}

fn candidates(server: &Server, incoming: &Incoming) -> Result<Vec<String>, RpcError> {
    let name = incoming.text(&["argument", "name"])?;
    let (args, scopes) = match incoming.text(&["ref", "type"])? {
        "ref/prompt" => {
            let names = server.prompts.iter().map(|prompt| &prompt.name);
            let prompt =
                &server.prompts[position_of("prompt", incoming.text(&["ref", "name"])?, names)?];
            (&prompt.args, &prompt.scopes)
        }
        "ref/resource" => {
            let uri = incoming.text(&["ref", "uri"])?;
            match (uri, server.resources.iter().find(|resource| resource.template.text == uri)) {
                (RECORD_TEMPLATE, _) => return for_data(incoming, name, &["table", "id"]),
                (FILTER_TEMPLATE, _) => {
                    return for_data(incoming, name, &["table", "field", "value"]);
                }
                (_, Some(resource)) => (&resource.args, &resource.scopes),
                (_, None) => return Err(unknown_template(server, uri)),
            }
        }
        _ => {
            return Err(RpcError::invalid_params(explain!(
                "bad-ref",
                "params.ref.type must be ref/prompt or ref/resource."
            )));
        }
    };
    incoming.require_scopes(scopes)?;
    suggestions(args, name, &incoming.data)
}

fn for_data(incoming: &Incoming, name: &str, names: &[&str]) -> Result<Vec<String>, RpcError> {
    if !names.contains(&name) {
        return Err(unknown_argument(name, list(names)));
    }
    let chosen = &incoming.params()["context"]["arguments"];
    if name != "table"
        && let Some(table) = chosen["table"].as_str()
    {
        incoming.data.require_scopes_for(table).map_err(|missing| forbidden(&missing))?;
    }
    Ok(from_data(&incoming.data, name, chosen).unwrap_or_default())
}

fn unknown_template(server: &Server, uri: &str) -> RpcError {
    let registered = server.resources.iter().map(|resource| resource.template.text.as_str());
    let known = list([RECORD_TEMPLATE, FILTER_TEMPLATE].into_iter().chain(registered));
    RpcError::invalid_params(explain!(
        "unknown-template",
        "Unknown template {uri}. Use one of: {known}.",
        known,
        uri = quote(uri)
    ))
}

fn suggestions(args: &[Arg], name: &str, data: &Data) -> Result<Vec<String>, RpcError> {
    let arg = args.iter().find(|arg| arg.name == name);
    let arg = arg.ok_or_else(|| unknown_argument(name, list(args.iter().map(|arg| &arg.name))))?;
    Ok(arg.suggestions(data))
}

/// Gives `None` until the person has chosen the arguments that this one depends on.
fn from_data(data: &Data, name: &str, chosen: &Value) -> Option<Vec<String>> {
    if name == "table" {
        return Some(data.table_names());
    }
    let source = data.source(chosen["table"].as_str()?).ok()?;
    let source = if name == "id" { source.with_ids() } else { source };
    let table = source.table().ok()?;
    let field = match name {
        "field" => return Some(table.field_names()),
        "id" => &table.id_field(),
        _ => chosen["field"].as_str()?,
    };
    let column = table.field_path(field).ok()??.column;
    let scalars = column.cells.values().filter(|cell| !cell.is_null() && !cell.is_list_or_object());
    Some(scalars.map(|cell| cell.plain().into_owned()).collect())
}

fn unknown_argument(name: &str, known: List) -> RpcError {
    RpcError::invalid_params(explain!(
        "no-such-argument",
        "Unknown argument {name}. The arguments are: {known}.",
        known,
        name = quote(name)
    ))
}
