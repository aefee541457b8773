//! Every limit, at it and past it, under a cap on memory.

use crate::support::*;
use std::fs::File;
use std::io::Read;
use std::time::{Duration, SystemTime};

const MIB: usize = 1 << 20;

fn capped(folder: Folder) -> Server {
    folder.serve_capped(1024, &[])
}

fn ping() -> Value {
    request("ping", json!({}))
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

fn padded(json: &str, size: usize) -> String {
    json.to_owned() + &" ".repeat(size - json.len())
}

#[test]
fn a_body_of_one_mebibyte() {
    let server = capped(Folder::sample());
    assert_eq!(server.post(padded(&ping().to_string(), MIB)).status, 200);
    server.post(padded(&ping().to_string(), MIB + 1)).assert_error(413, -32600, &["1 MiB"]);
}

#[test]
fn nesting_of_127() {
    let deep_record = r#"{"a":"#.repeat(127) + "1" + &"}".repeat(127);
    let server = capped(Folder::with(&[("at.json", &deep_record), ("past.json", &nested(128))]));
    let message = |depth: usize| {
        format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"a":{}}}}}"#,
            nested(depth - 2)
        )
    };
    assert_eq!(server.post(message(127)).status, 200);
    for body in [message(128), message(100_000), nested(100_000)] {
        server.post(body).assert_error(400, -32700, &["recursion limit"]);
    }
    assert_eq!(
        server.tool("describe_data", json!({ "table": "at" }))["tables"][0]["fields"][126]["type"],
        "integer"
    );
    assert_error(&server.read("mcp://past"), -32603, &["127 levels"]);
}

#[test]
fn a_batch_of_100_messages_and_64_mebibytes() {
    let server = capped(Folder::with(&[("a.json", &padded("[]", MIB - 1000))]));
    assert_eq!(server.post(json!(vec![ping(); 100])).json().as_array().unwrap().len(), 100);
    server.post(json!(vec![ping(); 101])).assert_error(400, -32600, &["1 to 100"]);
    server.initialize();
    let read = request("resources/read", json!({ "uri": "mcp://a" }));
    assert!(server.post(json!(vec![&read; 64])).body.len() > 63 * MIB);
    server.post(json!(vec![&read; 65])).assert_error(400, -32600, &["64 MiB"]);
}

#[test]
fn a_slow_batch_gives_up_the_rest() {
    let server = Folder::with(&[]).serve_with(example("workbench", &[]));
    server.initialize();
    let replies =
        server.post(json!(vec![request("tools/call", json!({ "name": "nap" })); 100])).json();
    assert_eq!(replies[0]["result"]["isError"], false);
    assert_error(&replies[99], -32600, &["out of time"]);
}

