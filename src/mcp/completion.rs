//! Suggestions for an argument of a prompt or template, while a person types it.
//!
//! ```text
//! → {"method":"completion/complete","params":{"ref":{…},"argument":{"name":"table","value":"cu"}}}
//! ← {"result":{"completion":{"values":["customers"],"total":1,"hasMore":false}}}
//! ```

use super::files::{FILTER_TEMPLATE, RECORD_TEMPLATE};
use super::{Server, look_up};
use crate::api::Arg;
use crate::data::Data;
use crate::json::Json;
use crate::letters::without_case_or_accents;
use crate::quoting::{list, quote};
use crate::rpc::{Request, RpcError};
use serde_json::{Value, json};
use std::collections::HashSet;

/// The specification's limit.
const MAX_VALUES: usize = 100;

impl Server {
    pub(super) fn complete(&mut self, request: &Request) -> Result<Json, RpcError> {
        let typed = without_case_or_accents(request.text(&["argument", "value"])?);
        let candidates = self.candidates(request)?;
        let mut seen = HashSet::new();
        let mut values: Vec<_> = candidates
            .iter()
            .filter(|c| without_case_or_accents(c.as_str()).starts_with(&*typed) && seen.insert(*c))
            .collect();
        let total = values.len();
        values.truncate(MAX_VALUES);
        let completion = json!({ "values": values, "total": total, "hasMore": total > MAX_VALUES });
        Ok(Json::object().with("completion", &completion))
    }

    fn candidates(&mut self, request: &Request) -> Result<Vec<String>, RpcError> {
        let name = request.text(&["argument", "name"])?;
        let args = match request.text(&["ref", "type"])? {
            "ref/prompt" => {
                &look_up(&mut self.prompts, "prompt", request.text(&["ref", "name"])?)?.args
            }
            "ref/resource" => {
                let uri = request.text(&["ref", "uri"])?;
                let names: &[&str] = match uri {
                    RECORD_TEMPLATE => &["table", "id"],
                    FILTER_TEMPLATE => &["table", "field", "value"],
                    _ => return suggestions(self.template_args(uri)?, name, &self.data),
                };
                if !names.contains(&name) {
                    return Err(unknown_argument(name, list(names)));
                }
                let chosen = &request.params["context"]["arguments"];
                return Ok(from_data(&self.data, name, chosen).unwrap_or_default());
            }
            _ => {
                return Err(RpcError::invalid_params(
                    "params.ref.type must be ref/prompt or ref/resource.",
                ));
            }
        };
        suggestions(args, name, &self.data)
    }

    fn template_args(&self, uri: &str) -> Result<&[Arg], RpcError> {
        let found = self.resources.iter().find(|resource| resource.template.text == uri);
        found.map(|resource| &resource.args[..]).ok_or_else(|| {
            let registered = self.resources.iter().map(|resource| resource.template.text.as_str());
            let known = list([RECORD_TEMPLATE, FILTER_TEMPLATE].into_iter().chain(registered));
            RpcError::invalid_params(format!(
                "Unknown template {}. Use one of: {known}.",
                quote(uri)
            ))
        })
    }
}

fn suggestions(args: &[Arg], name: &str, data: &Data) -> Result<Vec<String>, RpcError> {
    let arg = args.iter().find(|arg| arg.name == name);
    let arg = arg.ok_or_else(|| unknown_argument(name, list(args.iter().map(|arg| &arg.name))))?;
    Ok(arg.suggestions(data))
}

/// `None` until the arguments that this one depends on are chosen.
fn from_data(data: &Data, name: &str, chosen: &Value) -> Option<Vec<String>> {
    if name == "table" {
        return Some(data.table_names());
    }
    let source = data.source(chosen["table"].as_str()?).ok()?;
    let table = source.table().ok()?;
    let field = match name {
        "field" => return Some(table.field_names()),
        "id" => table.id_field(),
        _ => chosen["field"].as_str()?,
    };
    let column = table.route(field).ok()??.column;
    let scalars = column.cells.values().filter(|cell| !cell.is_null() && !cell.is_list_or_object());
    Some(scalars.map(|cell| cell.plain().into_owned()).collect())
}

fn unknown_argument(name: &str, known: String) -> RpcError {
    RpcError::invalid_params(format!(
        "Unknown argument {}. The arguments are: {known}.",
        quote(name)
    ))
}
