//! The client, with the habits of other people's servers.

use crate::support::*;
use mcp_aula::{Client, ClientError, ClientErrorKind};
use std::sync::mpsc::channel;
use std::time::Duration;

fn kind<T: std::fmt::Debug>(outcome: mcp_aula::Result<T>) -> ClientErrorKind {
    outcome.unwrap_err().downcast_ref::<ClientError>().unwrap().kind()
}

/// A server with a session, which leaves every request after the handshake to `respond`.
fn peer(mut respond: impl FnMut(&Value, &str) -> String + Send + 'static) -> Client {
    let url =
        mock_with_head(move |request, head| match request["method"].as_str() {
            Some("initialize") => result(request, json!({ "protocolVersion": "2025-11-25" }))
                .replacen("\r\n", "\r\nMcp-Session-Id: s\r\n", 1),
            Some("notifications/initialized") => http(202, ""),
            _ => respond(request, head),
        });
    Client::http(&url).unwrap().timeout(HANG)
}

fn text(request: &Value) -> String {
    result(request, json!({ "content": [{ "type": "text", "text": "hi" }] }))
}

#[test]
fn it_reads_structured_content_bytes_and_keys_in_any_case() {
    #[derive(serde::Deserialize)]
    struct Item {
        in_stock: Option<bool>,
    }
    let mut client = peer(|request, _| {
        let content = json!([{ "type": "text", "text": r#"{"inStock":true}"# }, { "type": "image", "data": "w7E=", "mimeType": "a/b" }]);
        result(request, json!({ "content": content, "structuredContent": { "result": [] } }))
    });
    assert_eq!(
        client.call_tool_structured::<Value>("t", json!({})).unwrap(),
        json!({ "result": [] })
    );
    let content = client.call_tool("t", json!({})).unwrap();
    assert_eq!(
        (content.parse::<Item>().unwrap().in_stock, content.to_bytes()),
        (Some(true), Some("ñ".into()))
    );
    let numbered: std::collections::BTreeMap<u8, u8> =
        mcp_aula::Content::text(r#"{"1":2}"#).parse().unwrap();
    assert_eq!(numbered[&1], 2);
}

#[test]
fn it_initializes_again_after_a_400_and_follows_a_redirect_on_its_own_origin_only() {
    let mut calls = 0;
    let mut client = peer(move |request, _| {
        calls += usize::from(request.is_object());
        if calls == 1 {
            http(
                400,
                r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No valid session ID"}}"#,
            )
        } else {
            text(request)
        }
    });
    assert_eq!(client.call_tool("t", json!({})).unwrap().to_text(), "hi");
    let mut client = peer(
        |request, head| if head.contains(" /new ") { text(request) } else { redirect("/new") },
    );
    assert_eq!(client.call_tool("t", json!({})).unwrap().to_text(), "hi");
    let elsewhere = mock(text);
    assert_eq!(
        kind(peer(move |_, _| redirect(&elsewhere)).call_tool("t", json!({}))),
        ClientErrorKind::Http(307)
    );
}

#[test]
fn a_call_whose_handler_may_have_run_is_never_sent_again() {
    let failures: [fn(&Value) -> String; 4] = [
        |request| error(request, -32602).replace("200 Status", "400 Status"),
        |request| error(request, -32602).replace("200 Status", "404 Status"),
        |_| http(400, "The card was charged, but the receipt failed"),
        |_| event_stream("id: 1\ndata:\n\n"),
    ];
    for fail in failures {
        let (sender, calls) = channel();
        let mut client = peer(move |request, _| match request["method"].as_str() {
            Some("tools/call") => sender.send(()).map(|()| fail(request)).unwrap(),
            _ => http(404, ""),
        });
        assert!(client.call_tool("pay", json!({})).is_err());
        assert_eq!(calls.try_iter().count(), 1);
    }
}

#[test]
fn it_continues_a_stream_that_was_cut_through_an_empty_poll() {
    let (mut id, mut polls) = (Value::Null, 0);
    let mut client = peer(move |request, head| {
        if request["method"] == "tools/call" {
            id = request["id"].clone();
            let events = "id: 7\ndata: {\"jsonrpc\":\"2.0\",\"id\":\"q\",\"method\":\"dance\"}\n\nid: 8\ndata: {";
            return format!(
                "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: 999\r\n\r\n{events}"
            );
        }
        if request["id"] == "q" {
            assert_eq!(request["error"]["code"], -32601);
        }
        polls += usize::from(head.contains("Last-Event-ID: 7"));
        match polls {
            1 => event_stream(""),
            2 => event_stream(&format!(
                "event:\ndata: {}\n\n",
                json!({ "jsonrpc": "2.0", "id": id, "result": { "content": [] } })
            )),
            _ => http(405, ""),
        }
    });
    assert_eq!(client.call_tool("t", json!({})).unwrap().to_text(), "");
}

#[test]
#[cfg(unix)]
fn a_child_that_ignores_the_end_of_stdin_gets_sigterm() {
    let folder = Folder::empty();
    let mut program = std::process::Command::new("sh");
    program.args(["-c", "trap 'touch ended; exit' TERM; while :; do sleep 0.1; done"]);
    program.current_dir(folder.path("")).stderr(std::process::Stdio::null());
    assert!(Client::spawn(program).unwrap().timeout(Duration::from_millis(100)).connect().is_err());
    assert!(folder.path("ended").exists());
}

#[test]
fn it_answers_a_ping_and_cancels_a_call_that_times_out() {
    let (sender, received) = channel();
    let mut client = peer(move |request, head| {
        let _ = sender.send(request.clone());
        match request["method"].as_str() {
            Some("tools/call") => event_stream("id: 1\nretry: 60000\ndata:\n\n"),
            _ if head.starts_with("GET") => {
                event_stream("data: {\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\n\n")
            }
            _ => http(202, ""),
        }
    })
    .timeout(Duration::from_secs(2));
    assert_eq!(kind(client.call_tool("t", json!({}))), ClientErrorKind::Timeout);
    let mut wanted = vec![r#""id":"p""#, "notifications/cancelled"];
    while !wanted.is_empty() {
        let message = received.recv_timeout(HANG).unwrap().to_string();
        wanted.retain(|words| !message.contains(words));
    }
}

#[test]
fn it_resumes_a_stream_and_reads_any_line_endings() {
    let mut id = Value::Null;
    let mut client = peer(move |request, head| {
        if request.is_object() {
            id = request["id"].clone();
            return event_stream("\u{feff}id: 7\rdata:\r\r");
        }
        let reply = json!({ "jsonrpc": "2.0", "id": id, "result": { "content": [] } });
        if head.contains("Last-Event-ID: 7") {
            event_stream(&format!("\u{feff}data: {reply}\r\r"))
        } else {
            http(405, "")
        }
    });
    assert_eq!(client.call_tool("t", json!({})).unwrap().to_text(), "");
}

#[test]
fn it_gets_every_page_or_an_error() {
    for (cursors, count) in [
        (json!({ "null": "", "\"\"": 5 }), Some(3)),
        (json!({ "null": "a", "\"a\"": "b", "\"b\"": "a" }), None),
    ] {
        let mut client = peer(move |request, _| {
            let cursor = request["params"]["cursor"].to_string();
            result(
                request,
                json!({ "tools": [{ "name": cursor }], "nextCursor": cursors[&cursor] }),
            )
        });
        assert_eq!(client.list_tools().ok().map(|tools| tools.len()), count);
    }
    let mut always_empty =
        peer(|request, _| result(request, json!({ "tools": [{ "name": "a" }], "nextCursor": "" })));
    assert_eq!(always_empty.list_tools().unwrap().len(), 1);
}

#[test]
fn it_repeats_an_argument_in_the_header_that_a_tool_asks_for() {
    let mut client = peer(|request, head| match request["method"].as_str() {
        Some("tools/list") => {
            let schema = json!({ "properties": { "region": { "x-mcp-header": "Region" } } });
            result(request, json!({ "tools": [{ "name": "t", "inputSchema": schema }] }))
        }
        Some("tools/call") if !head.contains("Mcp-Param-Region: =?base64?w7E=?=") => {
            error(request, -32020)
        }
        _ => text(request),
    })
    .revision("2026-07-28");
    assert_eq!(client.call_tool("t", json!({ "region": "ñ" })).unwrap().to_text(), "hi");
}

#[test]
fn its_errors_have_a_kind() {
    let url = mock(|request| result(request, json!({ "protocolVersion": "1.0" })));
    assert_mentions(Client::http(&url).unwrap().connect().unwrap_err(), &["'1.0'"]);
    let mut client = peer(|request, _| result(request, json!({ "content": [], "isError": true })));
    assert_eq!(kind(client.call_tool("t", json!({}))), ClientErrorKind::Tool);
    assert_eq!(kind(peer(|_, _| http(503, "")).list_tools()), ClientErrorKind::Http(503));
}

#[test]
fn a_child_that_prints_exits_or_stops_reading_is_dealt_with() {
    let mut program = example("clumsy", &["prints"]);
    program.stderr(std::process::Stdio::null());
    let mut client = Client::spawn(program).unwrap().timeout(Duration::from_secs(3));
    let first = client.call_tool("echo", json!({ "then": "exit" })).unwrap();
    eventually("it is started again", || {
        client.call_tool("echo", json!({})).is_ok_and(|id| id != first)
    });
    client.call_tool("echo", json!({ "then": "hang" })).unwrap();
    // On Windows, one message that is larger than a pipe holds cannot be given a timeout.
    let size = if cfg!(windows) { 1000 } else { 2_000_000 };
    assert_eq!(
        kind(client.call_tool("echo", json!({ "text": "x".repeat(size) }))),
        ClientErrorKind::Timeout
    );
}