#[test]
fn a_file_of_64_mebibytes() {
    let folder = Folder::with(&[
        ("at.json", &padded("[{}]", 64 * MIB)),
        ("past.json", &padded("[{}]", 64 * MIB + 1)),
    ]);
    // An old file is read once, which keeps this test quick.
    let file = File::options().write(true).open(folder.path("data/at.json")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    let server = capped(folder);
    assert_eq!(contents(&server.read("mcp://at?")).to_string().len(), "[{}]".len());
    assert_error(&server.read("mcp://past"), -32603, &["past.json", "64 MiB"]);
}

#[test]
fn records_that_share_no_key_stay_small() {
    let lines: Vec<_> = (0..30_000).map(|number| format!(r#"{{"key{number}":1}}"#)).collect();
    let server = capped(Folder::with(&[("t.jsonl", &lines.join("\n"))]));
    assert_eq!(contents(&server.read("mcp://t?key29999=1")), json!([{ "key29999": 1 }]));
    assert_eq!(server.tool("describe_data", json!({}))["tables"][0]["omittedFields"], 29_800);
    assert_mentions(
        server.tool_error("query_records", json!({ "table": "t", "sort": "x" })),
        &["and 29950 more"],
    );
}

#[test]
fn two_hundred_streams() {
    let server = capped(Folder::with(&[]));
    let mut streams: Vec<_> = (0..200).map(|_| server.stream(&[])).collect();
    server.folder.write("a.json", "[]");
    assert!(streams.iter_mut().all(|stream| stream.event().is_some()));
    streams.push(server.stream(&[]));
    assert_eq!(streams.remove(0).event(), None);
    server.folder.remove("a.json");
    assert!(streams.iter_mut().all(|stream| stream.event().is_some()));
}

#[test]
fn ten_thousand_unanswered_requests() {
    if lacks_deadlines() {
        return;
    }
    let server = Folder::with(&[]).serve_with(example("workbench", &[]));
    // The sockets' buffers hold only a small part of 30 MB. So once that is sent, most has piled up.
    let padding = format!("X-Padding: {}", "x".repeat(1000));
    for (count, all_are_answered) in [(10_000, true), (30_000, false)] {
        let mut busy = server.keep_busy();
        let mut eager = server.connect();
        eager.send(head("GET /health", &[&padding]).repeat(count));
        std::fs::write(server.folder.path("go"), "").unwrap();
        busy.reply();
        let mut replies = String::new();
        let _ = eager.0.read_to_string(&mut replies);
        assert_eq!(replies.matches("healthy").count() == count, all_are_answered);
    }
}

#[test]
fn a_short_silence_is_allowed() {
    let server = capped(Folder::sample());
    let mut connection = server.connect();
    connection.send(head("POST /mcp", &[JSON, "Content-Length: 2000"]));
    std::thread::sleep(Duration::from_millis(700));
    assert_eq!(connection.send(padded(&ping().to_string(), 2000)).reply().status, 200);
}

#[test]
fn tool_calls_and_completions_a_second() {
    let call = request("tools/call", json!({ "name": "describe_data" }));
    let server = Folder::with(&[]).serve_capped(1024, &["--rate-limit", "3"]);
    server.initialize();
    let reply =
        server.post(json!([call, request("completion/complete", json!({})), call, ping(), call]));
    assert_eq!((reply.status, reply.header("Retry-After")), (200, None));
    assert_eq!(
        pluck(&pluck(&reply.json(), "error"), "code"),
        json!([null, -32602, null, null, 429])
    );
    if std::net::TcpListener::bind("[::1]:0").is_ok() {
        assert_eq!(
            Connection::open("::1", server.port).ask("POST /mcp", &[JSON], call.to_string()).status,
            200
        );
    }
    eventually("a new second begins", || server.post(&call).status == 200);
    eventually("a lone call is refused", || {
        let reply = server.post(&call);
        reply.body.contains("--rate-limit")
            && (reply.status, reply.header("Retry-After")) == (429, Some("1"))
    });
}

#[test]
fn subscriptions() {
    let server = capped(Folder::with(&[("a.json", "[]")]));
    let subscribe = |session: usize, uri: &str| {
        server
            .post_with(
                &[&format!("Mcp-Session-Id: {session}")],
                request("resources/subscribe", json!({ "uri": uri })),
            )
            .json()
    };
    let uris: Vec<_> = (0..101).map(|id| format!("mcp://a/{id}")).collect();
    uris[..100].iter().for_each(|uri| assert_eq!(subscribe(0, uri)["result"], json!({})));
    assert_error(&subscribe(0, &uris[100]), -32602, &["100 URIs"]);
    assert_error(&subscribe(1, &padded("mcp://a/", 1025)), -32602, &["1024 bytes"]);
    let listen = |uris: &[String]| {
        server
            .send_stateless(
                "subscriptions/listen",
                json!({ "notifications": { "resourceSubscriptions": uris } }),
            )
            .reply()
    };
    assert_eq!(listen(&uris[..100]).header("Content-Type"), Some("text/event-stream"));
    listen(&uris).assert_error(200, -32602, &["100 URIs"]);

    (1..500).for_each(|session| drop(subscribe(session, "mcp://a")));
    assert_error(&subscribe(0, &uris[100]), -32602, &["100 URIs"]);
    subscribe(500, "mcp://a");
    assert_eq!(subscribe(0, &uris[100])["result"], json!({}), "the oldest session is forgotten");
}

#[test]
fn the_lists_in_a_query() {
    let record: Value = (0..101).map(|number| (format!("f{number}"), number)).collect();
    let server = capped(Folder::with(&[("t.json", &record.to_string())]));
    let field = |number: usize| json!(format!("f{number}"));
    for (tool, key, most, item) in [
        ("query_records", "fields", 100, &field as &dyn Fn(usize) -> Value),
        (
            "query_records",
            "where",
            20,
            &|n| json!({ "field": field(n), "op": "in", "values": vec![n; 100] }),
        ),
        ("query_records", "join", 8, &|n| json!({ "table": "t", "on": "f0", "to": "f0", "as": n })),
        ("aggregate_records", "groupBy", 8, &field),
        ("aggregate_records", "metrics", 20, &|n| json!({ "field": field(n) })),
    ] {
        let query = |count| json!({ "table": "t", key: (0..count).map(item).collect::<Value>() });
        assert_eq!(server.tool(tool, query(most))["total"], 1);
        assert_mentions(
            server.tool_error(tool, query(most + 1)),
            &[&format!("at most {most} items")],
        );
    }
    assert_error(&server.read(&format!("mcp://t?{}", "f1=1&".repeat(21))), -32602, &["at most 20"]);
}

#[test]
fn the_trace_keeps_2000_short_entries_and_counts_the_rest() {
    let server = capped(Folder::with(&[("a.json", &padded("[]", 100_000))]));
    (0..2000).for_each(|_| drop(server.post(ping())));
    let long_header = format!("User-Agent: {}", "x".repeat(50_000));
    server.post_with(
        &[VERSION, &long_header],
        padded(&request("resources/read", json!({ "uri": "mcp://a" })).to_string(), MIB),
    );
    let trace = server.http("GET /trace?brief=1", &[], "").json();
    assert_eq!(
        (pluck(&trace["entries"], "number"), &trace["dropped"]),
        ((2..=2001).collect::<Value>(), &json!(1))
    );
    let last = &server.http("GET /trace?after=2000", &[], "").json()["entries"][0];
    assert_eq!(json!([last["sent"]["cut"], last["request"]["body"]["bytes"]]), json!([true, MIB]));
    assert!(last.to_string().len() < 35_000);
}
