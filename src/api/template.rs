//! The URI of a registered resource, which may have `{names}` in it.

use crate::text::encoding::{percent_decode, percent_normalize};
use serde_json::{Map, Value};

pub struct Template {
    pub text: String,
    start: String,
    /// Each name, and the fixed text that follows it.
    parts: Vec<(String, String)>,
}

impl Template {
    pub fn parse(text: &str) -> Self {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let normal = normalize(text);
        let mut pieces = normal.split('{');
        let start = percent_normalize(pieces.next().unwrap_or_default());
        let parts = pieces.map(|piece| match piece.split_once('}') {
            Some((name, after)) if is_name(name) => (name.to_owned(), percent_normalize(after)),
            _ => panic!("the template {text} may only have plain names in braces, such as {{id}}"),
        });
        Self { text: text.to_owned(), start, parts: parts.collect() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|(name, _)| name.as_str())
    }

    /// If the URI matches the template, this gives an object with the value of each `{name}`.
    pub fn values_in(&self, uri: &str) -> Option<Value> {
        // The `#fragment` of a URI is ignored, unless the author's template has one.
        let uri = if self.text.contains('#') { uri } else { uri.split('#').next()? };
        let uri = percent_normalize(&normalize(uri));
        let mut rest = uri.strip_prefix(&self.start)?;
        let mut values = Map::new();
        for (index, (name, after)) in self.parts.iter().enumerate() {
            let (value, remainder) = if index + 1 == self.parts.len() {
                (rest.strip_suffix(after.as_str())?, "")
            } else {
                rest.split_once(after.as_str())?
            };
            if value.is_empty() || value.contains('/') {
                return None;
            }
            values.insert(name.clone(), percent_decode(value)?.into());
            rest = remainder;
        }
        rest.is_empty().then_some(values.into())
    }
}

/// Puts the scheme in lower case and removes a last slash, since clients may change either.
fn normalize(uri: &str) -> String {
    let (scheme, rest) = uri.split_at(uri.find(':').unwrap_or(0));
    scheme.to_lowercase() + rest.strip_suffix('/').unwrap_or(rest)
}
