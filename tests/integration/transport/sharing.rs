//! The token, and the trace of other clients' messages.

use crate::support::*;

const TOKEN: &str = "s3cr3t-for-the-class";
const BEARER: &str = "Authorization: Bearer s3cr3t-for-the-class";

fn guarded(folder: Folder) -> Server {
    let mut command = command(&[]);
    command.env("MCP_AULA_TOKEN", TOKEN).env("RUST_LOG", "trace");
    folder.serve_with(command)
}

#[test]
fn everything_that_shows_data_needs_the_token() {
    let server = guarded(Folder::with(&[("marks.json", "[private")]));
    let ping = request("ping", json!({})).to_string();
    let longer = format!("{BEARER}x");
    for wrong in [
        &[][..],
        &["Authorization: Bearer"],
        &[&BEARER[..30]],
        &[&longer],
        &[&BEARER.replace("Bearer", "Basic")],
    ] {
        for line in ["POST /mcp", "GET /mcp", "GET /trace"] {
            let reply = server.http(line, &[&[JSON], wrong].concat(), &ping);
            reply.assert_error(401, -32600, &["Bearer", "MCP_AULA_TOKEN"]);
            let has_token = wrong.iter().any(|header| header.contains("Bearer "));
            let challenge = if has_token { r#"Bearer error="invalid_token""# } else { "Bearer" };
            assert_eq!(reply.header("WWW-Authenticate"), Some(challenge));
        }
    }
    assert_eq!(server.post_with(&[&BEARER.replace("Bearer", "bearer")], &ping).status, 200);
    assert_eq!(server.http("OPTIONS /mcp", &[], "").status, 204);
    let remote = server.http("GET /trace", &["Host: 192.0.2.7"], "");
    assert_eq!(remote.status, 401, "this is what makes a student's explorer ask");
    assert_eq!(
        (&server.health()["status"], server.health().get("problems")),
        (&json!("degraded"), None)
    );
    assert_mentions(server.http("GET /health", &[BEARER], "").body, &["marks.json"]);
}

#[test]
fn a_host_that_tries_oauth_is_told_to_send_the_token() {
    let reply = guarded(Folder::sample()).http("POST /register", &[JSON], "{}");
    reply.assert_error(404, -32600, &["OAuth", "Authorization: Bearer", "settings"]);
}

#[test]
fn secrets_reach_neither_the_log_nor_the_trace() {
    let users = json!([{ "name": "visible-name", "Password": "hidden-1" }, { "api_key": format!("hidden-2{}", "ñ".repeat(20_000)) }]);
    let server = guarded(Folder::with(&[("users.json", &users.to_string())]));
    let headers = [BEARER, VERSION, "Cookie: hidden-3", "X-Api-Key: hidden-4"];
    server.post_with(&headers, request("resources/read", json!({ "uri": "mcp://users", "accessToken": ["hidden-5", { "a": "]hidden-6" }], "after": "visible-key" })));
    server.post_with(&headers, r#"{"client_secret" : "hidden-7"#);
    server.post_with(&headers, json!({ "jsonrpc": "2.0", "id": TOKEN, "method": TOKEN }));
    server.http(&format!("GET /{TOKEN}?token={TOKEN}"), &[&format!("User-Agent: {TOKEN}")], "");
    let trace = server.http("GET /trace", &[BEARER], "").body;
    for text in [trace, server.wait_for_log("target=/trace")] {
        assert_mentions(&text, &["visible-name", "visible-key", "***"]);
        assert!(!text.contains("hidden-") && !text.contains(TOKEN), "{text}");
    }
}

#[test]
fn a_token_that_no_client_could_send_is_an_error() {
    let output = command(&["--check"]).env("MCP_AULA_TOKEN", "contraseña 1").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1)
            && message.contains("MCP_AULA_TOKEN")
            && !message.contains("contraseña")
    );
}

#[test]
fn listening_beyond_loopback_says_what_is_exposed() {
    let server = Folder::with(&[]).serve_with(command(&["--host", "0.0.0.0"]));
    assert_mentions(
        server.wait_for_log("Listening"),
        &["every network", "anyone there can read all the data", "MCP_AULA_TOKEN"],
    );
    assert_eq!(server.health()["status"], "healthy");
    assert!(!Folder::with(&[]).serve().wait_for_log("Listening").contains("anyone"));
}

#[test]
fn the_trace_shows_exchanges_and_notifications_but_not_the_page() {
    let server = Folder::with(&[]).serve();
    let session = server.initialize().header("Mcp-Session-Id").unwrap().to_owned();
    let mut stream = server.stream(&[&format!("Mcp-Session-Id: {session}"), "User-Agent: editor"]);
    server.http("GET /", &["Accept: text/html"], "");
    server.http("GET /trace", &[], "");
    server.post_with(&["X-Explorer-Background: 1"], request("resources/list", json!({})));
    server.folder.write("a.json", "[]");
    stream.event();

    let trace = server.http("GET /trace", &[], "");
    let entries = &trace.json()["entries"];
    assert_eq!(
        pluck(entries, "method"),
        json!(["initialize", "GET", "notifications/resources/list_changed"])
    );
    assert_eq!(
        json!([entries[0]["status"], entries[2]["agent"], entries[2]["session"]]),
        json!([200, "editor", entries[0]["session"]])
    );
    assert_mentions(&entries[2]["sent"]["text"], &["list_changed"]);
    assert!(!trace.body.contains(&session));
    assert_eq!(
        pluck(&server.http("GET /trace?after=2", &[], "").json()["entries"], "number"),
        json!([3])
    );
}

#[test]
fn the_trace_is_for_this_machine_alone() {
    let server = Folder::with(&[]).serve();
    for header in [
        "X-Forwarded-For: 127.0.0.1",
        "Forwarded: for=127.0.0.1",
        "Via: 1.1 proxy",
        "Host: 192.0.2.7",
    ] {
        server.http("GET /trace", &[header], "").assert_error(403, -32600, &["own machine"]);
    }
    assert_eq!(
        server
            .http("GET /trace", &["Origin: http://localhost:3000"], "")
            .header("Access-Control-Allow-Origin"),
        None
    );
}

/// Elsewhere, listening beyond the loopback makes a firewall ask. `make macos` runs the other case.
#[test]
#[cfg(target_os = "linux")]
fn a_shared_server_says_once_if_it_has_no_deadlines() {
    let server = Folder::with(&[]).serve_with(command(&["--host", "0.0.0.0"]));
    let warnings = server.wait_for_log("Listening").matches("no timeouts").count();
    assert_eq!(warnings, usize::from(!has_deadlines()));
    let (code, output) = run(&server.folder, &["--port", &server.port.to_string()]);
    assert_eq!(code, 1);
    assert_mentions(output, &["in use"]);
}
