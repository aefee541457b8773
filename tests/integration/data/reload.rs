//! Files that change while the server runs.

use crate::support::*;
use std::fs::{self, File};

#[test]
fn edits_additions_and_removals_show_under_steady_traffic() {
    let server = Folder::with(&[("a.json", "[1]")]).serve();
    server.folder.write("a.json", "[2]");
    eventually("the edit shows", || contents(&server.read("mcp://a")) == json!([2]));
    server.folder.write("b.json", "[]");
    server.folder.remove("a.json");
    eventually("the list changes", || server.uris() == json!(["mcp://b"]));
    assert_error(&server.read("mcp://a"), -32002, &["mcp://b"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_shows_after_initialize() {
    let server = Folder::with(&[("a.json", "[1]")]).serve();
    let path = server.folder.path("data/a.json");
    let time = std::time::SystemTime::now();
    for text in ["[2]", "[3]"] {
        fs::write(&path, text).unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        server.initialize();
        assert_eq!(contents(&server.read("mcp://a")).to_string(), text);
    }
}

#[test]
fn a_broken_file_serves_its_last_good_version_and_says_so() {
    let server = Folder::with(&[("a.json", r#"[{"id":1}]"#), ("b.json", r#"[{"id":1}]"#)]).serve();
    server.folder.write("a.json", "[\n  {\"id\": 2,}]");
    let place = "a.json, line 2, column 11";
    server.wait_for_log(place);

    let read = server.read("mcp://a");
    assert_eq!(contents(&read), json!([{ "id": 1 }]));
    assert_mentions(&read["result"]["metadata"]["stale"], &[place]);
    assert_eq!(server.read("mcp://b")["result"]["metadata"].get("stale"), None);
    let joined = json!({ "table": "b", "join": [{ "table": "a", "on": "id" }] });
    for (tool, arguments) in [
        ("query_records", joined.clone()),
        ("aggregate_records", joined),
        ("describe_data", json!({ "table": "a" })),
    ] {
        assert_mentions(&server.tool(tool, arguments)["stale"], &[place]);
    }
    let health = server.health();
    let problem = &health["problems"][0];
    assert_eq!(health["status"], "degraded");
    assert_eq!(
        json!([problem["line"], problem["column"], problem["excerpt"]]),
        json!([2, 11, "  {\"id\": 2,}]"])
    );

    server.folder.write("a.json", r#"[{"id":2}]"#);
    eventually("it recovers", || server.health()["status"] == "healthy");
    assert_eq!(contents(&server.read("mcp://a")), json!([{ "id": 2 }]));
    assert_eq!(server.wait_for_log(place).matches("event=problem").count(), 1);
}

#[test]
fn a_changed_catalog_applies_at_once_and_a_broken_one_keeps_its_titles() {
    let server = Folder::with(&[("a.json", r#"[{"id":1}]"#)]).serve();
    let title =
        || server.call("resources/list", json!({}))["result"]["resources"][0]["name"].take();
    for (catalog, status) in [
        (r#"{"a":{"name":"Title","fields":{"id":"string"}}}"#, "degraded"),
        (r#"{"a":{"name":"Title"}}"#, "healthy"),
        ("{", "degraded"),
    ] {
        server.folder.write("_catalog.json", catalog);
        server.initialize();
        assert_eq!((title(), server.health()["status"].take()), (json!("Title"), json!(status)));
        assert_eq!(contents(&server.read("mcp://a")), json!([{ "id": 1 }]));
    }
    server.folder.remove("_catalog.json");
    server.initialize();
    assert_eq!(title(), "a");
}

#[test]
fn a_folder_can_go_and_come_back() {
    let server = Folder::with(&[("a.json", "[]")]).serve();
    fs::rename(server.folder.path("data"), server.folder.path("away")).unwrap();
    server.initialize();
    assert_eq!((server.uris(), server.health()["status"].take()), (json!([]), json!("degraded")));
    fs::rename(server.folder.path("away"), server.folder.path("data")).unwrap();
    server.initialize();
    assert_eq!(
        (server.uris(), server.health()["status"].take()),
        (json!(["mcp://a"]), json!("healthy"))
    );
}

#[test]
fn a_file_that_goes_and_comes_back_broken_keeps_its_last_good_version() {
    let server = Folder::with(&[("a.json", "[1]")]).serve();
    server.folder.remove("a.json");
    server.initialize();
    assert_eq!(server.uris(), json!([]));
    server.folder.write("a.json", "[2");
    server.initialize();
    let read = server.read("mcp://a");
    assert_eq!(contents(&read), json!([1]));
    assert_mentions(&read["result"]["metadata"]["stale"], &["ends too early"]);
}

#[test]
fn the_catalog_reloads_only_the_files_whose_models_changed() {
    let server = Folder::with(&[("a.json", "[]"), ("b.json", "[]")]).serve();
    server
        .folder
        .write("_catalog.json", r#"{"a":{"name":"Title"},"b":{"fields":{"id":"integer"}}}"#);
    assert!(
        !server.wait_for_log("event=changed uri=mcp://b").contains("event=changed uri=mcp://a")
    );
}
