//! A call saves all of its changes or none: through errors, questions and kills, in several
//! processes and folders.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::thread;

/// A verb, a table, an id and a tag, as the program `bank` takes them.
type Change = (&'static str, &'static str, String, String);
/// The tag of each record, by its table and its id.
type Model = BTreeMap<(String, String), String>;

const TABLES: [&str; 4] = ["a", "b", "c", "d"];

/// The tables `a` and `b` are in `data`, and `c` and `d` are in `more`.
fn two_folders() -> Folder {
    let folder = Folder::with(&[("a.json", "[]"), ("b.json", "\u{feff}[]\r\n")]);
    fs::create_dir(folder.path("more")).unwrap();
    fs::write(folder.path("more/c.jsonl"), "").unwrap();
    fs::write(folder.path("more/d.json"), "[]").unwrap();
    folder
}

fn bank(folder: &Folder, paths: &[&str]) -> Stdio {
    let mut server = Stdio::start_with(folder, example("bank", &[&["--stdio"], paths].concat()));
    server.send(request("initialize", json!({ "capabilities": { "elicitation": {} } }))).receive();
    server
}

/// Gives the reply, or `None` if the process died. A question is answered with `action`.
fn call(server: &mut Stdio, tool: &str, arguments: Value, action: &str) -> Option<Value> {
    server.send(request("tools/call", json!({ "name": tool, "arguments": arguments })));
    loop {
        let message = server.receive_unless_ended()?;
        if message["method"] == "elicitation/create" {
            server.send(
                json!({ "jsonrpc": "2.0", "id": message["id"], "result": { "action": action } }),
            );
        } else if message["method"].is_null() {
            return Some(message);
        }
    }
}

fn change(server: &mut Stdio, changes: &[Change], end: &str, die_at: usize) -> Option<Value> {
    let (end, action) = end.split_once(' ').unwrap_or((end, ""));
    call(
        server,
        "change",
        json!({ "plan": json!([changes, end]).to_string(), "dieAt": die_at }),
        action,
    )
}

/// Reads the tables in one call. That is refused if a commit begins in the middle of a reload.
fn dump(server: &mut Stdio, tables: &[&str]) -> Model {
    let result = loop {
        let result =
            call(server, "dump", json!({ "tables": tables.join(" ") }), "").unwrap()["result"]
                .take();
        if result["isError"] == false {
            break result;
        }
        assert_mentions(&result["content"], &["Try again"]);
    };
    model_of(result["structuredContent"].as_object().unwrap().clone())
}

fn model_of(tables: impl IntoIterator<Item = (String, Value)>) -> Model {
    let mut model = Model::new();
    for (table, records) in tables {
        for record in records.as_array().unwrap() {
            let id = record["id"].to_string().replace('"', "");
            let earlier = model.insert((table.clone(), id), record["tag"].as_str().unwrap().into());
            assert_eq!(earlier, None, "an id is repeated");
        }
    }
    model
}

/// Reads the files with no help from the server.
fn on_disk(folder: &Folder) -> Model {
    let text = |path| fs::read_to_string(folder.path(path)).unwrap().replace('\u{feff}', "");
    let lines = format!("[{}]", text("more/c.jsonl").lines().collect::<Vec<_>>().join(","));
    let texts = [text("data/a.json"), text("data/b.json"), lines, text("more/d.json")];
    model_of(
        TABLES
            .iter()
            .zip(texts)
            .map(|(table, text)| (table.to_string(), serde_json::from_str(&text).unwrap())),
    )
}

