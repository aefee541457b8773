//! Several processes save in one folder, and nothing that one of them acknowledged is lost.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::thread;
use std::time::Duration;

/// A kind of call, the choice of a record, and perhaps the microseconds after which to kill.
type Step = (u8, usize, Option<u64>);

/// What one process's calls should have left in the files. Only it changes its own orders.
#[derive(Default)]
struct Model {
    tags_by_id: BTreeMap<i64, String>,
    ids_given: Vec<i64>,
    counted: BTreeSet<String>,
}

fn ledger(folder: &Folder) -> Stdio {
    let mut server = Stdio::start_with(folder, example("ledger", &["--stdio"]));
    server.send(request("initialize", json!({}))).receive();
    server
}

fn call(tool: &str, arguments: Value) -> Value {
    request("tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// Gives the text of the next result, or of its error. Notifications are passed over.
fn outcome(server: &mut Stdio) -> Result<String, String> {
    let mut reply = server.receive();
    while reply["id"].is_null() {
        reply = server.receive();
    }
    let text = reply["result"]["content"][0]["text"].as_str().unwrap().to_owned();
    if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
}

fn tags_in(folder: &Folder) -> BTreeMap<i64, String> {
    let orders = folder.json("orders.json");
    let tag_of =
        |order: &Value| (order["id"].as_i64().unwrap(), order["tag"].as_str().unwrap().into());
    let tags: BTreeMap<_, _> = orders.as_array().unwrap().iter().map(tag_of).collect();
    assert_eq!(tags.len(), orders.as_array().unwrap().len(), "an id is repeated");
    tags
}

fn play(folder: &Folder, process: usize, steps: &[Step]) -> Model {
    let (mut server, mut model) = (ledger(folder), Model::default());
    for (turn, &(kind, choice, kill_after)) in steps.iter().enumerate() {
        let tag = format!("{process}.{turn}");
        let own = model.tags_by_id.keys().nth(choice % model.tags_by_id.len().max(1)).copied();
        let (tool, arguments) = match (kind, own) {
            (0, Some(id)) => ("retag", json!({ "id": id, "tag": tag })),
            (1, Some(id)) => ("drop", json!({ "id": id })),
            (2, _) => ("count", json!({ "tag": tag })),
            _ => ("add", json!({ "tag": tag })),
        };
        server.send(call(tool, arguments));
        let done = if let Some(microseconds) = kill_after {
            thread::sleep(Duration::from_micros(microseconds));
            server.kill();
            server = ledger(folder);
            // A call that was cut short may or may not have been saved, so the file decides.
            let tags = tags_in(folder);
            match tool {
                "drop" => (!tags.contains_key(&own.unwrap())).then(String::new),
                "count" => folder.json("counter.json")[0]["tags"].get(&tag).map(Value::to_string),
                _ => tags.iter().find(|(_, saved)| **saved == tag).map(|(id, _)| id.to_string()),
            }
        } else {
            let refusal = |error: &String| {
                assert_eq!(tool, "count", "a change by id was refused: {error}");
                assert_mentions(error, &["changed counter", "Nothing was changed"]);
            };
            outcome(&mut server).inspect_err(refusal).ok()
        };
        match (tool, done) {
            (_, None) => {}
            ("retag", _) => _ = model.tags_by_id.insert(own.unwrap(), tag),
            ("drop", _) => _ = model.tags_by_id.remove(&own.unwrap()),
            ("count", _) => _ = model.counted.insert(tag),
            (_, Some(id)) => {
                model.ids_given.push(id.parse().unwrap());
                model.tags_by_id.insert(id.parse().unwrap(), tag);
            }
        }
    }
    server.finish();
    model
}

#[test]
fn the_files_end_equal_to_a_model_of_the_acknowledged_calls() {
    let step = (0..5_u8, 0..50_usize, proptest::option::weighted(0.05, 0..20_000_u64));
    // A race does not repeat, so there is no point in looking for a smaller case.
    let scripts = vec(vec(step, 60), 4).no_shrink();
    let outcome = seeded(2).run(&scripts, |scripts| {
        let counter = r#"[{"id":1,"count":0,"tags":{}}]"#;
        let folder = &Folder::with(&[("orders.json", "[]"), ("counter.json", counter)]);
        let models: Vec<Model> = thread::scope(|scope| {
            let scripts = scripts.iter().enumerate();
            let players: Vec<_> =
                scripts.map(|(n, steps)| scope.spawn(move || play(folder, n, steps))).collect();
            players.into_iter().map(|player| player.join().unwrap()).collect()
        });
        let tags: BTreeMap<_, _> = models.iter().flat_map(|m| m.tags_by_id.clone()).collect();
        prop_assert_eq!(tags_in(folder), tags);
        let ids: Vec<_> = models.iter().flat_map(|model| &model.ids_given).collect();
        prop_assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len());
        let counted: BTreeMap<_, _> =
            models.iter().flat_map(|m| &m.counted).map(|t| (t, 1)).collect();
        let counter = json!([{ "id": 1, "count": counted.len(), "tags": counted }]);
        prop_assert_eq!(folder.json("counter.json"), counter);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn only_one_process_lends_a_book_even_when_the_table_is_new() {
    let folder = Folder::with(&[]);
    let mut servers: Vec<_> = (0..3).map(|_| ledger(&folder)).collect();
    for book in 0..10 {
        for server in &mut servers {
            server.send(call("borrow", json!({ "book": book })));
        }
        assert_eq!(servers.iter_mut().flat_map(outcome).count(), 1);
    }
    assert_eq!(pluck(&folder.json("loans.json"), "book"), (0..10).collect::<Value>());
    servers.into_iter().for_each(Stdio::kill);
}

#[test]
fn a_change_is_refused_after_any_kind_of_read_of_a_table_that_has_changed() {
    let reads: [fn(&mcp_aula::Data); 5] = [
        |data| drop(data.get::<Value>("a", 1)),
        |data| drop(data.get::<Value>("a", 2)),
        |data| drop(data.load::<Value>("a")),
        |data| drop(data.query(&json!({ "table": "a" }))),
        |data| drop(data.aggregate(&json!({ "table": "a" }))),
    ];
    for read in reads {
        let folder = Folder::with(&[("a.json", r#"[{"id":1}]"#), ("b.json", "[]")]);
        let path = folder.path("data/a.json");
        let saved = run_in(&folder, move |data| {
            read(data);
            fs::write(&path, r#"[{"id":2}]"#)?;
            let refusal = data.insert("b", &json!({ "try": 1 })).unwrap_err();
            assert_mentions(refusal, &["changed a after", "Nothing was changed"]);
            read(data);
            data.insert("b", &json!({ "try": 2 })).map(drop)
        });
        assert_eq!((saved, folder.json("b.json")), (Ok(()), json!([{ "id": 1, "try": 2 }])));
    }
}

#[test]
fn a_stuck_holder_of_the_lock_stops_saves_with_an_error_and_does_not_stop_reads() {
    let folder = Folder::with(&[("t.json", "[]")]);
    assert_eq!(run_in(&folder, |data| data.load::<Value>("t").map(drop)), Ok(()));
    assert_eq!(fs::read_dir(folder.path("data")).unwrap().count(), 1, "a read wrote a file");

    let lock = File::create(folder.path("data/.mcp-aula.lock")).unwrap();
    lock.lock().unwrap();
    folder.write(&format!(".saving-{}", "0".repeat(32)), "[");
    folder.write(".saving-grace", "This file is somebody's own.");
    let insert = || run_in(&folder, |data| data.insert("t", &json!({})).map(drop));
    assert_mentions(insert().unwrap_err(), &["keeping its folder locked", "Nothing was changed"]);
    assert_eq!(run_in(&folder, |data| data.load::<Value>("t").map(drop)), Ok(()));
    drop(lock);
    assert_eq!((insert(), folder.names()), (Ok(()), vec![".saving-grace".into(), "t.json".into()]));
}

#[test]
#[cfg(windows)]
fn a_save_waits_for_a_program_that_has_the_file_open() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_WRITE: u32 = 3;
    let folder = Folder::with(&[("t.json", "[]")]);
    let mut options = File::options();
    options.read(true).share_mode(SHARE_READ_AND_WRITE);
    let open = options.open(folder.path("data/t.json")).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            eventually("a draft is written", || folder.names().len() > 1);
            thread::sleep(Duration::from_millis(200));
            drop(open);
        });
        assert_eq!(run_in(&folder, |data| data.save("t", &[json!({})])), Ok(()));
    });
}
