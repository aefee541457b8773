//! Paths, methods, headers and the log.

use crate::support::*;
use std::net::TcpListener;

fn ping() -> String {
    request("ping", json!({})).to_string()
}

#[test]
fn both_loopbacks_answer() {
    let server = Folder::sample().serve();
    let has_ipv6 = TcpListener::bind("[::1]:0").is_ok();
    for host in ["127.0.0.1"].into_iter().chain(has_ipv6.then_some("::1")) {
        assert_eq!(Connection::open(host, server.port).ask("GET /health", &[], "").status, 200);
    }
}

#[test]
fn wrong_paths_and_methods() {
    let server = Folder::sample().serve();
    for (line, status, allow, word) in [
        ("GET /nope", 404, None, "/mcp"),
        ("POST /", 405, Some("GET, HEAD"), "/mcp"),
        ("PUT /health", 405, Some("GET, HEAD"), "GET"),
        ("GET /mcp", 405, Some("GET, POST, OPTIONS"), "text/event-stream"),
        ("DELETE /mcp", 405, Some("GET, POST, OPTIONS"), "POST"),
        ("GET /explorer/../mod.rs", 404, None, "/mcp"),
    ] {
        let reply = server.http(line, &[], "");
        reply.assert_error(status, -32600, &[word]);
        assert_eq!(reply.header("Allow"), allow, "{line}");
    }
}

#[test]
fn the_body_must_say_that_it_is_json() {
    let server = Folder::sample().serve();
    for headers in [
        &[][..],
        &["Content-Type: text/plain"],
        &["Content-Type: application/x-www-form-urlencoded"],
    ] {
        server.http("POST /mcp", headers, ping()).assert_error(415, -32600, &[JSON]);
    }
    let with_mark = format!("\u{feff}{}\r\n", ping());
    assert_eq!(
        server
            .http("POST /mcp?x=1", &["content-type: Application/JSON;charset=UTF-8"], with_mark)
            .status,
        200
    );
}

#[test]
fn head_has_no_body_and_keeps_the_connection_usable() {
    let server = Folder::sample().serve();
    let mut connection = server.connect();
    assert_eq!(connection.send_request("HEAD /health", &[], "").reply_head().status, 200);
    assert_eq!(connection.ask("POST /mcp", &[JSON], ping()).json()["result"], json!({}));
}

#[test]
fn hosts_and_origins() {
    let args = ["--allow-host", "Aula.example", "--allow-origin", "https://app.example/"];
    let server = Folder::sample().serve_with(command(&args));
    for (headers, refused_flag) in [
        (&["Host: LOCALHOST:5001"][..], None),
        (&["Host: [::1]:5001"], None),
        (&["Host: 192.0.2.7:5001", "Origin: http://192.0.2.7:5001"], None),
        (&["Host: aula.example:80", "Origin: https://aula.example"], None),
        (&["Origin: http://127.0.0.1:6274"], None),
        (&["Origin: https://app.example"], None),
        (&["Host: other.example"], Some("--allow-host")),
        (&["Host: localhost.other.example"], Some("--allow-host")),
        (&["Host: localhost", "Host: other.example"], Some("--allow-host")),
        (&["Origin: http://192.0.2.7"], Some("--allow-origin")),
        (&["Origin: http://app.example"], Some("--allow-origin")),
        (&["Origin: http://localhost:1@other.example"], Some("--allow-origin")),
        (&["Origin: null"], Some("--allow-origin")),
        (&["Origin: a\nInjected: b://localhost"], Some("--allow-origin")),
    ] {
        let reply = server.post_with(headers, ping());
        let origin = headers.iter().find_map(|header| header.strip_prefix("Origin: "));
        match refused_flag {
            Some(flag) => reply.assert_error(403, -32600, &[flag]),
            None => assert_eq!(reply.status, 200, "{headers:?}"),
        }
        assert_eq!(
            reply.header("Access-Control-Allow-Origin"),
            origin.filter(|_| refused_flag.is_none())
        );
    }
}

