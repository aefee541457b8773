//! Questions whose plain form would mislead. Each gets the right answer, or a refusal that leads to it.

use crate::support::questions::*;
use crate::support::*;

const ISSUES: &str = r#"[{"id":1,"tags":[{"name":"bug"},{"name":"ui"}]},{"id":2,"tags":[{"name":"ui"}]},{"id":3,"tags":[]}]"#;
const WEATHER: &str = r#"{"hourly":{"time":["2025-01-01","2025-01-02"],"rain":[1,2]}}"#;

fn only(condition: Value, field: &str) -> Value {
    json!({ "where": [condition], "fields": [field] })
}

fn is(field: &str, op: &str, value: &str) -> Value {
    json!({ "field": field, "op": op, "value": value })
}

fn ids(ids: &[u32]) -> Value {
    ids.iter().map(|id| json!({ "id": id })).collect()
}

#[test]
fn ne_is_eq_with_not_also_through_lists() {
    check(&serve(ISSUES), only(is("tags.name", "ne", "bug"), "id"), ids(&[2, 3]), &[]);
}

#[test]
fn an_empty_list_is_missing() {
    let missing = |field| only(json!({ "field": field, "op": "missing" }), "id");
    check(&serve(ISSUES), missing("tags"), ids(&[3]), &[]);
    check(&serve(ISSUES), missing("tags.0"), ids(&[3]), &[]);
    check(&serve(r#"[{"id":1,"tags":[]}]"#), missing("tags.0"), ids(&[1]), &[]);
}

#[test]
fn columns_side_by_side_are_a_table() {
    let server = serve(WEATHER);
    let on_each = |op| {
        with(
            with(metric("sum", "hourly.rain"), "each", "hourly.rain"),
            "where",
            json!([is("hourly.time", op, "2025-01-02")]),
        )
    };
    for op in ["contains", "eq"] {
        offers(&server, on_each(op), &["position by position", "x.hourly.rows"], &[m(3)]);
    }
    let rows = with(metric("sum", "rain"), "table", "x.hourly.rows");
    check(&server, with(rows, "where", json!([is("time", "eq", "2025-01-02")])), m(2), &[]);
    check(
        &server,
        json!({ "fields": ["hourly.rain"] }),
        json!([{ "hourly.rain": [1, 2] }]),
        &["x.hourly.rows (2)"],
    );

    let rows = json!({ "table": "x.rows" });
    let server = serve(r#"{"kind":{"0":"A","1":"B"},"n":{"0":1,"1":2.50}}"#);
    check(&server, rows.clone(), json!([{ "kind": "A", "n": 1 }, { "kind": "B", "n": 2.5 }]), &[]);
    check(
        &server,
        json!({ "table": "x.*", "fields": ["_key"] }),
        json!([{ "_key": "kind" }, { "_key": "n" }]),
        &["x.rows"],
    );
    check(
        &serve(r#"{"n":{"3":1,"8":2}}"#),
        rows.clone(),
        json!([{ "_key": "3", "n": 1 }, { "_key": "8", "n": 2 }]),
        &[],
    );
    check(
        &serve(r#"{"a":[1,2],"b":[3,4],"rows":[{"own":1}]}"#),
        rows.clone(),
        json!([{ "own": 1 }]),
        &[],
    );
    refuses(&serve(r#"{"a":[1,2],"b":[3,4,5]}"#), rows, &["Unknown table"]);
}

#[test]
fn a_handler_loads_such_a_table_and_cannot_save_it() {
    let (folder, catalog) = (
        Folder::with(&[("x.json", WEATHER)]),
        r#"{"x.hourly.rows":{"fields":{"time":"integer"}}}"#,
    );
    let saved = run_in(&folder, |data| {
        let rows = data.load::<Value>("x.hourly.rows")?;
        assert_eq!(rows[1], json!({ "time": "2025-01-02", "rain": 2 }));
        data.save("x.hourly.rows", &rows[1..])
    });
    assert_mentions(saved.unwrap_err(), &["rows of values"]);
    folder.write("_catalog.json", catalog);
    check(
        &folder.serve(),
        with(metric("max", "rain"), "table", "x.hourly.rows"),
        m(2),
        &["expected integer"],
    );
}

#[test]
fn a_word_among_times_of_day_is_refused() {
    let server = serve(&column(json!(["09:00", "18:00", "Several"])));
    let answers = [ts(json!(["18:00"]))];
    offers(&server, only(is("t", "gte", "17:00"), "t"), &["\"Several\""], &answers);
    check(
        &serve(&column(json!(["Dune", "1984", "Emma"]))),
        json!({ "sort": "t", "limit": 1 }),
        ts(json!(["1984"])),
        &[],
    );
}

#[test]
fn a_year_against_a_count_from_1970_gets_the_number_to_send() {
    let (old, new) = (946684800000_i64, 1136073600000_i64);
    let server = serve(&column(json!([old, new])));
    let words = ["0.001 s", "1104537600000"];
    offers(&server, only(is("t", "gte", "2005"), "t"), &words, &[ts(json!([old, new]))]);
    let populations = json!([1_428_000_000, 1_410_000_000, 335_000_000]);
    check(&serve(&column(populations.clone())), when("t", "gt", "2000"), ts(populations), &[]);
    check(&server, only(is("t", "gte", "1104537600000"), "t"), ts(json!([new])), &[]);
    refuses(
        &serve(r#"[{"created":946684800}]"#),
        when("created", "lt", "2005-01-01"),
        &[" 1 s", "1104537600 "],
    );
    check(
        &serve(&column(json!([1999, 2010]))),
        only(is("t", "gte", "2005"), "t"),
        ts(json!([2010])),
        &[],
    );
}

#[test]
fn one_page_of_more_has_a_note() {
    for (text, table, note) in [
        (
            r#"{"hits":{"total":900,"hits":[{"a":1},{"a":2}]}}"#,
            "x.hits.hits",
            &["'total' is 900"][..],
        ),
        (r#"{"hits":{"total":{"value":900},"hits":[{"a":1},{"a":2}]}}"#, "x.hits.hits", &["900"]),
        (r#"{"meta":{"total_count":9},"data":[{"a":1},{"a":2}]}"#, "x", &["is 9"]),
        (r#"{"data":[{"a":1},{"a":2}],"has_more":true}"#, "x", &["one page"]),
        (r#"[{"page":1,"total":70},[{"a":1},{"a":2}]]"#, "x.1", &["is 70"]),
        (r#"{"total":2,"next":null,"data":[{"a":1},{"a":2}]}"#, "x", &[]),
        (r#"{"total":120,"items":[{"a":1},{"a":2}]}"#, "x", &[]),
        (r#"{"id":7,"total":900,"lines":[{"a":1},{"a":2}]}"#, "x.lines", &[]),
    ] {
        check(&serve(text), with(metric("count", "a"), "table", table), m(2), note);
    }
    let page = serve(r#"{"count":9,"data":[{"a":[1,2]}]}"#);
    check(&page, with(metric("sum", "a"), "each", "a"), m(3), &["one page"]);
}

#[test]
fn a_value_that_no_record_has_gets_the_nearest_ones() {
    let server = serve(&column(json!(["pending", "sent", "lost", "cancelled", "completed"])));
    let count = |condition| with(metric("count", "t"), "where", json!([condition]));
    check(&server, count(is("t", "eq", "complete")), m(0), &["nearest values are: \"completed\""]);
    check(&server, count(is("t", "ne", "canceled")), m(5), &["nearest values are: \"cancelled\""]);
    check(
        &server,
        count(json!({ "field": "t", "op": "in", "values": ["sent", "pendng"] })),
        m(1),
        &["'pendng'"],
    );
    check(&server, count(is("t", "eq", "COMPLETED")), m(1), &[]);
}

#[test]
fn amounts_with_one_currency_sign_are_numbers() {
    for (values, sum) in [
        (r#""98,65 €","1.234,50 €""#, 1333.15),
        (r#""98,65\u00a0\u20ac","-1,5 \u20ac""#, 97.15),
        (r#""$ 98,65","$ 1,35""#, 100.0),
        (r#""$1,200.50","-$0.25","$-0.25""#, 1200.0),
    ] {
        let records: Vec<_> = values
            .split("\",\"")
            .map(|value| format!(r#"{{"t":"{}"}}"#, value.trim_matches('"')))
            .collect();
        let result = serve(&format!("[{}]", records.join(",")))
            .tool("aggregate_records", on_x(metric("sum", "t")).1);
        let sign = if values.contains('$') { '$' } else { '€' };
        assert_eq!(
            (result["records"][0]["m"].as_f64(), &result["notes"]),
            (Some(sum), &json!([format!("The figures of 't' are in '{sign}'.")])),
            "{values}"
        );
    }
    let server = serve(&column(json!(["98,65 €", "1.234,50 €"])));
    check(&server, metric("max", "t"), m("1.234,50 €"), &[]);
    check(&server, only(is("t", "lt", "100 €"), "t"), ts(json!(["98,65 €"])), &[]);
    let mixed = serve(&column(json!(["5 €", "$6", "7 €"])));
    offers(&mixed, metric("sum", "t"), &["different units"], &[m(12), m(6)]);
    let by_unit = json!([{ "t.unit": "€", "m": 12 }, { "t.unit": "$", "m": 6 }]);
    check(&mixed, with(metric("sum", "t"), "groupBy", "t.unit"), by_unit, &[]);
    check(&serve(&column(json!(["5 €", "6"]))), metric("sum", "t"), m(11), &["in '€'"]);
}

#[test]
fn other_fields_decide_a_decimal_comma() {
    let fuel = |place: &str| {
        serve(
            &json!([{ "t": "1,509", "lat": "43,395944", "lon": place }, { "t": "1,299" }])
                .to_string(),
        )
    };
    check(&fuel("-8,41"), metric("sum", "t"), m(2.808), &[]);
    refuses(&fuel("-8.41"), metric("sum", "t"), &["ambiguous", "decimal-comma"]);
}

#[test]
fn some_value_decides_the_order_of_a_date() {
    let server = serve(&column(json!(["01/02/2019", "23/12/1992", "02/01/2019 10:30"])));
    check(
        &server,
        json!({ "sort": "t" }),
        ts(json!(["23/12/1992", "02/01/2019 10:30", "01/02/2019"])),
        &[],
    );
    for value in ["2019-02-01", "01/02/2019"] {
        check(
            &server,
            only(is("t", "eq", value), "t.month"),
            json!([{ "t.month": "2019-02" }]),
            &[],
        );
    }
    check(
        &serve(&column(json!(["01/02/2019", "12/23/1992"]))),
        metric("max", "t.day"),
        m("2019-01-02"),
        &[],
    );
    refuses(
        &serve(&column(json!(["13/01/2019", "01/13/2019"]))),
        json!({ "sort": "t" }),
        &["has both"],
    );

    let (dates, entry) =
        (column(json!(["01/02/2019", "02/01/2019"])), r#"{"x":{"fields":{"t":"date-day-first"}}}"#);
    for question in [
        json!({ "sort": "t" }),
        json!({ "groupBy": ["t.year"] }),
        only(is("t", "eq", "2019-02-01"), "t"),
    ] {
        refuses(&serve(&dates), question, &[entry]);
    }
    check(&serve(&dates), only(is("t", "eq", "01/02/2019"), "t"), ts(json!(["01/02/2019"])), &[]);
    let declared = Folder::with(&[("x.json", &dates), ("_catalog.json", entry)]).serve();
    check(&declared, metric("max", "t"), m("01/02/2019"), &[]);
    check(&declared, metric("min", "t.month"), m("2019-01"), &[]);
}

#[test]
fn what_the_tools_do_not_compute_is_said() {
    let server = serve(r#"[{"max":2,"min":1,"at":"2025-01-01"}]"#);
    for question in [
        json!({ "sort": "max-min" }),
        json!({ "groupBy": ["at.weekday"] }),
        metric("median", "max"),
    ] {
        refuses(&server, question, &["do not compute", "tool of your own"]);
    }
}

#[test]
fn a_file_that_never_loaded_is_a_tools_failure_with_its_real_cause() {
    for (text, cause) in [
        (r#"[{"a":1, {"a":2}]"#, "a } is missing"),
        (r#"[{"a":1 {"a":2}]"#, "a } is missing"),
        (r#"[{"b":"a",,"a":2}]"#, "two commas"),
        (r#"["a",,"b"]"#, "two commas"),
    ] {
        refuses(&serve(text), json!({}), &[cause]);
    }
}

#[test]
fn a_spreadsheet_is_named_wherever_someone_would_look() {
    let folder = Folder::with(&[
        ("sales.csv", "a;b"),
        ("Stock.XLSX", ""),
        ("done.csv", ""),
        ("done.json", "[]"),
        ("notes.txt", ""),
    ]);
    let words = ["skips Stock.XLSX, sales.csv. Convert"];
    let (code, checked) = run(&folder, &["--check"]);
    assert_eq!(code, 0);
    let server = folder.serve();
    for text in [
        checked,
        server.wait_for_log(""),
        server.tool("describe_data", json!({})).to_string(),
        server.tool_error("query_records", json!({ "table": "sales" })),
        server.read("mcp://sales").to_string(),
        server.http("GET /explorer/about", &[], "").body,
    ] {
        assert_mentions(text, &words);
    }
}

#[test]
fn a_flag_that_is_written_another_way_is_refused() {
    let server = serve(r#"[{"id":1,"t":true},{"id":2}]"#);
    let not_true = json!({ "field": "t", "not": true, "value": "true" });
    offers(&server, only(is("t", "eq", "false"), "id"), &[&not_true.to_string()], &[ids(&[])]);
    check(&server, only(not_true, "id"), ids(&[2]), &[]);
    let server = serve(&column(json!(["1", "0"])));
    refuses(&server, when("t", "eq", "true"), &["Write a number"]);
    check(&server, when("t", "eq", "7"), json!([]), &[]);
}

#[test]
fn groups_that_differ_by_a_final_point_have_a_note() {
    check(
        &serve(&column(json!(["Lima", "Lima."]))),
        metric("distinct", "t"),
        m(2),
        &["a final point"],
    );
}
