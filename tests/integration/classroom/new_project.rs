//! `--new`, and what a project of one's own needs from the library. `make interop` builds the crate.

use crate::support::*;
use mcp_aula::{Arg, Client};
use std::fs;

/// Brings in the starter's own test.
#[allow(dead_code)]
#[path = "../../../src/classroom/starter/main.rs"]
mod starter;

#[test]
fn the_crate_gets_a_name_that_cargo_accepts_and_no_path_of_this_machine() {
    let folder = Folder::empty();
    for (given, name) in
        [("Mis préstamos", "mis-prestamos"), ("serde", "my-serde"), ("2026", "my-2026")]
    {
        assert_eq!(run(&folder, &["--new", given]).0, 0);
        let read = |file| fs::read_to_string(folder.path(given).join(file)).unwrap();
        assert_mentions(read("Cargo.toml"), &[&format!("name = \"{name}\"")]);
        for file in
            ["Cargo.toml", "mcp-aula/Cargo.toml", ".mcp.json", ".vscode/mcp.json", "src/main.rs"]
        {
            assert!(!read(file).contains(env!("CARGO_MANIFEST_DIR")), "{file}");
        }
        assert!(!folder.path(given).join("mcp-aula/src/classroom").exists());
        assert_mentions(read(".gitattributes"), &["mcp-aula/** linguist-vendored"]);
        assert!(!read("Cargo.lock").contains("proptest"));
        assert_eq!(read("mcp-aula/src/lib.rs"), include_str!("../../../src/lib.rs"));
    }
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::with(&[("mine.json", "[]")]);
    for taken in ["data", "data/mine.json"] {
        assert_eq!(run(&folder, &["--new", taken]).0, 1);
    }
    assert_eq!(fs::read_dir(folder.path("data")).unwrap().count(), 1);
    assert_eq!(folder.json("mine.json"), json!([]));
    #[cfg(unix)]
    assert_mentions(
        run(&folder, &["--new", concat!(env!("CARGO_MANIFEST_DIR"), "/docs/../mine")]).1,
        &["inside mcp-aula"],
    );
}

#[test]
fn an_unknown_table_says_where_the_server_looked() {
    let ask = |server: Server| server.tool_error("query_records", json!({ "table": "loans" }));
    assert_mentions(
        ask(Folder::empty().serve()),
        &["only its built-in sample", "found no folder named data"],
    );
    assert_mentions(ask(Folder::with(&[]).serve()), &["in which folders it looked"]);
}

#[test]
fn a_tool_has_a_title_hints_and_an_output_that_is_checked() {
    let mut server = mcp_aula::Server::new("Test");
    server
        .tool("echo", "", |_, args| Ok(serde_json::from_str::<Value>(args.text("json")?)?))
        .text_arg("json", "")
        .title("Echo")
        .destructive(false)
        .idempotent(true)
        .output([Arg::integer("n", ""), Arg::text("note", "").optional()]);
    server.tool("look", "", |_, _| Ok(())).read_only();
    server
        .prompt("sum", "", |_, args| Ok(args.integer("a")? + args.integer("b")?))
        .integer_arg("a", "")
        .args([Arg::integer("b", "")]);
    let mut client = Client::in_memory(server);
    let tools = json!(client.list_tools().unwrap());
    assert_eq!(
        (&tools[0]["title"], &tools[0]["outputSchema"]["required"]),
        (&json!("Echo"), &json!(["n"]))
    );
    assert_eq!(
        pluck(&tools, "annotations"),
        json!([{ "destructiveHint": false, "idempotentHint": true }, { "readOnlyHint": true }])
    );
    assert_eq!(tools[1].get("outputSchema"), None);

    let mut echo =
        |json: &str| client.call_tool_structured::<Value>("echo", json!({ "json": json }));
    assert_eq!(echo(r#"{"n":1,"note":null}"#).unwrap(), json!({ "n": 1 }));
    for (misfit, words) in
        [("{}", "Missing argument 'n'"), (r#"{"n":"one"}"#, "whole number"), ("[]", "JSON object")]
    {
        assert_mentions(echo(misfit).unwrap_err(), &["does not fit", words]);
    }
    assert_eq!(client.get_prompt("sum", json!({ "a": "2", "b": "3" })).unwrap().to_text(), "5");
}

#[test]
fn a_server_can_be_given_its_own_arguments() {
    let folder = Folder::empty();
    let place = folder.path("copy");
    mcp_aula::Server::new("Test")
        .run_with_args([std::ffi::OsStr::new("--write-sample"), place.as_os_str()]);
    assert!(place.join("customers.json").exists());
}
