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

/// Gives the call that results from each choice of a refusal. A choice is "add", and then arguments.
pub fn choices(arguments: &Value, refusal: &str) -> Vec<Value> {
    let mut calls = Vec::new();
    for piece in refusal.replace("Add \"", "add \"").split("add \"").skip(1) {
        let members =
            |(end, _)| serde_json::from_str::<Value>(&format!("{{\"{}}}", &piece[..end])).ok();
        let added = piece.match_indices('.').find_map(members).expect(refusal);
        let mut call = arguments.clone();
        for (name, value) in added.as_object().unwrap() {
            match (call[name].as_array_mut(), value.as_array()) {
                (Some(earlier), Some(more)) => earlier.extend(more.clone()),
                _ => call[name] = value.clone(),
            }
        }
        calls.push(call);
    }
    calls
}

/// The call must be refused, and its choices must give these records.
#[track_caller]
pub fn offers(server: &Server, arguments: Value, words: &[&str], answers: &[Value]) {
    let (tool, arguments) = on_x(arguments);
    let refusal = server.tool_error(tool, arguments.clone());
    assert_mentions(&refusal, words);
    let given = choices(&arguments, &refusal)
        .into_iter()
        .map(|call| server.tool(tool, call)["records"].take());
    assert_eq!(given.collect::<Vec<_>>(), answers, "{refusal}");
}
