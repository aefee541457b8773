//! Five revisions on one endpoint.

use crate::support::*;

const STATELESS: &str = "MCP-Protocol-Version: 2026-07-28";
const ALL: [&str; 5] = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

#[test]
fn initialize_echoes_a_revision_with_a_handshake_or_offers_the_latest() {
    let server = Folder::sample().serve();
    let agreed = |wanted| {
        server.post(request("initialize", json!({ "protocolVersion": wanted }))).json()["result"]["protocolVersion"].take()
    };
    ALL[1..].iter().for_each(|&revision| assert_eq!(agreed(revision), revision));
    ["2026-07-28", "1.0", ""]
        .iter()
        .for_each(|&revision| assert_eq!(agreed(revision), "2025-11-25"));
}

#[test]
fn an_unknown_version_header_is_refused() {
    let server = Folder::sample().serve();
    let reply = server.post_with(&["MCP-Protocol-Version: 2020-01-01"], request("ping", json!({})));
    reply.assert_error(400, -32022, &["2025-11-25"]);
    let data = &reply.json()["error"]["data"];
    assert_eq!((&data["supported"], &data["requested"]), (&json!(ALL), &json!("2020-01-01")));
}

#[test]
fn discover_says_what_initialize_says() {
    let server = Folder::sample().serve();
    let reply = server.send_stateless("server/discover", json!({})).reply();
    assert_eq!(reply.header("Mcp-Session-Id"), None);
    let (discovered, initialized) =
        (&reply.json()["result"], &server.initialize().json()["result"]);
    assert_eq!(discovered["supportedVersions"], json!(ALL));
    assert_eq!(
        discovered["_meta"]["io.modelcontextprotocol/serverInfo"],
        initialized["serverInfo"]
    );
    assert_eq!(discovered["capabilities"], initialized["capabilities"]);
    assert_mentions(&discovered["instructions"], &["customers: id, name"]);
}

#[test]
fn stateless_requests_are_checked_in_order() {
    let server = Folder::sample().serve();
    let read = stateless("resources/read", json!({ "uri": "mcp://customers" })).to_string();
    let future = read.replace("2026-07-28", "2099-01-01");
    let (method, name) = ("Mcp-Method: resources/read", "Mcp-Name: mcp://customers");
    for (headers, body, code, word) in [
        (&[STATELESS][..], request("tools/list", json!({})).to_string(), -32602, "_meta"),
        (&[], request("server/discover", json!({})).to_string(), -32602, "_meta"),
        (&[], read.replace("clientCapabilities", "other"), -32602, "clientCapabilities"),
        (&[method, name], read.clone(), -32020, "MCP-Protocol-Version header is missing"),
        (&[STATELESS, method, name], future.clone(), -32020, "'2099-01-01'"),
        (&[STATELESS, name], read.clone(), -32020, "Mcp-Method"),
        (&[STATELESS, "Mcp-Method: RESOURCES/READ", name], read.clone(), -32020, "Mcp-Method"),
        (&[STATELESS, method], read.clone(), -32020, "Mcp-Name"),
        (
            &[STATELESS, method, "Mcp-Name: mcp://products"],
            read.clone(),
            -32020,
            "'mcp://customers'",
        ),
        (&[STATELESS, method, "Mcp-Name: =?base64?!?="], read.clone(), -32020, "Mcp-Name"),
        (&["MCP-Protocol-Version: 2099-01-01", method, name], future, -32022, "2026-07-28"),
    ] {
        let reply = server.post_with(headers, body);
        reply.assert_error(400, code, &[word]);
        assert_eq!(reply.json()["id"], 1);
    }
}

#[test]
fn a_name_header_may_be_base64() {
    let server = Folder::with(&[("ñ.json", "[]")]).serve();
    let headers = [STATELESS, "Mcp-Method: resources/read", "Mcp-Name: =?base64?bWNwOi8vw7E=?="];
    let reply =
        server.post_with(&headers, stateless("resources/read", json!({ "uri": "mcp://ñ" })));
    assert_eq!(contents(&reply.json()), json!([]));
}

#[test]
fn each_era_has_the_methods_that_its_error_lists_and_lacks_the_others() {
    let server = Folder::sample().serve();
    let old = |method: &str| server.post_with(&[VERSION], request(method, json!({})));
    let new = |method: &str| server.send_stateless(method, json!({})).reply();
    for (ask, status, lacking) in [
        (&old as &dyn Fn(&str) -> Reply, 200, &["subscriptions/listen"][..]),
        (
            &new,
            404,
            &[
                "initialize",
                "ping",
                "logging/setLevel",
                "resources/subscribe",
                "resources/unsubscribe",
            ],
        ),
    ] {
        lacking.iter().for_each(|method| ask(method).assert_error(status, -32601, &[method]));
        let error = ask("nope").json();
        let listed = error["error"]["message"].as_str().unwrap().split_once("one of: ").unwrap().1;
        for method in listed.trim_end_matches('.').split(", ") {
            assert_ne!(ask(method).json()["error"]["code"], -32601, "{method}");
        }
    }
    server.http("GET /mcp", &["Accept: text/event-stream", STATELESS], "").assert_error(
        405,
        -32600,
        &["subscriptions/listen"],
    );
}

#[test]
fn only_stateless_replies_have_the_new_fields_and_codes() {
    let server = Folder::sample().serve();
    let called =
        server.send_stateless("tools/call", json!({ "name": "describe_data" })).reply().json();
    assert_eq!(
        (&called["result"]["resultType"], called["result"].get("ttlMs")),
        (&json!("complete"), None)
    );
    let missing = server.send_stateless("resources/read", json!({ "uri": "mcp://x" })).reply();
    missing.assert_error(200, -32602, &["mcp://customers"]);
    assert_eq!(missing.json()["error"]["data"]["uri"], "mcp://x");
    assert_eq!(
        server.call("ping", json!({ "_meta": { "progressToken": 1 } }))["result"],
        json!({})
    );
}

#[test]
fn batches_belong_to_2025_03_26() {
    let server = Folder::sample().serve();
    let note = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch = json!([
        request("ping", json!({})),
        note,
        5,
        request("initialize", json!({})),
        stateless("tools/list", json!({}))
    ]);
    for headers in [&[][..], &["MCP-Protocol-Version: 2025-03-26"]] {
        let replies = server.post_with(headers, &batch).json();
        assert_eq!(replies[0]["result"], json!({}));
        assert_eq!(pluck(&pluck(&replies, "error"), "code"), json!([null, -32600, -32600, -32600]));
    }
    for revision in ALL.iter().filter(|&&revision| revision != "2025-03-26") {
        server.post_with(&[&format!("MCP-Protocol-Version: {revision}")], &batch).assert_error(
            400,
            -32600,
            &["no batches"],
        );
    }
    assert_eq!(server.post(json!([note, note])).status, 202);
    server.post("[]").assert_error(400, -32600, &["1 to 100"]);
}
