//! Users, scopes and routes, and every way round a scope that we could think of.

use crate::support::*;

const BOSS: &str = "Authorization: Bearer boss-key";
const CLERK: &str = "Authorization: Bearer clerk-key";

fn folder() -> Folder {
    Folder::with(&[
        ("salaries.json", r#"{"data":[{"id":1,"pay":"CLASSIFIED"}]}"#),
        ("db.json", r#"{"staff":[{"id":1}],"bonuses":[{"id":1,"parts":[{"pay":"CLASSIFIED"}]}]}"#),
        ("logins.json", r#"[{"id":1,"hash":"HIDDEN"}]"#),
    ])
}

fn office() -> Server {
    let mut program = example("office", &[]);
    program.env("OFFICE_USERS", "1").env("RUST_LOG", "info");
    folder().serve_with(program)
}

fn tool(name: &str, arguments: Value) -> Value {
    request("tools/call", json!({ "name": name, "arguments": arguments }))
}

fn read(uri: &str) -> Value {
    request("resources/read", json!({ "uri": uri }))
}

fn complete(reference: Value, name: &str, chosen: Value) -> Value {
    request(
        "completion/complete",
        json!({ "ref": reference, "argument": { "name": name, "value": "" }, "context": { "arguments": chosen } }),
    )
}

/// Each shows the boss something classified.
fn ways_in() -> Vec<Value> {
    let uris = "mcp://salaries mcp://SALARIES/1 mcp://salaries?id=1 mcp://salaries.data mcp://db mcp://db.bonuses \
                mcp://db.Bonuses.0.parts office://pay/ana";
    let filter = json!({ "type": "ref/resource", "uri": "mcp://{table}{?field,value}" });
    let others = [
        tool("query_records", json!({ "table": "salaries" })),
        tool(
            "query_records",
            json!({ "table": "db.staff", "join": [{ "table": "db.bonuses", "on": "id" }] }),
        ),
        tool("aggregate_records", json!({ "table": "salaries.data", "groupBy": "pay" })),
        tool("describe_data", json!({ "table": "salaries" })),
        tool("describe_data", json!({ "table": "db" })),
        tool("careless", json!({})),
        request("prompts/get", json!({ "name": "review" })),
        request(
            "prompts/get",
            json!({ "name": "explore_table", "arguments": { "table": "salaries" } }),
        ),
        complete(filter, "value", json!({ "table": "salaries", "field": "pay" })),
        complete(json!({ "type": "ref/prompt", "name": "review" }), "name", json!({})),
        complete(
            json!({ "type": "ref/resource", "uri": "office://pay/{name}" }),
            "name",
            json!({}),
        ),
    ];
    uris.split_whitespace().map(read).chain(others).collect()
}

#[test]
fn refusals_have_their_challenges() {
    let server = office();
    let metadata = r#"resource_metadata="http://localhost/.well-known/oauth-protected-resource""#;
    for (headers, status, challenge) in [
        (&[VERSION][..], 401, format!("Bearer {metadata}")),
        (
            &[VERSION, "Authorization: Bearer guess"],
            401,
            format!(r#"Bearer error="invalid_token", {metadata}"#),
        ),
        (
            &[VERSION, CLERK],
            403,
            format!(r#"Bearer error="insufficient_scope", scope="pay", {metadata}"#),
        ),
    ] {
        let reply = server.post_with(headers, tool("raise", json!({})));
        assert_eq!((reply.status, reply.header("WWW-Authenticate")), (status, Some(&*challenge)));
    }
    assert_eq!(server.http("GET /sse", &[], "").status, 401);
}

#[test]
fn no_request_and_no_batch_gets_round_a_scope() {
    let server = office();
    for message in ways_in() {
        assert_mentions(server.post_with(&[VERSION, BOSS], &message).body, &["CLASSIFIED"]);
        server.post_with(&[VERSION, CLERK], &message).assert_error(403, 403, &["pay"]);
    }
    let batch = server.post_with(&[CLERK, "Mcp-Session-Id: any"], json!(ways_in())).json();
    assert_eq!(pluck(&pluck(&batch, "error"), "code"), json!(vec![403; ways_in().len()]));
    // Whether a path exists behind the scope does not show either.
    assert_eq!(server.post_with(&[VERSION, CLERK], read("mcp://db.bonuses.9")).status, 403);
    assert_eq!(
        contents(&server.post_with(&[VERSION, CLERK], read("mcp://db.staff")).json()),
        json!([{ "id": 1 }])
    );
}

#[test]
fn lists_and_errors_name_only_what_the_user_may_read() {
    let server = office();
    for message in [
        request("resources/list", json!({})),
        tool("describe_data", json!({})),
        tool("query_records", json!({ "table": "nope" })),
        read("mcp://nope"),
        request(
            "prompts/get",
            json!({ "name": "answer_question", "arguments": { "question": "?" } }),
        ),
        complete(json!({ "type": "ref/prompt", "name": "explore_table" }), "table", json!({})),
    ] {
        let [boss, clerk] =
            [BOSS, CLERK].map(|user| server.post_with(&[VERSION, user], &message).body);
        assert!(boss.contains("salaries") && !boss.contains("logins"), "{boss}");
        assert!(
            !["salaries", "bonuses", "logins"].iter().any(|name| clerk.contains(name)),
            "{clerk}"
        );
    }
    assert_error(
        &server.post_with(&[VERSION, BOSS], read("mcp://logins")).json(),
        -32002,
        &["Unknown"],
    );
    assert_mentions(
        server.post_with(&[VERSION, CLERK], tool("count_logins", json!({}))).body,
        &[r#""text":"1""#],
    );
}

#[test]
fn a_broken_file_is_not_quoted_to_who_may_not_read_it() {
    let server = office();
    server.folder.write("db.json", r#"{"staff":[],"bonuses":[{"CLASSIFIED":1,"CLASSIFIED":2}]}"#);
    eventually("it is broken", || server.health()["status"] == "degraded");
    assert_mentions(server.http("GET /health", &[BOSS], "").body, &["CLASSIFIED"]);
    let others = [
        read("mcp://db.staff"),
        tool("describe_data", json!({})),
        tool("query_records", json!({ "table": "db.staff" })),
    ];
    let replies = others.map(|message| server.post_with(&[VERSION, CLERK], message));
    for reply in replies
        .iter()
        .chain([&server.http("GET /health", &[CLERK], ""), &server.http("GET /health", &[], "")])
    {
        assert!(reply.status == 200 && !reply.body.contains("CLASSIFIED"), "{}", reply.body);
    }
}

#[test]
fn subscriptions_need_the_scope_and_a_session_is_its_users_alone() {
    let server = office();
    let subscribe = |user, uri| {
        server
            .post_with(
                &[user, "Mcp-Session-Id: s"],
                request("resources/subscribe", json!({ "uri": uri })),
            )
            .status
    };
    for uri in ["mcp://salaries", "mcp://db.bonuses", "office://pay/ana"] {
        assert_eq!((subscribe(CLERK, uri), subscribe(BOSS, uri)), (403, 200));
        let listen = stateless(
            "subscriptions/listen",
            json!({ "notifications": { "resourceSubscriptions": [uri] } }),
        );
        assert_eq!(
            server
                .post_with(
                    &[
                        CLERK,
                        "MCP-Protocol-Version: 2026-07-28",
                        "Mcp-Method: subscriptions/listen"
                    ],
                    listen
                )
                .status,
            403
        );
    }
    let weak = "Authorization: Bearer boss-weak-key";
    let mut streams = [CLERK, weak].map(|user| server.stream(&[user, "Mcp-Session-Id: s"]));
    server.folder.write("salaries.json", "[]");
    server.wait_for_log("event=changed");
    server.folder.write("new.json", "[]");
    for stream in &mut streams {
        assert_eq!(stream.event().unwrap()["method"], "notifications/resources/list_changed");
    }
}

#[test]
fn an_open_question_is_its_users_and_still_needs_the_scope() {
    let server = office();
    let ask = |user, state: &Value| {
        let mut message =
            stateless("tools/call", json!({ "name": "raise", "requestState": state }));
        message["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
            json!({ "elicitation": {} });
        message["params"]["inputResponses"] =
            if state.is_null() { json!({}) } else { json!({ "sure": { "action": "accept" } }) };
        server.post_with(
            &[
                user,
                "MCP-Protocol-Version: 2026-07-28",
                "Mcp-Method: tools/call",
                "Mcp-Name: raise",
            ],
            message,
        )
    };
    let state = ask(BOSS, &Value::Null).json()["result"]["requestState"].take();
    assert_eq!(ask(CLERK, &state).status, 403);
    assert_mentions(ask(BOSS, &state).body, &["CLASSIFIED"]);

    let initialize = request(
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": { "elicitation": {} } }),
    );
    let session = format!(
        "Mcp-Session-Id: {}",
        server.post_with(&[BOSS], initialize).header("Mcp-Session-Id").unwrap()
    );
    let mut stream = server.connect();
    stream.ask(
        "POST /mcp",
        &[JSON, BOSS, &session, "Accept: text/event-stream"],
        tool("raise", json!({})).to_string(),
    );
    let answer = json!({ "jsonrpc": "2.0", "id": stream.event().unwrap()["id"], "result": { "action": "accept" } });
    assert_eq!(server.post_with(&[CLERK, &session], &answer).status, 400);
    server.post_with(&["Authorization: Bearer boss-weak-key", &session], &answer);
    assert_error(&stream.event().unwrap(), 403, &["pay"]);
}

#[test]
fn the_trace_and_the_log_name_the_user_and_keep_their_secrets() {
    let server = office();
    server.http("POST /auth/token", &[], "password=open+sesame");
    server.post_with(&[VERSION, BOSS], read("mcp://salaries?pay=CLASSIFIED"));
    server.post_with(&[VERSION, BOSS], read("mcp://boss-key"));
    let log = server.wait_for_log("target=mcp://***");
    assert!(log.contains("user=boss") && !log.contains("boss-key"), "{log}");
    let trace = |user| server.http("GET /trace", &[user], "").body;
    assert!(
        trace(BOSS).contains("CLASSIFIED")
            && !trace(BOSS).contains("boss-key")
            && !trace(BOSS).contains("sesame")
    );
    for user in [CLERK, "Authorization: Bearer boss-weak-key"] {
        assert!(trace(user).contains("resources/read") && !trace(user).contains("CLASSIFIED"));
    }
    assert_eq!(server.http("GET /trace", &[], "").status, 401);
}

#[test]
fn a_user_has_a_rate_limit_of_their_own() {
    let server = office();
    let status = |user| server.post_with(&[VERSION, user], tool("whoami", json!({}))).status;
    eventually("the intern is refused", || status("Authorization: Bearer intern-key") == 429);
    assert_eq!((status(CLERK), status(CLERK)), (200, 200));
}

#[test]
fn routes_stand_behind_the_same_guards() {
    let server = office();
    for body in ["password=open+sesame", r#"{"password":"open sesame"}"#] {
        assert_eq!(
            server.http("POST /auth/token", &[], body).json(),
            json!({ "issued": "boss-key" })
        );
    }
    for (line, headers, body, status) in [
        ("POST /auth/token", &[][..], "password=guess".to_owned(), 401),
        ("POST /auth/token", &[], String::new(), 400),
        ("POST /auth/token", &["Host: other.example"], String::new(), 403),
        ("POST /auth/token", &["Origin: https://other.example"], String::new(), 403),
        ("POST /auth/token", &[], " ".repeat(2 << 20), 413),
        ("GET /auth/token", &[], String::new(), 405),
        ("OPTIONS /auth/token", &[], String::new(), 204),
        ("GET /broken", &[], String::new(), 500),
        ("GET /payroll", &[], String::new(), 401),
        ("GET /payroll", &[CLERK], String::new(), 403),
        ("GET /payroll", &[BOSS], String::new(), 200),
        ("GET /careless", &[], String::new(), 403),
    ] {
        assert_eq!(server.http(line, headers, body).status, status, "{line} {headers:?}");
    }
}

#[test]
fn on_stdio_the_token_comes_from_the_environment() {
    for (token, is_allowed) in [("boss-key", true), ("clerk-key", false), ("", false)] {
        let mut program = example("office", &["--stdio"]);
        program.env("OFFICE_USERS", "1").env("MCP_AULA_TOKEN", token);
        let folder = folder();
        let mut server = Stdio::start_with(&folder, program);
        let reply =
            server.send(stateless("resources/read", json!({ "uri": "mcp://salaries" }))).receive();
        assert_eq!(reply["result"].is_object(), is_allowed, "{reply}");
        server.finish();
    }
}

#[test]
fn the_explorers_own_routes_keep_to_the_scopes() {
    let server = office();
    let get =
        |path: &str, headers: &[&str]| server.http(&format!("GET /explorer/{path}"), headers, "");
    for path in ["records?table=salaries", "records?table=db.bonuses", "fields?table=salaries"] {
        assert_mentions(get(path, &[BOSS]).body, &["CLASSIFIED"]);
        assert_eq!([get(path, &[CLERK]).status, get(path, &[]).status], [403, 401], "{path}");
    }
    assert!(!get("fields?table=db", &[CLERK]).body.contains("CLASSIFIED"));
    assert_mentions(get("records?table=logins", &[BOSS]).body, &["Unknown table"]);

    let about = |user| get("about", &[user]).body;
    assert!(about(BOSS).contains("/payroll") && !about(CLERK).contains("/payroll"));
    let (for_boss, for_clerk) = (about(BOSS), about(CLERK));
    server.folder.write("salaries.json", "[]");
    eventually("the boss sees the change", || about(BOSS) != for_boss);
    assert_eq!(about(CLERK), for_clerk);
}
