//! `--inspect` gives each message of a stdio server to its own client, and draws it against its own
//! request. Each test plays both the clients and the server, so it knows whose every message is.

use crate::support::*;
use proptest::prelude::*;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

const STREAMS: &str = "Accept: application/json, text/event-stream";
const STATELESS: &str = "MCP-Protocol-Version: 2026-07-28";
const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

struct Stage {
    inspector: Server,
    listener: TcpListener,
    /// The stdin and stdout of the server's one process, once it has started.
    process: Option<BufReader<TcpStream>>,
    session: Option<String>,
}

impl Stage {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut inspector = command(&["--port", "0", "--inspect", "--"]);
        inspector.arg(example("clumsy", &[]).get_program());
        inspector.args(["relays", &listener.local_addr().unwrap().to_string()]);
        let inspector = Folder::empty().serve_as_given(inspector);
        Self { inspector, listener, process: None, session: None }
    }

    fn shake_hands(&mut self) {
        let mut client = self.inspector.connect();
        client.send_request("POST /mcp", &[JSON], request("initialize", json!({})).to_string());
        let id = self.hear()["id"].clone();
        let info = json!({ "name": "Stage", "version": "1" });
        self.reply(
            &id,
            json!({ "protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": info }),
        );
        self.session =
            Some(format!("Mcp-Session-Id: {}", client.reply().header("Mcp-Session-Id").unwrap()));
    }

    fn post(&self, message: &Value) -> Connection {
        let method = format!("Mcp-Method: {}", message["method"].as_str().unwrap_or("none"));
        let name = format!("Mcp-Name: {}", message["params"]["name"].as_str().unwrap_or("none"));
        let headers = match &self.session {
            Some(session) => vec![JSON, STREAMS, session],
            None => vec![JSON, STREAMS, STATELESS, &method, &name],
        };
        let mut client = self.inspector.connect();
        client.send_request("POST /mcp", &headers, message.to_string());
        client
    }

    fn hear(&mut self) -> Value {
        let process = self.process.get_or_insert_with(|| {
            let (socket, _) = self.listener.accept().unwrap();
            socket.set_read_timeout(Some(HANG)).unwrap();
            socket.set_nodelay(true).unwrap();
            BufReader::new(socket)
        });
        let mut line = String::new();
        process.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn say(&mut self, message: &Value) {
        let socket = self.process.as_mut().unwrap().get_mut();
        socket.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn reply(&mut self, id: &Value, result: Value) {
        self.say(&json!({ "jsonrpc": "2.0", "id": id, "result": result }));
    }

    fn trace(&self) -> Vec<Value> {
        self.inspector.http("GET /trace", &[], "").json()["entries"].as_array().unwrap().clone()
    }

    fn call(&self, name: &str, id: &Value) -> Value {
        let params = json!({ "name": name });
        let mut call = if self.session.is_some() {
            request("tools/call", params)
        } else {
            stateless("tools/call", params)
        };
        call["id"] = id.clone();
        call["params"]["_meta"]["progressToken"] = id.clone();
        call
    }
}

fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params })
}

/// Gives the answer to a call or a batch, which repeats each tool's name.
fn answer_to(sent: &Value) -> Value {
    if let Value::Array(batch) = sent {
        return batch.iter().rev().map(answer_to).collect();
    }
    let content = json!([{ "type": "text", "text": sent["params"]["name"] }]);
    json!({ "jsonrpc": "2.0", "id": sent["id"], "result": { "resultType": "complete", "content": content } })
}

fn progress_of(call: &Value) -> Value {
    let params = &call["params"];
    notification(
        "progress",
        json!({ "progressToken": params["_meta"]["progressToken"], "progress": 1, "message": params["name"] }),
    )
}

fn all_messages(client: &mut Connection) -> Vec<Value> {
    let reply = client.reply();
    if reply.body.is_empty() {
        std::iter::from_fn(|| client.event()).collect()
    } else {
        vec![reply.json()]
    }
}

fn requests_in(message: &Value) -> &[Value] {
    message.as_array().map_or(std::slice::from_ref(message), Vec::as_slice)
}

/// A call or a batch that the server has not answered.
struct Open {
    sent: Value,
    heard: Value,
    /// This is `None` once the client has cancelled.
    client: Option<Connection>,
    progress: Vec<Value>,
}

