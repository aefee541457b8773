//! A save keeps all that the handler did not touch, or refuses and changes nothing.

use crate::support::*;
use serde::{Deserialize, Serialize};
use std::{fs, thread};

#[derive(Deserialize, Serialize)]
struct Item {
    id: i64,
    in_stock: bool,
    price: Option<f64>,
}

#[derive(Deserialize, Serialize)]
struct Status {
    status: String,
}

fn office(notes: &str) -> Server {
    Folder::with(&[("notes.json", notes)]).serve_with(example("office", &["--rate-limit", "0"]))
}

#[test]
fn what_was_not_touched_stays_to_the_byte() {
    let text = "\u{feff}{\r\n \"users\": [{\"n\": 1.50}],\r\n \"items\": [\r\n  {\"price\": 19.90, \"note\": \"\\u00f1\", \"InStock\": true, \"id\": 1},\r\n  {\"id\": 2, \"InStock\": true, \"big\": 18446744073709551616}\r\n ]\r\n}\r\n";
    let edit = |change| edited::<Item>("db.json", "db.items", text, change).unwrap();
    assert_eq!(edit(|_| {}), text);
    assert_eq!(edit(|items| items[0].in_stock = false), text.replacen("true", "false", 1));
    assert_eq!(
        edit(|items| items[1].price = Some(2.5)),
        text.replace("616}", "616, \"price\": 2.5}")
    );
    let added = text.replace("616}", "616},\r\n  {\"id\": 3, \"InStock\": false, \"price\": null}");
    assert_eq!(edit(|items| items.push(Item { id: 3, in_stock: false, price: None })), added);

    let shuffled = edit(|items| {
        items.reverse();
        items[0].in_stock = false;
        items[1].id = 9;
    });
    assert_mentions(
        shuffled,
        &["[\r\n  {\"id\": 2, \"InStock\": false, \"big\"", "\"InStock\": true, \"id\": 9}\r\n ]"],
    );
    let replaced = edit(|items| items[0] = Item { id: 5, in_stock: false, price: None });
    assert!(!replaced.contains("note"), "{replaced}");
}

#[test]
fn lines_stay_lines_and_an_empty_list_is_indented() {
    let add = |records: &mut Vec<Status>| records.push(Status { status: "new".into() });
    for file in ["t.jsonl", "t.json"] {
        let lines = "{\"status\":\"a\",\"n\":1.0}\r\n{\"status\":\"b\"}\r\n";
        assert_eq!(
            edited(file, "t", lines, add).unwrap(),
            format!("{lines}{{\"status\":\"new\"}}\r\n")
        );
    }
    assert_eq!(edited("t.jsonl", "t", "", add).unwrap(), "{\"status\":\"new\"}\n");
    assert_eq!(
        edited("t.json", "t", "[]\n", add).unwrap(),
        "[\n  {\n    \"status\": \"new\"\n  }\n]\n"
    );
    let single = edited::<Status>("t.json", "t", r#"{"id":1,"status":"a"}"#, |records| {
        records[0].status = "b".into()
    });
    assert_eq!(single.unwrap(), r#"{"id":1,"status":"b"}"#);
}

