//! Reads the value of a flag, and says what was expected if it is wrong.

use crate::client::Url;
use crate::text::quoting::quote;
use serde_json::{Map, Value, json};
use std::ffi::OsString;
use std::net::IpAddr;
use std::str::FromStr;

pub fn read<T: FromStr>(flag: &str, value: OsString, expected: &str) -> Result<T, String> {
    let parsed = value.to_str().and_then(|text| text.parse().ok());
    parsed
        .ok_or_else(|| format!("{flag} takes {expected}, not {}.", quote(&value.to_string_lossy())))
}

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

pub fn read_host(value: OsString) -> Result<Option<IpAddr>, String> {
    if value == "localhost" {
        return Ok(None);
    }
    read("--host", value, "an IP address, such as 127.0.0.1 or 0.0.0.0").map(Some)
}

pub fn read_allowed_host(value: OsString) -> Result<String, String> {
    let host: String = read("--allow-host", value, "a name")?;
    if host.contains(['/', '*']) {
        Err(format!("--allow-host takes one name, such as aula.example, not {}.", quote(&host)))
    } else {
        Ok(host)
    }
}

pub fn read_allowed_origin(value: OsString) -> Result<String, String> {
    let url: String = read("--allow-origin", value, "a URL")?;
    let origin = url.trim_end_matches('/');
    match origin.split_once("://") {
        Some((_, host)) if !host.contains(['/', '*']) => Ok(origin.to_owned()),
        _ => Err(format!(
            "--allow-origin takes a URL with no path, such as https://aula.example, not {}.",
            quote(&url)
        )),
    }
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
