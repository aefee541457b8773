//! Flags, paths, exit codes and the start-up lines.

use crate::support::*;
use std::fs;
use std::net::TcpListener;

#[test]
fn help_and_version() {
    let (code, help) = run(&Folder::empty(), &["--help"]);
    assert_eq!(code, 0);
    assert_mentions(
        help,
        &["--port", "--stdio", "--write-sample", "--rate-limit", "MCP_AULA_TOKEN"],
    );
    assert_eq!(
        run(&Folder::empty(), &["--version"]),
        (0, format!("mcp-aula {}\n", env!("CARGO_PKG_VERSION")))
    );
}

#[test]
fn wrong_flags_exit_with_2() {
    for (args, word) in [
        (&["--prot", "1"][..], "'--prot'"),
        (&["--port"], "needs a value"),
        (&["--name", "--check"], "needs a value"),
        (&["--port", "65536"], "0 to 65535"),
        (&["--port=-1"], "0 to 65535"),
        (&["--host", "aula"], "IP address"),
        (&["--rate-limit", "many"], "whole number"),
        (&["--check=yes"], "no value"),
        (&["--allow-host", "http://aula"], "one name"),
        (&["--allow-origin", "aula.example"], "https://"),
    ] {
        let (code, output) = run(&Folder::empty(), args);
        assert_eq!(code, 2, "{args:?}");
        assert_mentions(output, &[word, "--help"]);
    }
}

#[test]
fn a_missing_path_exits_with_1() {
    let (code, output) = run(&Folder::empty(), &["nowhere"]);
    assert_eq!(code, 1);
    assert_mentions(output, &["nowhere", "--write-sample"]);
}

#[test]
fn a_port_taken_on_either_loopback_exits_with_1() {
    for taken in
        ["127.0.0.1:0", "[::1]:0"].into_iter().filter_map(|address| TcpListener::bind(address).ok())
    {
        let port = taken.local_addr().unwrap().port().to_string();
        let (code, output) = run(&Folder::empty(), &["--port", &port]);
        assert_eq!(code, 1);
        assert_mentions(output, &[&port, "in use", "--port"]);
    }
}

/// Only on Linux is a connection refused quickly enough to meet the start.
#[test]
#[cfg(target_os = "linux")]
fn a_client_that_waits_for_the_start_is_answered_on_its_first_connection() {
    let mut server = Folder::with(&[]).serve();
    let port = server.port;
    for _ in 0..40 {
        server.stop();
        let client = std::thread::spawn(move || Connection::once_possible(port));
        server.restart(command(&[]));
        assert_eq!(client.join().unwrap().ask("GET /health", &[], "").status, 200);
    }
}

#[test]
fn with_no_data_folder_the_built_in_sample_is_served() {
    let server = Folder::empty().serve_with(command(&["--name=Aula 7"]));
    assert_mentions(
        server.wait_for_log("Listening"),
        &["built-in sample", "mcp://customers: 15 records", "http://localhost:"],
    );
    assert_eq!(server.initialize().json()["result"]["serverInfo"]["name"], "Aula 7");
    assert_eq!(server.health()["server"], "Aula 7");
    assert_eq!(server.uris(), json!(["mcp://customers", "mcp://products"]));
    assert_eq!(contents(&server.read("mcp://products")), Folder::sample().json("products.json"));
    assert!(!server.folder.path("data").exists());
}

#[test]
fn a_file_can_be_a_path_and_can_be_named_twice() {
    let (code, output) =
        run(&Folder::sample(), &["--check", "data/products.json", "--", "./data/products.json"]);
    assert_eq!((code, output.matches("mcp://").count()), (0, 1), "{output}");
}

#[test]
fn check_reports_tables_and_problems() {
    let folder = Folder::with(&[("good.json", r#"{"a":[{}],"b":[]}"#)]);
    let (code, output) = run(&folder, &["--check"]);
    assert_eq!(code, 0);
    assert_mentions(output, &["mcp://good.a: 1 record\n", "mcp://good.b: 0 records"]);
    folder.write("bad.json", "[\n  {\"ñ\" 1}]");
    let (code, output) = run(&folder, &["--check"]);
    assert_eq!(code, 1);
    assert_mentions(output, &["mcp://good.a", "bad.json, line 2, column 8"]);
}

#[test]
fn write_sample_overwrites_nothing() {
    let folder = Folder::with(&[("customers.json", "[]")]);
    let (code, output) = run(&folder, &["--write-sample", "data"]);
    assert_eq!(code, 1);
    assert_mentions(output, &["already holds files", "new folder"]);
    assert_eq!(fs::read_dir(folder.path("data")).unwrap().count(), 1);
    assert_eq!(folder.json("customers.json"), json!([]));
}

#[test]
fn a_server_goes_on_when_it_is_given_a_language() {
    let (code, output) = run(&Folder::sample(), &["--lang", "es", "--check"]);
    assert_eq!(code, 0);
    assert_mentions(output, &["--lang has no effect", "mcp://customers"]);
}

#[cfg(not(feature = "classroom"))]
#[test]
fn a_server_alone_names_the_command_that_has_a_classroom_flag() {
    let (code, output) = run(&Folder::empty(), &["--assignment", "marks.json"]);
    assert_eq!(code, 2);
    assert_mentions(output, &["--assignment belongs to the mcp-aula command"]);
}
