//! The blocking client, with our own server and with servers that are hand-made, odd or dead.

use crate::support::*;
use mcp_aula::{Client, Content};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

#[test]
fn it_lists_reads_calls_and_answers_on_each_link_and_in_each_era() {
    let server = Folder::with(&[("notes.json", r#"[{"id":1,"text":"ñ"}]"#)])
        .serve_with(example("office", &[]));
    for (revision, is_spawned) in
        [("2025-11-25", false), ("2026-07-28", false), ("2025-11-25", true), ("2026-07-28", true)]
    {
        let mut program = example("office", &["--stdio"]);
        program.current_dir(server.folder.path("")).stderr(std::process::Stdio::null());
        let client = if is_spawned { Client::spawn(program) } else { Client::http(&server.url()) };
        let heard = Rc::new(RefCell::new(Vec::new()));
        let log = heard.clone();
        let mut client = client
            .unwrap()
            .revision(revision)
            .on_question(|message, _| message.contains("name").then(|| json!({ "name": "Ana" })))
            .on_sampling(|prompt| Ok(prompt.to_uppercase()))
            .roots(&["file:///a"])
            .on_notification(move |method, _| log.borrow_mut().push(method.to_owned()));

        assert_eq!(client.connect().unwrap(), revision);
        assert_eq!(client.list_tools().unwrap()[1].input_schema()["required"], json!(["table"]));
        assert_eq!(client.list_resources().unwrap()[0].uri, "mcp://notes");
        assert_eq!(
            (client.list_templates().unwrap().len(), client.list_prompts().unwrap().len()),
            (2, 2)
        );
        assert_eq!(
            client.read("mcp://notes?text=ñ").unwrap().parse::<Value>().unwrap()[0]["id"],
            1
        );
        assert_mentions(
            client.get_prompt("explore_table", json!({ "table": "notes" })).unwrap().to_text(),
            &["tour"],
        );
        client.call_tool("work", Value::Null).unwrap();
        assert_eq!(
            heard.take(),
            [
                "notifications/message",
                "notifications/progress",
                "notifications/progress",
                "notifications/progress"
            ]
        );
        assert_eq!(client.call_tool("greet", json!({})).unwrap(), Content::text("¡Hola, Ana!"));
        assert_eq!(
            client.call_tool("survey", json!({})).unwrap().parse::<Value>().unwrap(),
            json!({ "said": "SAY SOMETHING", "roots": ["file:///a"] })
        );
        assert_mentions(client.call_tool("order", json!({})).unwrap_err(), &["declined"]);
        assert_mentions(client.read("mcp://nope").unwrap_err(), &["Unknown resource"]);
    }
}

#[test]
fn a_server_that_knows_one_method_and_pages_it_will_do() {
    let url =
        mock(|request| match (request["method"].as_str(), request["params"]["cursor"].as_str()) {
            (Some("tools/list"), None) => {
                result(request, json!({ "tools": [{ "name": "a" }], "nextCursor": "2" }))
            }
            (Some("tools/list"), _) => result(request, json!({ "tools": [{ "name": "b" }] })),
            (Some("prompts/list"), _) => {
                result(request, json!({ "prompts": [], "nextCursor": "same" }))
            }
            _ => error(request, -32601),
        });
    let mut client = Client::http(&url).unwrap();
    assert_eq!(
        client.list_tools().unwrap().iter().map(|tool| &*tool.name).collect::<Vec<_>>(),
        ["a", "b"]
    );
    assert_mentions(client.list_prompts().unwrap_err(), &["never end"]);
    assert_mentions(client.list_resources().unwrap_err(), &[&url, "-32601"]);
}

#[test]
fn replies_may_be_chunked_streamed_or_end_with_the_connection() {
    let framings: [fn(&str) -> String; 3] = [
        |body| {
            format!(
                "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1;x\r\n{{\r\n{:X}\r\n{}\r\n0\r\n\r\n",
                body.len() - 1,
                &body[1..]
            )
        },
        |body| {
            format!(
                "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\nid: 1\r\ndata:\r\n\r\n: hi\r\ndata: {{\r\ndata:{}\r\n\r\n",
                &body[1..]
            )
        },
        |body| format!("HTTP/1.0 200 OK\n\n{body}"),
    ];
    for frame in framings {
        let url = mock(move |request| {
            frame(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": { "contents": [{ "text": "ñ" }] } }).to_string())
        });
        assert_eq!(Client::http(&url).unwrap().read("a://b").unwrap().to_text(), "ñ");
    }
}

#[test]
fn a_server_that_is_dead_silent_endless_or_not_one_is_an_error_that_names_it() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let silent_url = format!("http://{}/mcp", silent.local_addr().unwrap());
    for (url, seconds, words) in [
        (silent_url, 1, "in time"),
        (dead_url(), 30, ""),
        (mock(|_| "SSH-2.0\r\n".into()), 30, "not HTTP"),
        (
            mock(|_| "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{".into()),
            30,
            "before its reply was whole",
        ),
        (mock(|_| http(500, "oops")), 30, "HTTP 500: oops"),
        (
            mock(|_| http(200, "").replace("Content-Length: 0\r\n", "") + &" ".repeat(129 << 20)),
            60,
            "128 MiB",
        ),
    ] {
        let error = Client::http(&url)
            .unwrap()
            .timeout(Duration::from_secs(seconds))
            .list_tools()
            .unwrap_err();
        assert_mentions(error, &[&url, words]);
    }
    assert_mentions(
        Client::http("https://example.com/mcp").unwrap_err(),
        &["https is not supported"],
    );
    assert_mentions(
        Client::spawn(command(&["--version"])).unwrap().connect().unwrap_err(),
        &["mcp-aula"],
    );
}

#[test]
#[cfg(unix)]
fn a_spawned_server_that_hangs_times_out() {
    let mut sleeper = std::process::Command::new("sleep");
    sleeper.arg("60");
    let mut client = Client::spawn(sleeper).unwrap().timeout(Duration::from_millis(200));
    assert_mentions(client.connect().unwrap_err(), &["sleep", "in time"]);
}

#[test]
fn it_sends_its_token_and_says_why_it_is_refused() {
    let mut program = example("office", &[]);
    program.env("OFFICE_USERS", "1");
    let server = Folder::with(&[]).serve_with(program);
    let client = |token| Client::http(&server.url()).unwrap().token(token);
    assert_eq!(client("clerk-key").call_tool("whoami", json!({})).unwrap().to_text(), "clerk");
    assert_mentions(
        client("clerk-key").call_tool("raise", json!({})).unwrap_err(),
        &["403", "scope pay"],
    );
    assert_mentions(client("guess").connect().unwrap_err(), &["401"]);
    assert_mentions(client("a\r\nX: y").connect().unwrap_err(), &["plain ASCII"]);
}

#[test]
fn a_client_can_still_be_asked_after_its_server_restarts() {
    let mut server = Folder::with(&[]).serve_with(example("office", &[]));
    let client =
        || Client::http(&server.url()).unwrap().on_question(|_, _| Some(json!({ "name": "Ana" })));
    let mut clients = [client(), client().on_notification(|_, _| {})];
    for _ in 0..2 {
        for client in &mut clients {
            assert_eq!(client.call_tool("greet", json!({})).unwrap().to_text(), "¡Hola, Ana!");
        }
        server.restart(example("office", &[]));
    }
    let call = request("tools/call", json!({ "name": "greet" }));
    server.post_with(&["Mcp-Session-Id: old"], call).assert_error(404, 404, &["Initialize again"]);
}
