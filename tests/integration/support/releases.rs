//! Compares today's server with the files and replies that were recorded from a release.

use super::{Folder, Value, request};
use std::collections::BTreeMap;

/// `files` is a JSON object with the text of each file under its name.
pub fn folder_of_release(files: &str) -> Folder {
    let files: BTreeMap<String, String> = serde_json::from_str(files).unwrap();
    let folder = Folder::with(&[]);
    for (name, text) in &files {
        folder.write(name, text);
    }
    folder
}

/// Each line of `replies` has a method, its parameters, and the reply that the release gave.
pub fn assert_replies_are_kept(folder: Folder, replies: &str) {
    let server = folder.serve();
    assert_eq!(server.health()["status"], "healthy");
    server.initialize();
    let mut changed = Vec::new();
    for line in replies.lines() {
        let old: Value = serde_json::from_str(line).unwrap();
        let new = server.post(request(old["method"].as_str().unwrap(), old["params"].clone()));
        if !keeps("", &old["reply"], &new.json()) {
            changed
                .push(format!("{line}\nnow gives\n{}", new.json()["result"]["structuredContent"]));
        }
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

/// A reply may gain members, and an `enum` may gain choices. Records may gain nothing.
fn keeps(key: &str, old: &Value, new: &Value) -> bool {
    match (old, new) {
        _ if key == "records" => old == new,
        (Value::Object(old), _) => old.iter().all(|(key, old)| keeps(key, old, &new[key])),
        (Value::Array(old), Value::Array(new)) if key == "enum" => new.starts_with(old),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps("", old, new))
        }
        _ => old == new,
    }
}
