//! Asks the query tools about one file, `x.json`.

use super::*;

pub fn serve(text: &str) -> Server {
    Folder::with(&[("x.json", text)]).serve()
}

/// A table whose records have these values of `t`.
pub fn column(values: Value) -> String {
    values
        .as_array()
        .unwrap()
        .iter()
        .map(|value| json!({ "t": value }))
        .collect::<Value>()
        .to_string()
}

pub fn on_x(mut arguments: Value) -> (&'static str, Value) {
    arguments["table"] = arguments.get("table").cloned().unwrap_or(json!("x"));
    let is_grouped = arguments.get("metrics").or(arguments.get("groupBy")).is_some();
    (if is_grouped { "aggregate_records" } else { "query_records" }, arguments)
}

/// With no `note`, the answer must have none.
#[track_caller]
pub fn check(server: &Server, arguments: Value, records: Value, note: &[&str]) {
    let (tool, arguments) = on_x(arguments);
    let result = server.tool(tool, arguments.clone());
    assert_eq!(result["records"], records, "{arguments}");
    assert_eq!(result.get("notes").is_none(), note.is_empty(), "{arguments} gave {result}");
    let notes = result["notes"].as_array().into_iter().flatten();
    assert_mentions(notes.map(|note| note.as_str().unwrap()).collect::<String>(), note);
}

#[track_caller]
pub fn refuses(server: &Server, arguments: Value, words: &[&str]) {
    let (tool, arguments) = on_x(arguments);
    assert_mentions(server.tool_error(tool, arguments), words);
}

pub fn metric(op: &str, field: &str) -> Value {
    json!({ "metrics": [{ "op": op, "field": field, "as": "m" }] })
}

pub fn m(value: impl Into<Value>) -> Value {
    json!([{ "m": value.into() }])
}

pub fn when(field: &str, op: &str, value: &str) -> Value {
    json!({ "where": [{ "field": field, "op": op, "value": value }] })
}

pub fn with(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}

pub fn ts(values: Value) -> Value {
    serde_json::from_str(&column(values)).unwrap()
}
