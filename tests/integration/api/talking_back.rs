//! Progress, log messages and questions, in each revision and on each transport.

use crate::support::*;

const STREAM: &str = "Accept: application/json, text/event-stream";

fn office() -> Server {
    Folder::with(&[("notes.json", "[]")]).serve_with(example("office", &["--rate-limit", "0"]))
}

fn everything() -> Value {
    json!({ "elicitation": {}, "sampling": {}, "roots": {} })
}

fn initialize(revision: &str) -> Value {
    request("initialize", json!({ "protocolVersion": revision, "capabilities": everything() }))
}

/// A new session's header.
fn session(server: &Server) -> String {
    format!(
        "Mcp-Session-Id: {}",
        server.post(initialize("2025-11-25")).header("Mcp-Session-Id").unwrap()
    )
}

fn call(name: &str) -> Value {
    request("tools/call", json!({ "name": name }))
}

fn open(server: &Server, session: &str, message: Value) -> Connection {
    let mut stream = server.connect();
    let reply = stream.ask("POST /mcp", &[JSON, VERSION, STREAM, session], message.to_string());
    assert_eq!(reply.header("Content-Type"), Some("text/event-stream"), "{}", reply.body);
    stream
}

fn answer(question: &Value, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": question["id"], "result": result })
}

fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

fn text_of(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"))
}

