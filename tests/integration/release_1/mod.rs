//! What release 1, commit 14ee77f, promised. The programs and replies here are that commit's own,
//! so a change that needs an edit to them breaks somebody's program.

use crate::support::*;
use std::collections::BTreeMap;

/// These have only to compile.
#[allow(dead_code)]
#[path = "."]
mod programs {
    mod api_examples;
    mod conformance;
    mod manual;
    mod shop;
    mod workbench;
}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    const fn clones<T: Clone>() {}
    crosses_threads::<mcp_aula::Args>();
    crosses_threads::<mcp_aula::Content>();
    clones::<mcp_aula::Arg>();
};

fn released_files() -> Folder {
    let files: BTreeMap<String, String> = serde_json::from_str(include_str!("files.json")).unwrap();
    let folder = Folder::with(&[]);
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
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

#[test]
fn its_files_load_and_its_replies_keep_their_meaning() {
    let server = released_files().serve();
    assert_eq!(server.health()["status"], "healthy");
    for line in include_str!("replies.jsonl").lines() {
        let old: Value = serde_json::from_str(line).unwrap();
        let new = server.post(request(old["method"].as_str().unwrap(), old["params"].clone()));
        assert!(keeps("", &old["reply"], &new.json()), "{line}\nnow gives\n{}", new.body);
    }
}

#[test]
fn its_flags_and_routes_work() {
    let flags = "--name Old --host 127.0.0.1 --allow-host aula.example --rate-limit=9 \
                 --allow-origin https://aula.example data";
    let mut program = command(&["--port", "0"]);
    program.args(flags.split_whitespace());
    let server = released_files().serve_with(program);
    let foreign = ["Host: aula.example", "Origin: https://aula.example"];
    assert_eq!(server.http("GET /", &foreign, "").json()["server"], "Old");
    for (line, headers, status) in [
        ("GET /health", &[][..], 200),
        ("HEAD /health", &[], 200),
        ("GET /", &["Accept: text/html"], 200),
        ("GET /trace?after=0", &[], 200),
        ("GET /mcp", &["Accept: text/event-stream"], 200),
        ("GET /mcp", &[], 405),
        ("OPTIONS /mcp", &[], 204),
        ("POST /mcp/", &[], 415),
        ("GET /nothing", &[], 404),
        ("GET /", &["Host: other.example"], 403),
    ] {
        assert_eq!(server.connect().send_request(line, headers, "").reply_head().status, status);
    }
    for (flags, code) in [
        (&["--check", "--", "data"][..], 0),
        (&["--stdio"], 0),
        (&["--write-sample", "new"], 0),
        (&["-h"], 0),
        (&["-V"], 0),
        (&["--check", "missing"], 1),
        (&["--nonsense"], 2),
    ] {
        assert_eq!(run(&server.folder, flags).0, code, "{flags:?}");
    }
}
