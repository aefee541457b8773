//! What a student's own project needs: users in a table, a test with two of them, and a built program.

use crate::support::*;
use mcp_aula::{Client, User};
use std::fs;
use std::path::Path;

#[test]
fn users_are_kept_in_a_hidden_table_and_one_test_has_two_of_them() {
    let mut server = mcp_aula::Server::new("Gym");
    mcp_aula::add_builtins(&mut server);
    server.table(
        "members",
        json!([{ "name": "ana", "token": "a" }, { "name": "leo", "token": "l" }]),
    );
    server.table("visits", json!([])).public_tables(&["visits"]).hide_table("members");
    server.authenticate_with(|data, token| {
        let members: Vec<Value> = data.load("members").ok()?;
        data.insert("visits", &json!({ "who": "never saved" })).ok()?;
        Some(User::new(members.iter().find(|member| member["token"] == token)?["name"].as_str()?))
    });
    server.tool_with("visit", "", |data, _, call| {
        data.insert("visits", &json!({ "who": call.user()?.name }))?;
        data.load::<Value>("visits")
    });
    let mut client = Client::in_memory(server).token("a");
    client.call_tool("visit", json!({})).unwrap();
    let mut client = client.token("l");
    let visits: Value = client.call_tool("visit", json!({})).unwrap().parse().unwrap();
    assert_eq!(pluck(&visits, "who"), json!(["ana", "leo"]));
    assert!(client.read("mcp://members").is_err());
    assert_mentions(client.token("x").list_tools().unwrap_err(), &["token is wrong"]);
}

#[test]
fn a_built_program_finds_the_data_beside_it_and_gives_its_own_version() {
    let given = Folder::with(&[("books.json", "[{},{},{}]")]);
    let original = example("released", &[]);
    let copy =
        given.path("data").with_file_name(Path::new(original.get_program()).file_name().unwrap());
    if fs::hard_link(original.get_program(), &copy).is_err() {
        fs::copy(original.get_program(), &copy).unwrap();
    }
    let elsewhere = Folder::with(&[("other.json", "[]")]);
    let output_of = |flag: &str| {
        let mut program = std::process::Command::new(&copy);
        program.arg(flag).env("RELEASED", "4 starter").current_dir(elsewhere.path(""));
        let mut output = None;
        // Another test's new process may still hold the copy open for writing.
        eventually("the copy starts", || {
            output = program.output().ok();
            output.is_some()
        });
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_mentions(output_of("--check"), &["mcp://books: 3 records"]);
    assert_mentions(output_of("--version"), &["Library 1.0.0 (mcp-aula "]);
}