/// In 2026-07-28, from a client that can answer anything.
fn ask(server: &Server, mut params: Value) -> Reply {
    let name = format!("Mcp-Name: {}", params["name"].as_str().unwrap());
    params = stateless("tools/call", params);
    params["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = everything();
    server.post_with(&["MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", &name], params)
}

#[test]
fn a_question_waits_on_its_stream_while_others_are_served() {
    let server = office();
    let (own, other) = (session(&server), session(&server));
    let mut stream = open(&server, &own, call("greet"));
    let question = stream.event().unwrap();
    assert_eq!(question["params"]["requestedSchema"]["required"], json!(["name"]));
    assert_eq!(contents(&server.read("mcp://notes")), json!([]));

    let ana = answer(&question, accept(json!({ "name": "Ana" })));
    server.post_with(&[VERSION, &other], &ana).assert_error(400, -32600, &["another client"]);
    assert_eq!(server.post_with(&[VERSION, &own], &ana).status, 202);
    assert_eq!((text_of(&stream.event().unwrap()), stream.event()), ("¡Hola, Ana!", None));
    server.post_with(&[VERSION, &own], &ana).assert_error(400, -32600, &["used already"]);
}

#[test]
fn each_kind_of_answer_ends_the_call_or_is_asked_for_again() {
    let server = office();
    let own = session(&server);
    for (ending, words) in [
        (json!({ "result": { "action": "decline" } }), "declined"),
        (json!({ "result": { "action": "cancel" } }), "cancelled"),
        (json!({ "error": { "code": -1, "message": "no screen" } }), "no screen"),
    ] {
        let mut stream = open(&server, &own, call("greet"));
        for unfit in [Value::Null, accept(json!({})), accept(json!({ "name": [] }))] {
            assert_eq!(
                server.post_with(&[&own], answer(&stream.event().unwrap(), unfit)).status,
                202
            );
        }
        let mut message = ending;
        (message["jsonrpc"], message["id"]) = (json!("2.0"), stream.event().unwrap()["id"].take());
        server.post_with(&[&own], message);
        let reply = stream.event().unwrap();
        assert_eq!(reply["result"]["isError"], true);
        assert_mentions(text_of(&reply), &[words]);
    }
}

#[test]
fn a_cancelled_call_withdraws_its_question() {
    let server = office();
    let own = session(&server);
    let mut stream = open(&server, &own, call("greet"));
    let question = stream.event().unwrap();
    server.post_with(&[&own], json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    assert_eq!(
        (stream.event().unwrap()["params"]["requestId"].take(), stream.event()),
        (question["id"].clone(), None)
    );
    assert_eq!(
        server.post_with(&[&own], answer(&question, json!({ "action": "cancel" }))).status,
        400
    );
}

#[test]
fn a_call_whose_stream_has_closed_takes_no_answer() {
    let server = office();
    let own = session(&server);
    let question = open(&server, &own, call("greet")).event().unwrap();
    server.wait_for_log("event=abandoned");
    assert_eq!(
        server.post_with(&[&own], answer(&question, json!({ "action": "cancel" }))).status,
        400
    );
}

#[test]
fn progress_leaves_while_the_handler_runs_and_only_for_who_asked() {
    let server = office();
    let own = session(&server);
    let work = |wait| {
        request(
            "tools/call",
            json!({ "name": "work", "arguments": { "wait": wait }, "_meta": { "progressToken": 7 } }),
        )
    };
    assert_eq!(text_of(&server.post(work(false)).json()), "Done.");
    assert_eq!(text_of(&server.post_with(&[STREAM, &own], call("work")).json()), "Done.");

    server.post_with(&[&own], request("logging/setLevel", json!({ "level": "info" })));
    let mut stream = open(&server, &own, work(true));
    assert_eq!(
        stream.event().unwrap()["params"],
        json!({ "level": "warning", "data": "Mind the step" })
    );
    for done in 1..=3 {
        assert_eq!(
            stream.event().unwrap()["params"],
            json!({ "progressToken": 7, "progress": done, "total": 3, "message": "Working" })
        );
    }
    std::fs::write(server.folder.path("go"), "").unwrap();
    assert_eq!((text_of(&stream.event().unwrap()), stream.event()), ("Done.", None));
    server.post(request("logging/setLevel", json!({ "level": "loud" }))).assert_error(
        200,
        -32602,
        &["warning"],
    );
}

#[test]
fn a_client_that_cannot_be_asked_is_told_why() {
    let server = office();
    assert_mentions(server.tool_error("greet", json!({})), &["'elicitation'"]);
    server.post_with(&[&session(&server)], call("greet")).assert_error(
        200,
        -32600,
        &["text/event-stream"],
    );
    let reply = server.send_stateless("tools/call", json!({ "name": "greet" })).reply();
    reply.assert_error(400, -32021, &["'elicitation'"]);
    assert_eq!(reply.json()["error"]["data"]["requiredCapabilities"], json!({ "elicitation": {} }));
}

#[test]
fn without_a_handshake_a_state_is_good_for_one_retry_of_its_own_call() {
    let server = office();
    let first = ask(&server, json!({ "name": "order" })).json()["result"].take();
    assert_eq!(first["resultType"], "input_required");
    let choices = json!([{ "const": "S", "title": "Small" }, { "const": "L", "title": "Large" }]);
    assert_eq!(
        first["inputRequests"]["size"]["params"]["requestedSchema"]["properties"]["size"],
        json!({ "type": "string", "oneOf": choices, "default": "S" })
    );

    let retry = |name, state: &Value, answers| {
        ask(
            &server,
            json!({ "name": name, "requestState": state["requestState"], "inputResponses": answers }),
        )
    };
    retry("greet", &first, json!({})).assert_error(200, -32602, &["requestState"]);
    let second =
        retry("order", &first, json!({ "size": accept(json!({ "size": "L" })), "more": 1 })).json()
            ["result"]
            .take();
    retry("order", &first, json!({})).assert_error(200, -32602, &["used already"]);
    let third = retry("order", &second, json!({ "extras": accept(json!({ "extras": ["tea"] })) }))
        .json()["result"]
        .take();
    let answers = json!({ "extras": accept(json!({ "extras": ["ice"] })), "size": accept(json!({ "size": "S" })) });
    assert_eq!(
        retry("order", &third, answers).json()["result"]["structuredContent"],
        json!({ "size": "L", "extras": ["ice"] })
    );

    let at_once = ask(
        &server,
        json!({ "name": "greet", "inputResponses": { "who": accept(json!({ "name": "Leo" })) } }),
    );
    assert_eq!(text_of(&at_once.json()), "¡Hola, Leo!");
}

#[test]
fn an_answer_with_no_state_never_confirms_what_was_not_shown() {
    let server = office();
    let set_amount = |amount| std::fs::write(server.folder.path("amount"), amount).unwrap();
    let pay = |tip: bool, answer: Value| {
        let params =
            json!({ "name": "pay", "arguments": { "tip": tip }, "inputResponses": answer });
        ask(&server, params).json()["result"]["inputRequests"]["sure"]["params"]["message"].take()
    };
    let yes = || json!({ "sure": accept(json!({ "tip": 1 })) });
    set_amount("10");
    assert_eq!(pay(false, yes()), "Pay 10?");
    assert_eq!((pay(true, Value::Null), pay(true, yes())), (json!("Pay 10?"), json!("Pay 10?")));
    set_amount("1000");
    for _ in 0..3 {
        ask(&server, json!({ "name": "greet" }));
        assert_eq!(pay(true, yes()), "Pay 1000?");
    }
}

#[test]
fn a_form_that_is_asked_again_says_what_was_wrong() {
    let server = office();
    std::fs::write(server.folder.path("amount"), "10").unwrap();
    let pay = |earlier: &Value, tip: Value| {
        let answers = json!({ "sure": accept(json!({ "tip": tip })) });
        let params = json!({ "name": "pay", "arguments": { "tip": true }, "requestState": earlier["result"]["requestState"], "inputResponses": answers });
        ask(&server, params).json()
    };
    let again = pay(&pay(&Value::Null, Value::Null), json!("7,5"));
    let message = again["result"]["inputRequests"]["sure"]["params"]["message"].as_str().unwrap();
    assert_mentions(message, &["Pay 10?", r#"'tip' must be a number, not "7,5""#]);
    assert_eq!(text_of(&pay(&again, json!(7.5))), "Paid 10.");
}

#[test]
fn waiting_calls_are_bounded_and_one_client_cannot_crowd_out_another() {
    let server = office();
    let large = json!({ "name": "greet", "arguments": { "padding": "x".repeat(300_000) } });
    ask(&server, large).assert_error(200, -32602, &["256 KiB"]);
    let own = session(&server);
    let mut stream = open(&server, &own, call("greet"));
    let state = || ask(&server, json!({ "name": "greet" })).json()["result"]["requestState"].take();
    let states: Vec<_> = (0..500).map(|_| state()).collect();
    let retry = |state| ask(&server, json!({ "name": "greet", "requestState": state })).json();
    assert_error(&retry(&states[0]), -32602, &["expired"]);
    assert_eq!(retry(&states[1])["result"]["resultType"], "input_required");
    server.post_with(&[&own], answer(&stream.event().unwrap(), accept(json!({ "name": "Ana" }))));
    assert_eq!(text_of(&stream.event().unwrap()), "¡Hola, Ana!");
}

#[test]
fn on_stdio_several_questions_are_open_at_once_and_progress_only_grows() {
    let folder = Folder::with(&[]);
    let mut server = Stdio::start_with(&folder, example("office", &["--stdio"]));
    server.send(initialize("2025-06-18")).receive();
    let (roots, sampling) = (server.send(call("survey")).receive(), server.receive());
    assert_eq!(server.send(request("ping", json!({}))).receive()["result"], json!({}));
    server.send(answer(&sampling, json!({ "content": { "type": "text", "text": "Hi" } })));
    let reply = server.send(answer(&roots, json!({ "roots": [{ "uri": "file:///a" }] }))).receive();
    assert_eq!(
        reply["result"]["structuredContent"],
        json!({ "said": "Hi", "roots": ["file:///a"] })
    );

    server
        .send(request("tools/call", json!({ "name": "greet", "_meta": { "progressToken": "p" } })));
    let (first, question) = (server.receive(), server.receive());
    let second = server.send(answer(&question, accept(json!({ "name": "Ana" })))).receive();
    assert_eq!(json!([first["params"]["progress"], second["params"]["progress"]]), json!([1, 2]));
    assert_eq!(text_of(&server.receive()), "¡Hola, Ana!");
    let size =
        &server.send(call("order")).receive()["params"]["requestedSchema"]["properties"]["size"];
    assert_eq!(size["enumNames"], json!(["Small", "Large"]));
    server.finish();
}

#[test]
fn http_with_sse_carries_replies_and_questions_on_its_stream() {
    let server = office();
    for path in ["GET /sse", "GET /mcp"] {
        let mut stream = server.connect();
        stream.ask(path, &["Accept: text/event-stream"], "");
        let line = format!("POST {}", stream.event_of_kind("endpoint").unwrap());
        let post = |message: Value| server.http(&line, &[JSON], message.to_string()).status;
        assert_eq!(
            (
                post(initialize("2024-11-05")),
                stream.event().unwrap()["result"]["protocolVersion"].take()
            ),
            (202, json!("2024-11-05"))
        );
        post(call("greet"));
        post(answer(&stream.event().unwrap(), accept(json!({ "name": "Ana" }))));
        assert_eq!(text_of(&stream.event().unwrap()), "¡Hola, Ana!");
        post(request("resources/subscribe", json!({ "uri": "office://clock" })));
        post(call("wind"));
        assert_eq!(
            (0..3).map(|_| stream.event().unwrap()).last().unwrap()["params"]["uri"],
            "office://clock"
        );
        assert_eq!(server.http(&line, &[JSON, "Origin: https://other.example"], "{}").status, 403);
    }
    server.http("POST /messages?sessionId=nope", &[JSON], "{}").assert_error(
        404,
        -32600,
        &["GET /sse"],
    );
}

#[test]
fn a_session_with_no_version_header_keeps_its_revision_and_numbers_are_offered_as_texts() {
    let server = office();
    let own = session(&server);
    let ask = |tool| {
        let mut stream = server.connect();
        stream.ask("POST /mcp", &[JSON, &own, "Accept: text/event-stream"], call(tool).to_string());
        (stream.event().unwrap(), stream)
    };
    assert!(ask("order").0["params"]["requestedSchema"]["properties"]["size"]["oneOf"].is_array());
    let (question, mut stream) = ask("pick");
    let field = &question["params"]["requestedSchema"]["properties"]["n"];
    assert_eq!(*field, json!({ "type": "string", "enum": ["1", "2"], "default": "2" }));
    server.post_with(
        &[&own],
        answer(&question, json!({ "action": "accept", "content": { "n": "1" } })),
    );
    assert_eq!(text_of(&stream.event().unwrap()), "1");
}

#[test]
fn a_handler_can_learn_that_its_client_has_gone() {
    let server = office();
    drop(open(&server, &session(&server), call("spin")));
    assert_eq!(
        server.post(request("initialize", json!({}))).json()["result"]["protocolVersion"],
        "2025-11-25"
    );
}