#[test]
fn generated_traffic_is_paired_as_a_model_pairs_it() {
    let steps = prop::collection::vec((0..8, 0..60usize), 1..40);
    let outcome = seeded(40).run(&(any::<bool>(), steps), |(has_session, steps)| {
        let mut stage = Stage::new();
        if has_session {
            stage.shake_hands();
        }
        let ids = [json!(1), json!(2), json!("1"), json!("a")];
        let as_text = |id: &Value| id.to_string().replace('"', "");
        let mut open: Vec<Open> = Vec::new();
        // What the diagram must show from the server: each message, with the tools that it answers.
        let mut expected = Vec::new();
        for (number, (action, choice)) in steps.into_iter().enumerate() {
            let index = choice % open.len().max(1);
            let id = &ids[choice % 4];
            match action {
                0..=3 => {
                    let mut sent = stage.call(&format!("t{number}"), id);
                    if action == 3 {
                        sent =
                            json!([sent, stage.call(&format!("u{number}"), &ids[choice / 4 % 4])]);
                    }
                    let mut client = stage.post(&sent);
                    let is_running =
                        |each: &Open| each.client.is_some() && each.sent.get("id") == Some(id);
                    if has_session && action != 3 && open.iter().any(is_running) {
                        prop_assert_eq!(client.reply().status, 409);
                        continue;
                    }
                    let heard = stage.hear();
                    let mut in_use =
                        Vec::from_iter(open.iter().flat_map(|each| requests_in(&each.heard)));
                    for (sent, heard) in requests_in(&sent).iter().zip(requests_in(&heard)) {
                        for place in ["/id", "/params/_meta/progressToken"] {
                            let text = |call: &Value| as_text(call.pointer(place).unwrap());
                            let is_taken =
                                |call| in_use.iter().any(|other| text(other) == text(call));
                            prop_assert!(!is_taken(heard));
                            prop_assert_eq!(
                                heard.pointer(place) != sent.pointer(place),
                                is_taken(sent)
                            );
                        }
                        in_use.push(heard);
                    }
                    open.push(Open { sent, heard, client: Some(client), progress: Vec::new() });
                }
                _ if open.is_empty() => {}
                4 => {
                    let id = open[index].sent["id"].clone();
                    let has_id = |each: &&Open| {
                        each.client.is_some()
                            && requests_in(&each.sent).iter().any(|call| call["id"] == id)
                    };
                    // A client can cancel only a request that its id singles out.
                    if has_session
                        && open.iter().filter(has_id).count() == 1
                        && let Some(mut client) = open[index].client.take()
                    {
                        stage.post(&notification("cancelled", json!({ "requestId": id })));
                        prop_assert_eq!(
                            &stage.hear()["params"]["requestId"],
                            &open[index].heard["id"]
                        );
                        prop_assert!(
                            all_messages(&mut client)
                                .iter()
                                .all(|got| open[index].progress.contains(got))
                        );
                    }
                }
                5 => {
                    stage.say(&progress_of(&requests_in(&open[index].heard)[0]));
                    let progress = progress_of(&requests_in(&open[index].sent)[0]);
                    open[index].progress.push(progress.clone());
                    expected.push((progress, Value::Null));
                }
                _ => {
                    let Open { sent, heard, client, mut progress } = open.remove(index);
                    stage.say(&answer_to(&heard));
                    let names = requests_in(&sent)
                        .iter()
                        .rev()
                        .map(|call| as_text(&call["params"]["name"]));
                    expected.push((answer_to(&sent), json!(Vec::from_iter(names).join(", "))));
                    progress.push(answer_to(&sent));
                    match client {
                        Some(mut client) => prop_assert_eq!(all_messages(&mut client), progress),
                        None => {
                            eventually("the late reply", || drawn(&stage).len() == expected.len())
                        }
                    }
                }
            }
        }
        eventually("every message", || drawn(&stage).len() >= expected.len());
        prop_assert_eq!(drawn(&stage), expected);
        Ok(())
    });
    outcome.unwrap();
}

/// Gives the server's messages in the diagram, each with its request's tool. None may be faulty.
fn drawn(stage: &Stage) -> Vec<(Value, Value)> {
    let mut messages = Vec::new();
    for entry in stage.trace() {
        if entry["from"] == "server" && entry["kind"] != "event" && entry["method"] != "initialize"
        {
            assert_eq!(entry["isFault"], false, "{entry}");
            let message = serde_json::from_str(entry["sent"]["text"].as_str().unwrap()).unwrap();
            messages.push((message, entry["target"].clone()));
        }
    }
    messages
}

