//! `--verify`, on our own servers and on servers that have one beginner's mistake each.

use crate::support::*;

fn verify(url: &str, more: &[&str]) -> (i32, String) {
    run(&Folder::empty(), &[&["--verify", url], more].concat())
}

/// A small server that is right, as a status and a body.
fn right(request: &Value) -> (u16, Value) {
    let reply = |key: &str, value| json!({ "jsonrpc": "2.0", "id": request["id"], key: value });
    let error = |code| reply("error", json!({ "code": code, "message": "No" }));
    let result = match request["method"].as_str() {
        _ if request.is_null() => return (405, Value::Null),
        None => return (400, error(if request.is_string() { -32700 } else { -32600 })),
        _ if request["id"].is_null() => return (202, Value::Null),
        Some("initialize") => {
            json!({ "protocolVersion": "2025-11-25", "capabilities": { "resources": {}, "tools": {} }, "serverInfo": { "name": "a", "version": "1" } })
        }
        Some("ping") => json!({}),
        Some("resources/list") => json!({ "resources": [{ "uri": "a://b", "name": "b" }] }),
        Some("resources/read") if request["params"]["uri"] == "a://b" => {
            json!({ "contents": [{ "uri": "a://b", "text": "[]" }] })
        }
        Some("resources/read") => return (200, error(-32002)),
        Some("tools/list") => {
            json!({ "tools": [{ "name": "t", "description": "A tool", "inputSchema": { "type": "object", "properties": {} } }] })
        }
        Some("tools/call") if request["params"]["name"] == "t" => {
            json!({ "content": "a tool was called" })
        }
        Some("tools/call") => return (200, error(-32602)),
        _ => return (200, error(-32601)),
    };
    (200, reply("result", result))
}

/// The right server, with one edit to the text of its responses.
fn but(from: &'static str, to: &'static str) -> String {
    mock(move |request| {
        let (status, body) = right(request);
        let body = if body.is_null() { String::new() } else { body.to_string().replace(from, to) };
        http(status, &body).replacen(from, to, usize::from(from.starts_with(char::is_uppercase)))
    })
}

