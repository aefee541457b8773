//! One field in a few records: a question with one reading is answered, and one with two is refused.

use crate::support::questions::*;
use crate::support::*;

fn field(values: Value) -> Server {
    serve(&column(values))
}

fn count(op: &str, value: &str) -> Value {
    with(when("t", op, value), "metrics", json!([{ "as": "m" }]))
}

#[test]
fn conditions_with_one_reading_are_answered() {
    for (values, op, value, expected) in [
        (json!(["ana", null, "leo"]), "ne", "ana", 2),
        (json!(["A", ["A", "B"], "B"]), "eq", "A", 2),
        (json!(["A", ["A", "B"], "B"]), "ne", "A", 1),
        (json!([[1, 9], [2], []]), "gt", "5", 1),
        (json!(["Wifi y USB", ["Wifi 6"], "USB"]), "contains", "Wifi", 2),
        (json!([["Java"], ["JavaScript"]]), "contains", "java", 1),
        (json!(["a.es", "", []]), "missing", "", 2),
        (json!(["NA", "EU", "AS", "AF"]), "missing", "", 0),
        (json!(["4 GB", "8 GB", "16 GB"]), "gte", "16 GB", 1),
        (json!(["4 GB", "8gb", "16 GB"]), "gte", "16", 1),
        (json!(["4 GB", "8 GB", "16 GB"]), "eq", "16", 1),
        (json!(["1 día", "2 días", "10 días"]), "lt", "3", 2),
        (json!(["Lima", "LIMA", "Lima "]), "eq", "Lima", 3),
        (json!(["01", "02", "11"]), "eq", "1", 1),
        (json!([true, "true", "TRUE", false]), "eq", "true", 3),
        (json!(["2 March 2025", "Mar 10th, 2025", "1 de abril de 2025"]), "gt", "2025-03-05", 2),
    ] {
        check(&field(values), count(op, value), m(expected), &[]);
    }
    check(
        &field(json!(["s.d.", "s.d.", "s.d."])),
        count("gt", "70"),
        m(0),
        &["No record has a number"],
    );
    check(
        &field(json!(["male", "NA", null])),
        count("missing", ""),
        m(2),
        &["\"NA\" count as missing"],
    );
}

