//! Narrows a read of a data file: to the records that match, or to the one with an id.

use super::data_uri::DataUri;
use crate::data::{Data, FileText, Source, Table, is_id, uri_of};
use crate::protocol::errors::RpcError;
use crate::query::{Condition, Notes, View, matching_rows};
use crate::text::explanation::{Explanation, explain, in_english};
use crate::text::quoting::quote;
use crate::text::reply_bytes::SharedJson;
use crate::text::timestamp;
use serde::Serialize;
use serde_json::Value;

/// The parameters that belong to MCP, and so are never filters.
const PROTOCOL_PARAMS: [&str; 4] = ["uri", "_meta", "inputResponses", "requestState"];

#[derive(Default, Serialize)]
pub struct Metadata {
    timestamp: String,
    count: usize,
    /// The parameters that name no field, or have no single value. They are not errors, because MCP
    /// lets a client add parameters of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ignored: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "in_english")]
    pub notes: Vec<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale: Option<String>,
}

impl Metadata {
    pub fn new(count: usize) -> Self {
        Self { timestamp: timestamp::now(), count, ..Self::default() }
    }

    pub fn of_whole(source: &Source) -> Self {
        let notes = Notes::default();
        notes.on_file(source);
        let stale = source.stale.as_ref().map(ToString::to_string);
        Self { notes: notes.finish(), stale, ..Self::new(source.count()) }
    }
}

/// Says whether a read has no id, and nothing that could be a filter.
pub fn is_plain(address: &DataUri, params: &Value) -> bool {
    let mut keys = params.as_object().into_iter().flat_map(|params| params.keys());
    address.id.is_none()
        && address.query.is_empty()
        && keys.all(|key| PROTOCOL_PARAMS.contains(&key.as_str()))
}

pub fn read(
    data: &Data,
    source: &Source,
    address: &DataUri,
    params: &Value,
) -> Result<(SharedJson, Metadata), RpcError> {
    let source = &if address.id.is_some() { source.with_ids() } else { source.clone() };
    let mut metadata = Metadata::of_whole(source);
    let view = View::of(source.clone());
    let mut conditions = conditions_in_params(view.as_ref().ok(), params, &mut metadata.ignored)
        .map_err(RpcError::invalid_params)?;
    let in_uri = conditions_in_uri(&view, address, &mut metadata.ignored);
    conditions.extend(in_uri.map_err(RpcError::invalid_params)?);
    if conditions.is_empty() && address.id.is_none() {
        return Ok((source.text().escaped(), metadata));
    }

    let view = view.map_err(RpcError::invalid_params)?;
    view.notes.on_table(data, source);
    let rows = matching_rows(&view, view.all_rows(), &conditions)
        .map_err(|refusal| RpcError::invalid_params(for_a_read(refusal, source, &conditions)))?;
    let (text, count) = match &address.id {
        Some(id) => {
            (record_with_id(&view, rows, id, params["uri"].as_str().unwrap_or_default())?, 1)
        }
        None => (list_of_records(&view.main().table, &rows), rows.len()),
    };
    Ok((FileText::new(text).escaped(), Metadata { count, notes: view.notes.finish(), ..metadata }))
}

/// A refusal may suggest arguments that only a tool takes. This then gives the call to add them to.
fn for_a_read(refusal: Explanation, source: &Source, conditions: &[Condition]) -> Explanation {
    if !refusal.suggests_arguments() {
        return refusal;
    }
    let conditions: Vec<_> = conditions.iter().map(Condition::to_json).collect();
    explain!(
        "ask-a-tool",
        "A read cannot settle this filter. Call the tool query_records with {call} instead, and choose there. {refusal}",
        call = serde_json::json!({ "table": source.name(), "where": conditions }),
        refusal,
    )
}

/// Reads the filter that the lesson uses: `{"uri":"mcp://customers","country":"España"}`.
fn conditions_in_params(
    view: Option<&View>,
    params: &Value,
    ignored: &mut Vec<String>,
) -> Result<Vec<Condition>, Explanation> {
    let mut conditions = Vec::new();
    let all = params.as_object().into_iter().flatten();
    for (key, value) in all.filter(|(key, _)| !PROTOCOL_PARAMS.contains(&key.as_str())) {
        match value {
            Value::Array(_) | Value::Object(_) => ignored.push(key.clone()),
            _ if !has_field(view, key)? => ignored.push(key.clone()),
            _ if value.is_null() || value == "" => ignored.push(key.clone()),
            Value::String(text) => conditions.push(Condition::equals(key, text)),
            other => conditions.push(Condition::equals(key, &other.to_string())),
        }
    }
    Ok(conditions)
}

/// Reads the filter in a URI: `?field=country&value=Chile`, or the short form `?country=Chile`.
fn conditions_in_uri(
    view: &Result<View, Explanation>,
    address: &DataUri,
    ignored: &mut Vec<String>,
) -> Result<Vec<Condition>, Explanation> {
    let mut pairs: Vec<_> =
        address.query.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
    let get = |wanted| pairs.iter().position(|(key, _)| *key == wanted);
    let field = get("field");
    let value = get("value");
    if let Some(field) = field
        && (value.is_some() || !has_field(view.as_ref().ok(), "field")?)
    {
        pairs[field] = (pairs[field].1, value.map_or("", |value| pairs[value].1));
        if let Some(value) = value {
            pairs.remove(value);
        }
    }
    let mut conditions = Vec::new();
    for (field, value) in pairs.into_iter().filter(|&pair| pair != ("", "")) {
        view.as_ref().map_err(Clone::clone)?.field(field)?;
        if value.is_empty() {
            ignored.push(field.to_owned());
        } else {
            conditions.push(Condition::equals(field, value));
        }
    }
    Ok(conditions)
}

fn has_field(view: Option<&View>, name: &str) -> Result<bool, Explanation> {
    let Some(view) = view else { return Ok(false) };
    view.deadline.check()?;
    Ok(!matches!(view.main().table.field_path(name), Ok(None)))
}

fn record_with_id(
    view: &View,
    mut rows: Vec<u32>,
    id: &str,
    uri: &str,
) -> Result<String, RpcError> {
    let table = &view.main().table;
    let ids = view.field(&table.id_field()).map_err(RpcError::invalid_params)?;
    let has_own_id = rows.iter().any(|&row| is_id(ids.cell(row), id));
    // A record that has an id of its own can also be found by its key.
    let ids = if has_own_id { ids.column() } else { table.keys().unwrap_or(ids.column()) };
    rows.retain(|&row| is_id(ids.cells.cell(row), id));
    let name = &table.name;
    let id = quote(id);
    let whole = uri_of(name);
    match rows[..] {
        [row] => Ok(record_at(table, row)),
        [] => Err(RpcError::not_found(
            uri,
            explain!(
                "no-record-at-uri",
                "No record of {name} has the id {id}. Read {whole} to see the ids.",
                name,
                id,
                whole
            ),
        )),
        _ => Err(RpcError::invalid_params(explain!(
            "several-at-uri",
            "Several records of {name} have the id {id}. Read them all with {whole}?id=…",
            name,
            id,
            whole
        ))),
    }
}

fn list_of_records(table: &Table, rows: &[u32]) -> String {
    let records: Vec<_> = rows.iter().map(|&row| record_at(table, row)).collect();
    if records.is_empty() { "[]".to_owned() } else { format!("[\n  {}\n]", records.join(",\n  ")) }
}

fn record_at(table: &Table, row: u32) -> String {
    table.as_object(row, table.records().cells.cell(row))
}