#[test]
fn our_servers_pass_and_no_tool_is_called_unless_asked() {
    let server = Folder::sample().serve();
    let (code, report) = verify(&server.url(), &[]);
    assert_eq!((code, report.contains("Failed: 0. Advice: 0")), (0, true), "{report}");
    let log = server.wait_for_log("method=DELETE");
    assert!(
        log.lines()
            .filter(|line| line.contains("tools/call"))
            .all(|line| line.contains("no_such_tool"))
    );
    assert_mentions(report, &["again in revision 2026-07-28", "resources/read mcp://{table}/{id}"]);
    assert_mentions(
        verify(&server.url(), &["--call", r#"describe_data={"table":"products"}"#]).1,
        &["ok       tools/call describe_data"],
    );
    assert_eq!(verify(&but("-", "-"), &[]).0, 0);
    assert_mentions(verify(&but("-", "-"), &["--call", "t"]).1, &["result.content must be a list"]);
}

#[test]
fn each_mistake_fails_with_what_was_sent_and_what_to_change() {
    let when = |method: &'static str, response: fn(&Value) -> String| {
        mock(move |request| match right(request) {
            _ if request["method"] == method || request == method => response(request),
            (status, body) => http(status, body.to_string().trim_start_matches("null")),
        })
    };
    for (url, words) in [
        (but(r#""jsonrpc":"2.0","#, ""), r#"Add "jsonrpc":"2.0""#),
        (but(r#""id":0"#, r#""id":"0""#), "Repeat the request's id"),
        (but(r#""result""#, r#""error":null,"result""#), "leave the other out"),
        (but(r#""result""#, r#""metadata":{},"result""#), "Move them inside"),
        (but("serverInfo", "ServerInfo"), "spell ServerInfo as serverInfo"),
        (but("2025-11-25", "1.0"), "protocolVersion must be one of"),
        (but(r#""resources":{},"#, ""), r#"Declare "resources":{}"#),
        (but(r#""resources":{}"#, r#""resources":true"#), "must be an object"),
        (but(r#""name":"b""#, r#""name":"b","description":null"#), "refuse null"),
        (but(r#""text":"[]""#, r#""text":[]"#), "Turn the data into JSON text"),
        (but(r#"{"properties":{},"type":"object"}"#, "{}"), "Add result.tools[0].inputSchema.type"),
        (but(r#"{"resources":["#, r#"{"nextCursor":"1","resources":["#), "last page"),
        (but("jsonrpc", "jsonRpc"), "JsonPropertyName"),
        (
            but(r#""version":"1""#, r#""version":"1","title":null"#),
            "result.serverInfo.title is null",
        ),
        (but(r#""text":"[]""#, r#""blob":"data:,x""#), "must be bytes in base64"),
        (but(r#""result":{}"#, r#""result":{"pong":true}"#), "must be the empty object"),
        (but(r#""properties":{}"#, r#""properties":{"n":{"type":"int"}}"#), r#"but it is "int""#),
        (when("tools/call", |request| error(request, -32601)), "Add the method tools/call"),
        (
            when("ping", |request| {
                if request["params"].is_null() { http(500, "") } else { result(request, json!({})) }
            }),
            "with no params",
        ),
        (when("ping", |_| http(200, &"[".repeat(100_000))), "127 levels"),
        (
            when("server/discover", |request| {
                result(request, json!({ "supportedVersions": ["2026-07-28"], "capabilities": {} }))
            }),
            "Add result.resultType",
        ),
        (but("-32601", r#""-32601""#), "error.code must be a whole number"),
        (
            but("Content-Type: application/json", "Content-Type: text/plain"),
            "Content-Type: application/json",
        ),
        (
            but("Content-Type: application/json", "Content-Type: application/json-rpc"),
            "any other type",
        ),
        (
            but(r#""properties":{}"#, r##""properties":{"a":{"$ref":"#/$defs/A"}}"##),
            "leads nowhere",
        ),
        (
            but(r#""properties":{}"#, r#""properties":{"a":{"type":"number","x-mcp-header":"A"}}"#),
            "x-mcp-header",
        ),
        (when("resources/read", |request| error(request, -32603)), "reading any resource"),
        (when("server/discover", |_| http(500, "")), "begin with this request"),
        (but("HTTP/1.1 405", "HTTP/1.1 404"), "Answer 405"),
        (when("initialize", |_| http(202, "")), "even when the id is 0"),
        (
            when("notifications/initialized", |request| error(request, -32601)),
            "HTTP 202 and no body",
        ),
        (when("ping", |request| error(request, -32601)), "Add the method ping"),
        (when("resources/read", |request| error(request, -32002)), "must give a result"),
        (when("no/such-method", |_| http(500, "<h1>Oops</h1>")), "also for an error"),
        (when(r#"{"jsonrpc":"#, |_| String::new()), "look for a crash"),
    ] {
        let (code, report) = verify(&url, &[]);
        assert_eq!(code, 1, "{words}: {report}");
        assert_mentions(report, &["FAIL", "sent:", "got:", words]);
    }
}

#[test]
fn what_the_specification_only_recommends_is_advice() {
    for (url, words) in [
        (but(r#""type":"object""#, r#""type":"object","required":["n"]"#), "requires 'n'"),
        (but("A tool", ""), "Describe 't'"),
        (but(r#""name":"t""#, r#""name":"a.b""#), "would refuse it: Claude"),
        (
            but(r#""properties":{}"#, r#""properties":{"año":{}}"#),
            "Claude refuses the argument 'año'",
        ),
        (but(r#""properties":{}"#, r#""properties":{"a":{"type":"array"}}"#), "VS Code refuses"),
        (but(r#""properties":{}"#, r#""properties":{"a":{"enum":["x"]}}"#), "Gemini refuses"),
        (but(r#""properties":{}"#, r#""anyOf":[{}]"#), "Claude refuses anyOf"),
        (but(r#""properties":{}"#, r#""properties":{},"not":false"#), "OpenAI refuses not"),
        (but(r#""properties":{}"#, r#""properties":{},"enum":[{}]"#), "OpenAI refuses enum"),
        (but(r#""properties":{}"#, r#""properties":{},"const":{}"#), "OpenAI refuses const"),
        (but(r#""properties":{}"#, r#""city":{"type":"string"}"#), "no model sees 'city'"),
    ] {
        let (code, report) = verify(&url, &[]);
        assert_eq!((code, verify(&url, &["--strict"]).0), (0, 1), "{report}");
        assert_mentions(report, &[words]);
    }
}

#[test]
fn what_no_client_minds_passes_even_when_strict() {
    for (url, words) in [(but("-32002", "-32000"), "-32002"), (but("-32700", "-1"), "-32700")] {
        let (code, report) = verify(&url, &["--strict"]);
        assert_eq!(code, 0, "{report}");
        assert_mentions(report, &["note", words, "Not checked:"]);
    }
}

/// The right server, but for the methods to which `respond` gives a response.
fn except(mut respond: impl FnMut(&Value, &str) -> Option<String> + Send + 'static) -> String {
    mock_with_head(move |request, head| {
        let (status, body) = right(request);
        respond(request, head).unwrap_or(http(status, body.to_string().trim_start_matches("null")))
    })
}

#[test]
fn every_resource_and_prompt_is_tried() {
    let sixth = except(|request, _| match request["method"].as_str()? {
        "resources/list" => {
            let all: Value =
                (1..=9).map(|n| json!({ "uri": format!("a://{n}"), "name": "n" })).collect();
            Some(result(request, json!({ "resources": all })))
        }
        "resources/read" => {
            let text = if request["params"]["uri"] == "a://6" { json!(6) } else { json!("") };
            Some(result(request, json!({ "contents": [{ "uri": "a://", "text": text }] })))
        }
        _ => None,
    });
    assert_mentions(
        verify(&sixth, &[]).1,
        &["FAIL     resources/read a://6", "ok       resources/read of 3 more"],
    );
    for (code, exit, words) in
        [(-32603, 1, "the prompt itself broke"), (-32602, 0, "it gave -32602 'No'")]
    {
        let url = except(move |request, _| match request["method"].as_str()? {
            "initialize" => Some(http(
                200,
                &right(request).1.to_string().replace("tools", "prompts\":{},\"tools"),
            )),
            "prompts/list" => Some(result(
                request,
                json!({ "prompts": [{ "name": "p", "arguments": [{ "name": "a", "required": true }] }] }),
            )),
            "prompts/get" => Some(error(request, code)),
            _ => None,
        });
        let (found, report) = verify(&url, &[]);
        assert_eq!(found, exit, "{report}");
        assert_mentions(report, &[words]);
    }
}

#[test]
fn a_result_is_compared_with_its_output_schema() {
    let date_time = json!({ "format": "date-time" });
    for (schema, value, words) in [
        (json!({ "exclusiveMaximum": 5 }), json!(5), "FAIL"),
        (json!({ "multipleOf": 0.01 }), json!(19.99), "ok   "),
        (json!({ "maxLength": 2 }), json!("ñu"), "ok   "),
        (json!({ "minItems": 1 }), json!([]), "FAIL"),
        (
            json!({ "prefixItems": [{ "type": "string" }], "items": { "type": "integer" } }),
            json!(["a", 1.0]),
            "ok   ",
        ),
        (json!({ "prefixItems": [{ "type": "string" }] }), json!([1]), "FAIL"),
        (json!({ "uniqueItems": true }), json!([{ "a": 1 }, { "a": 1.0 }]), "FAIL"),
        (json!({ "oneOf": [{ "type": "number" }, { "type": "integer" }] }), json!(1), "FAIL"),
        (json!({ "if": { "const": 1 }, "else": false }), json!(2), "FAIL"),
        (json!({ "contains": { "const": 1 }, "maxContains": 1 }), json!([1, 1]), "FAIL"),
        (json!({ "additionalProperties": false }), json!({ "a": 1 }), "FAIL"),
        (json!({ "$ref": "#" }), json!({ "v": 1 }), "FAIL"),
        (date_time.clone(), json!("2025-03-01T10:30:00.123456"), "FAIL"),
        (date_time, json!("2025-03-01T10:30:00.123456+00:00"), "ok   "),
        (json!({ "not": { "pattern": "a" } }), json!("b"), r#""pattern" was not checked"#),
    ] {
        let shown = format!("{schema} {value}");
        let url = except(move |request, _| match request["method"].as_str()? {
            "tools/list" => {
                let mut reply = right(request).1;
                reply["result"]["tools"][0]["outputSchema"] =
                    json!({ "type": "object", "properties": { "v": schema } });
                Some(http(200, &reply.to_string()))
            }
            "tools/call" if request["params"]["name"] == "t" => {
                Some(result(request, json!({ "content": [], "structuredContent": { "v": value } })))
            }
            _ => None,
        });
        let report = verify(&url, &["--call", "t"]).1;
        let line = report.lines().find(|line| line.contains("  tools/call t")).unwrap();
        assert!(line.contains(words), "{shown}: {report}");
    }
}

#[test]
fn a_server_may_ping_first_and_continue_its_stream_later() {
    let (mut reply, mut has_pong) = (Value::Null, false);
    let url = except(move |request, head| {
        has_pong |= request["id"] == "p" && request["result"].is_object();
        if request["method"] == "tools/list" {
            reply = right(request).1;
            return Some(event_stream(
                "id: 1\ndata: {\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\n\n",
            ));
        }
        (head.contains("Last-Event-ID: 1") && has_pong)
            .then(|| event_stream(&format!("data: {reply}\n\n")))
    });
    let (code, report) = verify(&url, &["--strict"]);
    assert_eq!(code, 0, "{report}");
}

#[test]
fn a_called_tool_is_shown_and_may_ask() {
    let server = Folder::sample().serve_with(example("saving", &[]));
    let call = ["--call", r#"change_price={"id":2,"price":15}"#];
    assert_mentions(
        verify(&server.url(), &call).1,
        &["it asked 'Change Ratón", "add --answer", "not called a second time"],
    );
    assert_eq!(server.folder.json("products.json")[1]["price"], 19.9);
    assert_mentions(
        verify(&server.url(), &[&call[..], &["--answer", "{}"]].concat()).1,
        &["got:      Saved."],
    );
    assert_mentions(
        verify(&server.url(), &["--call", "nope"]).1,
        &["FAIL     tools/call nope", "does not list"],
    );
}

#[test]
fn it_gives_up_on_a_dead_or_silent_server_in_either_language() {
    let (code, report) = verify(&dead_url(), &["--lang", "es"]);
    assert_eq!(code, 1);
    assert_mentions(report, &["FALLO", "no escucha nadie", "omitido", "Fallos: 1."]);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert_mentions(
        verify(&format!("http://{}/mcp", silent.local_addr().unwrap()), &[]).1,
        &["No whole reply came", "Failed: 1."],
    );
    assert_mentions(verify("https://example.com/mcp", &[]).1, &["https is not supported"]);
}

#[test]
fn it_takes_a_token_and_shows_no_control_character() {
    let server = Folder::sample().serve_with(example("users", &[]));
    assert_mentions(verify(&server.url(), &[]).1, &["--token"]);
    assert_eq!(verify(&server.url(), &["--token", "token-of-leo"]).0, 0);
    for url in [mock(|_| http(200, "\u{1b}[2J\u{7}\u{202e}")), but("a://b", r"a://\u001b[2J\nok")] {
        let report = verify(&url, &[]).1;
        assert!(
            report.contains(r"\u{1b}[2J") && !report.contains(['\u{1b}', '\u{7}', '\u{202e}']),
            "{report}"
        );
    }
}

#[test]
fn a_class_gets_a_table_and_fails_if_anyone_does() {
    let (good, dead) = (Folder::sample().serve(), dead_url());
    let (code, report) = verify(&dead, &["--verify", &good.url(), "--strict"]);
    let table: Vec<_> = report.lines().rev().take(2).collect();
    assert_eq!(code, 1);
    assert_mentions(table[0], &[&good.url(), "passes"]);
    assert_mentions(table[1], &[&dead, "FAILS", "the health check"]);
    assert_eq!(verify(&good.url(), &["--verify", &good.url(), "--strict"]).0, 0);
}

#[test]
fn a_redirect_is_followed_and_the_old_transport_is_named() {
    let is_first_post = std::sync::atomic::AtomicBool::new(true);
    let redirecting = mock(move |request| match right(request) {
        _ if request.is_object()
            && is_first_post.swap(false, std::sync::atomic::Ordering::SeqCst) =>
        {
            redirect("/mcp/")
        }
        (status, body) => http(status, body.to_string().trim_start_matches("null")),
    });
    let (code, report) = verify(&redirecting, &[]);
    assert_eq!(
        (code, report.contains(&format!("redirects to {redirecting}/"))),
        (0, true),
        "{report}"
    );
    let old = mock(|request| {
        if request.is_null() {
            event_stream("event: endpoint\ndata: /m\n\n")
        } else {
            http(404, "")
        }
    });
    assert_mentions(verify(&old, &[]).1, &["HTTP+SSE, the old transport"]);
}

#[test]
fn a_flag_with_no_effect_gets_a_warning() {
    let folder = Folder::sample();
    assert_mentions(
        run(&folder, &["--stdio", "--port", "6272"]).1,
        &["--port has no effect with --stdio"],
    );
    assert!(!run(&folder, &["--check", "data"]).1.contains("warning"));
}

fn verify_stdio(folder: &Folder, mistake: &str, more: &[&str]) -> (i32, String) {
    let clumsy = example("clumsy", &[]);
    run(
        folder,
        &[more, &["--verify", "--", clumsy.get_program().to_str().unwrap(), mistake]].concat(),
    )
}

#[test]
fn a_stdio_server_is_told_the_cause_and_the_fix() {
    let folder = Folder::sample();
    assert_eq!(verify_stdio(&folder, "none", &["--strict", "--call", "echo"]).0, 0);
    let ours = command(&[]);
    assert_eq!(
        run(
            &folder,
            &["--strict", "--verify", "--", ours.get_program().to_str().unwrap(), "--stdio"]
        )
        .0,
        0
    );
    for (mistake, more, words) in [
        ("prints", &[][..], &[r"{'starting': \u{1b}[2J}", "Print to stderr"][..]),
        ("crashes", &[], &["code 1", "stderr:", "No module named", "A module is missing"]),
        ("crashes", &["--lang", "es"], &["código 1", "Falta un módulo"]),
        ("returns", &[], &["code 0", "keep reading stdin"]),
        ("floods", &[], &["'again'"]),
        ("indents", &["--timeout", "1"], &["on one line"]),
        ("answers-all", &[], &["meant for a notification"]),
        ("dies-on-discover", &[], &["FAIL     server/discover"]),
        ("nulls", &[], &["result.tools[0].description is null"]),
        ("none", &["--call", "crash"], &["code 3", r#"got "tools/call""#]),
        ("none", &["--call", "hang"], &["No reply came in 3 s"]),
    ] {
        let (code, report) = verify_stdio(&folder, mistake, more);
        assert_eq!(code, 1, "{report}");
        assert_mentions(report, words);
    }
    assert_mentions(
        run(&folder, &["--verify", "--", "a", "--verify", "--", "b"]).1,
        &["Everything after --"],
    );
    let (ours, workbench) = (ours.get_program().to_str().unwrap(), example("workbench", &[]));
    assert_mentions(
        run(&folder, &["--timeout", "1", "--verify", "--", ours, "--port", "0"]).1,
        &["Add --stdio"],
    );
    let panics = [
        "--call",
        r#"panic={"text":"ay"}"#,
        "--verify",
        "--",
        workbench.get_program().to_str().unwrap(),
        "--stdio",
    ];
    assert_mentions(run(&folder, &panics).1, &["stderr:", "workbench.rs"]);
    assert_mentions(run(&folder, &["--verify", "--", "no-such-program"]).1, &["was not found"]);
}

#[test]
#[cfg(unix)]
fn no_child_outlives_the_check_even_if_the_check_is_killed() {
    for is_killed in [false, true] {
        let (folder, clumsy) = (Folder::empty(), example("clumsy", &[]));
        let mut check = command(&["--timeout", "2", "--verify", "--"]);
        check.arg(clumsy.get_program()).arg("launches").current_dir(folder.path(""));
        let mut check = check.stdout(std::process::Stdio::null()).spawn().unwrap();
        let address = || std::fs::read_to_string(folder.path("port")).unwrap_or_default();
        eventually("the grandchild listens", || std::net::TcpStream::connect(address()).is_ok());
        if is_killed {
            check.kill().unwrap();
        }
        check.wait().unwrap();
        eventually("the grandchild has ended", || std::net::TcpStream::connect(address()).is_err());
    }
}

#[test]
#[cfg(windows)]
fn a_shell_script_gives_way_to_the_cmd_file_beside_it() {
    let folder = Folder::empty();
    std::fs::write(folder.path("mvnw"), "#!/bin/sh\n").unwrap();
    std::fs::write(folder.path("mvnw.cmd"), "@echo the cmd file ran 1>&2\r\n").unwrap();
    assert_mentions(run(&folder, &["--verify", "--", "./mvnw"]).1, &["the cmd file ran"]);
}