#[test]
fn what_cannot_be_kept_is_refused() {
    let twins = r#"[{"status":"open","who":"Ana"},{"status":"open","who":"Leo"}]"#;
    let close_first = |records: &mut Vec<Status>| records[0].status = "done".into();
    for (outcome, words) in [
        (edited("t.json", "t", twins, close_first), "Give the struct an id"),
        (
            edited::<Status>("t.json", "t", twins, |records| drop(records.remove(0))),
            "Give the struct an id",
        ),
        (
            edited("t.json", "t.*", r#"{"a":{"status":"x"},"b":{"status":"y"}}"#, close_first),
            "keyed by id",
        ),
        (edited("t.jsonl", "t", "{\"status\":\"x\"}\n{\"sta", close_first), "half written"),
        (
            edited::<Status>("t.json", "t", r#"{"page":1,"data":[{"status":"x"}]}"#, Vec::clear),
            "by its path",
        ),
        (edited::<Status>("t.json", "t", r#"{"status":"x"}"#, Vec::clear), "one object"),
    ] {
        assert_mentions(outcome.unwrap_err(), &[words, "Nothing was changed"]);
    }
    let emptied =
        edited::<Status>("t.json", "t.data", r#"{"page":1,"data":[{"status":"x"}]}"#, Vec::clear);
    assert_eq!(emptied.unwrap(), r#"{"page":1,"data":[]}"#);
}

#[test]
fn a_file_that_changed_or_broke_or_would_break_is_not_overwritten() {
    for (meanwhile, is_seen, words) in [
        ("[{}]", false, "changed its file"),
        ("[{}]", true, "changed its file"),
        ("[", true, "broken"),
    ] {
        let folder = Folder::with(&[("t.json", "[]"), ("other.json", "[]")]);
        let path = folder.path("data/t.json");
        let outcome = run_in(&folder, move |data| {
            let records: Vec<Value> = data.load("t")?;
            fs::write(&path, meanwhile)?;
            // Looking for a table that does not exist makes the server look at every file.
            drop(is_seen.then(|| data.load::<Value>("nope")));
            data.save("t", &records)
        });
        assert_mentions(outcome.unwrap_err(), &[words]);
        assert_eq!(fs::read_to_string(folder.path("data/t.json")).unwrap(), meanwhile);
    }
    let folder = Folder::with(&[
        ("t.json", "[]"),
        ("_catalog.json", r#"{"t":{"fields":{"id":"integer"}}}"#),
    ]);
    assert_mentions(
        run_in(&folder, |data| data.save("t", &[json!({ "id": "x" })])).unwrap_err(),
        &["expected integer"],
    );
    assert_mentions(
        run_in(&folder, |data| data.save("../t", &[json!({})])).unwrap_err(),
        &["Unknown table"],
    );
}

#[test]
fn a_read_only_file_is_left_alone() {
    let folder = Folder::with(&[("t.json", "[]")]);
    let mut permissions = fs::metadata(folder.path("data/t.json")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("data/t.json"), permissions).unwrap();
    assert_mentions(
        run_in(&folder, |data| data.save("t", &[json!({})])).unwrap_err(),
        &["read-only"],
    );
}

#[test]
#[cfg(unix)]
fn a_link_out_of_the_data_and_a_full_disk_are_errors_with_nothing_lost() {
    let folder = Folder::with(&[("notes.json", "[]")]);
    fs::write(folder.path("outside.json"), "[]").unwrap();
    std::os::unix::fs::symlink(folder.path("outside.json"), folder.path("data/t.json")).unwrap();
    assert_mentions(
        run_in(&folder, |data| data.save("t", &[json!({})])).unwrap_err(),
        &["outside the data"],
    );

    // A limit on the size of files fails a write halfway, as a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", r#"trap '' XFSZ; ulimit -f 40; exec "$0" "$@""#])
        .arg(example("office", &[]).get_program());
    let server = folder.serve_with(limited);
    assert_mentions(
        server.tool_error("add_note", json!({ "text": "x".repeat(100_000) })),
        &["could not be written"],
    );
    assert_eq!(
        (
            server.folder.json("notes.json"),
            fs::read_dir(server.folder.path("data")).unwrap().count()
        ),
        (json!([]), 2)
    );
}

#[test]
fn the_next_call_and_subscribers_see_a_save_or_a_handlers_own_write() {
    let server = office("[]");
    let mut stream = server.stream(&[]);
    server.call("resources/subscribe", json!({ "uri": "mcp://notes" }));
    server.call_tool("add_note", json!({ "text": "a" }));
    assert_eq!(contents(&server.read("mcp://notes")), json!([{ "id": 1, "text": "a" }]));
    assert_eq!(stream.event().unwrap()["params"]["uri"], "mcp://notes");
    (0..5).for_each(|_| drop(server.call_tool("write_note", json!({}))));
    assert_eq!(server.read("mcp://notes")["result"]["metadata"]["count"], 6);
}

#[test]
fn no_write_is_lost_among_ten_quick_clients() {
    let server = office("[]");
    thread::scope(|scope| {
        for client in 0..10 {
            let server = &server;
            scope.spawn(move || {
                (0..20).for_each(|n| {
                    drop(server.call_tool("add_note", json!({ "text": format!("{client}.{n}") })))
                })
            });
        }
    });
    assert_eq!(pluck(&server.folder.json("notes.json"), "id"), (1..=200).collect::<Value>());
}

#[test]
fn a_kill_in_mid_save_leaves_a_whole_file() {
    let notes = json!([{ "id": 1, "text": "x".repeat(1 << 20) }]).to_string();
    for saves_first in 0..6 {
        let mut server = office(&notes);
        let call =
            request("tools/call", json!({ "name": "add_note", "arguments": { "text": "a" } }))
                .to_string();
        let mut connection = server.connect();
        (0..20).for_each(|_| _ = connection.send_request("POST /mcp", &[JSON, VERSION], &call));
        (0..saves_first % 3).for_each(|_| drop(connection.reply()));
        // Kill it while a draft is on the disk, or as soon as the file is touched.
        let (started, data) = (std::time::Instant::now(), server.folder.path("data"));
        let size = || fs::metadata(data.join("notes.json")).map(|file| file.len()).ok();
        let before = size();
        while fs::read_dir(&data).unwrap().count() == 1
            && size() == before
            && started.elapsed() < HANG
        {}
        server.process.kill().unwrap();
        server.process.wait().unwrap();
        assert!(server.folder.json("notes.json").as_array().unwrap().len() > saves_first % 3);
        assert_eq!(run(&server.folder, &["--check"]).0, 0);
    }
}
