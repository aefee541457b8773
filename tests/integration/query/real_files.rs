//! Files as they are published: a right answer, or a message that says why not.

use crate::support::questions::*;
use crate::support::*;

const ORDERS: &str = r#"[{"id":1,"tags":["a","b"],"items":[{"qty":2,"sku":7},{"qty":5,"sku":8}],"score":[3,0]},
                         {"id":2,"tags":["a"],"items":[{"qty":1,"sku":7}],"score":[1,1]}]"#;

#[test]
fn records_that_are_not_at_the_top() {
    let plain = json!([{ "n": 1 }, { "n": 2 }]);
    let keyed = json!([{ "_key": "k1", "n": 1 }, { "_key": "k2", "n": 2 }]);
    let named = json!([{ "a": 1, "b": 2 }, { "a": 3, "b": 4 }]);
    for (text, table, records) in [
        (r#"{"ok":true,"result":{"rows":[{"n":1},{"n":2}]}}"#, "x.result.rows", &plain),
        (r#"[{"page":1},[{"n":1},{"n":2}]]"#, "x.1", &plain),
        (r#"[{"rows":[{"n":1},{"n":2}]}]"#, "x.0.rows", &plain),
        (r#"{"a.b":{"c":[{"n":1},{"n":2}]}}"#, "x.a.b.c", &plain),
        (r#"{"users":{"k1":{"n":1},"k2":{"n":2}}}"#, "x.users", &keyed),
        (r#"{"k1":{"n":1},"k2":{"n":2}}"#, "x.*", &keyed),
        (r#"{"columns":["a","b"],"data":[[1,2],[3,4]]}"#, "x.data", &named),
        (r#"{"fields":[{"id":"a"},{"id":"b"}],"records":[[1,2],[3,4]]}"#, "x.records", &named),
        (r#"{"data":[[1,2],[3,4]]}"#, "x.data", &json!([{ "0": 1, "1": 2 }, { "0": 3, "1": 4 }])),
        ("{\"n\":1}\n{\"n\":2}", "x", &plain),
    ] {
        let server = serve(text);
        check(&server, json!({ "table": table }), records.clone(), &[]);
        assert_mentions(
            pluck(&server.tool("describe_data", json!({}))["tables"], "name"),
            &[table],
        );
        assert_mentions(
            run(&server.folder, &["--check"]).1,
            &[&format!("mcp://{table}: 2 records")],
        );
        assert_eq!(server.read(&format!("mcp://{table}"))["result"]["metadata"]["count"], 2);
        let own = server.call_tool("aggregate_records", json!({ "table": "x" }));
        if table != "x" && table != "x.records" {
            assert_mentions(&own["content"][0]["text"], &[table]);
        }
    }
}

#[test]
fn a_keyed_table_is_read_and_joined_by_its_keys() {
    let server =
        serve(r#"{"users":{"7":{"n":"Ana"},"8":{"n":"Leo"}},"posts":[{"by":8},{"by":7}]}"#);
    assert_eq!(contents(&server.read("mcp://x.users/7")), json!({ "_key": "7", "n": "Ana" }));
    let join =
        json!({ "join": [{ "table": "x.users", "on": "by", "as": "u" }], "fields": ["u.n"] });
    check(&server, join, json!([{ "u.n": "Leo" }, { "u.n": "Ana" }]), &[]);
    let own_keys = json!([{ "_key": 1 }, { "_key": 2 }]);
    check(&serve(r#"{"a":{"_key":1},"b":{"_key":2}}"#), json!({ "table": "x.*" }), own_keys, &[]);
}

#[test]
fn a_keyed_table_leaves_out_the_few_members_that_are_no_records() {
    let map = r#"{"order":["c"],"a":{"n":1},"b":{"n":2},"gone":null,"c":{"n":3},"d":{"n":4},"e":{"n":5}}"#;
    let largest = json!({ "sort": "n", "descending": true, "offset": 2, "limit": 1 });
    for (text, table) in [(map.to_owned(), "x.*"), (format!(r#"{{"map":{map}}}"#), "x.map")] {
        let server = serve(&text);
        let asked = with(largest.clone(), "table", table);
        check(&server, asked, json!([{ "_key": "c", "n": 3 }]), &["not objects: order, gone."]);
        refuses(&server, json!({ "metrics": [] }), &[&format!("{table} (5)")]);
    }
    // A record may hold a few objects that are alike.
    let person = r#"{"name":"Ana","home":{"city":"Lugo"},"work":{"city":"Vigo"}}"#;
    check(&serve(person), json!({ "fields": "name" }), json!([{ "name": "Ana" }]), &[]);
}

#[test]
fn objects_have_no_order_and_the_refusal_names_what_is_inside() {
    let (late, early) = (json!({ "$date": "2025-02-01" }), json!({ "$date": "2024-02-01" }));
    let server = serve(&column(json!([late, early])));
    refuses(&server, json!({ "sort": "t" }), &["cannot be sorted", "t.$date"]);
    check(&server, json!({ "sort": "t.$date" }), ts(json!([early, late])), &[]);
    let server = serve(&column(json!(["tea", { "en": "tea" }])));
    offers(&server, when("t", "eq", "tea"), &["t.en"], &[ts(json!(["tea"]))]);
    offers(&server, metric("max", "t"), &["t.en"], &[m("tea")]);
}

#[test]
fn a_count_of_what_only_holds_the_records_is_refused() {
    let count = json!({ "metrics": [] });
    for (text, words) in [
        (r#"{"a":{"0":1,"1":3},"b":{"0":2,"1":4}}"#, "x.rows (2)"),
        (r#"{"hourly":{"at":["a","b"],"temp":[1,2]}}"#, "x.hourly.rows (2)"),
        (r#"{"notes":[{"n":1}],"result":{"rows":[{"n":1},{"n":2}]}}"#, "x.result.rows (2)"),
        (r#"{"id":7,"items":[{"n":1},{"n":2}]}"#, "x.items (2)"),
        (r#"{"version":1,"data":[]}"#, "x.data (0)"),
        (r#"{"k1":{"n":1},"k2":{"n":2}}"#, "x.* (2)"),
    ] {
        refuses(&serve(text), count.clone(), &[words]);
    }
    let counted = |count| json!([{ "count": count }]);
    offers(&serve(r#"{"about":"?","planets":["a","b"]}"#), count.clone(), &[], &[counted(2)]);
    offers(
        &serve(r#"[["name","age"],["Ana",3]]"#),
        count.clone(),
        &["headings"],
        &[counted(1), counted(2)],
    );
    check(&serve(r#"{"name":"Ana"}"#), count, counted(1), &[]);
}

#[test]
fn lists_inside_records() {
    let server = serve(ORDERS);
    let ids = |arguments| with(arguments, "fields", "id");
    check(&server, ids(when("items.qty", "gt", "4")), json!([{ "id": 1 }]), &[]);
    check(&server, metric("sum", "score.0"), m(4), &[]);
    check(&server, metric("sum", "items.1.qty"), m(5), &[]);
    refuses(&server, metric("sum", "items.qty"), &[r#""each":"items""#]);
    refuses(&server, json!({ "sort": "items.qty" }), &[r#""each":"items""#]);
    refuses(&server, json!({ "each": "items.qty" }), &[r#""each":"items""#]);
    refuses(&server, metric("sum", "score"), &[r#""each":"score""#]);
    check(&server, with(metric("sum", "items.qty"), "each", "items"), m(8), &[]);
    offers(&server, with(metric("sum", "id"), "each", "items"), &["'id' is repeated"], &[m(4)]);
    let by_tag = with(with(metric("sum", "id"), "each", "tags"), "groupBy", "tags");
    check(&server, by_tag, json!([{ "tags": "a", "m": 3 }, { "tags": "b", "m": 1 }]), &[]);
    offers(&server, metric("count", "items"), &[], &[m(3), m(2)]);
    let whole = json!([{ "tags": ["a", "b"], "count": 1 }, { "tags": ["a"], "count": 1 }]);
    let apart = json!([{ "tags": "a", "count": 2 }, { "tags": "b", "count": 1 }]);
    offers(&server, json!({ "groupBy": "tags" }), &[], &[apart, whole]);
    let quantities = json!([{ "items.qty": [2, 5] }, { "items.qty": [1] }]);
    check(&server, json!({ "fields": "items.qty" }), quantities, &[]);

    let both = json!({ "where": [{ "field": "items.qty", "value": 5 }, { "field": "items.sku", "value": 7 }] });
    check(&server, ids(both.clone()), json!([{ "id": 1 }]), &[]);
    let small = json!({ "where": [{ "field": "items.qty", "op": "ne", "value": 9 }, { "field": "items.qty", "op": "in", "values": [1, 5] }, { "field": "items.sku", "value": 7 }] });
    check(&server, ids(small), json!([{ "id": 1 }, { "id": 2 }]), &["same item in 1 of these 2"]);
    check(&server, with(both, "each", "items"), json!([]), &[]);
    let row = json!([{ "id": 1, "tags": "b", "items": [{ "qty": 2, "sku": 7 }, { "qty": 5, "sku": 8 }], "score": [3, 0] }]);
    check(&server, json!({ "each": "tags", "search": "b" }), row, &[]);

    let described = server.tool("describe_data", json!({}));
    let field = json!({ "name": "items.qty", "type": "integer", "each": "items", "missing": 0 });
    assert_eq!(described["tables"][0]["fields"][4], field);
}

#[test]
fn each_goes_through_lists_on_the_way_and_joins_see_the_item() {
    let server = Folder::with(&[
        ("x.json", r#"[{"n":1,"a":[{"k":2,"b":[{"p":7},{"p":8}]},{"b":[]}]},{"n":2,"a":{"k":3,"b":{"p":7}}}]"#),
        ("p.json", r#"[{"id":7,"name":"pen"},{"id":8,"name":"ink"}]"#),
    ])
    .serve();
    let question =
        json!({ "each": "a.b", "join": [{ "table": "p", "on": "a.b.p" }], "groupBy": "p.name" });
    let counts = json!([{ "p.name": "pen", "count": 2 }, { "p.name": "ink", "count": 1 }]);
    check(&server, question, counts, &[]);
    let second = json!([{ "n": 1, "a": { "k": 2, "b": { "p": 8 } } }]);
    check(&server, with(when("a.b.p", "eq", "8"), "each", "a.b"), second, &[]);
    check(
        &server,
        with(when("a.b.p", "eq", "7"), "fields", "n"),
        json!([{ "n": 1 }, { "n": 2 }]),
        &[],
    );
}

#[test]
fn numbers_in_quotes() {
    let server = serve(&column(json!(["9.5", "10"])));
    check(&server, metric("max", "t"), m("10"), &[]);
    check(&server, metric("sum", "t"), m(19.5), &[]);

    let server = serve(&column(json!(["9,5", "21,0", "-1,7", ""])));
    for (op, expected) in
        [("max", json!("21,0")), ("min", json!("-1,7")), ("count", json!(3)), ("sum", json!(28.8))]
    {
        check(&server, metric(op, "t"), m(expected), &[]);
    }
    check(&server, json!({ "sort": "t" }), ts(json!(["-1,7", "9,5", "21,0", ""])), &[]);
    for bound in ["9.5", "9,5"] {
        check(&server, when("t", "gt", bound), ts(json!(["21,0"])), &[]);
    }
    check(&server, when("t", "missing", ""), ts(json!([""])), &[]);
    check(&server, when("t", "eq", "21"), ts(json!(["21,0"])), &[]);
    refuses(&server, when("t", "gt", "warm"), &["Write a number"]);
    let field = &server.tool("describe_data", json!({ "table": "x" }))["tables"][0]["fields"][0];
    assert_eq!(
        json!([field["readAs"], field["missing"], field["max"]]),
        json!(["decimal-comma", 1, "21,0"])
    );

    check(&serve(&column(json!(["1.234,5", "987,0"]))), metric("sum", "t"), m(2221.5), &[]);
    check(
        &serve(&column(json!(["1,234.5", " 1,000,000", 2]))),
        metric("sum", "t"),
        m(1_001_236.5),
        &[],
    );

    let server = serve(&column(json!(["4,0", "n/a", "12,5"])));
    check(&server, metric("max", "t"), m("12,5"), &[]);
    check(&server, when("t", "gt", "5"), ts(json!(["12,5"])), &[]);
    let descending = json!({ "sort": "t", "descending": true });
    check(&server, descending, ts(json!(["12,5", "4,0", "n/a"])), &[]);
    check(&server, metric("sum", "t"), m(16.5), &[]);
    refuses(&server, when("t", "gt", "1.500"), &["1,500 or 1500"]);
}

#[test]
fn the_catalog_settles_what_is_ambiguous() {
    let entry = r#"{"x":{"fields":{"t":"decimal-comma"}}}"#;
    let declared = |values, entry: &str| {
        Folder::with(&[("x.json", &column(values)), ("_catalog.json", entry)]).serve()
    };
    for (values, fix) in [(json!(["1,234", "5,678"]), entry), (json!(["1,5", "2.5"]), "in one way")]
    {
        let server = serve(&column(values));
        for question in [metric("sum", "t"), json!({ "sort": "t" }), when("t", "gt", "1")] {
            refuses(&server, question, &["ambiguous", fix]);
        }
        assert_mentions(run(&server.folder, &["--check"]).1, &[fix]);
    }
    check(&declared(json!(["1,234", "5,678"]), entry), metric("sum", "t"), m(6.912), &[]);
    check(
        &declared(json!(["1,234", "5,678"]), &entry.replace("comma", "point")),
        metric("sum", "t"),
        m(6912),
        &[],
    );
    refuses(&serve(&column(json!(["1.279", "1.305"]))), metric("sum", "t"), &[entry]);
    let as_points =
        with(metric("sum", "t"), "readAs", json!({ "field": "T", "as": "decimal-point" }));
    check(&declared(json!(["1.279", "1.305"]), entry), as_points, m(2.584), &[]);
    check(&declared(json!(["1.279", "1.305"]), entry), metric("sum", "t"), m(2584), &[]);
    let as_text = entry.replace("decimal-comma", "string");
    check(&declared(json!(["1.9", "1.10"]), &as_text), metric("max", "t"), m("1.9"), &[]);
}

#[test]
fn codes_stay_codes() {
    let server = serve(&column(json!(["007", "7", "12"])));
    check(&server, when("t", "eq", "7"), ts(json!(["7"])), &[]);
    check(&server, metric("distinct", "t"), m(3), &[]);
    let join =
        json!({ "join": [{ "table": "x", "on": "t", "to": "t" }], "fields": "x.t", "limit": 1 });
    check(&server, join, json!([{ "x.t": "007" }]), &[]);
}

#[test]
fn times() {
    let spellings = json!([
        "2025-03-31 10:00",
        "2025-03-31T10:00",
        "2025-03-31T23:00:00.000-0700",
        "2025/03/31 10:00",
        "2025-3-31 9:00:00 UTC"
    ]);
    let server = serve(&column(spellings.clone()));
    for op in ["eq", "lte"] {
        check(&server, when("t", op, "2025-03-31"), ts(spellings.clone()), &[]);
    }
    for (part, value) in [("t.year", "2025"), ("t.month", "2025-03"), ("t.day", "2025-03-31")] {
        check(&server, json!({ "groupBy": part }), json!([{ part: value, "count": 5 }]), &[]);
        check(&server, when(part, "gte", value), ts(spellings.clone()), &[]);
    }
    refuses(&server, when("t.month", "eq", "3"), &["2025-03"]);
    assert_eq!(server.read("mcp://x?t.year=2025")["result"]["metadata"]["count"], 5);

    let zoned = json!(["2025-03-31T10:00:00+0100", "2025-03-31T09:30:00+0000"]);
    check(&serve(&column(zoned.clone())), json!({ "sort": "t" }), ts(zoned), &[]);
    for value in [json!("2025-03-31"), json!(5)] {
        let server = serve(&column(json!([value, "n/a"])));
        check(&server, when("t", "ne", "n/a"), ts(json!([value])), &[]);
        check(&server, metric("max", "t"), m(value), &[]);
    }
    refuses(
        &serve(&column(json!(["last week"]))),
        json!({ "groupBy": "t.month" }),
        &["Only dates such as"],
    );
}

#[test]
fn groups_ignore_case_and_spaces_and_keep_accents_apart() {
    let exact = json!({ "groupBy": "t", "readAs": [{ "field": "t", "as": "exact" }] });
    for other in ["LEÓN", "Leo\u{301}n", "León "] {
        let server = serve(&column(json!([other, "León", "León"])));
        check(&server, json!({ "groupBy": "t" }), json!([{ "t": "León", "count": 3 }]), &[]);
        check(&server, metric("distinct", "t"), m(1), &[]);
        check(
            &server,
            with(metric("count", "t"), "where", when("t", "eq", "León")["where"].take()),
            m(3),
            &[],
        );
        check(
            &server,
            exact.clone(),
            json!([{ "t": other, "count": 1 }, { "t": "León", "count": 2 }]),
            &[],
        );
    }
    check(
        &serve(&column(json!(["León", "Leon"]))),
        metric("distinct", "t"),
        m(2),
        &["differ only"],
    );
    check(&serve(&column(json!([1, 1.0, 2, null]))), metric("distinct", "t"), m(2), &[]);
}

#[test]
fn what_powershell_flattens_is_pointed_out() {
    let server = serve(&column(json!([1])));
    for blank in ["", " "] {
        refuses(&server, json!({ "where": blank }), &["-Depth"]);
    }
    for flattened in [json!("@{field=id; value=1}"), json!([""])] {
        refuses(&server, json!({ "where": flattened }), &["-Depth"]);
    }
}

#[test]
fn an_absurd_exponent_is_still_a_small_number() {
    let server = serve(r#"[{"id":1,"t":1e-9999999999},{"id":2,"t":2}]"#);
    check(&server, with(when("t", "lt", "1"), "fields", "id"), json!([{ "id": 1 }]), &[]);
    refuses(&server, metric("sum", "t"), &["too many digits"]);
}

#[test]
fn a_log_may_be_half_written_or_empty() {
    let server = Folder::with(&[("x.jsonl", "{\"t\":1}\n")]).serve();
    for half in [&b"{\"t\":"[..], b"{\"t\":\"\xc3"] {
        server.folder.write("x.jsonl", [b"{\"t\":1}\n{\"t\":2}\n", half].concat());
        server.initialize();
        check(&server, json!({}), ts(json!([1, 2])), &["half written"]);
        assert_mentions(&server.read("mcp://x")["result"]["metadata"]["notes"], &["half written"]);
    }
    server.folder.write("x.jsonl", "");
    server.initialize();
    check(&server, json!({}), json!([]), &[]);
    assert_eq!(server.health()["status"], "healthy");
}

#[test]
fn completion_offers_nested_tables_and_the_parts_of_dates() {
    let server = serve(r#"{"a":{"rows":[{"at":"2025-03-31","l":[{"q":1}]},{}]}}"#);
    let offered = |name: &str, chosen: Value| {
        let reference = json!({ "type": "ref/resource", "uri": "mcp://{table}{?field,value}" });
        let params = json!({ "ref": reference, "argument": { "name": name, "value": "" }, "context": { "arguments": chosen } });
        server.call("completion/complete", params)["result"]["completion"]["values"].take()
    };
    assert_eq!(offered("table", json!({})), json!(["x", "x.a.rows"]));
    let fields = json!(["at", "l", "l.q", "at.year", "at.month", "at.day"]);
    assert_eq!(offered("field", json!({ "table": "x.a.rows" })), fields);
    assert_eq!(
        offered("value", json!({ "table": "x.a.rows", "field": "at.month" })),
        json!(["2025-03"])
    );
}
