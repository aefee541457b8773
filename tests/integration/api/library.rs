//! The public API, through the `workbench` example.

use crate::support::*;

fn workbench(files: &[(&str, &str)]) -> Server {
    Folder::with(files).serve_with(example("workbench", &[]))
}

#[test]
fn one_declaration_gives_the_schema_and_the_validation() {
    let server = workbench(&[]);
    let tools = server.call("tools/list", json!({}))["result"]["tools"].take();
    let schema = &tools.as_array().unwrap().iter().find(|tool| tool["name"] == "echo").unwrap()["inputSchema"];
    assert_eq!(schema["required"], json!(["text", "integer", "number", "boolean"]));
    assert_eq!(
        schema["properties"]["size"],
        json!({ "type": "string", "enum": ["S", "M"], "description": "A size" })
    );
    let marks = json!({ "type": "array", "items": { "type": "integer", "minimum": 0, "maximum": 10 }, "maxItems": 2, "description": "Some marks" });
    assert_eq!(schema["properties"]["marks"], marks);

    let good =
        json!({ "text": 5, "integer": "7", "number": "2.5", "boolean": "false", "marks": 3.0 });
    assert_eq!(
        server.tool("echo", good.clone()),
        json!({ "typed": ["5", 7, 2.5, false], "size": null, "marks": [3] })
    );
    for (key, value, message) in [
        ("text", json!(null), "Missing argument 'text'"),
        ("text", json!([]), "must be a string"),
        ("integer", json!(1.5), "whole number"),
        ("integer", json!(1e300), "whole number"),
        ("number", json!("NaN"), "must be a number"),
        ("boolean", json!(1), "true or false"),
        ("size", json!("L"), "one of S, M"),
        ("marks", json!([1, 11]), "'marks[1]' must be a whole number from 0 to 10"),
        ("marks", json!([1, 2, 3]), "at most 2 items"),
        ("colour", json!(1), "text, integer, number, boolean, size, marks"),
    ] {
        let mut arguments = good.clone();
        arguments[key] = value;
        assert_mentions(server.tool_error("echo", arguments), &[message]);
    }
}

