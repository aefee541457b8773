//! Reads the value of a flag, and says what was expected if it is wrong.

use crate::text::quoting::quote;
use std::ffi::OsString;
use std::net::IpAddr;
use std::str::FromStr;

pub fn read<T: FromStr>(flag: &str, value: OsString, expected: &str) -> Result<T, String> {
    let parsed = value.to_str().and_then(|text| text.parse().ok());
    parsed
        .ok_or_else(|| format!("{flag} takes {expected}, not {}.", quote(&value.to_string_lossy())))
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
