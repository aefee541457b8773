//! What real clients send, where other servers have failed them.

use crate::support::*;

#[test]
fn notifications_and_complaints_get_202_and_no_body() {
    let server = Folder::sample().serve();
    for body in [
        r#""method":"notifications/initialized""#,
        r#""method":"notifications/unheard-of""#,
        r#""id":null,"error":{"code":-32700,"message":"A complaint"}"#,
    ] {
        let reply = server.post(format!(r#"{{"jsonrpc":"2.0",{body}}}"#));
        assert_eq!((reply.status, reply.header("Content-Length")), (202, Some("0")));
    }
}

#[test]
fn any_accept_header_gets_json() {
    let server = Folder::sample().serve();
    for accept in [
        &[][..],
        &["Accept: */*"],
        &["Accept: application/json"],
        &["Accept: application/json, text/event-stream"],
    ] {
        assert_eq!(
            server.post_with(accept, request("ping", json!({}))).json()["result"],
            json!({})
        );
    }
}

#[test]
fn a_last_slash_is_served_without_a_redirect() {
    let server = Folder::sample().serve();
    assert_eq!(
        server.http("POST /mcp/", &[JSON], request("ping", json!({})).to_string()).status,
        200
    );
}

#[test]
fn oauth_probes_get_404_in_json() {
    let server = Folder::sample().serve();
    for line in [
        "GET /.well-known/oauth-authorization-server",
        "GET /.well-known/oauth-protected-resource/mcp",
        "POST /register",
    ] {
        server.http(line, &[], "").assert_error(404, -32600, &["/mcp"]);
    }
}

#[test]
fn initialize_works_after_discover_and_with_a_newer_version() {
    let server = Folder::sample().serve();
    assert_eq!(server.send_stateless("server/discover", json!({})).reply().status, 200);
    for version in ["2026-07-28", "2099-01-01"] {
        let header = format!("MCP-Protocol-Version: {version}");
        let reply = server
            .post_with(&[&header], request("initialize", json!({ "protocolVersion": version })));
        assert_eq!(reply.json()["result"]["protocolVersion"], "2025-11-25");
    }
}

#[test]
fn respelled_uris_are_the_same_resource_and_are_echoed() {
    let server = Folder::sample().serve();
    for uri in ["mcp://customers/", "MCP://customers", "mcp://Customers"] {
        let reply = server.read(uri);
        assert_eq!(reply["result"]["contents"][0]["uri"], uri);
        assert_eq!(contents(&reply), server.folder.json("customers.json"));
    }
}

#[test]
fn stateless_lists_and_reads_have_cache_fields() {
    let server = Folder::sample().serve();
    for method in [
        "server/discover",
        "resources/list",
        "resources/templates/list",
        "tools/list",
        "prompts/list",
        "resources/read",
    ] {
        let result = &server
            .send_stateless(method, json!({ "uri": "mcp://products" }))
            .reply()
            .json()["result"];
        assert_eq!(
            json!([result["resultType"], result["ttlMs"], result["cacheScope"]]),
            json!(["complete", 0, "private"]),
            "{method}"
        );
    }
}

#[test]
fn tool_schemas_are_plain() {
    fn check(schema: &Value) {
        let plain = [
            "type",
            "description",
            "properties",
            "required",
            "items",
            "enum",
            "minimum",
            "maximum",
            "maxItems",
        ];
        assert!(
            schema.as_object().unwrap().keys().all(|key| plain.contains(&key.as_str())),
            "{schema}"
        );
        match schema["type"].as_str().unwrap() {
            "object" => schema["properties"].as_object().unwrap().values().for_each(check),
            "array" => check(&schema["items"]),
            _ => {}
        }
    }
    let tools = Folder::sample().serve().call("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(
        pluck(&tools, "name"),
        json!(["describe_data", "query_records", "aggregate_records"])
    );
    for tool in tools.as_array().unwrap() {
        assert_eq!(
            (&tool["inputSchema"]["type"], &tool["annotations"]["readOnlyHint"]),
            (&json!("object"), &json!(true))
        );
        check(&tool["inputSchema"]);
    }
}

#[test]
fn loosely_typed_arguments_are_accepted() {
    let server = Folder::sample().serve();
    let arguments = json!({
        "table": "products", "limit": "2", "offset": null, "search": "", "sort": "price", "descending": "True",
        "fields": "[\"id\"]", "where": { "field": "inStock", "op": "", "value": true, "values": [] },
    });
    assert_eq!(
        server.tool("query_records", arguments)["records"],
        json!([{ "id": 1 }, { "id": 7 }])
    );
}

#[test]
fn a_host_that_never_reads_resources_gets_the_same_data() {
    let server = Folder::sample().serve();
    assert_eq!(
        server.tool("query_records", json!({ "table": "customers" }))["records"],
        contents(&server.read("mcp://customers"))
    );
}

#[test]
fn stdin_survives_marks_blanks_and_bad_lines_and_stdout_has_only_messages() {
    let folder = Folder::with(&[("broken.json", "{"), ("notes.txt", "")]);
    let mut server = Stdio::start(&folder);
    let ping = request("ping", json!({}));
    assert_eq!(
        server.send("\u{feff}\r").send("").send(format!("\u{feff}{ping}\r")).receive()["result"],
        json!({})
    );
    assert_error(&server.send("hello").receive(), -32700, &["not JSON"]);
    assert_eq!(server.send(ping).receive()["result"], json!({}));
    server.finish();
}

#[test]
fn an_absolute_path_works_from_any_folder() {
    let elsewhere = Folder::with(&[("mine.json", "[]")]);
    let server = Folder::sample().serve_with(command(&[elsewhere.path("data").to_str().unwrap()]));
    assert_eq!(server.uris(), json!(["mcp://mine"]));
}

#[test]
fn powershell_gets_hints() {
    let server = Folder::sample().serve();
    let legacy_code_page = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"resources/read\",\"params\":{\"country\":\"Espa\xf1a\"}}";
    server.http("POST /mcp", &[JSON], legacy_code_page).assert_error(
        400,
        -32700,
        &["charset=utf-8"],
    );
    let flattened = json!({ "table": "customers", "where": "System.Collections.Hashtable" });
    assert_mentions(server.tool_error("query_records", flattened), &["-Depth 10"]);
    let meant = json!({ "table": "customers", "search": "System.Collections.Hashtable" });
    assert_eq!(server.tool("query_records", meant)["total"], 0);
}