#[test]
fn structs_load_from_keys_in_any_case() {
    let server = workbench(&[(
        "pupils.json",
        r#"[{"ID":18446744073709551615,"FirstName":"Ana","year":2.0,"Home":{"postCode":"08001"}},{"id":2,"first_name":"Leo"}]"#,
    )]);
    let expected = r#"[{"id":18446744073709551615,"first_name":"Ana","year":2,"home":{"post_code":"08001"}},{"id":2,"first_name":"Leo","year":null,"home":null}]"#;
    assert_eq!(
        server.call_tool("pupils", json!({})),
        json!({ "content": [{ "type": "text", "text": expected }], "isError": false })
    );
    for (text, words) in [
        (r#"[{"id":1,"firstName":"Ana"},{"id":2}]"#, ["Record 2 of pupils", "first_name"]),
        (
            r#"[{"id":1,"firstName":"Ana","home":{"postCode":8}}]"#,
            ["'postCode'", "expected a string"],
        ),
        (r#"[{"id":1,"firstName":"Ana","year":300}]"#, ["'year'", "u8"]),
    ] {
        server.folder.write("pupils.json", text);
        server.initialize();
        assert_mentions(server.tool_error("pupils", json!({})), &words);
    }
}

#[test]
fn a_panic_costs_one_request() {
    let server = workbench(&[]);
    assert_eq!(server.tool("count", json!({}))["calls"], 1);
    let panic = request("tools/call", json!({ "name": "panic", "arguments": { "text": "oops" } }));
    server.post_with(&[VERSION], panic).assert_error(200, -32603, &["panicked", "log"]);
    assert_error(&server.read("school://broken"), -32603, &["panicked"]);
    assert_eq!(server.tool("count", json!({}))["calls"], 2);
    assert_mentions(server.wait_for_log("event=panic"), &["workbench.rs", "oops"]);
}

#[test]
fn every_kind_of_content() {
    let expected = json!([
        { "type": "text", "text": "ñ" },
        { "type": "image", "data": "AAEC", "mimeType": "image/png" },
        { "type": "audio", "data": "AAEC", "mimeType": "audio/wav" },
        { "type": "resource", "resource": { "uri": "attachment://4", "mimeType": "application/zip", "blob": "AAEC" } },
        { "type": "resource", "resource": { "uri": "note://1", "mimeType": "application/json", "text": "[1]" } },
    ]);
    assert_eq!(workbench(&[]).call_tool("media", json!({}))["content"], expected);
}

#[test]
fn resources_stand_beside_the_files_and_follow_them() {
    let server = workbench(&[("a.json", "[]")]);
    assert_eq!(
        server.uris(),
        json!(["mcp://a", "school://tables", "school://seal", "school://broken"])
    );
    assert_eq!(
        server.read("SCHOOL://seal/")["result"]["contents"],
        json!([{ "uri": "SCHOOL://seal/", "mimeType": "image/gif", "blob": "/w==" }])
    );

    let mut stream = server.stream(&[]);
    server.call("resources/subscribe", json!({ "uri": "school://tables" }));
    server.folder.write("a.json", r#"{"x":[],"y":[]}"#);
    stream.event();
    assert_eq!(stream.event().unwrap()["params"]["uri"], "school://tables");
    let read = server.read("school://tables");
    assert_eq!(
        (contents(&read), &read["result"]["metadata"]["count"]),
        (json!(["a.x", "a.y"]), &json!(2))
    );
}

#[test]
fn templates_give_arguments() {
    let server = workbench(&[]);
    let uri = "school://rooms/1/M%C3%BAsica.md";
    assert_eq!(
        server.read(uri)["result"]["contents"],
        json!([{ "uri": uri, "mimeType": "text/markdown", "text": "# Música on 1" }])
    );
    assert_error(&server.read("school://rooms/9/a.md"), -32002, &["floors are 0 to 2"]);
    assert_error(&server.read("school://rooms/top/a.md"), -32602, &["'floor'"]);
    for uri in ["school://rooms/1/a/b.md", "school://rooms/1/.md", "school://rooms/1/a"] {
        assert_error(&server.read(uri), -32002, &["{floor}"]);
    }
    let reference = json!({ "type": "ref/resource", "uri": "school://rooms/{floor}/{room}.md" });
    let completed = server.call(
        "completion/complete",
        json!({ "ref": reference, "argument": { "name": "floor", "value": "2" } }),
    );
    assert_eq!(completed["result"]["completion"]["values"], json!(["2"]));
}

#[test]
fn a_registered_uri_answers_however_its_accents_and_spaces_are_written() {
    let server = workbench(&[]);
    for uri in [
        "school://años/1º b/menú del día",
        "school://a%C3%B1os/1%C2%BA%20b/men%C3%BA%20del%20d%C3%ADa",
        "school://a%c3%b1os/1%c2%ba%20b/menú%20del d%c3%ada",
    ] {
        assert_eq!(server.read(uri)["result"]["contents"][0]["text"], "Menú de 1º b", "{uri}");
    }
    assert_error(&server.read("school://anos/1/menu del dia"), -32002, &["menú del día"]);
}

#[test]
fn prompts_convert_their_text_arguments() {
    let server = workbench(&[]);
    assert_eq!(server.initialize().json()["result"]["instructions"], "Try things.");
    let listed = server.call("prompts/list", json!({}));
    assert_eq!(
        listed["result"]["prompts"][0]["arguments"],
        json!([{ "name": "size", "description": "How many", "required": true }])
    );
    let prompt =
        server.call("prompts/get", json!({ "name": "quiz", "arguments": { "size": "3" } }));
    assert_eq!(
        prompt["result"]["messages"],
        json!([{ "role": "user", "content": { "type": "text", "text": "3 questions" } }])
    );
}

#[test]
#[should_panic(expected = "plain names")]
fn a_template_with_an_operator_fails_as_it_is_registered() {
    mcp_aula::Server::new("Test").template("file:///{+path}", "", |_, _| Ok(""));
}

#[test]
fn a_client_sees_a_tools_output_and_hints_and_can_send_any_method() {
    use mcp_aula::{Arg, Client, ClientError, Server};
    let mut server = Server::new("Test");
    server
        .tool("count", "Counts", |_, _| Ok(json!({ "n": 1 })))
        .output([Arg::integer("n", "")])
        .read_only();
    server
        .prompt("quiz", "", |_, args| {
            Ok(format!("{} {}", args.number("level")?, args.boolean("hints")?))
        })
        .number_arg("level", "")
        .boolean_arg("hints", "");
    let mut client = Client::in_memory(server);
    let tool = client.list_tools().unwrap().remove(0);
    assert_eq!(tool.output_schema().unwrap()["properties"]["n"]["type"], "integer");
    assert_eq!(tool.annotations()["readOnlyHint"], true);
    let quiz = client.get_prompt("quiz", json!({ "level": "1.5", "hints": "true" })).unwrap();
    assert_eq!(quiz.to_text(), "1.5 true");
    assert_eq!(client.request("ping", json!({})).unwrap(), json!({}));
    assert_mentions(client.request("ping", json!([])).unwrap_err(), &["JSON object"]);
    assert!(Client::http("https://localhost/mcp").unwrap_err().is::<ClientError>());
}

#[test]
fn a_route_reads_its_body_and_headers_and_names_the_place_of_broken_json() {
    let server = Folder::with(&[]).serve_with(example("office", &[]));
    let reply = server.http("POST /echo", &["X-Colour: red"], "[1, 2]").json();
    assert_eq!(reply, json!({ "parsed": [1, 2], "seen": ["[1, 2]", "red", null] }));
    for path in ["POST /echo", "POST /auth/token"] {
        assert_mentions(server.http(path, &[], "{\n\"a\" 1}").body, &["line 2 column 5"]);
    }
}

#[test]
fn a_question_that_may_be_skipped_gives_none_when_it_is_declined() {
    for (answer, said) in [(None, "nobody"), (Some(json!({ "name": "Ana" })), "Ana")] {
        let mut server = mcp_aula::Server::new("Test");
        server.tool_with("who", "Asks", |_, _, call| {
            Ok(match call.ask_or_skip("who", "Who?", [mcp_aula::Arg::text("name", "")])? {
                Some(form) => form.text("name")?.to_owned(),
                None => "nobody".to_owned(),
            })
        });
        let mut client =
            mcp_aula::Client::in_memory(server).on_question(move |_, _| answer.clone());
        assert_eq!(client.call_tool("who", json!({})).unwrap().to_text(), said);
    }
}
