//! Streams, in both eras. To show that a message is not sent, a test waits for a later one.

use crate::support::*;

const ANA: &str = "Mcp-Session-Id: ana";
const LIST_CHANGED: &str = "notifications/resources/list_changed";

fn two_files() -> Folder {
    Folder::with(&[("a.json", "[]"), ("b.json", "[]")])
}

fn follow(server: &Server, session: &[&str], method: &str, uri: &str) {
    assert_eq!(
        server.post_with(session, request(method, json!({ "uri": uri }))).json()["result"],
        json!({})
    );
}

fn save(server: &Server, name: &str, text: &str) {
    server.folder.write(name, text);
    server.initialize();
}

#[test]
fn a_session_hears_of_what_it_subscribed_to() {
    for session in [&[ANA][..], &[]] {
        let server = two_files().serve();
        let (mut own, mut other) =
            (server.stream(session), server.stream(&["Mcp-Session-Id: other"]));
        follow(&server, session, "resources/subscribe", "mcp://A/");
        save(&server, "b.json", "[{}]");
        server.folder.write("a.json", "[{}]");
        let updated = json!({ "jsonrpc": "2.0", "method": "notifications/resources/updated", "params": { "uri": "mcp://A/" } });
        assert_eq!(own.event(), Some(updated.clone()));
        server.folder.write("a.json", "broken");
        assert_eq!(own.event(), Some(updated));

        follow(&server, session, "resources/unsubscribe", "mcp://A/");
        save(&server, "a.json", "[]");
        server.folder.remove("b.json");
        assert_eq!(own.event().unwrap()["method"], LIST_CHANGED);
        assert_eq!(other.event().unwrap()["method"], LIST_CHANGED);
    }
}

#[test]
fn a_session_with_two_streams_hears_on_the_newer() {
    let server = two_files().serve();
    let (mut older, mut newer) = (server.stream(&[ANA]), server.stream(&[ANA]));
    save(&server, "c.json", "[]");
    assert_eq!(newer.event().unwrap()["method"], LIST_CHANGED);
    assert_eq!(older.send_request("GET /health", &[], "").event(), None);
}

#[test]
fn a_listener_hears_only_what_it_asked_for() {
    let server = two_files().serve();
    let asked = json!({ "toolsListChanged": true, "resourceSubscriptions": ["mcp://c?n=1"] });
    let mut stream =
        server.send_stateless("subscriptions/listen", json!({ "notifications": asked }));
    let reply = stream.reply();
    assert_eq!(
        (reply.header("Content-Type"), reply.header("X-Accel-Buffering")),
        (Some("text/event-stream"), Some("no"))
    );
    let tag = json!({ "io.modelcontextprotocol/subscriptionId": 1 });
    assert_eq!(
        stream.event().unwrap()["params"],
        json!({ "_meta": tag, "notifications": { "resourceSubscriptions": ["mcp://c?n=1"] } })
    );

    save(&server, "a.json", "[{}]");
    server.folder.write("c.json", "[]");
    assert_eq!(stream.event().unwrap()["params"], json!({ "_meta": tag, "uri": "mcp://c?n=1" }));
    let farewell = stream.send_request("GET /health", &[], "").event().unwrap();
    assert_eq!(farewell["result"], json!({ "_meta": tag, "resultType": "complete" }));
}

#[test]
fn wrong_subscriptions_are_errors() {
    let server = two_files().serve();
    assert_error(
        &server.call("resources/subscribe", json!({ "uri": "mcp://c" })),
        -32002,
        &["mcp://a, mcp://b"],
    );
    for notifications in [json!(null), json!({ "resourceSubscriptions": "mcp://a" })] {
        let reply = server
            .send_stateless("subscriptions/listen", json!({ "notifications": notifications }))
            .reply();
        reply.assert_error(200, -32602, &["resourcesListChanged"]);
    }
}

#[test]
fn a_stream_outlasts_the_limit_on_silence() {
    let server = two_files().serve();
    let mut stream = server.stream(&[]);
    std::thread::sleep(std::time::Duration::from_secs(4));
    server.folder.remove("a.json");
    assert_eq!(stream.event().unwrap()["method"], LIST_CHANGED);
}

#[test]
#[cfg(target_os = "linux")]
fn dead_streams_are_freed() {
    let server = two_files().serve();
    let streams: Vec<_> = (0..40).map(|_| server.stream(&[])).collect();
    assert!(server.open_descriptors() > 40);
    drop(streams);
    eventually("their sockets are closed", || server.open_descriptors() < 15);
}
