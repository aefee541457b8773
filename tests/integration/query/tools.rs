//! The three query tools, case by case.

use crate::support::*;

const THINGS: &str = r#"[
  {"id":1,"name":"Ñandú","size":10,"tags":["Red","big"],"at":"2025-03-01T23:30:00-05:00","box":{"colour":"azul"},"mixed":"b","ok":true,"parent":2},
  {"id":2,"name":"nube","size":9.50,"tags":[],"at":"2025-03-02T01:00:00Z","box":{"colour":"Añil"},"mixed":3,"ok":false,"parent":3.0},
  {"id":3,"name":"Árbol","size":null,"tags":[7,{"deep":"hidden"}],"at":"2025-03-02T06:00:00.5+01:30","mixed":"A","parent":9},
  {"id":4,"name":"","size":-1e1,"a.b":1,"a":{"b":2},"k":1,"K":2}
]"#;

fn things() -> Server {
    Folder::with(&[("t.json", THINGS), ("none.json", "[]")]).serve()
}

fn on_things(mut arguments: Value) -> Value {
    arguments["table"] = json!("t");
    arguments
}

fn ids(server: &Server, arguments: Value) -> Value {
    pluck(&server.tool("query_records", on_things(arguments))["records"], "id")
}

#[test]
fn conditions() {
    let server = things();
    for (field, op, value, expected) in [
        ("name", "eq", json!("NANDU"), json!([1])),
        ("name", "eq", json!(""), json!([4])),
        ("name", "lt", json!("b"), json!([3])),
        ("name", "contains", json!("Ú"), json!([1, 2])),
        ("size", "eq", json!(9.5), json!([2])),
        ("size", "ne", json!("10"), json!([2, 3, 4])),
        ("SIZE", "gte", json!("-10"), json!([1, 2, 4])),
        ("size", "missing", json!(null), json!([3])),
        ("box", "present", json!(null), json!([1, 2])),
        ("Box.Colour", "eq", json!("anil"), json!([2])),
        ("a.b", "eq", json!(1), json!([4])),
        ("K", "eq", json!(2), json!([4])),
        ("ok", "eq", json!("False"), json!([2])),
        ("tags", "contains", json!("red"), json!([1])),
        ("tags", "eq", json!("red"), json!([1])),
        ("tags", "contains", json!("blue"), json!([])),
        ("tags", "contains", json!("7.0"), json!([3])),
        ("mixed", "ne", json!("a"), json!([1, 2, 4])),
        ("mixed", "eq", json!("3"), json!([2])),
        ("at", "eq", json!("2025-03-02T04:30:00Z"), json!([1])),
        ("at", "gt", json!("2025-03-02T04:30:00Z"), json!([3])),
        ("at", "lte", json!("2025-03-01"), json!([1])),
        ("at", "contains", json!("03-02"), json!([2, 3])),
    ] {
        let condition = json!({ "field": field, "op": op, "value": value });
        assert_eq!(ids(&server, json!({ "where": [condition] })), expected, "{condition}");
    }
    assert_eq!(
        ids(&server, json!({ "where": [{ "field": "id", "op": "in", "values": [4, "2", 9] }] })),
        json!([2, 4])
    );
}

#[test]
fn every_accent_in_the_promised_range_is_ignored() {
    let accented = "ÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜÝàáâãäåçèéêëìíîïñòóôõöùúûüýÿĀāĂăĄąĆćĈĉĊċČčĎďĒēĔĕĖėĘęĚěĜĝ\
        ĞğĠġĢģĤĥĨĩĪīĬĭĮįİĴĵĶķĹĺĻļĽľŃńŅņŇňŌōŎŏŐőŔŕŖŗŘřŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŲųŴŵŶŷŸŹźŻżŽžØ\
        øĐđŁł";
    let plain = "AAAAAACEEEEIIIINOOOOOUUUUYaaaaaaceeeeiiiinooooouuuuyyAaAaAaCcCcCcCcDdEeEeEeEeEeGg\
        GgGgGgHhIiIiIiIiIJjKkLlLlLlNnNnNnOoOoOoRrRrRrSsSsSsSsTtTtUuUuUuUuUuUuWwYyYZzZzZzO\
        oDdLl";
    let server =
        Folder::with(&[("t.json", &json!([{ "id": 1, "text": accented }]).to_string())]).serve();
    assert_eq!(ids(&server, json!({ "where": [{ "field": "text", "value": plain }] })), json!([1]));
}

