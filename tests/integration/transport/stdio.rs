//! The same core on stdin and stdout.

use crate::support::*;

fn ping() -> Value {
    request("ping", json!({}))
}

#[test]
fn the_negotiated_revision_holds() {
    let folder = Folder::sample();
    let mut server = Stdio::start(&folder);
    assert_eq!(server.send(json!([ping()])).receive()[0]["result"], json!({}));
    server.send(request("initialize", json!({ "protocolVersion": "2025-06-18" }))).receive();
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    assert_error(&server.send(json!([ping()])).receive(), -32600, &["2025-06-18"]);
    let read = server.send(request("resources/read", json!({ "uri": "mcp://products" }))).receive();
    assert_eq!(contents(&read), folder.json("products.json"));
    server.finish();
}

#[test]
fn a_subscriber_hears_of_a_change_with_the_next_message() {
    let folder = Folder::with(&[("a.json", "[]")]);
    let mut server = Stdio::start(&folder);
    server.send(request("initialize", json!({ "protocolVersion": "2025-11-25" }))).receive();
    server.send(request("resources/subscribe", json!({ "uri": "mcp://a" }))).receive();
    folder.write("a.json", "[{}]");
    assert_eq!(server.send(ping()).receive()["params"], json!({ "uri": "mcp://a" }));
    assert_eq!(server.receive()["result"], json!({}));
    server.finish();
}

#[test]
fn a_listener_hears_until_it_cancels() {
    let folder = Folder::with(&[]);
    let mut server = Stdio::start(&folder);
    let listen = stateless(
        "subscriptions/listen",
        json!({ "notifications": { "resourcesListChanged": true } }),
    );
    assert_eq!(server.send(listen).receive()["method"], "notifications/subscriptions/acknowledged");
    folder.write("a.json", "[]");
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    assert_eq!(server.receive()["method"], "notifications/resources/list_changed");
    folder.write("b.json", "[]");
    assert_eq!(
        server.send(stateless("resources/list", json!({}))).receive()["result"]["resources"][1]["uri"],
        "mcp://b"
    );
    server.finish();
}

#[test]
fn a_line_may_be_one_mebibyte() {
    let folder = Folder::sample();
    let mut server = Stdio::start(&folder);
    let padded = |size: usize| ping().to_string() + &" ".repeat(size - ping().to_string().len());
    assert_eq!(server.send(padded(1 << 20) + "\r").receive()["result"], json!({}));
    for size in [(1 << 20) + 1, (1 << 20) + 2, 20 << 20] {
        assert_error(&server.send(padded(size)).receive(), -32600, &["1 MiB"]);
        assert_eq!(server.send(ping()).receive()["result"], json!({}));
    }
    server.finish();
}
