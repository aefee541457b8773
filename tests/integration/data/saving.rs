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
    let edit_whole = |change| edited::<Value>("db.json", "db.items", text, change).unwrap();
    assert_eq!(
        edit_whole(|all| all[0]["InStock"] = json!(false)),
        text.replacen("true", "false", 1)
    );
    assert_eq!(
        edit_whole(|all| all[1]["price"] = json!(2.5)),
        text.replace("616}", "616, \"price\": 2.5}")
    );
    let added = text.replace("616}", "616},\r\n  {\"id\": 3, \"InStock\": false, \"price\": null}");
    assert_eq!(edit(|items| items.push(Item { id: 3, in_stock: false, price: None })), added);

    let shuffled = edit_whole(|items| {
        items.reverse();
        items[0]["InStock"] = json!(false);
        items[1]["id"] = json!(9);
    });
    assert_mentions(
        shuffled,
        &["[\r\n  {\"id\": 2, \"InStock\": false, \"big\"", "\"InStock\": true, \"id\": 9}\r\n ]"],
    );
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
    let single = edited::<Status>("t.json", "t", r#"{"status":"a"}"#, |records| {
        records[0].status = "b".into()
    });
    assert_eq!(single.unwrap(), r#"{"status":"b"}"#);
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
            edited::<Value>("t.json", "t", r#"{"page":1,"data":[{"status":"x"}]}"#, Vec::clear),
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
        ("[{}]", false, "Somebody else changed t"),
        ("[{}]", true, "Somebody else changed t"),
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
    assert_eq!((server.folder.json("notes.json"), server.folder.names().len()), (json!([]), 2));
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
        while server.folder.names().len() == 1 && size() == before && started.elapsed() < HANG {}
        server.process.kill().unwrap();
        server.process.wait().unwrap();
        assert!(server.folder.json("notes.json").as_array().unwrap().len() > saves_first % 3);
        assert_eq!(run(&server.folder, &["--check"]).0, 0);
    }
}

#[test]
fn a_record_that_could_be_another_is_refused() {
    #[derive(Deserialize, Serialize)]
    struct Product {
        id: usize,
        name: String,
        price: f64,
    }
    #[derive(Deserialize, Serialize)]
    struct Ranked {
        rank: u8,
        name: String,
    }
    #[derive(Deserialize, Serialize)]
    struct Order {
        items: Vec<Line>,
    }
    #[derive(Deserialize, Serialize)]
    struct Line {
        qty: u8,
        sku: String,
    }
    let products = r#"[{"id":1,"name":"Pen","price":2,"kind":"Office"},{"id":2,"name":"Tea","price":19.90,"kind":"Food"}]"#;
    let ranks = r#"[{"rank":1,"name":"A","email":"a"},{"rank":2,"name":"B","email":"b"}]"#;
    let order = r#"{"id":1,"items":[{"sku":"A","qty":1,"unitPrice":900}]}"#;
    for outcome in [
        edited::<Product>("t.json", "t", products, |all| {
            all.remove(0);
            all[0].id = 1;
        }),
        edited::<Product>("t.json", "t", products, |all| (all[1].id, all[1].price) = (20, 15.0)),
        edited::<Ranked>("t.json", "t", ranks, |all| {
            (all[0].rank, all[1].rank) = (2, 1);
            all.reverse();
        }),
        edited::<Order>("t.json", "t", order, |all| all[0].items[0].sku = "B".into()),
    ] {
        assert_mentions(outcome.unwrap_err(), &["does not name", "data.update"]);
    }
}

