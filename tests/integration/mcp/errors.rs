//! Each error's code and status, and that its message names the cause and the fix.

use crate::support::*;

#[test]
fn messages_that_are_not_requests() {
    let server = Folder::sample().serve();
    for (body, code, id, word) in [
        ("", -32700, json!(null), "line 1"),
        ("{\n  \"jsonrpc\": \"2.0\",\n}", -32700, json!(null), "line 3 column 1"),
        ("'{jsonrpc:2.0}'", -32700, json!(null), "shell"),
        ("[1,", -32700, json!(null), "not JSON"),
        ("42", -32600, json!(null), "not an object"),
        (r#"{"id":7,"method":"ping"}"#, -32600, json!(7), "\"2.0\""),
        (r#"{"jsonrpc":2.0,"id":7,"method":"ping"}"#, -32600, json!(7), "\"2.0\""),
        (r#"{"jsonrpc":"2.0","id":"a"}"#, -32600, json!("a"), "\"method\""),
        (r#"{"jsonrpc":"2.0","id":1,"method":5}"#, -32600, json!(1), "\"method\""),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, json!(null), "\"id\""),
        (r#"{"jsonrpc":"2.0","id":[1],"method":"ping"}"#, -32600, json!(null), "\"id\""),
        (r#"{"jsonrpc":"2.0","id":1,"id":2,"method":"ping"}"#, -32600, json!(null), "repeated"),
    ] {
        let reply = server.post(body);
        reply.assert_error(400, code, &[word]);
        assert_eq!(reply.json().get("id"), Some(&id), "{body}");
    }
}

#[test]
fn requests_that_cannot_be_met() {
    let server = Folder::sample().serve();
    server.initialize();
    for (method, params, code, words) in [
        ("resources/raed", json!({}), -32601, ["'resources/raed'", "resources/read"]),
        ("resources/read", json!({}), -32602, ["params.uri", "string"]),
        ("resources/read", json!({ "uri": 5 }), -32602, ["params.uri", "string"]),
        ("resources/read", json!(["mcp://customers"]), -32602, ["params", "object"]),
        (
            "resources/read",
            json!({ "uri": "mcp://clients" }),
            -32002,
            ["'mcp://clients'", "mcp://customers, mcp://products"],
        ),
        (
            "resources/read",
            json!({ "uri": "mcp://..%2Flog" }),
            -32002,
            ["Unknown", "mcp://customers"],
        ),
        (
            "resources/read",
            json!({ "uri": "mcp://_catalog" }),
            -32002,
            ["Unknown", "mcp://customers"],
        ),
        (
            "resources/read",
            json!({ "uri": "file:///data/customers.json" }),
            -32002,
            ["Unknown", "mcp://customers"],
        ),
        ("resources/list", json!({ "cursor": "2" }), -32602, ["cursor", "one page"]),
        ("initialize", json!({ "protocolVersion": 1 }), -32602, ["protocolVersion", "string"]),
        ("tools/call", json!({ "name": "query" }), -32602, ["'query'", "query_records"]),
        (
            "tools/call",
            json!({ "name": "describe_data", "arguments": 1 }),
            -32602,
            ["arguments", "object"],
        ),
        ("prompts/get", json!({ "name": "nope" }), -32602, ["'nope'", "explore_table"]),
        ("prompts/get", json!({ "name": "explore_table" }), -32602, ["Missing", "'table'"]),
    ] {
        server.post(request(method, params)).assert_error(200, code, &words);
    }
}

#[test]
fn a_file_that_never_loaded_is_an_error_that_says_where() {
    let server = Folder::with(&[("db.json", "[\n{\"a\": 1},\n]")]).serve();
    let place = ["db.json, line 2, column 9", "trailing comma"];
    server
        .post_with(&[VERSION], request("resources/read", json!({ "uri": "mcp://db" })))
        .assert_error(200, -32603, &place);
    assert_error(&server.read("mcp://db.posts"), -32603, &place);
    assert_mentions(server.tool_error("query_records", json!({ "table": "db" })), &place);
}

#[test]
fn ids_return_as_they_were_sent() {
    let server = Folder::sample().serve();
    for id in ["0", "-1", "1.50", "1e3", "123456789012345678901234567890", r#""""#, r#""\u00f1""#] {
        let reply = server.post(format!(r#"{{"jsonrpc":"2.0","id": {id} ,"method":"ping"}}"#));
        assert_eq!(reply.body, format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#));
    }
}
