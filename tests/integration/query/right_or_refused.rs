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
        (json!(["4 GB", "8GB", "16 GB"]), "gte", "16", 1),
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
    check(
        &field(json!(["4 GB", "8 GB", "16 GB"])),
        metric("avg", "t"),
        m(28.0 / 3.0),
        &["in 'GB'"],
    );
    check(
        &serve(r#"[{"t":"50 m\u00b2"},{"t":"7,5 m²"}]"#),
        metric("sum", "t"),
        m(57.5),
        &["in 'm²'"],
    );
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
            vec![m("95 kg"), m("800 g"), m("2 t")],
        ),
        (json!(["95 kg", "800 g", "2 kg"]), count("gt", "3 kg"), "different units", vec![m(1)]),
        (json!(["1.2K", "500", "3K"]), sum(), "different units", vec![m(4.2), m(500)]),
        (json!(["01/02/25", "02/01/25"]), max(), "century", vec![m("01/02/25"), m("02/01/25")]),
        (json!(["1930", "1583", "Siglo XIV"]), count("lt", "1800"), "Siglo XIV", vec![m(1)]),
        (json!(["1930", "Siglo XV", "Siglo XIV"]), max(), "letter by letter", vec![m("1930")]),
        (
            json!(["2025-01-31", "2025-02-31", "2024-01-01"]),
            max(),
            "2025-02-31",
            vec![m("2025-01-31")],
        ),
        (json!(["9-12", "13-17"]), max(), "letter by letter", vec![m("9-12")]),
        (json!(["59:59", "1:02:03"]), max(), "letter by letter", vec![]),
        (json!(["enero", "marzo", "abril"]), max(), "letter by letter", vec![]),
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

