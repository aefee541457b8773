//! `--verify`, on our own servers and on servers that have one beginner's mistake each.

use crate::support::*;

fn verify(url: &str, more: &[&str]) -> (i32, String) {
    run(&Folder::empty(), &[&["--verify", url], more].concat())
}

/// A small server that is right, as a status and a body.
fn right(request: &Value) -> (u16, Value) {
    let reply = |key: &str, value| json!({ "jsonrpc": "2.0", "id": request["id"], key: value });
    let error = |code| reply("error", json!({ "code": code, "message": "No" }));
    let result = match request["method"].as_str() {
        _ if request.is_null() => return (405, Value::Null),
        None => return (400, error(if request.is_string() { -32700 } else { -32600 })),
        _ if request["id"].is_null() => return (202, Value::Null),
        Some("initialize") => {
            json!({ "protocolVersion": "2025-11-25", "capabilities": { "resources": {}, "tools": {} }, "serverInfo": { "name": "a", "version": "1" } })
        }
        Some("ping") => json!({}),
        Some("resources/list") => json!({ "resources": [{ "uri": "a://b", "name": "b" }] }),
        Some("resources/read") if request["params"]["uri"] == "a://b" => {
            json!({ "contents": [{ "uri": "a://b", "text": "[]" }] })
        }
        Some("resources/read") => return (200, error(-32002)),
        Some("tools/list") => {
            json!({ "tools": [{ "name": "t", "description": "A tool", "inputSchema": { "type": "object" } }] })
        }
        Some("tools/call") => json!({ "content": "a tool was called" }),
        _ => return (200, error(-32601)),
    };
    (200, reply("result", result))
}

/// The right server, with one edit to the text of its responses.
fn but(from: &'static str, to: &'static str) -> String {
    mock(move |request| {
        let (status, body) = right(request);
        let body = if body.is_null() { String::new() } else { body.to_string().replace(from, to) };
        http(status, &body).replacen(from, to, usize::from(from.starts_with(char::is_uppercase)))
    })
}

#[test]
fn our_servers_pass_and_no_tool_is_called_unless_asked() {
    let server = Folder::sample().serve();
    let (code, report) = verify(&server.url(), &[]);
    assert_eq!((code, report.contains("Failed: 0. Advice: 0")), (0, true), "{report}");
    assert!(!server.wait_for_log("method=DELETE").contains("tools/call"));
    assert_mentions(
        verify(&server.url(), &["--call", r#"describe_data={"table":"products"}"#]).1,
        &["ok       tools/call describe_data"],
    );
    assert_eq!(verify(&but("-", "-"), &[]).0, 0);
    assert_mentions(verify(&but("-", "-"), &["--call", "t"]).1, &["result.content must be a list"]);
}

#[test]
fn each_mistake_fails_with_what_was_sent_and_what_to_change() {
    let when = |method: &'static str, response: fn(&Value) -> String| {
        mock(move |request| match right(request) {
            _ if request["method"] == method || request == method => response(request),
            (status, body) => http(status, body.to_string().trim_start_matches("null")),
        })
    };
    for (url, words) in [
        (but(r#""jsonrpc":"2.0","#, ""), r#"Add "jsonrpc":"2.0""#),
        (but(r#""id":0"#, r#""id":"0""#), "Repeat the request's id"),
        (but(r#""result""#, r#""error":null,"result""#), "leave the other out"),
        (but(r#""result""#, r#""metadata":{},"result""#), "Move them inside"),
        (but("serverInfo", "ServerInfo"), "spell ServerInfo as serverInfo"),
        (but("2025-11-25", "1.0"), "protocolVersion must be one of"),
        (but(r#""resources":{},"#, ""), r#"Declare "resources":{}"#),
        (but(r#""resources":{}"#, r#""resources":true"#), "must be an object"),
        (but(r#""name":"b""#, r#""name":"b","description":null"#), "refuse null"),
        (but(r#""text":"[]""#, r#""text":[]"#), "Turn the data into JSON text"),
        (but(r#"{"type":"object"}"#, "{}"), "Add result.tools[0].inputSchema.type"),
        (but(r#"{"resources":["#, r#"{"nextCursor":"1","resources":["#), "last page"),
        (but("-32601", r#""-32601""#), "error.code must be a whole number"),
        (
            but("Content-Type: application/json", "Content-Type: text/plain"),
            "Content-Type: application/json",
        ),
        (but("HTTP/1.1 405", "HTTP/1.1 404"), "Answer 405"),
        (when("initialize", |_| http(202, "")), "even when the id is 0"),
        (
            when("notifications/initialized", |request| error(request, -32601)),
            "HTTP 202 and no body",
        ),
        (when("ping", |request| error(request, -32601)), "Add the method ping"),
        (when("resources/read", |request| error(request, -32002)), "must give a result"),
        (when("no/such-method", |_| http(500, "<h1>Oops</h1>")), "also for an error"),
        (when(r#"{"jsonrpc":"#, |_| String::new()), "look for a crash"),
    ] {
        let (code, report) = verify(&url, &[]);
        assert_eq!(code, 1, "{words}: {report}");
        assert_mentions(report, &["FAIL", "sent:", "got:", words]);
    }
}

#[test]
fn what_the_specification_only_recommends_is_advice() {
    for (url, words) in [
        (but("-32002", "-32000"), "-32002"),
        (but("A tool", ""), "Describe 't'"),
        (but("-32700", "-1"), "-32700"),
    ] {
        let (code, report) = verify(&url, &[]);
        assert_eq!(code, 0, "{report}");
        assert_mentions(report, &[words]);
    }
}

#[test]
fn it_gives_up_on_a_dead_or_silent_server_in_either_language() {
    let (code, report) = verify(&dead_url(), &["--lang", "es"]);
    assert_eq!(code, 1);
    assert_mentions(report, &["FALLO", "no escucha nadie", "omitido", "Fallos: 1."]);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert_mentions(
        verify(&format!("http://{}/mcp", silent.local_addr().unwrap()), &[]).1,
        &["No whole reply came", "Failed: 1."],
    );
    assert_mentions(verify("https://example.com/mcp", &[]).1, &["https is not supported"]);
}

#[test]
fn it_takes_a_token_and_shows_no_control_character() {
    let server = Folder::sample().serve_with(example("users", &[]));
    assert_mentions(verify(&server.url(), &[]).1, &["--token"]);
    assert_eq!(verify(&server.url(), &["--token", "token-of-leo"]).0, 0);
    for url in [mock(|_| http(200, "\u{1b}[2J\u{7}\u{202e}")), but("a://b", r"a://\u001b[2J\nok")] {
        let report = verify(&url, &[]).1;
        assert!(
            report.contains(r"\u{1b}[2J") && !report.contains(['\u{1b}', '\u{7}', '\u{202e}']),
            "{report}"
        );
    }
}