#[test]
fn preflight_is_for_accepted_origins() {
    let server = Folder::sample().serve();
    let reply = server.http("OPTIONS /mcp", &["Origin: http://localhost:6274"], "");
    assert_eq!(reply.status, 204);
    assert_mentions(
        reply.header("Access-Control-Allow-Headers").unwrap(),
        &["Authorization", "Mcp-Name", "MCP-Protocol-Version"],
    );
    assert_eq!(server.http("OPTIONS /mcp", &["Origin: http://other.example"], "").status, 403);
}

#[test]
fn browsers_get_the_explorer_under_a_strict_policy() {
    let server = Folder::sample().serve();
    let page = server.http("GET /", &["Accept: text/html,application/xhtml+xml,*/*;q=0.8"], "");
    let policy = page.header("Content-Security-Policy").unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    let assets: Vec<_> =
        page.body.split('"').filter(|part| part.starts_with("/explorer/")).collect();
    assert_eq!(assets.len(), 2);
    for asset in assets {
        assert_eq!(server.http(&format!("GET {asset}"), &[], "").status, 200, "{asset}");
    }
}

#[test]
fn the_log_has_one_true_line_a_request() {
    let server = Folder::sample().serve_with(example("workbench", &[]));
    server.read("mcp://nope");
    server.post("{");
    server.call_tool("nap", json!({}));
    let log = server.wait_for_log("target=nap");
    let lines: Vec<_> = log.lines().filter(|line| line.starts_with("time=")).collect();
    assert_eq!(lines.len(), 3);
    assert_mentions(
        lines[0],
        &[" method=resources/read id=1 target=mcp://nope status=200 duration=", " error=-32002 "],
    );
    assert_mentions(lines[1], &[" method=POST id=- target=/mcp status=400 ", " error=-32700 "]);
    let napped: f64 =
        lines[2].split("duration=").nth(1).unwrap().split("ms").next().unwrap().parse().unwrap();
    assert!(napped >= 500.0, "the duration leaves the handler out: {napped}");
}

#[test]
fn the_debug_log_has_requests_replies_and_notifications() {
    let mut command = command(&[]);
    command.env("RUST_LOG", "debug");
    let server = Folder::with(&[("a.json", "[]")]).serve_with(command);
    let _stream = server.stream(&[]);
    server.call("ping", json!({}));
    server.folder.write("b.json", "[]");
    let log = server.wait_for_log("list_changed");
    let messages: Vec<_> = log.lines().filter(|line| line.contains(" message=")).collect();
    assert_eq!(messages.len(), 3, "{log}");
    assert_mentions(messages[0], &["event=received", r#""ping""#]);
    assert_mentions(messages[1], &["event=sent", r#""result""#]);
    assert_mentions(messages[2], &["event=sent", "notifications/resources/list_changed"]);
}

#[test]
fn a_client_cannot_forge_or_break_a_log_line() {
    let mut workbench = example("workbench", &[]);
    workbench.env("RUST_LOG", "debug");
    let server = Folder::sample().serve_with(workbench);
    let text = "x status=200\nforged\r\u{1b}[2J\u{9b}\u{202e}";
    server.post(json!({ "jsonrpc": "2.0", "id": text, "method": text }));
    server.read(text);
    server.call_tool("panic", json!({ "text": text }));
    server.post(text);
    server.http("GET /last", &[], "");
    let log = server.wait_for_log("target=/last");
    assert!(
        log.lines()
            .skip_while(|line| !line.starts_with("Listening"))
            .skip(1)
            .all(|line| line.starts_with("time=")),
        "{log}"
    );
    assert!(!log.contains(['\r', '\u{1b}', '\u{9b}', '\u{202e}']), "{log}");
    assert_mentions(log, &[r#"method="x status=200\nforged"#]);
}