fn inserts(tables: &[&'static str], id: &str) -> Vec<Change> {
    tables.iter().map(|table| ("insert", *table, id.to_owned(), "x".to_owned())).collect()
}

/// The choices that make each change of a call, how it ends, and the step at which it is killed.
type Call = (Vec<(u8, usize, usize)>, &'static str, Option<usize>);

/// Each process changes only its own records, so it knows what they should be.
fn play(folder: &Folder, process: usize, calls: &[Call]) -> Model {
    let (paths, tables) = match process {
        0 => (&["data", "more"][..], &TABLES[..]),
        1 => (&["more", "data"][..], &TABLES[..]),
        _ => (&["more"][..], &TABLES[2..]),
    };
    let mut server = bank(folder, paths);
    let mut model = Model::new();
    for (turn, (choices, end, die_at)) in calls.iter().enumerate() {
        let mut after = model.clone();
        let mut changes = Vec::new();
        for (index, (verb, table, record)) in choices.iter().enumerate() {
            let table = tables[table % tables.len()];
            let tag = format!("{process}.{turn}.{index}");
            let own: Vec<_> = after.keys().filter(|key| key.0 == table).cloned().collect();
            let (verb, id) = match (verb, own.get(record % own.len().max(1))) {
                (0, Some((_, id))) => ("update", id.clone()),
                (1, Some((_, id))) => ("remove", id.clone()),
                _ => ("insert", tag.clone()),
            };
            after.insert((table.into(), id.clone()), tag.clone());
            if verb == "remove" {
                after.remove(&(table.into(), id.clone()));
            }
            changes.push((verb, table, id, tag));
        }
        let reply = change(&mut server, &changes, end, die_at.unwrap_or(0));
        // A process that outlived its commit would still die later, when it finishes another's.
        if die_at.is_some() {
            std::mem::replace(&mut server, bank(folder, paths)).kill();
        }
        let mut seen = dump(&mut server, tables);
        seen.retain(|_, tag| tag.starts_with(&format!("{process}.")));
        match reply {
            None => assert!(seen == model || seen == after, "half of {changes:?} was saved"),
            Some(reply) => {
                let is_saved = ["ok", "question accept"].contains(end);
                assert_eq!(reply["result"]["isError"] == false, is_saved, "{reply}");
                assert_eq!(&seen, if is_saved { &after } else { &model }, "{end}: {changes:?}");
            }
        }
        model = seen;
    }
    server.kill();
    model
}

#[test]
fn generated_calls_in_three_processes_each_happen_whole_or_not_at_all() {
    let ends =
        &["ok", "ok", "ok", "ok", "error", "panic", "question accept", "question decline"][..];
    let changes = vec((0..4_u8, 0..4_usize, 0..50_usize), 1..=5);
    let call =
        (changes, proptest::sample::select(ends), proptest::option::weighted(0.4, 1..=14_usize));
    // A race does not repeat, so there is no point in looking for a smaller case.
    let outcome = seeded(4).run(&vec(vec(call, 40), 3).no_shrink(), |scripts| {
        let folder = &two_folders();
        let expected: Model = thread::scope(|scope| {
            let scripts = scripts.iter().enumerate();
            let players: Vec<_> =
                scripts.map(|(n, calls)| scope.spawn(move || play(folder, n, calls))).collect();
            players.into_iter().flat_map(|player| player.join().unwrap()).collect()
        });
        prop_assert_eq!(run(folder, &["--check", "data", "more"]).0, 0);
        prop_assert_eq!(on_disk(folder), expected);
        Ok(())
    });
    outcome.unwrap();
}

const AFTER_ONE_RENAME: usize = 12;

/// Kills a call that changes three files in two folders. It gives `None` if there is no such step.
fn killed_at(step: usize) -> Option<Folder> {
    let folder = two_folders();
    let mut server = bank(&folder, &["data", "more"]);
    let reply = change(&mut server, &inserts(&["a", "b", "d"], "7"), "ok", step);
    server.kill();
    reply.is_none().then_some(folder)
}

#[test]
fn a_kill_at_any_step_of_a_commit_or_of_its_recovery_leaves_all_or_none() {
    let mut counts = Vec::new();
    for (step, folder) in (1..).map_while(killed_at).enumerate() {
        // The next process has only one of the folders, and dies too.
        let mut next = example("bank", &["--check", ["data", "more"][step % 2]]);
        next.env("DIE_AT", (step % 3 + 1).to_string())
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert_eq!(run(&folder, &["--check", "data", "more"]).0, 0);
        counts.push(on_disk(&folder).len());
    }
    // Before the commit come three drafts, and then two id files and two records, each in two steps.
    assert_eq!(counts, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3]);
}

#[test]
fn without_its_record_a_killed_commit_would_stay_half_done() {
    let folder = killed_at(AFTER_ONE_RENAME).unwrap();
    for record in ["data/.saving-record", "more/.saving-record"] {
        fs::remove_file(folder.path(record)).unwrap();
    }
    run(&folder, &["--check", "data", "more"]);
    assert_eq!(on_disk(&folder).len(), 1);
}

#[test]
fn finishing_a_commit_never_overwrites_an_edit_and_loses_neither_version() {
    let edit = r#"[{"id":"mine","tag":"edited"}]"#;
    // Nothing has been renamed yet, so the whole call is dropped.
    let folder = killed_at(AFTER_ONE_RENAME - 1).unwrap();
    folder.write("b.json", edit);
    assert_eq!((run(&folder, &["--check", "data", "more"]).0, on_disk(&folder).len()), (0, 1));

    let folder = killed_at(AFTER_ONE_RENAME).unwrap();
    folder.write("b.json", edit);
    let (code, report) = run(&folder, &["--check", "data", "more"]);
    assert!(code == 1 && report.contains("This is the call's version"), "{report}");
    assert_eq!(on_disk(&folder).into_values().collect::<Vec<_>>(), ["x", "edited", "x"]);
    let kept = folder.names().into_iter().find(|name| name.ends_with(".unsaved")).unwrap();
    assert_mentions(fs::read_to_string(folder.path("data").join(&kept)).unwrap(), &["\"7\""]);
    folder.remove(&kept);
    assert_eq!(run(&folder, &["--check", "data", "more"]).0, 0);
}

#[test]
fn a_commit_that_cannot_be_finished_is_never_healthy_and_stops_saves() {
    let folder = killed_at(AFTER_ONE_RENAME).unwrap();
    fs::rename(folder.path("more"), folder.path("elsewhere")).unwrap();
    let refusal = run_in(&folder, |data| data.remove("a", "7")).unwrap_err();
    assert_mentions(refusal, &["cut short", "more"]);
    let refusal = run_in(&folder, |data| data.load::<Value>("a").map(drop)).unwrap_err();
    assert_mentions(refusal, &["half done"]);
    let server = folder.serve();
    assert_eq!(server.health()["status"], "degraded");
    assert_mentions(
        &server.tool("query_records", json!({ "table": "a" }))["stale"],
        &["half done"],
    );
    assert_mentions(&server.read("mcp://a")["result"]["metadata"]["stale"], &["half done"]);
    fs::rename(server.folder.path("elsewhere"), server.folder.path("more")).unwrap();
    eventually("it is finished", || server.health()["status"] == "healthy");
    assert_eq!(on_disk(&server.folder).len(), 3);
}

#[test]
fn a_process_that_only_reads_never_sees_half_of_a_call() {
    let folder = &two_folders();
    let mut reader = bank(folder, &["data", "more"]);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let mut server = bank(folder, &["data", "more"]);
            for turn in 0..60 {
                let die_at = if turn % 10 == 0 { 8 } else { 0 };
                if change(
                    &mut server,
                    &inserts(&["a", "b", "d"], &format!("t{turn}")),
                    "ok",
                    die_at,
                )
                .is_none()
                {
                    std::mem::replace(&mut server, bank(folder, &["data", "more"])).kill();
                }
            }
            server.kill();
        });
        for order in [["a", "b", "d"], ["d", "b", "a"]].iter().cycle() {
            let is_last = writer.is_finished();
            let seen = dump(&mut reader, order);
            let count = |table| seen.keys().filter(|key| key.0 == table).count();
            assert_eq!((count("a"), count("b")), (count("d"), count("d")));
            if is_last {
                return assert_eq!(count("a"), 60);
            }
        }
    });
    reader.kill();
}

