//! Random input to everything that the server parses: no panic, and a well-formed reply.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

fn assert_well_formed(reply: &Reply) {
    if reply.status == 202 {
        return assert_eq!(reply.body, "");
    }
    let body = reply.json();
    for message in body.as_array().cloned().unwrap_or_else(|| vec![body]) {
        assert!(message["jsonrpc"] == "2.0", "{message}");
        assert!(message.get("id").or(message.get("error")).is_some(), "{message}");
        assert_ne!(
            message["result"].is_object(),
            message["error"]["message"].is_string(),
            "{message}"
        );
        assert_ne!(message["error"]["code"], -32603, "{message}");
    }
}

/// Text made of pieces that mean something to a parser, and of a few that do not.
fn soup(pieces: &'static [&str], other: &'static str) -> impl Strategy<Value = String> {
    vec(prop_oneof![5 => select(pieces).prop_map(str::to_owned), 1 => other], 0..8)
        .prop_map(|parts| parts.concat())
}

/// Up to three bytes are overwritten, inserted or removed.
fn damaged(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![select(&b"\"\\{}[],:0u \n"[..]), any::<u8>()];
    (text, vec((any::<Index>(), 0..2_usize, proptest::option::of(byte)), 0..4)).prop_map(
        |(text, edits)| {
            let mut bytes = text.into_bytes();
            for (index, removed, inserted) in edits {
                let at = index.index(bytes.len());
                bytes.splice(at..at + removed, inserted);
            }
            bytes
        },
    )
}

#[test]
fn envelopes() {
    let server = Folder::sample().serve();
    server.initialize();
    let methods = [
        "initialize",
        "resources/read",
        "resources/subscribe",
        "tools/call",
        "prompts/get",
        "completion/complete",
        "server/discover",
    ];
    let keys = [
        "uri",
        "name",
        "arguments",
        "_meta",
        "ref",
        "argument",
        "protocolVersion",
        "password",
        "id",
    ];
    let values = [
        json!("mcp://customers"),
        json!("describe_data"),
        json!(null),
        json!(-1.5),
        json!([]),
        json!({ "type": "ref/prompt", "value": "ñ\"" }),
    ];
    let params =
        vec((select(keys.to_vec()), select(values.to_vec())), 0..4).prop_map(Value::from_iter);
    let message =
        (select(methods.to_vec()), params, any::<bool>()).prop_map(|(method, params, in_batch)| {
            let message = request(method, params);
            if in_batch { json!([message, message]) } else { message }.to_string()
        });
    let outcome = seeded(600).run(&damaged(message), |body| {
        assert_well_formed(&server.http("POST /mcp", &[JSON], body));
        // The trace masks secrets with a scanner of its own.
        let last = server.http("GET /trace?after=99999", &[], "").json()["last"].as_u64().unwrap();
        let trace = server.http(&format!("GET /trace?after={}", last - 1), &[], "").json();
        prop_assert!(trace["entries"][0].is_object());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn uris() {
    let server = Folder::sample().serve_with(example("workbench", &[]));
    let start = select(&["mcp://customers", "MCP://", "school://rooms/", ""][..]);
    let rest = soup(
        &[
            "/", "?", "&", "=", "%", "%2F", "%C3", "%B1", "field", "value", "id", "1", "..", ".md",
            "İ", "://",
        ],
        ".",
    );
    let outcome = seeded(600).run(&(start, rest), |(start, rest)| {
        assert_well_formed(&server.post_with(
            &[VERSION],
            request("resources/read", json!({ "uri": start.to_owned() + &rest })),
        ));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn header_values() {
    let server = Folder::sample().serve();
    let names = [
        "Host",
        "Origin",
        "Content-Type",
        "Accept",
        "Authorization",
        "MCP-Protocol-Version",
        "Mcp-Method",
        "Mcp-Name",
        "Mcp-Session-Id",
    ];
    let value = soup(
        &[
            "localhost",
            "http://",
            ":",
            "[",
            "]",
            "::1",
            "80",
            ";",
            ",",
            "=?base64?",
            "?=",
            "2026-07-28",
            "Bearer ",
            "\nEvil: 1",
        ],
        "[ -~]",
    );
    let body = stateless("resources/read", json!({ "uri": "mcp://products" }));
    let outcome = seeded(400).run(&vec((select(names.to_vec()), value), 1..3), |headers| {
        let random: Vec<_> =
            headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let good = [
            "MCP-Protocol-Version: 2026-07-28",
            "Mcp-Method: resources/read",
            "Mcp-Name: mcp://products",
        ];
        let reply = server
            .post_with(&random.iter().map(String::as_str).chain(good).collect::<Vec<_>>(), &body);
        assert_well_formed(&reply);
        prop_assert_eq!(reply.header("Evil"), None);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn data_files() {
    let server =
        Folder::with(&[("_catalog.json", r#"{"t":{"fields":{"at":"datetime","n":"integer"}}}"#)])
            .serve();
    let record = r#"{"at":"2024-02-29T10:00:00.25+01:00","n":-1.5e2,"ñ":{"a":["\u00f1\"",null]}}"#;
    let texts = select(vec![
        record.to_owned(),
        format!("[{record},\n{record}]"),
        format!("{record}\n{record}"),
    ]);
    let outcome =
        seeded(400).run(&(select(&["t.json", "t.jsonl"][..]), damaged(texts)), |(name, bytes)| {
            server.folder.write(name, bytes);
            assert_well_formed(&server.initialize());
            let described = server.call(
                "tools/call",
                json!({ "name": "describe_data", "arguments": { "table": "t" } }),
            );
            prop_assert!(
                described["result"].is_object()
                    || described["error"]["message"].to_string().contains(", line "),
                "{described}"
            );
            server.folder.remove(name);
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn flags() {
    let folder = Folder::with(&[]);
    let word = soup(
        &[
            "--port",
            "--host",
            "--name",
            "--allow-host",
            "--allow-origin",
            "--rate-limit",
            "--stdio",
            "--",
            "-",
            "=",
            "1",
            "::1",
            "data",
        ],
        "[a-zñ\u{1b} ]",
    );
    let outcome = seeded(200).run(&vec(word, 0..4), |words| {
        // With --check, no case starts a server.
        let args: Vec<_> =
            ["--check"].into_iter().chain(words.iter().map(String::as_str)).collect();
        let (code, output) = run(&folder, &args);
        let has_error = output.lines().any(|line| line.starts_with("error: "));
        prop_assert!(
            code <= 2 && (code != 0) == has_error && !output.contains('\u{1b}'),
            "{code}: {output}"
        );
        Ok(())
    });
    outcome.unwrap();
}
