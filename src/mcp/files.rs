//! Data files as resources: whole, filtered, or one record at a time.

use super::resources::not_found;
use super::uri::DataUri;
use crate::data::{Data, Decimal, Listed, Source, Table, uri_of};
use crate::json::Json;
use crate::query::{Condition, Notes, View, matching_rows};
use crate::quoting::quote;
use crate::rpc::{INTERNAL_ERROR, RpcError};
use crate::timestamp;
use serde_json::Value;

pub const RECORD_TEMPLATE: &str = "mcp://{table}/{id}";
pub const FILTER_TEMPLATE: &str = "mcp://{table}{?field,value}";
const MIME_TYPE: &str = "application/json";

/// `None` if no file has this URI.
pub fn read(data: &Data, uri: &str, params: &Value) -> Result<Option<Json>, RpcError> {
    let Some(address) = DataUri::parse(uri).map_err(RpcError::invalid_params)? else {
        return Ok(None);
    };
    let found =
        data.find(&address.name).map_err(|problem| RpcError::new(INTERNAL_ERROR, problem))?;
    let Some(source) = found else { return Ok(None) };

    let (mut conditions, ignored) = conditions_in_params(&source, params);
    conditions.extend(conditions_in_uri(&source, &address).map_err(RpcError::invalid_params)?);
    let notes = Notes::default();
    let (text, count, notes) = if conditions.is_empty() && address.id.is_none() {
        notes.on_file(&source);
        (Json::of(&**source.text()), source.count(), notes)
    } else {
        let view = View::of(source.clone()).map_err(RpcError::invalid_params)?;
        view.notes.on_table(data, &source);
        let table = view.main().table.clone();
        let rows = matching_rows(&view, &conditions).map_err(RpcError::invalid_params)?;
        match &address.id {
            Some(id) => (Json::of(&record_with_id(&view, rows, id, uri)?), 1, view.notes),
            None => (Json::of(&array_of_records(&table, &rows)), rows.len(), view.notes),
        }
    };

    let contents =
        Json::object().with("uri", uri).with("mimeType", MIME_TYPE).with_json("text", text);
    let metadata = Json::object()
        .with("timestamp", &timestamp::now())
        .with("count", &count)
        .with_some("ignored", (!ignored.is_empty()).then_some(ignored))
        .with_some("notes", Some(notes.finish()).filter(|notes| !notes.is_empty()))
        .with_some("stale", source.stale.as_ref().map(ToString::to_string));
    Ok(Some(
        Json::object()
            .with_json("contents", Json::array([contents]))
            .with_json("metadata", metadata),
    ))
}

pub fn describe(file: Listed) -> Json {
    entry("uri", &file.uri, &file.title, &file.description)
}

pub fn templates() -> impl Iterator<Item = Json> {
    [
        (RECORD_TEMPLATE, "record", "One record of a table, by its id"),
        (FILTER_TEMPLATE, "filter", "The records of a table whose field has this value"),
    ]
    .into_iter()
    .map(|(template, name, description)| entry("uriTemplate", template, name, description))
}

fn entry(uri_key: &str, uri: &str, name: &str, description: &str) -> Json {
    let named = Json::object().with(uri_key, uri).with("name", name);
    named.with("description", description).with("mimeType", MIME_TYPE)
}

/// The lesson's filter: `{"uri":"mcp://customers","country":"España"}`. Also gives the parameters
/// that name no field, which cannot be errors because clients may add their own.
fn conditions_in_params<'a>(source: &Source, params: &'a Value) -> (Vec<Condition>, Vec<&'a str>) {
    let (mut conditions, mut ignored) = (Vec::new(), Vec::new());
    let extra = params
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "uri" && *key != "_meta");
    for (key, value) in extra {
        match value {
            Value::Array(_) | Value::Object(_) => ignored.push(key.as_str()),
            _ if !has_field(source, key) => ignored.push(key.as_str()),
            Value::Null => {}
            Value::String(text) if text.is_empty() => {}
            Value::String(text) => conditions.push(Condition::equals(key, text)),
            other => conditions.push(Condition::equals(key, &other.to_string())),
        }
    }
    (conditions, ignored)
}

/// `?field=country&value=Chile`, as the template has it, or the shorthand `?country=Chile`.
fn conditions_in_uri(source: &Source, address: &DataUri) -> Result<Vec<Condition>, String> {
    let mut pairs: Vec<_> =
        address.query.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
    let get = |wanted| pairs.iter().position(|(key, _)| *key == wanted);
    let (field, value) = (get("field"), get("value"));
    if let Some(field) = field.filter(|_| value.is_some() || !has_field(source, "field")) {
        pairs[field] = (pairs[field].1, value.map_or("", |value| pairs[value].1));
        value.map(|value| pairs.remove(value));
    }
    let mut conditions = Vec::new();
    for (field, value) in pairs.into_iter().filter(|&pair| pair != ("", "")) {
        View::of(source.clone())?.field(field)?;
        conditions.extend((!value.is_empty()).then(|| Condition::equals(field, value)));
    }
    Ok(conditions)
}

fn has_field(source: &Source, name: &str) -> bool {
    source.table().is_ok_and(|table| !matches!(table.route(name), Ok(None)))
}

fn record_with_id(
    view: &View,
    mut rows: Vec<u32>,
    id: &str,
    uri: &str,
) -> Result<String, RpcError> {
    let table = &view.main().table;
    let ids = view.field(table.id_field()).map_err(RpcError::invalid_params)?;
    // `7` finds an id saved as `7.0`, but `007` is another id.
    let number = id.parse::<i128>().ok().filter(|n| n.to_string() == id).and(Decimal::parse(id));
    rows.retain(|&row| {
        let cell = ids.cell(row);
        !cell.is_null() && (cell.plain() == id || number.is_some() && cell.number() == number)
    });
    let (name, id, whole) = (&table.name, quote(id), uri_of(&table.name));
    match rows[..] {
        [row] => Ok(table.as_object(row, table.records().cells.cell(row))),
        [] => Err(not_found(
            uri,
            format!("No record of {name} has the id {id}. Read {whole} to see the ids."),
        )),
        _ => Err(RpcError::invalid_params(format!(
            "Several records of {name} have the id {id}. Read them all with {whole}?id=…"
        ))),
    }
}

fn array_of_records(table: &Table, rows: &[u32]) -> String {
    let records: Vec<_> =
        rows.iter().map(|&row| table.as_object(row, table.records().cells.cell(row))).collect();
    if records.is_empty() { "[]".to_owned() } else { format!("[\n  {}\n]", records.join(",\n  ")) }
}