#[test]
fn a_call_sees_its_own_changes_and_an_error_takes_them_all_back() {
    let folder = Folder::with(&[("loans.json", r#"[{"id":1}]"#)]);
    let path = folder.path("data");
    let mut server = mcp_aula::Server::new("Test");
    server
        .data_from(&path)
        .table("memory", json!([]))
        .tool("return", "", move |data, args| {
            let loan: Value = data.get("loans", 1)?;
            data.remove("loans", 1)?;
            data.insert("history", &loan)?;
            assert_eq!(data.insert("memory", &json!({}))?, 1);
            assert!(data.get::<Value>("loans", 1).is_err() && !path.join("history.json").exists());
            assert_eq!(data.load::<Value>("history")?, [loan]);
            assert_mentions(
                data.aggregate(&json!({ "table": "history" }))?.to_text(),
                &[r#"[{"count":1}]"#],
            );
            if args.boolean("fails")? { Err("No.".into()) } else { Ok(()) }
        })
        .arg(mcp_aula::Arg::boolean("fails", ""));
    let mut client = mcp_aula::Client::in_memory(server);
    assert_mentions(client.call_tool("return", json!({ "fails": true })).unwrap_err(), &["No."]);
    assert!(client.read("mcp://history").is_err());
    assert_eq!(
        (folder.names(), folder.json("loans.json")),
        (vec!["loans.json".into()], json!([{ "id": 1 }]))
    );
    client.call_tool("return", json!({ "fails": false })).unwrap();
    assert_eq!(
        (folder.json("loans.json"), folder.json("history.json")),
        (json!([]), json!([{ "id": 1 }]))
    );
}

#[test]
fn a_routes_changes_are_saved_together_and_subscribers_hear_only_of_saved_ones() {
    let server = Folder::with(&[("orders.json", "[]")]).serve_with(example("ledger", &[]));
    let mut stream = server.stream(&[]);
    server.call("resources/subscribe", json!({ "uri": "mcp://orders" }));
    assert_eq!(server.http("POST /twice?then=fail", &[], "").status, 400);
    assert_eq!(server.folder.json("orders.json"), json!([]));
    server.folder.write("other.json", "[]");
    assert_eq!(stream.event().unwrap()["method"], "notifications/resources/list_changed");
    assert_eq!(server.http("POST /twice?then=end", &[], "").status, 200);
    assert_eq!(pluck(&server.folder.json("orders.json"), "id"), json!([1, 2]));
    assert_eq!(stream.event().unwrap()["params"]["uri"], "mcp://orders");
}

#[test]
fn a_stuck_holder_costs_one_wait_even_while_other_files_come_and_go() {
    let server = Folder::with(&[("orders.json", "[]")]).serve_with(example("ledger", &[]));
    let lock = File::create(server.folder.path("data/.mcp-aula.lock")).unwrap();
    lock.lock().unwrap();
    thread::scope(|scope| {
        let first = scope.spawn(|| server.tool_error("insert", json!({})));
        while !first.is_finished() {
            server.folder.write("noise.txt", "");
        }
    });
    // If each of these waited, they would take longer than a hang does.
    let started = std::time::Instant::now();
    for _ in 0..20 {
        assert_mentions(server.tool_error("insert", json!({})), &["keeping its folder locked"]);
    }
    assert!(started.elapsed() < HANG);
    drop(lock);
    assert_eq!(server.call_tool("insert", json!({}))["isError"], false);
}

#[test]
fn a_save_whose_client_has_stopped_waiting_is_not_made() {
    let server = Folder::with(&[("orders.json", "[]")]).serve_with(example("ledger", &[]));
    let add = |tag| {
        request("tools/call", json!({ "name": "add", "arguments": { "tag": tag } })).to_string()
    };
    let mut slow = server.connect();
    slow.send_request("POST /slow", &[], "");
    server.wait_for_log("event=slow");
    server.connect().send_request("POST /mcp", &[JSON, VERSION], add("gone"));
    let mut patient = server.connect();
    patient.send_request("POST /mcp", &[JSON, VERSION], add("patient"));
    server.folder.write("go-on", "");
    assert_eq!(patient.reply().json()["result"]["isError"], false);
    server.wait_for_log("event=not-saved");
    assert_eq!(pluck(&server.folder.json("orders.json"), "tag"), json!(["patient"]));
}

#[test]
fn an_id_file_that_cannot_be_read_stops_new_ids_and_fails_the_check() {
    let conflict = "{\n<<<<<<< HEAD\n\"t\": 9\n=======\n\"t\": 5\n>>>>>>> main\n}";
    for broken in [conflict, "", "{", r#"{"t":"x"}"#, "[]"] {
        let folder =
            Folder::with(&[("t.json", r#"[{"id":1},{"id":2}]"#), (".mcp-aula-ids.json", broken)]);
        let (code, report) = run(&folder, &["--check"]);
        assert!(code == 1 && report.contains("keep the higher number"), "{report}");
        let refused: [fn(&mcp_aula::Data) -> mcp_aula::Result<()>; 3] = [
            |data| data.insert("t", &json!({})).map(drop),
            |data| data.insert("new", &json!({})).map(drop),
            |data| data.remove("t", 2),
        ];
        for change in refused {
            assert_mentions(
                run_in(&folder, change).unwrap_err(),
                &[".mcp-aula-ids.json", "Nothing was changed"],
            );
        }
        assert_eq!(run_in(&folder, |data| data.update("t", 1, &json!({ "n": 1 }))), Ok(()));
        assert_eq!(fs::read_to_string(folder.path("data/.mcp-aula-ids.json")).unwrap(), broken);

        // The person has kept both sides of the conflict.
        folder.write(".mcp-aula-ids.json", r#"{"t": 9, "t": 5}"#);
        run_in(&folder, refused[0]).unwrap();
        assert_eq!(pluck(&folder.json("t.json"), "id"), json!([1, 2, 10]));
    }
}