#[test]
fn search_looks_at_text_values_only() {
    let server = things();
    for (text, expected) in [
        ("ARBOL", json!([3])),
        ("anil", json!([2])),
        ("hidden", json!([3])),
        ("colour", json!([])),
        ("77", json!([])),
    ] {
        assert_eq!(ids(&server, json!({ "search": text })), expected, "{text}");
    }
    assert_mentions(
        server.tool_error("query_records", on_things(json!({ "search": "9.5" }))),
        &["'where'"],
    );
    assert_eq!(
        ids(&server, json!({ "search": "arbol", "join": [{ "table": "t", "on": "parent" }] })),
        json!([2, 3])
    );
}

#[test]
fn sorting() {
    let server = things();
    for (field, ascending, descending) in [
        ("name", [3, 1, 2, 4], [2, 1, 3, 4]),
        ("size", [4, 2, 1, 3], [1, 2, 4, 3]),
        ("mixed", [2, 3, 1, 4], [1, 3, 2, 4]),
        ("at", [2, 1, 3, 4], [3, 1, 2, 4]),
    ] {
        assert_eq!(ids(&server, json!({ "sort": field })), json!(ascending), "{field}");
        assert_eq!(
            ids(&server, json!({ "sort": field, "descending": true })),
            json!(descending),
            "{field}"
        );
    }
}

#[test]
fn joins_nest_and_chain() {
    let server = things();
    let join = json!([{ "table": "t", "on": "parent", "as": "up" }, { "table": "t", "on": "up.parent", "as": "top" }]);
    let chosen = server.call_tool(
        "query_records",
        on_things(
            json!({ "join": join, "fields": ["ID", "up.box.colour", "Top.name"], "limit": 2 }),
        ),
    );
    assert_mentions(
        chosen["content"][0]["text"].as_str().unwrap(),
        &[
            r#"[{"ID":1,"up.box.colour":"Añil","Top.name":"Árbol"},{"ID":2,"up.box.colour":null,"Top.name":null}]"#,
        ],
    );
    let whole = server.tool("query_records", on_things(json!({ "join": join })));
    assert_eq!(
        (&whole["records"][0]["top"]["id"], whole["records"][2].get("up")),
        (&json!(3), Some(&Value::Null))
    );
    assert_eq!(
        ids(&server, json!({ "join": join, "where": [{ "field": "up", "op": "missing" }] })),
        json!([3, 4])
    );
}

