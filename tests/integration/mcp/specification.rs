//! Small demands of the HTTP and MCP specifications.

use crate::support::*;

fn ping() -> String {
    request("ping", json!({})).to_string()
}

#[test]
fn an_error_with_no_request_has_no_id_from_2025_11_25() {
    let server = Folder::sample().serve();
    for (headers, id) in [
        (&[VERSION][..], None),
        (&["MCP-Protocol-Version: 2025-06-18"], Some(&Value::Null)),
        (&[], Some(&Value::Null)),
    ] {
        assert_eq!(server.post_with(headers, "{").json().get("id"), id);
        assert_eq!(server.http("POST /mcp", headers, "").json().get("id"), id);
    }
}

#[test]
fn headers_are_checked() {
    let server = Folder::sample().serve();
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    server.post_with(&["MCP-Protocol-Version: 1999-01-01"], notification).assert_error(
        400,
        -32022,
        &["1999"],
    );
    for header in ["Host: localhost", "Mcp-Method: ping", "Mcp-Name: a"] {
        server.post_with(&[header, header], ping()).assert_error(400, -32600, &["two"]);
    }
    assert_eq!(server.http("POST http://localhost:5001/mcp", &[JSON], ping()).status, 200);
    assert_eq!(server.http("POST http://other.example/mcp", &[JSON], ping()).status, 403);
    for reply in [server.post(ping()), server.post(" ".repeat(2 << 20))] {
        assert!(reply.header("Date").unwrap().ends_with(" GMT"));
    }
    assert_mentions(
        server.http("OPTIONS /mcp", &[], "").header("Access-Control-Allow-Methods").unwrap(),
        &["DELETE"],
    );
}

#[test]
fn a_fragment_is_no_part_of_a_name_and_the_protocols_params_are_no_filters() {
    let server = Folder::with(&[("t.json", r#"[{"requestState":"a"}]"#)]).serve();
    let mut metadata = server.call(
        "resources/read",
        json!({ "uri": "mcp://t#top", "requestState": "b", "inputResponses": {} }),
    )["result"]["metadata"]
        .take();
    metadata["timestamp"].take();
    assert_eq!(metadata, json!({ "count": 1, "timestamp": null }));
}

#[test]
fn the_log_masks_a_uri_and_shows_a_tools_error() {
    let server = Folder::sample().serve();
    server.read("mcp://customers?password=hunter2&name=Ana");
    server.read("mcp://customers?field=password&value=hunter2");
    server.call_tool("query_records", json!({}));
    let log = server.wait_for_log("isError=true");
    assert!(log.contains("password=***&name=Ana") && !log.contains("hunter2"), "{log}");
}

#[test]
fn on_stdio_a_listen_that_the_server_ends_is_cancelled_too() {
    let folder = Folder::with(&[]);
    let mut server = Stdio::start(&folder);
    let listen = stateless("subscriptions/listen", json!({ "notifications": {} }));
    (0..200).for_each(|_| drop(server.send(&listen).receive()));
    assert_eq!(server.send(&listen).receive()["result"]["resultType"], "complete");
    let cancelled = server.receive();
    assert_eq!(
        json!([cancelled["method"], cancelled["params"]["requestId"]]),
        json!(["notifications/cancelled", 1])
    );
}
