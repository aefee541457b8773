//! Tells the messages on a stdio server's stdout from whatever else it prints there.

use serde::de::IgnoredAny;
use std::collections::HashMap;

/// Says whether a line that a server printed is meant as a message, even if it is a faulty one.
/// Anything else, such as a beginner's `print`, is not.
pub fn is_meant_as_message(line: &[u8]) -> bool {
    type Keys = HashMap<String, IgnoredAny>;
    let is_envelope = |members: &Keys| {
        let is_ours =
            |key: &String| key.eq_ignore_ascii_case("jsonrpc") || key == "result" || key == "error";
        members.keys().any(is_ours)
    };
    match serde_json::from_slice::<Keys>(line) {
        Ok(members) => is_envelope(&members),
        Err(_) => serde_json::from_slice::<Vec<Keys>>(line)
            .is_ok_and(|batch| batch.first().is_some_and(|first| first.contains_key("jsonrpc"))),
    }
}
