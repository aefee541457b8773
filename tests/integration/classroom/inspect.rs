//! `--inspect`, in its three forms.

use crate::support::*;
use std::io::Write;
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;

const STREAMS: &str = "Accept: application/json, text/event-stream";

fn in_front_of(url: &str) -> Server {
    Folder::empty().serve_with(command(&["--inspect", url]))
}

fn with_child(flags: &[&str], child: &Command) -> Command {
    let mut inspector = command(flags);
    inspector
        .args(["--port", "0", "--inspect", "--"])
        .arg(child.get_program())
        .args(child.get_args());
    inspector
}

fn in_front_of_clumsy(mistake: &str) -> Server {
    Folder::empty().serve_as_given(with_child(&[], &example("clumsy", &[mistake])))
}

fn hello() -> Value {
    let client = json!({ "name": "Tester", "version": "1" });
    request(
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
    )
}

fn tool(name: &str) -> Value {
    request("tools/call", json!({ "name": name }))
}

fn session(inspector: &Server) -> String {
    format!("Mcp-Session-Id: {}", inspector.post(hello()).header("Mcp-Session-Id").unwrap())
}

/// The process id that `clumsy` gives as its tool's result.
fn process_of(inspector: &Server, session: &str) -> Value {
    let reply = inspector.post_with(&[session], tool("echo")).json();
    assert!(reply["result"].is_object(), "{reply}");
    reply["result"]["content"][0]["text"].clone()
}

fn trace(inspector: &Server) -> Value {
    inspector.http("GET /trace", &[], "").json()["entries"].clone()
}

fn faults(inspector: &Server) -> Vec<String> {
    let entries = trace(inspector);
    let faulty = entries.as_array().unwrap().iter().filter(|entry| entry["isFault"] == true);
    faulty.map(|entry| entry["remark"].to_string()).collect()
}

#[test]
fn a_faulty_reply_passes_unchanged_and_is_explained_in_both_languages() {
    for (status, body, words) in [
        (200, r#"{"jsonRpc":"2.0", "id":1,"result":{}}"#, ["JsonPropertyName", "Escribe"]),
        (
            200,
            r#"{"jsonrpc":"2.0","id":"1","result":{"tools":[]}}"#,
            ["number or text", "número o texto"],
        ),
        (
            200,
            r#"{"jsonrpc":"2.0","id":1,"result":{"tools":null}}"#,
            ["result.tools must", "debe ser"],
        ),
        (500, "<h1>Oops ñ</h1>", ["one JSON-RPC object", "un objeto"]),
        (202, "", ["needs a reply", "necesita respuesta"]),
    ] {
        let inspector = in_front_of(&mock(move |_| http(status, body)));
        let reply = inspector.post(request("tools/list", json!({})));
        assert_eq!((reply.status, reply.body.as_str()), (status, body));
        assert_mentions(faults(&inspector).concat(), &words);
    }
}

#[test]
fn a_good_conversation_has_no_fault_and_one_lifeline() {
    let server = Folder::sample().serve();
    let inspector = in_front_of(&server.url());
    let session = session(&inspector);
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    assert_eq!(inspector.post_with(&[&session], notification).status, 202);
    for message in
        [request("tools/list", json!({})), tool("describe_data"), request("nope", json!({}))]
    {
        let (direct, through) =
            (server.post_with(&[&session], &message), inspector.post_with(&[&session], &message));
        assert_eq!((through.status, through.body), (direct.status, direct.body));
    }
    assert_eq!(faults(&inspector), [""; 0]);
    let clients = pluck(&trace(&inspector), "client");
    assert_eq!(clients, json!(vec![&clients[0]; 9]));
    assert_eq!(clients[0]["name"], "Tester");
}

#[test]
fn the_guards_apply_and_our_token_stays_with_us() {
    let (heard, heads) = mpsc::channel();
    let url = mock_with_head(move |request, head| {
        heard.send(head.to_lowercase()).unwrap();
        result(request, json!({}))
    });
    let mut guarded = command(&["--inspect", &url]);
    guarded.env("MCP_AULA_TOKEN", "our-own-secret");
    let (inspector, token) =
        (Folder::empty().serve_with(guarded), "Authorization: Bearer our-own-secret");
    let ping = request("ping", json!({}));
    assert_eq!(inspector.post(&ping).status, 401);
    assert_eq!(inspector.http("GET /trace", &[], "").status, 401);
    assert_eq!(inspector.post_with(&[token, "Origin: http://other.example"], &ping).status, 403);
    assert_eq!(inspector.http("POST /admin", &[token, JSON], ping.to_string()).status, 404);
    assert_eq!(inspector.post_with(&[token, "Mcp-Param-City: Lima"], &ping).status, 200);
    let head = heads.try_iter().collect::<Vec<_>>();
    assert!(
        head.len() == 1 && head[0].contains("mcp-param-city: lima") && !head[0].contains("secret"),
        "{head:?}"
    );

    in_front_of(&url).post_with(&["Authorization: Bearer theirs"], &ping);
    assert_mentions(heads.recv().unwrap(), &["authorization: bearer theirs"]);
}

#[test]
fn a_redirect_within_the_server_still_goes_through_us() {
    let url = mock_with_head(|request, head| {
        if head.starts_with("POST /mcp/ ") { result(request, json!({})) } else { redirect("/mcp/") }
    });
    let (inspector, ping) = (in_front_of(&url), request("ping", json!({})).to_string());
    assert_eq!(inspector.post(&ping).header("Location"), Some("/mcp/"));
    assert_eq!(inspector.http("POST /mcp/", &[JSON], &ping).json()["result"], json!({}));
}

#[test]
fn a_stopped_http_server_is_reported_and_may_come_back() {
    let mut server = Folder::sample().serve();
    let inspector = in_front_of(&server.url());
    server.stop();
    inspector.post(hello()).assert_error(502, -32603, &["Nothing is listening"]);
    server.restart(command(&[]));
    assert_eq!(inspector.post(hello()).status, 200);
    assert_eq!(
        pluck(&trace(&inspector), "method"),
        json!(["initialize", "stop", "initialize", "start", "initialize"])
    );
}

#[test]
fn a_silent_http_server_delays_no_other_request() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let inspector = in_front_of(&format!("http://{}/mcp", silent.local_addr().unwrap()));
    let mut stuck = inspector.connect();
    // The second request is behind the first on its connection, and must not block the loop.
    stuck.send_request("POST /mcp", &[JSON], tool("slow").to_string()).send_request(
        "GET /health",
        &[],
        "",
    );
    let (held, _) = silent.accept().unwrap();
    assert_eq!(pluck(&trace(&inspector), "target"), json!(["slow"]));
    drop(held);
    assert_eq!(stuck.reply().status, 502);
}

