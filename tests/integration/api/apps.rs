//! A tool's page, as the server declares it and as `--verify` checks it.

use crate::support::*;

const MIME_TYPE: &str = "text/html;profile=mcp-app";

#[test]
fn every_client_is_told_of_a_page_under_both_keys() {
    let server = Folder::sample().serve();
    let has_apps =
        json!({ "extensions": { "io.modelcontextprotocol/ui": { "mimeTypes": [MIME_TYPE] } } });
    let uri = "ui://aggregate_records";
    for capabilities in [json!({}), has_apps.clone()] {
        let hello = server.post(request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities }),
        ));
        assert_eq!(hello.json()["result"]["capabilities"]["extensions"], has_apps["extensions"]);
        let session = format!("Mcp-Session-Id: {}", hello.header("Mcp-Session-Id").unwrap());
        let mut newest = stateless("tools/list", json!({}));
        newest["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
        for reply in [
            server.post_with(&[&session], request("tools/list", json!({}))),
            server.post_with(
                &["Mcp-Session-Id: from-before-a-restart"],
                request("tools/list", json!({})),
            ),
            server
                .post_with(&["MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/list"], newest),
        ] {
            assert_eq!(
                reply.json()["result"]["tools"][2]["_meta"],
                json!({ "ui": { "resourceUri": uri }, "ui/resourceUri": uri })
            );
        }
    }
    assert_eq!(server.uris(), json!(["mcp://customers", "mcp://products"]));
    let page = &server.read("ui://aggregate_records")["result"]["contents"][0];
    assert_eq!(page["mimeType"], MIME_TYPE);
    let html = page["text"].as_str().unwrap();
    assert!(html.starts_with("<!doctype html>") && html.contains("ui/initialize"));
    assert!(!html.contains("\nimport "), "a host loads no other file");
}

#[test]
fn a_page_needs_the_scopes_of_its_tool() {
    let mut server = mcp_aula::Server::new("Test");
    server.authenticate(|_| Some(mcp_aula::User::new("leo")));
    server.tool("pay", "", |_, _| Ok(())).app("<p>Salaries").needs_scope("staff");
    assert_mentions(
        mcp_aula::Client::in_memory(server).token("t").read("ui://pay").unwrap_err(),
        &["staff"],
    );
}

#[cfg(feature = "classroom")]
#[test]
fn verify_reads_each_page_and_checks_its_type() {
    for (uri, mime_type, words) in [
        ("ui://a", MIME_TYPE, "ok       resources/read ui://a (t)"),
        ("ui://a", "text/html", "only if contents[0].mimeType"),
        ("ui://b", MIME_TYPE, "Register a resource"),
        ("https://a", MIME_TYPE, "must begin with ui://"),
    ] {
        let url = mock(move |request| match request["method"].as_str() {
            Some("initialize") => {
                let info = json!({ "name": "a", "version": "1" });
                result(
                    request,
                    json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": info }),
                )
            }
            Some("tools/list") => {
                let tool = json!({ "name": "t", "inputSchema": { "type": "object" }, "_meta": { "ui": { "resourceUri": uri } } });
                result(request, json!({ "tools": [tool] }))
            }
            _ if request["params"]["uri"] == "ui://a" => result(
                request,
                json!({ "contents": [{ "uri": uri, "mimeType": mime_type, "text": "" }] }),
            ),
            _ => error(request, -32602),
        });
        assert_mentions(run(&Folder::empty(), &["--verify", &url]).1, &[words]);
    }
}
