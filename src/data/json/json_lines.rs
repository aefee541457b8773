//! JSON Lines: one value on each line, as logs and database exports are saved.

use super::syntax;
use crate::data::json::problem::Problem;
use crate::text::explanation::explain;
use serde::de::IgnoredAny;
use std::path::Path;

pub fn lines_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim_ascii).filter(|line| !line.is_empty())
}

/// Says whether a `.json` file is really JSON Lines: its first line is a whole object, and another
/// object follows.
pub fn starts_like_lines(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    let mut lines = lines.filter(|line| !line.is_empty());
    match (lines.next(), lines.next()) {
        (Some(first @ [b'{', ..]), Some([b'{', ..])) => {
            serde_json::from_slice::<IgnoredAny>(first).is_ok()
        }
        _ => false,
    }
}

/// Finds the start of the last line, if another program has not finished writing that line.
pub fn unfinished_line(bytes: &[u8]) -> Option<usize> {
    let start = bytes.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).map_or(0, |at| at + 1);
    let line = String::from_utf8_lossy(&bytes[start..]);
    let line = line.trim_start_matches('\u{feff}');
    let ends_early = serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof());
    (ends_early && !line.trim().is_empty()).then_some(start)
}

/// Checks each line, and joins the lines into one JSON list.
pub fn as_list(path: &Path, text: &str) -> Result<String, Problem> {
    let mut list = String::with_capacity(text.len() + text.len() / 16);
    for line in lines_in(text) {
        if let Err(problem) = syntax::check(path, text, line) {
            let cause = explain!(
                "not-json-lines",
                "this is one JSON value, and not one on each line. Rename the file to .json."
            );
            return Err(match syntax::check(path, text, text) {
                Ok(()) => Problem::new(path, cause).at(text, 0),
                Err(_) => problem,
            });
        }
        list.extend([if list.is_empty() { "[\n" } else { ",\n" }, line]);
    }
    list.push_str(if list.is_empty() { "[]" } else { "\n]" });
    Ok(list)
}