#[test]
fn metrics() {
    let server = things();
    let metrics =
        ["count", "sum", "avg", "min", "max"].map(|op| json!({ "op": op, "field": "size" }));
    let records = |arguments| {
        server.call_tool("aggregate_records", on_things(arguments))["content"][0]["text"].take()
    };
    assert_mentions(
        records(json!({ "metrics": metrics })).as_str().unwrap(),
        &[
            r#"[{"count_size":3,"sum_size":9.5,"avg_size":3.1666666666666665,"min_size":-1e1,"max_size":10}]"#,
        ],
    );
    let nothing = json!([{ "field": "id", "value": 99 }]);
    assert_mentions(
        records(json!({ "metrics": metrics, "where": nothing })).as_str().unwrap(),
        &[r#"[{"count_size":0,"sum_size":null,"avg_size":null,"min_size":null,"max_size":null}]"#],
    );
    let grouped = server.tool("aggregate_records", on_things(json!({ "groupBy": ["ok"], "metrics": [{ "as": "n" }], "sort": "N", "descending": true })));
    assert_eq!(
        grouped["records"],
        json!([{ "ok": null, "n": 2 }, { "ok": true, "n": 1 }, { "ok": false, "n": 1 }])
    );
}

#[test]
fn groups_ignore_case_and_how_a_number_is_written() {
    let values = r#""a" "A" "á" 1 1.0 10e-1 "1" {"x":1,"y":2} {"y":2,"x":1} 9007199254740992 9007199254740993"#;
    let lines: Vec<_> = values.split(' ').map(|value| format!("{{\"v\":{value}}}")).collect();
    let server = Folder::with(&[("t.jsonl", &lines.join("\n"))]).serve();
    let groups = server.tool("aggregate_records", on_things(json!({ "groupBy": ["v"] })));
    assert_eq!(pluck(&groups["records"], "count"), json!([2, 1, 4, 2, 1, 1]));
    let field = &server.tool("describe_data", json!({ "table": "t" }))["tables"][0]["fields"][0];
    assert_eq!(
        (&field["distinct"], &field["common"][0]),
        (&json!(6), &json!({ "value": 1, "count": 4 }))
    );
    let pairs = server.tool("aggregate_records", on_things(json!({ "groupBy": ["v.x", "v"] })));
    assert_eq!(pluck(&pairs["records"], "v.x"), json!([null, null, null, 1, null, null]));
}

#[test]
fn sums_are_exact() {
    let server = Folder::with(&[]).serve();
    for (numbers, sum) in [
        (&["0.1", "0.2"][..], "0.3"),
        (&["0.05", "-0.1"], "-0.05"),
        (&["-0.0", "1.50", "-15e-1"], "0"),
        (&["-999", "-1"], "-1000"),
        (&["18446744073709551615", "1"], "18446744073709551616"),
        (&["1e30", "1e-20"], "1000000000000000000000000000000.00000000000000000001"),
    ] {
        let lines: Vec<_> = numbers.iter().map(|number| format!("{{\"n\":{number}}}")).collect();
        server.folder.write("t.jsonl", lines.join("\n"));
        server.initialize();
        let result = server.call_tool(
            "aggregate_records",
            on_things(json!({ "metrics": [{ "op": "sum", "field": "n" }] })),
        );
        assert_mentions(
            result["content"][0]["text"].as_str().unwrap(),
            &[&format!("{{\"sum_n\":{sum}}}")],
        );
    }
}

#[test]
fn sales_by_country_match_a_sum_in_cents() {
    let server = Folder::with_orders().serve();
    let customers = server.folder.json("customers.json");
    let mut cents = std::collections::HashMap::<String, i64>::new();
    for order in server
        .folder
        .json("orders.json")
        .as_array()
        .unwrap()
        .iter()
        .filter(|order| order["status"] == "completed")
    {
        let customer = customers
            .as_array()
            .unwrap()
            .iter()
            .find(|customer| customer["id"] == order["customerId"])
            .unwrap();
        *cents.entry(customer["country"].to_string()).or_default() +=
            (order["totalAmount"].as_f64().unwrap() * 100.0).round() as i64;
    }
    let sales = server.tool("aggregate_records", json!({
        "table": "orders", "join": [{ "table": "customers", "on": "customerId" }], "where": [{ "field": "status", "value": "completed" }],
        "groupBy": ["customers.country"], "metrics": [{ "op": "sum", "field": "totalAmount" }],
    }));
    assert_eq!(sales["total"], cents.len());
    for group in sales["records"].as_array().unwrap() {
        assert_eq!(
            group["sum_totalAmount"],
            cents[&group["customers.country"].to_string()] as f64 / 100.0
        );
    }
}

#[test]
fn mistakes_are_errors_and_not_empty_results() {
    let server = things();
    let condition = |field, op, value: Value| json!({ "where": [{ "field": field, "op": op, "value": value }] });
    for (arguments, words) in [
        (condition("nmae", "eq", json!("x")), ["'nmae'", "id, name, size"]),
        (condition("box.color", "missing", json!(null)), ["'box.color'", "box.colour"]),
        (condition("name", "like", json!("x")), ["where[0].op", "contains"]),
        (condition("size", "gt", json!("1,500")), ["'1,500'", "Write a number"]),
        (condition("at", "gt", json!("01/03/2025")), ["datetime", "2025-03-01"]),
        (condition("ok", "eq", json!("yes")), ["boolean", "true or false"]),
        (condition("size", "contains", json!("1")), ["number", "'eq'"]),
        (condition("name", "eq", json!(null)), ["'value'", "'missing'"]),
        (condition("name", "in", json!("x")), ["'name'", "'values'"]),
        (condition("name", "missing", json!(false)), ["'name'", "no 'value'"]),
        (json!({ "filter": {} }), ["'filter'", "where"]),
        (json!({ "sort": "weight" }), ["'weight'", "size"]),
        (json!({ "descending": true }), ["'descending'", "'sort'"]),
        (json!({ "fields": ["id", "id"] }), ["'id'", "twice"]),
        (json!({ "limit": 0 }), ["'limit'", "1 to 1000"]),
        (json!({ "offset": -1 }), ["'offset'", "at least 0"]),
        (json!({ "join": [{ "table": "u", "on": "id" }] }), ["'u'", "none, t"]),
        (json!({ "join": [{ "table": "t", "on": "id", "as": "name" }] }), ["'name'", "'as'"]),
        (json!({ "join": [{ "table": "t", "on": "name" }] }), ["string", "no value in common"]),
        (
            json!({ "join": [{ "table": "t", "on": "id" }], "sort": "colour" }),
            ["'colour'", "t.box.colour"],
        ),
    ] {
        assert_mentions(server.tool_error("query_records", on_things(arguments)), &words);
    }
    for (arguments, words) in [
        (
            json!({ "metrics": [{ "op": "sum", "field": "mixed" }], "groupBy": ["id"], "offset": 3 }),
            ["readAs", "\"b\""],
        ),
        (json!({ "metrics": [{ "op": "max", "field": "tags" }] }), ["holds lists", "each"]),
        (json!({ "metrics": [{ "op": "sum" }] }), ["'sum'", "'field'"]),
        (json!({ "groupBy": ["ok"], "sort": "size" }), ["'size'", "ok, count"]),
    ] {
        assert_mentions(server.tool_error("aggregate_records", on_things(arguments)), &words);
    }
}

#[test]
fn repeated_keys_and_ambiguous_fields_are_errors() {
    let server = Folder::with(&[("t.json", r#"[{"id":1,"ab":1,"AB":2},{"id":1.0}]"#)]).serve();
    assert_mentions(
        server.tool_error(
            "query_records",
            on_things(json!({ "join": [{ "table": "t", "on": "id" }] })),
        ),
        &["1.0 is repeated"],
    );
    assert_mentions(
        server.tool_error("query_records", on_things(json!({ "sort": "Ab" }))),
        &["ambiguous", "ab, AB"],
    );
}

#[test]
fn an_empty_table_answers_any_question_with_nothing() {
    let result = things().tool(
        "query_records",
        json!({ "table": "none", "where": [{ "field": "a", "value": 1 }], "sort": "b" }),
    );
    assert_eq!(result, json!({ "total": 0, "offset": 0, "count": 0, "records": [] }));
}

#[test]
fn pages_end_at_the_limit_or_at_40_kb_and_lose_nothing() {
    let records: Value = (0..5000).map(|id| json!({ "id": id, "rank": id * 7 % 100, "text": "x".repeat(if id == 60 { 50_000 } else { 30 }) })).collect();
    let server = Folder::with(&[("t.json", &records.to_string())]).serve();
    let first = server.tool("query_records", on_things(json!({})));
    assert_eq!(json!([first["total"], first["count"], first["nextOffset"]]), json!([5000, 50, 50]));

    let (mut seen, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let page = server.tool(
            "query_records",
            on_things(json!({ "limit": 1000, "offset": offset, "sort": "rank" })),
        );
        assert!(page.to_string().len() <= 40_000 || page["count"] == 1);
        seen.extend(page["records"].as_array().unwrap().clone());
        offset = page["nextOffset"].clone();
    }
    let mut expected = records.as_array().unwrap().clone();
    expected.sort_by_key(|record| record["rank"].as_i64());
    assert!(seen == expected);
}

#[test]
fn describe_data_gives_types_ranges_and_common_values() {
    let server = things();
    let outline = server.tool("describe_data", json!({}));
    assert_eq!(
        outline["tables"][0],
        json!({ "name": "none", "uri": "mcp://none", "count": 0, "fields": [] })
    );
    assert_eq!(
        outline["tables"][1]["fields"][2],
        json!({ "name": "size", "type": "number", "missing": 1 })
    );
    let types = pluck(&outline["tables"][1]["fields"], "type");
    assert_eq!(
        types.as_array().unwrap()[..9],
        [
            "integer", "string", "number", "array", "datetime", "object", "string", "mixed",
            "boolean"
        ]
    );

    let orders = Folder::with_orders().serve().tool("describe_data", json!({ "table": "orders" }));
    let fields = &orders["tables"][0]["fields"];
    assert_eq!(json!([fields[4]["min"], fields[4]["max"]]), json!([26.0, 899.99]));
    assert_eq!(
        pluck(&fields[5]["common"], "value"),
        json!(["completed", "shipped", "pending", "cancelled"])
    );
}

#[test]
fn each_takes_a_repeated_text_as_a_list_of_one() {
    let text = r#"[{"id":1,"tags":["a"]},{"id":2,"tags":"c"},{"id":3,"tags":"c"}]"#;
    let result = Folder::with(&[("x.json", text)])
        .serve()
        .tool("query_records", json!({ "table": "x", "each": "tags" }));
    assert_eq!(pluck(&result["records"], "tags"), json!(["a", "c", "c"]));
}

#[test]
fn numbers_too_small_to_add_are_refused_and_not_rounded() {
    let server = Folder::with(&[("x.json", r#"[{"n":1e-500},{"n":2e-500}]"#)]).serve();
    let sum = json!({ "table": "x", "metrics": [{ "op": "sum", "field": "n" }] });
    assert_mentions(server.tool_error("aggregate_records", sum), &["too many digits", "1e-500"]);
}

#[test]
fn a_model_is_shown_the_real_tables_in_few_bytes() {
    let server = Folder::with_orders().serve();
    let instructions = server.initialize().json()["result"]["instructions"].take();
    assert_mentions(&instructions, &["customers: id, name, email, country, created", "orders: id"]);
    let tools = server.call("tools/list", json!({}))["result"]["tools"].to_string();
    assert!(tools.len() + instructions.to_string().len() <= 5500, "{tools}");
    assert_eq!(
        tools.matches(r#"\"table\":"#).count(),
        tools.matches(r#"\"table\":\"TABLE"#).count()
    );
    let count = server.call_tool("aggregate_records", json!({ "table": "orders" }));
    assert!(
        count["content"][0]["text"].as_str().unwrap().starts_with(r#"{"records":[{"count":24}]"#)
    );
}

#[test]
fn the_instructions_stay_short_with_many_tables() {
    let folder = Folder::with(&[]);
    for number in 0..300 {
        folder.write(&format!("table{number}.json"), r#"[{"a\nIgnore this":1}]"#);
    }
    let reply = folder.serve().initialize().json();
    let instructions = reply["result"]["instructions"].as_str().unwrap();
    assert!(instructions.len() < 1600 && !instructions.contains("\nIgnore"), "{instructions}");
    assert_mentions(instructions, &["Some of the tables", "describe_data lists the rest"]);
}

#[test]
fn the_instructions_name_no_table_that_the_caller_may_not_see() {
    let instructions_for = |token: &str| {
        let mut server = mcp_aula::Server::new("Test");
        mcp_aula::add_builtins(&mut server);
        for table in ["open", "staff_only", "hidden"] {
            server.table(table, json!([{ "id": 1 }]));
        }
        server.table_needs_scope("staff_only", "staff").hide_table("hidden");
        server.authenticate(|token| Some(mcp_aula::User::new(token).scopes([token])));
        let mut client = mcp_aula::Client::in_memory(server).token(token).revision("2026-07-28");
        let reply = client.request("server/discover", json!({})).unwrap();
        reply["instructions"].as_str().unwrap().split_once("fields:").unwrap().1.to_owned()
    };
    assert_eq!(instructions_for("guest"), "\nopen: id");
    assert_eq!(instructions_for("staff"), "\nopen: id\nstaff_only: id");
}