#[test]
fn sixty_clients_with_one_id_each_get_their_own_progress_question_and_reply() {
    let mut stage = Stage::new();
    let question = |call: &Value| {
        let result =
            json!({ "resultType": "input_required", "requestState": call["params"]["name"] });
        json!({ "jsonrpc": "2.0", "id": call["id"], "result": result })
    };
    for reply_to in [question, answer_to] {
        let calls =
            Vec::from_iter((0..60).map(|number| stage.call(&format!("t{number}"), &json!(1))));
        let (mut clients, mut heard) = (Vec::new(), Vec::new());
        for call in &calls {
            clients.push(stage.post(call));
            heard.push(stage.hear());
        }
        heard.iter().for_each(|call| stage.say(&progress_of(call)));
        heard.iter().rev().for_each(|call| stage.say(&reply_to(call)));
        for (client, call) in clients.iter_mut().zip(&calls) {
            assert_eq!(all_messages(client), [progress_of(call), reply_to(call)]);
        }
    }
}

#[test]
fn in_a_shared_process_no_client_gets_or_cancels_what_is_anothers() {
    let mut stage = Stage::new();
    let listen = stateless("subscriptions/listen", json!({ "notifications": {} }));
    let news = |id: &Value, uri| {
        notification("resources/updated", json!({ "uri": uri, "_meta": { SUBSCRIPTION: id } }))
    };
    let mut listeners =
        ["a:1", "a:2"].map(|uri| (stage.post(&listen), stage.hear()["id"].clone(), uri));
    for (client, id, uri) in &mut listeners {
        stage.say(&news(id, *uri));
        client.reply_head();
        assert_eq!(client.event(), Some(news(&json!(1), *uri)));
    }
    let [_first, (second, id, _)] = listeners;
    drop(second);
    assert_eq!(stage.hear(), notification("cancelled", json!({ "requestId": id })));

    let log = |text| notification("message", json!({ "level": "info", "data": text }));
    let mut calls = ["quiet", "loud", "louder"].map(|name| stage.call(name, &json!(1)));
    for call in &mut calls[1..] {
        call["params"]["_meta"]["io.modelcontextprotocol/logLevel"] = json!("info");
    }
    let mut running = Vec::from(
        ["quiet", "loud"]
            .map(|name| (stage.post(&calls[usize::from(name == "loud")]), stage.hear())),
    );
    stage.say(&log("only one call wants this"));
    eventually("the log", || json!(stage.trace()).to_string().contains("only one call"));
    running.push((stage.post(&calls[2]), stage.hear()));
    stage.say(&log("either may have caused this"));
    assert_eq!(
        stage.post(&notification("cancelled", json!({ "requestId": 1 }))).reply().status,
        202
    );
    let logs = [vec![], vec![log("only one call wants this")], vec![]];
    for (((mut client, heard), call), logs) in running.into_iter().zip(&calls).zip(logs) {
        stage.say(&answer_to(&heard));
        assert_eq!(all_messages(&mut client), [logs, vec![answer_to(call)]].concat());
    }
    assert_mentions(json!(stage.trace()), &["either may have", "cancellation was not passed on"]);
    // The server hears this next, so it never heard that cancellation.
    let _client = stage.post(&calls[0]);
    assert_eq!(stage.hear()["method"], "tools/call");
}

#[test]
fn a_call_is_not_called_silent_while_its_question_is_open() {
    let mut stage = Stage::new();
    stage.shake_hands();
    let _asked = (stage.post(&stage.call("asks", &json!(1))), stage.hear());
    stage.say(&request("roots/list", json!({})));
    eventually("the question", || json!(stage.trace()).to_string().contains("roots/list"));
    let _stuck = (stage.post(&stage.call("stuck", &json!(2))), stage.hear());
    let silent =
        || Vec::from_iter(stage.trace().into_iter().filter(|entry| entry["method"] == "silence"));
    eventually("the remark", || !silent().is_empty());
    assert_eq!(pluck(&json!(silent()), "target"), json!(["stuck"]));
}

#[test]
fn a_message_that_we_cannot_parse_takes_no_other_clients_id() {
    let mut stage = Stage::new();
    let _first = (stage.post(&stage.call("first", &json!(1))), stage.hear());
    let mut client = stage.inspector.connect();
    let half = r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"text":"\ud83d"}}"#;
    client.send_request("POST /mcp", &[JSON, STATELESS], half);
    let (process, mut heard) = (stage.process.as_mut().unwrap(), String::new());
    process.read_line(&mut heard).unwrap();
    assert_eq!(heard.trim().replace("1000000001", "1"), half);
    assert_ne!(heard.trim(), half);
}
