//! Files and questions that could cost too much, under a cap on memory. The benchmark times them.

use crate::support::*;

fn capped(text: &str) -> Server {
    Folder::with(&[("x.json", text)]).serve_capped(256, &[])
}

fn object(count: usize, member: impl Fn(usize) -> String) -> String {
    format!("{{{}}}", (0..count).map(member).collect::<Vec<_>>().join(","))
}

/// Asks about a small table, and then about a `large` one. A slow machine may stop the large query,
/// and must then say so. Running out of memory is a failure on any machine.
#[track_caller]
fn assert_answer(large: usize, case: impl Fn(usize) -> (String, &'static str, Value, Value)) {
    for size in [100, large] {
        let (file, tool, question, records) = case(size);
        let server = capped(&file);
        let result = server.call_tool(tool, question);
        if size == large && result["isError"] == true {
            assert_mentions(result, &["2 s", "Narrow it"]);
        } else {
            assert_eq!(result["structuredContent"]["records"], records);
        }
        assert_eq!(server.health()["status"], "healthy");
    }
}

#[test]
fn one_long_key_over_many_members() {
    let key = "k".repeat(70_000);
    let file = |size| format!(r#"{{"{key}":{}}}"#, object(size, |n| format!(r#""{n}":1"#)));
    assert!(capped(&file(70_000)).tool("describe_data", json!({})).to_string().len() < 10_000);
    assert_answer(70_000, |size| {
        let sum = json!({ "op": "sum", "field": format!("{key}.{}", size - 1), "as": "n" });
        (
            file(size),
            "aggregate_records",
            json!({ "table": "x", "metrics": [sum] }),
            json!([{ "n": 1 }]),
        )
    });
}

#[test]
fn a_map_of_maps_is_one_table_with_sparse_fields() {
    assert_answer(3000, |size| {
        let ratings = |user| object(20, |n| format!(r#""m{}":{}"#, (user + n * 97) % size, n % 5));
        let file = object(size, |user| format!(r#""u{user}":{}"#, ratings(user)));
        let metrics = json!([{ "field": "m99" }, { "op": "distinct", "field": "_key" }]);
        let expected = json!([{ "count_m99": 20, "distinct__key": size }]);
        (file, "aggregate_records", json!({ "table": "x.*", "metrics": metrics }), expected)
    });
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
    assert_answer(20_000, |size| {
        let records = (0..size).map(|n| format!(r#"{{"t":"{n} {}"}}"#, "Ñ".repeat(size / 40)));
        let file = format!("[{}]", records.collect::<Vec<_>>().join(","));
        let conditions = vec![json!({ "field": "t", "op": "contains", "value": "n" }); 20];
        let metrics: Vec<_> =
            (0..20).map(|n| json!({ "op": "distinct", "field": "t", "as": n })).collect();
        let expected: Value = (0..20).map(|n| (n.to_string(), size)).collect();
        let question = json!({ "table": "x", "where": conditions, "metrics": metrics });
        (file, "aggregate_records", question, json!([expected]))
    });
}

#[test]
fn many_texts_against_many_numbers_get_an_answer() {
    assert_answer(50_000, |size| {
        let values = (0..size).map(Value::from).chain([json!("w7")]);
        let file = values.map(|t| json!({ "t": t })).collect::<Value>().to_string();
        let words: Vec<_> = (0..100).map(|n| format!("w{n}")).collect();
        let conditions = vec![json!({ "field": "t", "op": "in", "values": words }); 20];
        (
            file,
            "query_records",
            json!({ "table": "x", "where": conditions }),
            json!([{ "t": "w7" }]),
        )
    });
}
