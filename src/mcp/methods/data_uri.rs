//! Splits a URI such as `mcp://customers/3?country=Chile` into its parts.

use crate::text::encoding::percent_decode;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;

pub const RECORD_TEMPLATE: &str = "mcp://{table}/{id}";
pub const FILTER_TEMPLATE: &str = "mcp://{table}{?field,value}";

/// `mcp://name/id?key=value`, with each part decoded.
pub struct DataUri {
    pub name: String,
    pub id: Option<String>,
    pub query: Vec<(String, String)>,
}

impl DataUri {
    /// Gives `None` if the URI does not start with `mcp://`.
    pub fn parse(uri: &str) -> Result<Option<Self>, Explanation> {
        let Some((_, rest)) =
            uri.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("mcp"))
        else {
            return Ok(None);
        };
        let decode = |part| {
            percent_decode(part).ok_or_else(|| {
                explain!(
                    "not-percent-encoded",
                    "{part} is not percent-encoded UTF-8. Write % as %25, and ñ as %C3%B1.",
                    part = quote(part)
                )
            })
        };
        let rest = rest.split_once('#').map_or(rest, |(before_fragment, _)| before_fragment);
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let path = path.strip_suffix('/').unwrap_or(path);
        let (name, id) = path.split_once('/').map_or((path, None), |(name, id)| (name, Some(id)));
        let pairs = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            Ok((decode(key)?, decode(value)?))
        });
        let query = pairs.collect::<Result<_, Explanation>>()?;
        Ok(Some(Self { name: decode(name)?, id: id.map(decode).transpose()?, query }))
    }
}