#[test]
fn each_mark_needs_evidence_of_its_own() {
    let pesos = field(json!(["1.500.000", "30.000", "90,000"]));
    refuses(
        &pesos,
        metric("sum", "t"),
        &["\"90,000\"", "leaves out 1 of the table's 3 values: \"1.500.000\""],
    );
    refuses(&field(json!(["1,500,000", "90.000"])), metric("sum", "t"), &["\"90.000\""]);
    check(&field(json!(["1.500.000", "30.000"])), metric("sum", "t"), m(1_530_000), &[]);
    let beside_pesos = serve(r#"[{"t":"90,000","u":"1.500.000"}]"#);
    refuses(&beside_pesos, metric("sum", "t"), &["ambiguous"]);
}

#[test]
fn the_catalog_is_offered_only_when_it_would_settle_every_value() {
    let (tool, sum) = on_x(metric("sum", "t"));
    let refusal = field(json!(["1.200", "3.400", "Consultar"])).tool_error(tool, sum.clone());
    assert!(refusal.contains("Consultar") && !refusal.contains("_catalog"), "{refusal}");
    assert_mentions(field(json!(["1.200", "3.400"])).tool_error(tool, sum), &["_catalog"]);
}

#[test]
fn letter_case_is_part_of_a_symbol_and_a_plural_is_not_part_of_a_word() {
    offers(&field(json!(["500 mW", "2 MW"])), metric("sum", "t"), &["units"], &[m(500), m(2)]);
    let sizes = field(json!(["100 Mb", "50 MB"]));
    let by_unit = json!([{ "t.unit": "Mb", "m": 100 }, { "t.unit": "MB", "m": 50 }]);
    check(&sizes, with(metric("sum", "t"), "groupBy", "t.unit"), by_unit, &[]);
    for (one, two) in [
        ("litre", "litres"),
        ("clase", "clases"),
        ("mes", "meses"),
        ("millón", "millones"),
        ("unidad", "Unidades"),
        ("inch", "inches"),
        ("day", "days"),
    ] {
        let server = field(json!([format!("2 {two}"), format!("1 {one}")]));
        check(&server, metric("sum", "t"), m(3), &[&format!("are in '{one}'")]);
    }
    refuses(&field(json!(["1 m", "2 ms"])), metric("sum", "t"), &["different units"]);
}

#[test]
fn a_plain_number_is_not_compared_with_millions() {
    let people = field(json!(["31,37 millones", "9,5 millones"]));
    refuses(&people, count("gt", "15000000"), &["with its unit"]);
    refuses(&people, count("eq", "9500000"), &["with its unit"]);
    check(&people, count("gt", "15 millones"), m(1), &[]);
    check(&people, metric("sum", "t"), m(40.87), &["millones"]);
    refuses(&field(json!(["$1.2M", "$3M"])), count("lt", "2000000"), &["with its unit"]);
    check(&field(json!(["2 miles", "5 miles"])), count("gt", "3"), m(1), &[]);
}

#[test]
fn headings_in_the_first_object_are_not_counted() {
    let server = serve(
        r#"[{"A":"Taller","B":"Plazas"},{"A":"Yoga","B":10},{"A":"Cine","B":20},{"A":"Mar","B":5}]"#,
    );
    offers(&server, json!({ "metrics": [{ "as": "m" }] }), &["headings"], &[m(3), m(4)]);
}

#[test]
fn a_total_is_not_added_to_what_it_adds_up() {
    let table = |last: &str, number: u32| {
        let records =
            json!([{ "k": "Lima", "t": 60 }, { "k": "Ica", "t": 40 }, { "k": last, "t": number }]);
        serve(&records.to_string())
    };
    offers(&table("Total", 100), metric("sum", "t"), &["total of its other"], &[m(100), m(200)]);
    offers(&table("TOTAL PAÍS", 101), metric("max", "t"), &["total"], &[m(60), m(101)]);
    check(&table("Total", 100), with(metric("sum", "t"), "search", "total"), m(100), &[]);
    check(&table("Total Recall", 7), metric("sum", "t"), m(107), &[]);
    check(&table("Puno", 100), metric("sum", "t"), m(200), &[]);

    let series = [("Ica. Total", 30), ("Ica. Men", 14), ("Ica. Women", 16), ("Puno. Men", 9)];
    let series = series.map(|(name, value)| json!({ "k": name, "years": [{ "t": value }] }));
    let of_ica =
        json!({ "each": "years", "search": "ica", "metrics": metric("sum", "years.t")["metrics"] });
    offers(&serve(&json!(series).to_string()), of_ica, &["Ica. Total"], &[m(30), m(60)]);
}

#[test]
fn the_items_of_a_tables_only_record_are_not_counted_as_one() {
    let server = serve(r#"[{"id":1,"years":[{"t":-1},{"t":-2},{"t":3}]}]"#);
    let below_zero = with(when("years.t", "lt", "0"), "metrics", json!([{ "as": "m" }]));
    offers(&server, below_zero, &["one record"], &[m(2)]);
}

#[test]
fn enye_is_a_letter_wherever_a_field_has_both_spellings() {
    let server = field(json!(["Peña", "Pen\u{303}a", "Pena", "España"]));
    for (op, value, expected) in
        [("eq", "Peña", 2), ("eq", "pena", 1), ("eq", "espana", 1), ("contains", "PEÑ", 2)]
    {
        check(&server, count(op, value), m(expected), &[]);
    }
    check(&server, json!({ "search": "peña", "metrics": [{ "as": "m" }] }), m(2), &[]);
}

#[test]
fn a_word_is_not_a_date_even_where_some_dates_are_missing() {
    for other in ["2025-01-03", "", "n/a", "pending"] {
        let server = field(json!(["2025-01-01", "2025-01-02", other]));
        refuses(&server, count("eq", "today"), &["Write a date"]);
    }
    check(
        &field(json!(["2025-01-01", "2025-01-02", "pending"])),
        count("eq", "pending"),
        m(1),
        &[],
    );
}

#[test]
fn a_refused_read_names_the_call_that_can_settle_it() {
    let reply = field(json!(["1.279", "12.305"])).read("mcp://x?t=1279");
    let call = r#"query_records with {"table":"x","where":[{"field":"t","value":"1279"}]}"#;
    assert_error(&reply, -32602, &[call, "readAs"]);
}

#[test]
fn a_decimal_comma_in_a_file_is_called_one() {
    refuses(&serve(r#"[{"price": 899,99, "id": 1}]"#), json!({}), &["comma in it", "899.99"]);
}

#[test]
fn a_fields_outer_spaces_are_shown_and_need_not_be_typed() {
    let server = serve(r#"[{" Color ":"red"}]"#);
    check(&server, json!({ "fields": "Color" }), json!([{ "Color": "red" }]), &[]);
    refuses(&server, json!({ "fields": "size" }), &["' Color '"]);
}