#[test]
fn figures_in_texts_are_ordered_by_their_value() {
    for (values, largest) in [
        (json!(["9%", "100%", "10%"]), "100%"),
        (json!(["9:05", "14:00", "10:30"]), "14:00"),
        (json!(["11:30 AM", "1:15 p.m.", "12:05 am"]), "1:15 p.m."),
        (json!(["95 kg", "460 kg"]), "460 kg"),
        (json!(["USD 9", "USD 10"]), "USD 10"),
        (json!(["S/ 9.50", "S/. 10.00"]), "S/. 10.00"),
        (json!(["1.279", "0.125", "950"]), "950"),
        (json!(["Jun 12 1998", "Apr 02 2001"]), "Apr 02 2001"),
        (
            json!(["Tue, 29 Feb 2000 23:59:59 GMT", "Wed, 01 Mar 2000 00:00:00 GMT"]),
            "Wed, 01 Mar 2000 00:00:00 GMT",
        ),
        (json!(["2025-03", "2024-12"]), "2025-03"),
        (json!(["Ana", "Leo"]), "Leo"),
    ] {
        check(&field(values), metric("max", "t"), m(largest), &[]);
    }
    check(&field(json!(["4 GB", "8 GB", "16 GB"])), metric("avg", "t"), m(28.0 / 3.0), &[]);
    check(&serve(r#"[{"t":"50 m\u00b2"},{"t":"7,5 m²"}]"#), metric("sum", "t"), m(57.5), &[]);
}

#[test]
fn each_choice_of_a_refusal_gives_the_answer_of_its_reading() {
    let (sum, max) = (|| metric("sum", "t"), || metric("max", "t"));
    for (values, question, cause, answers) in [
        (json!(["$120.000", "$80.000", "$5.000"]), sum(), "thousands", vec![m(205_000), m(205)]),
        (json!(["1.279", "12.305", "950"]), count("gt", "1000"), "thousands", vec![m(2), m(0)]),
        (json!(["1.279", "12.305", "950"]), count("eq", "1279"), "thousands", vec![m(1), m(0)]),
        (
            json!(["95 kg", "800 g", "2 t"]),
            max(),
            "different units",
            vec![m("95 kg"), m("800 g"), m("2 t"), m("95 kg")],
        ),
        (
            json!(["95 kg", "800 g", "2 kg"]),
            count("gt", "3 kg"),
            "different units",
            vec![m(1), m(2)],
        ),
        (json!(["1.2K", "500", "3K"]), sum(), "different units", vec![m(4.2), m(500)]),
        (json!(["01/02/25", "02/01/25"]), max(), "century", vec![m("01/02/25"), m("02/01/25")]),
        (json!(["1930", "1583", "Siglo XIV"]), count("lt", "1800"), "Siglo XIV", vec![m(1), m(1)]),
        (
            json!(["1930", "Siglo XV", "Siglo XIV"]),
            max(),
            "letter by letter",
            vec![m("Siglo XV"), m("1930")],
        ),
        (
            json!(["2025-01-31", "2025-02-31", "2024-01-01"]),
            max(),
            "2025-02-31",
            vec![m("2025-01-31"), m("2025-02-31")],
        ),
        (json!(["9-12", "13-17"]), max(), "letter by letter", vec![m("9-12")]),
        (json!(["59:59", "1:02:03"]), max(), "letter by letter", vec![m("59:59")]),
        (json!(["enero", "marzo", "abril"]), max(), "letter by letter", vec![m("marzo")]),
        (json!(["3.1", "3.10", "3.9"]), metric("distinct", "t"), "two texts", vec![m(2), m(3)]),
        (json!([["Wifi 6"], ["USB"]]), count("contains", "wifi"), "op 'eq'", vec![m(1)]),
    ] {
        offers(&field(values), question, &[cause], &answers);
    }
}

#[test]
fn a_value_that_does_not_fit_matters_only_in_the_rows_that_are_kept() {
    let server = serve(r#"[{"k":"a","t":"1930"},{"k":"a","t":"900"},{"k":"b","t":"Siglo XIV"}]"#);
    let conditions =
        json!([{ "field": "t", "op": "lt", "value": 1800 }, { "field": "k", "value": "a" }]);
    check(&server, json!({ "where": conditions, "fields": "t" }), ts(json!(["900"])), &[]);
    refuses(
        &server,
        json!({ "readAs": [{ "field": "year", "as": "number" }] }),
        &["Unknown field 'year'"],
    );
}

#[test]
fn a_filter_in_a_uri_gives_what_the_tool_gives() {
    let server = field(json!(["Lima", ["LIMA", "Quito"], "Lima ", null]));
    assert_eq!(server.read("mcp://x?t=lima")["result"]["metadata"]["count"], 3);
}

#[test]
fn two_fields_cannot_be_compared() {
    let server = serve(r#"[{"Hombres":3,"Mujeres":4}]"#);
    refuses(&server, when("Hombres", "gt", "Mujeres"), &["cannot compare two fields"]);
}

#[test]
fn a_join_finds_a_key_in_another_case_or_in_quotes() {
    let files = [
        ("x.json", r#"[{"to":"LIMA ","zip":8001}]"#),
        ("y.json", r#"[{"id":"Lima","zip":"08001"}]"#),
    ];
    let server = Folder::with(&files).serve();
    for join in
        [json!({ "table": "y", "on": "to" }), json!({ "table": "y", "on": "zip", "to": "zip" })]
    {
        check(&server, json!({ "join": join, "fields": "y.id" }), json!([{ "y.id": "Lima" }]), &[]);
    }
}

#[test]
fn a_geojson_file_is_a_table_unless_a_json_file_has_its_name() {
    let map = r#"{"type":"FeatureCollection","features":[{"properties":{"t":1}}]}"#;
    let server = Folder::with(&[("x.geojson", map), ("y.GeoJSON", map), ("y.json", "[]")]).serve();
    check(&server, metric("sum", "properties.t"), m(1), &[]);
    check(&server, json!({ "table": "y" }), json!([]), &[]);
    assert_eq!(server.health()["status"], "healthy");
}

#[test]
fn a_record_is_read_by_its_id_however_that_is_written() {
    let files =
        [("m.json", r#"[{"_id":7,"n":1}]"#), ("keyed.json", r#"{"k7":{"n":1},"k8":{"n":2}}"#)];
    let server = Folder::with(&files).serve();
    assert_eq!(contents(&server.read("mcp://m/7")), json!({ "_id": 7, "n": 1 }));
    assert_eq!(contents(&server.read("mcp://keyed/k7")), json!({ "_key": "k7", "n": 1 }));
}

#[test]
fn short_lists_deep_in_a_record_are_not_a_table() {
    let server = serve(r#"{"id":1,"a":{"b":{"flags":[true,false,true],"names":["x","y","z"]}}}"#);
    assert_eq!(pluck(&server.tool("describe_data", json!({}))["tables"], "name"), json!(["x"]));
}

#[test]
fn a_missing_quote_is_reported_on_its_own_line() {
    for ending in ["\n", "\r\n"] {
        let text = ["[{", r#"  "name": "Ana,"#, r#"  "age": 3"#, "}]"].join(ending);
        refuses(&serve(&text), json!({}), &["line 2, column 16", "Close the quote"]);
    }
}
