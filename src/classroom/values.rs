//! Reads the values of the classroom's flags.

use crate::cli::values::read;
use crate::client::Url;
use crate::text::quoting::quote;
use serde_json::{Map, Value, json};
use std::ffi::OsString;

pub fn read_call(value: OsString) -> Result<(String, Value), String> {
    let call: String = read("--call", value, "a tool's name")?;
    let (name, arguments) = call.split_once('=').unwrap_or((&call, "{}"));
    match serde_json::from_str(arguments) {
        Ok(arguments @ Value::Object(_)) => Ok((name.to_owned(), arguments)),
        _ => Err(format!(
            r#"--call takes a JSON object after =, as in 'add={{"a":1}}', not {}."#,
            quote(arguments)
        )),
    }
}

pub fn read_answer(value: OsString) -> Result<Value, String> {
    let expected = r#"a JSON object, such as '{"sure":true}'"#;
    let fields: Map<String, Value> = read("--answer", value, expected)?;
    Ok(if fields.is_empty() {
        json!({ "action": "accept" })
    } else {
        json!({ "action": "accept", "content": fields })
    })
}

pub fn read_project_url(value: OsString) -> Result<Url, String> {
    let url = Url::parse(&value.to_string_lossy())?;
    if !url.is_loopback() {
        return Err("--url must name this machine, as http://localhost:5001/mcp does, since the project is started here.".to_owned());
    }
    Ok(url)
}

/// Says whether the mark is a comma.
pub fn read_decimal_mark(value: OsString) -> Result<bool, String> {
    match &*value.to_string_lossy() {
        "comma" => Ok(true),
        "point" => Ok(false),
        other => Err(format!("--decimal takes comma or point, not {}.", quote(other))),
    }
}