#[test]
fn each_client_has_its_own_child_and_a_stuck_one_delays_nobody() {
    let inspector = in_front_of_clumsy("");
    let (first, second) = (session(&inspector), session(&inspector));
    assert_ne!(process_of(&inspector, &first), process_of(&inspector, &second));
    let mut stuck = inspector.connect();
    stuck.send_request("POST /mcp", &[JSON, &first], tool("hang").to_string());
    eventually("the call is shown", || {
        trace(&inspector).to_string().contains(r#""target":"hang""#)
    });
    process_of(&inspector, &second);
    assert_eq!(inspector.post_with(&[&first], tool("echo")).status, 409);
    assert_eq!(inspector.http("DELETE /mcp", &[&first], "").status, 200);
    stuck.reply().assert_error(502, -32603, &["session has ended"]);
    assert_eq!(inspector.post_with(&[&first], tool("echo")).status, 404);
}

#[test]
fn a_crash_is_shown_and_the_next_message_starts_the_server_again() {
    let inspector = in_front_of_clumsy("");
    let session = session(&inspector);
    let before = process_of(&inspector, &session);
    inspector.post_with(&[&session], tool("crash")).assert_error(502, -32603, &["code 3"]);
    assert_ne!(process_of(&inspector, &session), before);
    assert_mentions(
        trace(&inspector),
        &[r#"got \"tools/call\""#, "repeated its client's handshake"],
    );
    assert_eq!(inspector.wait_for_log("").matches(r#"got "initialize""#).count(), 2);
}

#[test]
fn a_saved_script_replaces_the_running_server() {
    let folder = Folder::empty();
    std::fs::write(folder.path("server.py"), "").unwrap();
    let inspector = folder.serve_as_given(with_child(&[], &example("clumsy", &["", "server.py"])));
    let session = session(&inspector);
    let before = process_of(&inspector, &session);
    assert_eq!(process_of(&inspector, &session), before);
    let script =
        std::fs::File::options().write(true).open(inspector.folder.path("server.py")).unwrap();
    // A student also saves a fix while a call is stuck.
    let mut stuck = inspector.connect();
    stuck.send_request("POST /mcp", &[JSON, &session], tool("hang").to_string());
    eventually("the call is shown", || {
        trace(&inspector).to_string().contains(r#""target":"hang""#)
    });
    script.set_modified(std::time::SystemTime::now() + HANG).unwrap();
    stuck.reply().assert_error(502, -32603, &["file has changed"]);
    assert_ne!(process_of(&inspector, &session), before);
    assert_mentions(trace(&inspector), &["file has changed"]);
}

#[test]
fn a_stdio_servers_mistakes_are_explained() {
    for (mistake, words) in [
        ("prints", "Print to stderr"),
        ("crashes", "A module is missing"),
        ("returns", "must keep reading stdin"),
        ("nulls", "description is null"),
        ("answers-all", "no reply to a notification"),
    ] {
        let inspector = in_front_of_clumsy(mistake);
        inspector.post(hello());
        inspector.post(request("tools/list", json!({})));
        inspector.post(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        eventually(words, || faults(&inspector).concat().contains(words));
    }
    let missing = Folder::empty().serve_as_given(with_child(&[], &Command::new("no-such-program")));
    missing.post(hello()).assert_error(502, -32603, &["'no-such-program' was not found"]);
}

#[test]
fn a_flood_of_output_leaves_the_page_working() {
    let inspector = in_front_of_clumsy("floods");
    let mut client = inspector.connect();
    client.send_request("POST /mcp", &[JSON], hello().to_string());
    eventually("the stray line", || faults(&inspector).concat().contains("again"));
    assert_eq!(inspector.health()["status"], "healthy");
}

#[test]
fn a_process_that_is_in_use_is_never_stopped_for_another_client() {
    let inspector = in_front_of_clumsy("");
    let sessions: Vec<_> = (0..12).map(|_| session(&inspector)).collect();
    let processes = || Vec::from_iter(sessions.iter().map(|one| process_of(&inspector, one)));
    let before = processes();
    inspector.post(hello()).assert_error(503, -32600, &["all 12 processes are in use"]);
    assert_eq!(processes(), before);
    assert_eq!(inspector.http("DELETE /mcp", &[&sessions[0]], "").status, 200);
    assert!(!before.contains(&process_of(&inspector, &session(&inspector))));
}

#[test]
fn a_tab_and_a_url_have_their_own_process_and_other_stateless_clients_share_one() {
    let inspector = in_front_of_clumsy("");
    let process = |path: &str, header: &str| {
        let headers = [
            JSON,
            header,
            "MCP-Protocol-Version: 2026-07-28",
            "Mcp-Method: tools/call",
            "Mcp-Name: echo",
        ];
        let call = stateless("tools/call", json!({ "name": "echo" })).to_string();
        let reply = inspector.http(&format!("POST {path}"), &headers, call).json();
        reply["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    };
    let (curl, python) = ("User-Agent: curl/8", "User-Agent: python-httpx/1");
    let owners = [
        ("/mcp", curl),
        ("/mcp?Luc%C3%ADa", curl),
        ("/mcp?leo", curl),
        ("/mcp", "X-Explorer-Tab: a"),
    ];
    let first = owners.map(|(path, header)| process(path, header));
    assert_eq!(std::collections::BTreeSet::from_iter(&first).len(), 4);
    assert_eq!(owners.map(|(path, header)| process(path, header)), first);
    assert_eq!(process("/mcp", python), first[0]);
    assert_eq!(process("/mcp?leo", python), first[2]);
    assert_mentions(pluck(&trace(&inspector), "client"), &[r#""name":"Lucía""#, r#""name":"leo""#]);
}

#[test]
fn a_client_that_leaves_out_its_session_id_keeps_its_process_and_enters_no_session() {
    let inspector = Folder::sample().serve_as_given(with_child(&[], &command(&["--stdio"])));
    let list = request("resources/list", json!({}));
    inspector.post(&list);
    for _ in 0..2 {
        session(&inspector);
        assert!(inspector.post(&list).json()["result"]["resources"].is_array());
    }
    let entries = trace(&inspector);
    let replies = entries.as_array().unwrap().iter().filter(|entry| entry["kind"] == "answer");
    assert_eq!(Vec::from_iter(replies.map(|entry| &entry["process"])), [1, 2, 3, 4, 3]);
}

#[cfg(unix)]
#[test]
fn printed_secrets_are_hidden_and_an_exit_blames_only_a_stderr_that_is_there() {
    let ended_by = |script: &str| {
        let inspector = Folder::empty()
            .serve_as_given(with_child(&[], Command::new("sh").args(["-c", script])));
        assert_eq!(inspector.post(hello()).status, 502);
        trace(&inspector).to_string()
    };
    for (script, words) in [("kill -KILL $$", "out of memory"), ("exit 3", "printed no error")] {
        let shown = ended_by(script);
        assert!(shown.contains(words) && !shown.contains("stderr shows"), "{shown}");
    }
    let shown = ended_by(
        r#"for line in "login password=hunter2" "INFO password: hunter2, hunter2" "DB_PASSWORD = a&hunter2" \
           "{'api_key': 'a,hunter2', 'city': 'Lima'}" 'got {"token":"hunter2"}'
           do echo "$line"; echo "$line" >&2; done; exit 1"#,
    );
    assert_mentions(&shown, &["login password=***", "INFO password: ***", "Lima", "stderr shows"]);
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn closing_a_stateless_call_cancels_it_on_stdio() {
    let inspector = Folder::sample().serve_as_given(with_child(&[], &command(&["--stdio"])));
    let listen = stateless(
        "subscriptions/listen",
        json!({ "notifications": { "resourcesListChanged": true } }),
    );
    let mut client = inspector.connect();
    inspector.post(&listen).assert_error(400, -32020, &["MCP-Protocol-Version"]);
    let headers =
        [JSON, STREAMS, "MCP-Protocol-Version: 2026-07-28", "Mcp-Method: subscriptions/listen"];
    client.send_request("POST /mcp", &headers, listen.to_string()).reply_head();
    assert_eq!(client.event().unwrap()["method"], "notifications/subscriptions/acknowledged");
    drop(client);
    eventually("the cancellation", || {
        trace(&inspector).to_string().contains("notifications/cancelled")
    });
}

#[cfg(unix)]
#[test]
fn no_child_outlives_an_inspector_that_is_killed() {
    let mut inspector = in_front_of_clumsy("launches");
    let mut client = inspector.connect();
    client.send_request("POST /mcp", &[JSON], hello().to_string());
    let address = || std::fs::read_to_string(inspector.folder.path("port")).unwrap_or_default();
    eventually("the grandchild", || std::net::TcpStream::connect(address()).is_ok());
    let address = address();
    inspector.process.kill().unwrap();
    eventually("its end", || std::net::TcpStream::connect(&address).is_err());
}

#[test]
fn a_host_on_stdio_is_passed_through_and_survives_a_crash() {
    let folder = Folder::empty();
    let mut host =
        Stdio::start_with(&folder, with_child(&["--stdio"], &example("clumsy", &["nulls"])));
    assert_eq!(host.send(hello()).receive()["result"]["serverInfo"]["name"], "Clumsy");
    let listed = host.send(request("tools/list", json!({}))).receive();
    assert_eq!(listed["result"]["tools"][0].get("description"), Some(&Value::Null));
    assert_error(&host.send(tool("crash")).receive(), -32603, &["code 3"]);
    let mut large = tool("echo");
    large["params"]["arguments"] = json!({ "text": "ñ".repeat(200_000) });
    assert!(host.send(large).receive()["result"]["content"].is_array());
    host.finish();
}

#[test]
fn a_taken_port_does_not_fail_a_host() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let (folder, clumsy) = (Folder::empty(), example("clumsy", &[]));
    let clumsy = clumsy.get_program().to_str().unwrap();
    let (code, said) = run(&folder, &["--stdio", "--port", &port, "--inspect", "--", clumsy]);
    assert_eq!(code, 0);
    assert_mentions(said, &["is not free", "Listening on"]);
    assert_eq!(run(&folder, &["--port", &port, "--inspect", "--", clumsy]).0, 1);
}

#[test]
fn wrong_flags_are_refused() {
    let url = dead_url();
    for (args, words) in [
        (vec!["--inspect"], "Name the server"),
        (vec!["--inspect", &url, "--inspect", &url], "one server"),
        (vec!["--stdio", "--inspect", &url], "leave out --stdio"),
    ] {
        let (code, said) = run(&Folder::empty(), &args);
        assert_eq!(code, 2);
        assert_mentions(said, &[words]);
    }
}

#[test]
fn a_batch_with_one_bad_request_is_shown_as_a_failure() {
    let server = Folder::sample().serve();
    let inspector = in_front_of(&server.url());
    let mut bad = request("nope", json!({}));
    bad["id"] = json!(2);
    assert_eq!(inspector.post(json!([request("ping", json!({})), bad])).json()[1]["id"], 2);
    assert_eq!(trace(&inspector)[1]["error"], -32601);
}

#[test]
fn a_host_that_closes_stdin_gets_its_replies_and_no_complaint() {
    let folder = Folder::sample();
    let mut inspector = with_child(&["--stdio"], &command(&["--stdio"]));
    let piped = std::process::Stdio::piped;
    inspector.current_dir(folder.path("")).stdin(piped()).stdout(piped()).stderr(piped());
    let mut process = inspector.spawn().unwrap();
    writeln!(process.stdin.take().unwrap(), "{}", hello()).unwrap();
    let output = process.wait_with_output().unwrap();
    assert_mentions(String::from_utf8_lossy(&output.stdout), &["serverInfo"]);
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("reading"), "{said}");
}
