//! Takes URIs apart: those of the data files, and those that fit a registered template.

use crate::encoding::{percent_decode, percent_normalize};
use crate::quoting::quote;
use serde_json::{Map, Value};

/// `mcp://name/id?key=value`, with each part decoded.
pub struct DataUri {
    pub name: String,
    pub id: Option<String>,
    pub query: Vec<(String, String)>,
}

impl DataUri {
    /// `None` for another scheme.
    pub fn parse(uri: &str) -> Result<Option<Self>, String> {
        let Some((_, rest)) =
            uri.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("mcp"))
        else {
            return Ok(None);
        };
        let decode = |part| {
            percent_decode(part).ok_or_else(|| {
                format!(
                    "{} is not percent-encoded UTF-8. Write % as %25, and ñ as %C3%B1.",
                    quote(part)
                )
            })
        };
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let path = path.strip_suffix('/').unwrap_or(path);
        let (name, id) = path.split_once('/').map_or((path, None), |(name, id)| (name, Some(id)));
        let pairs = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            Ok((decode(key)?, decode(value)?))
        });
        let query = pairs.collect::<Result<_, String>>()?;
        Ok(Some(Self { name: decode(name)?, id: id.map(decode).transpose()?, query }))
    }
}

/// A URI with `{names}` in it, or with none.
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

    /// An object with each name's value, if the URI fits.
    pub fn values_in(&self, uri: &str) -> Option<Value> {
        let uri = percent_normalize(&normalize(uri));
        let mut rest = uri.strip_prefix(&self.start)?;
        let mut values = Map::new();
        for (index, (name, after)) in self.parts.iter().enumerate() {
            let value;
            (value, rest) = match index + 1 == self.parts.len() {
                true => (rest.strip_suffix(after.as_str())?, ""),
                false => rest.split_once(after.as_str())?,
            };
            let value =
                percent_decode(value).filter(|_| !value.is_empty() && !value.contains('/'))?;
            values.insert(name.clone(), value.into());
        }
        rest.is_empty().then_some(values.into())
    }
}

/// Clients may change the case of the scheme, and may add a last slash.
fn normalize(uri: &str) -> String {
    let (scheme, rest) = uri.split_at(uri.find(':').unwrap_or(0));
    scheme.to_lowercase() + rest.strip_suffix('/').unwrap_or(rest)
}
