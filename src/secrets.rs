//! The access token, and the masks that keep it and other secrets out of the log and the trace.

use std::env;
use std::hint::black_box;

pub const TOKEN_VARIABLE: &str = "MCP_AULA_TOKEN";
const MASK: &str = "***";
const SECRET_ENDINGS: [&str; 9] = [
    "token",
    "secret",
    "password",
    "passwd",
    "contraseña",
    "apikey",
    "privatekey",
    "authorization",
    "cookie",
];

#[derive(Clone)]
pub struct Secrets {
    token: Option<String>,
}

impl Secrets {
    pub fn from_env() -> Result<Self, String> {
        let token = env::var_os(TOKEN_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        if !token.chars().all(|c| c.is_ascii_graphic() && !matches!(c, '"' | '\\')) {
            return Err(format!(
                "{TOKEN_VARIABLE} must fit in a header. Use no spaces, accents, quotes or backslashes."
            ));
        }
        Ok(Self { token: (!token.is_empty()).then_some(token) })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Looks at every byte of the token whatever is offered, so that timing gives none of it away.
    pub fn accepts(&self, offered: &str) -> bool {
        let Some(token) = &self.token else { return true };
        let pairs = token.bytes().zip(offered.bytes().chain(std::iter::repeat(0)));
        let difference = pairs.fold(0, |difference, (a, b)| black_box(difference | (a ^ b)));
        (usize::from(difference) | (token.len() ^ offered.len())) == 0
    }

    pub fn hide_token(&self, text: &str) -> String {
        self.token.as_ref().map_or_else(|| text.to_owned(), |token| text.replace(token, MASK))
    }

    pub fn mask_header(&self, name: &str, value: &str) -> String {
        if is_secret(name) { MASK.to_owned() } else { self.hide_token(value) }
    }

    pub fn mask_message(&self, json: &str) -> String {
        self.hide_token(&mask_values(json))
    }
}

fn is_secret(key: &str) -> bool {
    let key = key.to_lowercase().replace(['_', '-'], "");
    key != "progresstoken" && SECRET_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// Works on text and not on parsed JSON, because a message may be malformed or cut short.
fn mask_values(mut json: &str) -> String {
    let mut masked = String::new();
    while let Some(start) = json.find('"') {
        let (string, rest) = json[start..].split_at(value_length(&json[start..]));
        masked.push_str(&json[..start]);
        masked.push_str(&mask_within(string));
        json = rest;
        let value = rest.trim_start().strip_prefix(':').map(str::trim_start);
        if let Some(value) = value.filter(|_| is_secret(string.trim_matches('"'))) {
            masked.push_str(&format!(":\"{MASK}\""));
            json = &value[value_length(value)..];
        }
    }
    masked + json
}

/// A resource's or a tool's `text` is JSON inside a JSON string.
fn mask_within(string: &str) -> String {
    if !string.contains(r#"\""#) {
        return string.to_owned();
    }
    // A string that was cut lacks its last quote, and may end within an escape or a pair of them.
    let closed = (0..=12).filter_map(|cut| string.get(..string.len().checked_sub(cut)?));
    let inner = closed
        .map(|start| format!("{start}\""))
        .find_map(|s| serde_json::from_str::<String>(&s).ok());
    let masked = inner.map_or(MASK.to_owned(), |inner| mask_values(&inner));
    serde_json::Value::from(masked).to_string()
}

/// The length of the JSON value that the text starts with, or all of the text if it never ends.
fn value_length(json: &str) -> usize {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for (index, byte) in json.bytes().enumerate() {
        match byte {
            b'"' if !escaped => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' | b',' if !in_string && depth == 0 => return index,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
        if depth == 0 && !in_string && matches!(byte, b'"' | b']' | b'}') {
            return index + 1;
        }
    }
    json.len()
}
