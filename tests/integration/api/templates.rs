//! Templates, prompts, and the completion of their arguments.

use crate::support::*;

const RECORD: &str = "mcp://{table}/{id}";
const FILTER: &str = "mcp://{table}{?field,value}";

fn complete(server: &Server, reference: Value, name: &str, value: &str, chosen: Value) -> Value {
    let params = json!({ "ref": reference, "argument": { "name": name, "value": value }, "context": { "arguments": chosen } });
    server.call("completion/complete", params)
}

#[test]
fn uris_filter() {
    let server = Folder::sample().serve();
    assert_eq!(
        pluck(
            &server.call("resources/templates/list", json!({}))["result"]["resourceTemplates"],
            "uriTemplate"
        ),
        json!([RECORD, FILTER])
    );
    for (query, count) in [
        ("?field=country&value=Chile", 2),
        ("?value=Costa%20Rica&field=country", 1),
        ("/?country=Espa%C3%B1a", 4),
        ("?country=chile&id=3", 1),
        ("?field=country", 15),
        ("?field=&value=", 15),
        ("?", 15),
    ] {
        assert_eq!(
            server.read(&format!("mcp://customers{query}"))["result"]["metadata"]["count"],
            count,
            "{query}"
        );
    }
    for (query, word) in [
        ("?pais=Chile", "country"),
        ("?pais=", "country"),
        ("?field=pais&value=x", "country"),
        ("?name=100%", "%25"),
    ] {
        assert_error(&server.read(&format!("mcp://customers{query}")), -32602, &[word]);
    }
}

#[test]
fn an_id_matches_exactly() {
    let server = Folder::with(&[
        ("t.json", r#"[{"id":"Añ/1"},{"id":7},{"id":8},{"id":"8"},{"id":null}]"#),
        ("u.json", r#"[{"n":1}]"#),
    ])
    .serve();
    assert_eq!(contents(&server.read("mcp://t/A%C3%B1%2F1")), json!({ "id": "Añ/1" }));
    assert_eq!(contents(&server.read("mcp://t/7/")), json!({ "id": 7 }));
    for id in ["an%2F1", "07", "7.0", "null"] {
        assert_error(&server.read(&format!("mcp://t/{id}")), -32002, &["No record"]);
    }
    assert_error(&server.read("mcp://t/8"), -32602, &["Several"]);
    assert_error(&server.read("mcp://u/1"), -32602, &["'id'", "are: n."]);
}

#[test]
fn tables_ids_fields_and_values_complete() {
    let server = Folder::sample().serve();
    let chosen = json!({ "table": "customers", "field": "country" });
    for (uri, name, typed, expected) in [
        (RECORD, "table", "", json!(["customers", "products"])),
        (RECORD, "id", "1", json!(["1", "10", "11", "12", "13", "14", "15"])),
        (
            FILTER,
            "field",
            "C",
            json!(["country", "created", "created.year", "created.month", "created.day"]),
        ),
        (FILTER, "value", "mex", json!(["México"])),
    ] {
        let reply = complete(
            &server,
            json!({ "type": "ref/resource", "uri": uri }),
            name,
            typed,
            chosen.clone(),
        );
        assert_eq!(reply["result"]["completion"]["values"], expected);
    }
    let prompt = json!({ "type": "ref/prompt", "name": "explore_table" });
    assert_eq!(
        complete(&server, prompt.clone(), "table", "p", json!({}))["result"]["completion"]["values"],
        json!(["products"])
    );
    assert_error(&complete(&server, prompt, "tabel", "", json!({})), -32602, &["are: table."]);
    assert_error(
        &complete(&server, json!({ "type": "ref/resource", "uri": "x" }), "id", "", json!({})),
        -32602,
        &[RECORD],
    );
}

#[test]
fn completion_gives_a_hundred_values_and_the_total() {
    let records: Value = (0..101).map(|id| json!({ "id": id })).collect();
    let server = Folder::with(&[("t.json", &records.to_string())]).serve();
    let reply = complete(
        &server,
        json!({ "type": "ref/resource", "uri": RECORD }),
        "id",
        "",
        json!({ "table": "t" }),
    );
    let completion = &reply["result"]["completion"];
    assert_eq!(
        json!([
            completion["values"].as_array().unwrap().len(),
            completion["total"],
            completion["hasMore"]
        ]),
        json!([100, 101, true])
    );
}

#[test]
fn the_prompts_describe_any_data() {
    let server = Folder::with(&[("birds.json", r#"[{"species":"kite"}]"#)]).serve();
    let get = |name, arguments| {
        server.call("prompts/get", json!({ "name": name, "arguments": arguments }))
    };
    assert_mentions(
        &get("explore_table", json!({ "table": "birds" }))["result"]["messages"][0]["content"]["text"],
        &["species", "kite"],
    );
    assert_mentions(
        &get("answer_question", json!({ "question": "¿Cuántas?" }))["result"]["messages"][0]["content"]
            ["text"],
        &["¿Cuántas?", "birds"],
    );
    assert_error(&get("explore_table", json!({ "table": "bees" })), -32602, &["are: birds."]);
}

#[test]
fn a_templates_value_cannot_leave_a_folder() {
    let mut server = mcp_aula::Server::new("Notes");
    server.no_data().template("note://x/{name}", "", |_, args| Ok(args.text("name")?.to_owned()));
    let mut client = mcp_aula::Client::in_memory(server);
    for value in [
        "..%2Fdata",
        "a%2F..%2F..",
        "..",
        "%2E%2E%5Cx",
        "..%20%5Cx",
        "%2Fetc",
        "%5Cx",
        "C%3Ax",
        "c:",
        "a%00",
    ] {
        assert_mentions(
            client.read(&format!("note://x/{value}")).unwrap_err(),
            &["out of a folder"],
        );
    }
    for (value, text) in
        [("TCP%2FIP", "TCP/IP"), ("a..b", "a..b"), ("...", "..."), ("10:30", "10:30")]
    {
        assert_eq!(client.read(&format!("note://x/{value}")).unwrap().to_text(), text);
    }
}