#[test]
fn a_new_member_does_not_get_a_removed_members_password() {
    #[derive(Deserialize, Serialize)]
    struct Member {
        id: u8,
        name: String,
    }
    let text = r#"[{"id":1,"name":"Ana"},{"id":2,"name":"Leo","passwordHash":"x","admin":true}]"#;
    let refusal = edited::<Member>("t.json", "t", text, |all| all[1].name = "Eva".into());
    assert_mentions(
        refusal.unwrap_err(),
        &["'admin', 'passwordHash'", r#"data.update("t", 2, &json!({ "name": "Eva" }))"#],
    );
    let renamed = edited::<Member>("t.json", "t", text, |all| all[0].name = "Eva".into());
    assert_eq!(renamed, Ok(text.replace("Ana", "Eva")));
}

#[test]
fn a_field_that_the_struct_reads_and_never_writes_counts_as_unnamed() {
    #[derive(Deserialize, Serialize)]
    struct Member {
        name: String,
        #[serde(default, skip_serializing, rename = "pin")]
        _pin: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        memo: Option<String>,
    }
    let rename = |all: &mut Vec<Member>| all[0].name = "Eva".into();
    let refusal = edited("t.json", "t", r#"[{"name":"Leo","pin":"1"}]"#, rename);
    assert_mentions(refusal.unwrap_err(), &["'pin'"]);
    let saved = edited("t.json", "t", r#"[{"name":"Leo","memo":null}]"#, rename);
    assert_eq!(saved.unwrap(), r#"[{"name":"Eva","memo":null}]"#);
}

#[test]
fn long_numbers_keep_their_digits_or_the_save_is_refused() {
    let (a, b) = (r#"{"k":"a","n":12345678901234567890123,"x":1}"#, r#"{"k":"b","n":1.50,"x":1}"#);
    let edit = |text: String, change| edited::<Value>("t.json", "t", &text, change);
    let sort_and_edit: fn(&mut Vec<Value>) = |all| {
        all.reverse();
        (all[0]["x"], all[1]["x"]) = (json!(2), json!(2));
    };
    let expected = format!("[{b},{a}]").replace(":1}", ":2}");
    assert_eq!(edit(format!("[{a},{b}]"), sort_and_edit), Ok(expected));
    let close = a.replace("123,", "124,").replace('a', "c");
    assert_mentions(edit(format!("[{a},{close}]"), sort_and_edit).unwrap_err(), &["digits"]);
    let moved = edit(format!("[{a},{b}]"), |all| {
        all.reverse();
        all.iter_mut().for_each(|record| record["k"] = json!("z"));
        all.push(all[1].clone());
    });
    assert_mentions(moved.unwrap_err(), &["digits"]);
}

#[test]
fn a_set_and_an_alias_are_saved() {
    #[derive(Deserialize, Serialize)]
    struct Post {
        #[serde(alias = "headline")]
        title: String,
        tags: std::collections::HashSet<String>,
    }
    let text = r#"[{"headline":"A","tags":["e","a","d","b"]},{"headline":"B","tags":["y","x"]}]"#;
    let edit = |change| edited::<Post>("t.json", "t", text, change).unwrap();
    for _ in 0..10 {
        assert_eq!(edit(|_| {}), text);
        assert_eq!(edit(|all| _ = all[0].tags.remove("a")), text.replace(r#""a","#, ""));
        assert_eq!(
            edit(|all| _ = all[1].tags.insert("z".into())),
            text.replace(r#""x""#, r#""x","z""#)
        );
    }
    let titled = edited::<Post>("t.json", "t", r#"{"headline":"A","tags":["a"]}"#, |all| {
        all[0].title = "C".into()
    });
    assert_eq!(titled.unwrap(), r#"{"headline":"C","tags":["a"]}"#);
}

#[test]
fn what_was_loaded_is_remembered_for_each_call_and_table() {
    let edited_text = r#"{"a":[{"n":"edited"}],"b":[{"n":2}]}"#;
    for (saved, is_refused) in [("db.a", true), ("db.b", false)] {
        let folder = Folder::with(&[("db.json", r#"{"a":[{"n":1}],"b":[{"n":2}]}"#)]);
        let path = folder.path("data/db.json");
        let outcome = run_in(&folder, move |data| {
            let records: Vec<Value> = data.load(saved)?;
            fs::write(&path, edited_text)?;
            data.load::<Value>(if is_refused { "db.b" } else { "db.a" })?;
            data.save(saved, &records)?;
            data.save(saved, &records)
        });
        assert_eq!(outcome.is_err(), is_refused);
        assert_eq!(fs::read_to_string(folder.path("data/db.json")).unwrap(), edited_text);
    }
}

#[test]
fn a_change_that_fails_takes_back_the_calls_earlier_ones() {
    let folder = Folder::with(&[("a.json", "[]"), ("b.json", "{}")]);
    let error = run_in(&folder, |data| {
        data.save("a", &[json!({})])?;
        data.save::<Value>("b", &[])
    });
    assert_mentions(error.unwrap_err(), &["Cannot save b", "Nothing was changed"]);
    assert_eq!(folder.json("a.json"), json!([]));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "only root can give a file to another user. .ci/run runs this as root"]
fn a_save_keeps_the_owner_and_respects_another_users_file() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    let folder = Folder::with(&[("notes.json", "[]")]);
    let path = folder.path("data/notes.json");
    chown(&path, Some(1234), Some(4321)).unwrap();
    run_in(&folder, |data| data.save("notes", &[json!({ "id": 1, "text": "a" })])).unwrap();
    assert_eq!(fs::metadata(&path).map(|file| (file.uid(), file.gid())).unwrap(), (1234, 4321));

    // Another user runs a copy of the program, since the build folder may be closed to them.
    fs::copy(example("office", &[]).get_program(), folder.path("office")).unwrap();
    for open in ["", "data"] {
        fs::set_permissions(folder.path(open), fs::Permissions::from_mode(0o777)).unwrap();
    }
    let mut program = std::process::Command::new(folder.path("office"));
    program.uid(5678).gid(5678);
    // The copy cannot start while a process that another test is starting still has it open.
    eventually("the copy can run", || {
        std::process::Command::new(folder.path("office")).arg("-V").output().is_ok()
    });
    let server = folder.serve_with(program);
    assert_mentions(server.tool_error("add_note", json!({ "text": "b" })), &["read-only"]);
}
