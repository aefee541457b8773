//! Files and questions that could cost too much, under a cap on memory. The benchmark times them.

use crate::support::*;

fn capped(text: &str) -> Server {
    Folder::with(&[("x.json", text)]).serve_capped(256, &[])
}

fn object(count: usize, member: impl Fn(usize) -> String) -> String {
    format!("{{{}}}", (0..count).map(member).collect::<Vec<_>>().join(","))
}

#[test]
fn one_long_key_over_many_members() {
    let key = "k".repeat(70_000);
    let server = capped(&format!(r#"{{"{key}":{}}}"#, object(70_000, |n| format!(r#""{n}":1"#))));
    assert!(server.tool("describe_data", json!({})).to_string().len() < 10_000);
    let question = json!({ "table": "x", "metrics": [{ "op": "sum", "field": format!("{key}.69999"), "as": "n" }] });
    assert_eq!(server.tool("aggregate_records", question)["records"], json!([{ "n": 1 }]));
}

#[test]
fn a_map_of_maps_is_one_table_with_sparse_fields() {
    let ratings = |user| object(20, |n| format!(r#""m{}":{}"#, (user + n * 97) % 3000, n % 5));
    let server = capped(&object(3000, |user| format!(r#""u{user}":{}"#, ratings(user))));
    let question = json!({ "table": "x.*", "metrics": [{ "field": "m2999" }, { "op": "distinct", "field": "_key" }] });
    let expected = json!([{ "count_m2999": 20, "distinct__key": 3000 }]);
    assert_eq!(server.tool("aggregate_records", question)["records"], expected);
}

#[test]
fn a_file_of_many_tables_keeps_prompts_and_the_log_short() {
    let tables = |n: usize| object(20_000, |user| format!(r#""u{user}":[{{"n":{n}}}]"#));
    let server = capped(&tables(1));
    let prompt = server.call(
        "prompts/get",
        json!({ "name": "answer_question", "arguments": { "question": "?" } }),
    );
    assert!(prompt["result"].is_object() && prompt.to_string().len() < 20_000);
    assert_eq!(server.tool("describe_data", json!({}))["tables"].as_array().unwrap().len(), 50);
    server.folder.write("x.json", tables(2));
    assert!(server.wait_for_log("event=changed").lines().count() < 70);
    assert_eq!(contents(&server.read("mcp://x.u19999")), json!([{ "n": 2 }]));
}

#[test]
fn a_heavy_query_gets_its_answer_or_is_stopped_with_advice() {
    let records = (0..20_000).map(|n| format!(r#"{{"t":"{n} {}"}}"#, "Ñ".repeat(500)));
    let server = capped(&format!("[{}]", records.collect::<Vec<_>>().join(",")));
    let conditions = vec![json!({ "field": "t", "op": "contains", "value": "n" }); 20];
    let metrics: Vec<_> =
        (0..20).map(|n| json!({ "op": "distinct", "field": "t", "as": n })).collect();
    let question = json!({ "table": "x", "where": conditions, "metrics": metrics });
    // Which of the two it is depends on the machine. A unit test in `deadline.rs` forces the second.
    let result = server.call_tool("aggregate_records", question);
    if result["isError"] == true {
        assert_mentions(result, &["2 s", "Narrow it"]);
    } else {
        assert_eq!(result["structuredContent"]["records"][0]["19"], 20_000);
    }
    assert_eq!(
        server.tool("aggregate_records", json!({ "table": "x" }))["records"][0]["count"],
        20_000
    );
}

#[test]
fn many_texts_against_many_numbers_get_an_answer() {
    let records: Value =
        (0..50_000).map(Value::from).chain([json!("w7")]).map(|t| json!({ "t": t })).collect();
    let words: Vec<_> = (0..100).map(|n| format!("w{n}")).collect();
    let conditions = vec![json!({ "field": "t", "op": "in", "values": words }); 20];
    let result = capped(&records.to_string())
        .tool("query_records", json!({ "table": "x", "where": conditions }));
    assert_eq!(result["records"], json!([{ "t": "w7" }]));
}
