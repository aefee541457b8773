//! The shapes of data files, the ways people save them, and the catalog.

use crate::support::*;

const CLEAN: &str = r#"[{"id":1,"city":"Cádiz","price":1500},{"id":2,"city":"León","price":0.25},{"id":3,"city":"Cádiz","price":20.5}]"#;

fn tables(server: &Server) -> Vec<String> {
    let described = server.tool("describe_data", json!({}));
    let tables = described["tables"].as_array().unwrap();
    tables
        .iter()
        .map(|table| format!("{}:{}", table["name"].as_str().unwrap(), table["count"]))
        .collect()
}

#[test]
fn each_shape_gives_its_tables() {
    let server = Folder::with(&[]).serve();
    for (text, expected) in [
        (r#"[{"a":1},{}]"#, &["x:2"][..]),
        ("[]", &["x:0"]),
        (r#"{"page":1,"tags":["a"],"data":[{"a":1},{"a":2}]}"#, &["x:2"]),
        (r#"{"type":"FeatureCollection","features":[{"type":"Feature"}]}"#, &["x:1"]),
        (
            r#"{"posts":[{"a":1}],"users":[{},{}],"drafts":[]}"#,
            &["x.posts:1", "x.users:2", "x.drafts:0"],
        ),
        (r#"{"posts":[],"users":[]}"#, &["x.posts:0", "x.users:0"]),
        (r#"{"data":[]}"#, &["x:0"]),
        (r#"{"name":"Ana","tags":[]}"#, &["x:1"]),
        (r#"{"Id":7,"lines":[{"a":1},{"a":2}]}"#, &["x:1", "x.lines:2"]),
        ("{}", &["x:1"]),
        ("[1,2]", &[]),
        (r#"[{"a":1},null]"#, &[]),
        (r#" "text" "#, &[]),
    ] {
        server.folder.write("x.json", text);
        server.initialize();
        assert_eq!(tables(&server), expected, "{text}");
        assert_eq!(server.uris(), json!(["mcp://x"]));
        assert_eq!(server.read("mcp://x")["result"]["contents"][0]["text"], text);
    }
    assert_mentions(
        server.tool_error("query_records", json!({ "table": "x" })),
        &["not a table", "mcp://x"],
    );
}

#[test]
fn each_of_several_tables_has_a_uri() {
    let server =
        Folder::with(&[("db.json", r#"{"posts":[{"id":1}],"users":[{"id":2},{"id":3}]}"#)]).serve();
    assert_eq!(contents(&server.read("mcp://db.users")), json!([{ "id": 2 }, { "id": 3 }]));
    assert_eq!(contents(&server.read("mcp://db.posts/1")), json!({ "id": 1 }));
    assert_eq!(server.read("mcp://db")["result"]["metadata"]["count"], 3);
    assert_mentions(
        server.tool_error("query_records", json!({ "table": "db" })),
        &["db.posts, db.users"],
    );
    let joined = json!({ "table": "db.users", "join": [{ "table": "db.posts", "on": "id" }], "fields": ["db.posts.id"] });
    assert_eq!(server.tool("query_records", joined)["records"][0], json!({ "db.posts.id": null }));
}

#[test]
fn names_and_extensions() {
    let files = [
        ("Año 1.JSON", "[]"),
        ("b.ndjson", "{}"),
        (".c.json", "[]"),
        ("_d.json", "[]"),
        ("e.csv", "a"),
        ("f/g.json", "[]"),
    ];
    let server = Folder::with(&files).serve();
    assert_eq!(server.uris(), json!(["mcp://A%C3%B1o%201", "mcp://b"]));
    for uri in ["mcp://A%C3%B1o%201", "mcp://a%c3%b1o%201", "mcp://Año 1"] {
        assert_eq!(contents(&server.read(uri)), json!([]));
    }
    assert_eq!(contents(&server.read("mcp://b")), json!([{}]));
    server.initialize();
    assert_eq!(server.wait_for_log("method=initialize").matches("event=skipped").count(), 1);
}

#[test]
fn two_files_cannot_claim_one_uri() {
    let files = [
        ("a.json", "[]"),
        ("a.jsonl", "{}"),
        ("db.json", r#"{"x":[],"y":[]}"#),
        ("db.x.json", "["),
    ];
    let server = Folder::with(&files).serve();
    assert_error(&server.read("mcp://a"), -32603, &["a.json:", "a.jsonl", "Rename"]);
    assert_mentions(&server.health()["problems"][0], &["db.json", "db.x.json", "mcp://db.x"]);
    assert_eq!(tables(&server), ["db.x:0", "db.y:0"]);
    server.folder.remove("a.json");
    server.initialize();
    assert_eq!(contents(&server.read("mcp://a")), json!([{}]));
}

#[test]
fn key_order_and_digits_survive_everywhere() {
    let record = r#"{"z":19.90,"id":18446744073709551615,"a":{"y":1e3,"b":" \" \\"}}"#;
    let server =
        Folder::with(&[("t.json", &format!(r#"[{record}, {{"id":18446744073709551614}}]"#))])
            .serve();
    for uri in ["mcp://t/18446744073709551615", "mcp://t?id=18446744073709551615"] {
        let result = &server.read(uri)["result"];
        assert_mentions(result["contents"][0]["text"].as_str().unwrap(), &[record]);
        assert_eq!(result["metadata"]["count"], 1);
    }
    let call =
        request("tools/call", json!({ "name": "query_records", "arguments": { "table": "t" } }));
    assert_mentions(server.post_with(&[VERSION], call).body, &[record]);
}

#[test]
fn files_as_people_save_them_give_the_same_answers() {
    let lines = CLEAN.trim_matches(['[', ']']).replace("},", "}\r\n\r\n");
    let variants = [
        ("clean.json", CLEAN.to_owned()),
        ("mark.json", format!("\u{feff}{CLEAN}")),
        ("crlf.json", format!("\r\n{}\r\n\r\n", CLEAN.replace(',', ",\r\n\t"))),
        (
            "order.json",
            CLEAN.replace(
                r#""id":3,"city":"Cádiz","price":20.5"#,
                r#""price":20.5,"city":"Cádiz","id":3"#,
            ),
        ),
        ("case.json", CLEAN.replace("city", "City").replace("price", "PRICE")),
        ("mixed.json", CLEAN.replacen("city", "City", 1)),
        ("escapes.json", CLEAN.replacen('á', r"\u00e1", 1).replacen("city", r"\u0063ity", 1)),
        (
            "exponents.json",
            CLEAN.replace("1500", "1.5E+3").replace("0.25", "25e-2").replace(":3", ":3.0"),
        ),
        ("wrapped.json", format!(r#"{{"data":{CLEAN}}}"#)),
        ("returns.jsonl", lines.replace('\n', "")),
        ("lines.jsonl", format!("\u{feff}{lines}\n")),
    ];
    let server =
        Folder::with(&variants.each_ref().map(|(name, text)| (*name, text.as_str()))).serve();
    for table in variants.iter().map(|(name, _)| name.split('.').next().unwrap()) {
        let query = json!({ "table": table, "where": [{ "field": "price", "op": "gt", "value": "0.1" }], "groupBy": ["city"], "metrics": [{ "op": "sum", "field": "price" }] });
        let expected = json!([{ "city": "Cádiz", "sum_price": 1520.5 }, { "city": "León", "sum_price": 0.25 }]);
        assert_eq!(server.tool("aggregate_records", query)["records"], expected, "{table}");
        assert_eq!(
            server.read(&format!("mcp://{table}?city=cadiz"))["result"]["metadata"]["count"],
            2,
            "{table}"
        );
        assert_eq!(
            server.read(&format!("mcp://{table}/3"))["result"]["metadata"]["count"],
            1,
            "{table}"
        );
    }
}

#[test]
fn broken_files_name_the_place_and_the_cause() {
    let utf16: Vec<u8> = "\u{feff}[]".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes, place, cause) in [
        ("x.json", &b"[{\"a\":1,\r\n}]"[..], "line 1, column 8", "trailing comma"),
        ("x.json", b"[\n // note\n]", "line 2, column 2", "comment"),
        ("x.json", b"[{\"a\":1 /* note */}]", "line 1, column 9", "comment"),
        ("x.json", b"```json\n[]\n```", "line 1, column 1", "code fence"),
        ("x.json", b"[{\"a\":NaN}]", "line 1, column 7", "NaN is not"),
        ("x.json", b"[{\"a\":-Infinity}]", "line 1, column 8", "Infinity is not"),
        ("x.json", b"[{'a':1}]", "line 1, column 3", "double quotes"),
        ("x.json", b"[{a:1}]", "line 1, column 3", "without quotes"),
        ("x.json", b"[{\"a\":\"C:\\data\"}]", "line 1, column 11", "backslash"),
        ("x.json", b"[{\"a\":\"\\ud800\"}]", "line 1, column 14", "escape"),
        ("x.json", b"[{\"a\":1}", "line 1, column 8", "ends too early"),
        ("x.json", b"{\n}\n{}", "line 3, column 1", "one on each line"),
        ("x.json", b"[{\"a\":1,\n\"\\u0061\":2}]", "line 2, column 8", "'a' is repeated"),
        ("x.json", b"", "line 1, column 1", "empty"),
        ("x.json", b"[\n\"Espa\xf1a\"]", "line 2, column 6", "Save the file as UTF-8"),
        ("x.json", &utf16, "line 1, column 1", "Save the file as UTF-8"),
        ("x.json", &utf16[2..], "line 1, column 2", "Save the file as UTF-8"),
        ("x.jsonl", b"{}\n\n {\"a\":}\n", "line 3, column 7", "expected a value"),
        ("x.jsonl", b"[\n{}\n]", "line 1, column 1", "Rename the file to .json"),
        ("x.jsonl", b"{},\n{}", "line 1, column 3", "trailing comma"),
        (
            "_catalog.json",
            br#"{"x":{"fields":{"a":"int"}}}"#,
            "line 1, column 21",
            "integer, number",
        ),
        ("_catalog.json", b" []", "line 1, column 2", "must be an object"),
        ("_catalog.json", br#"{"x":"Books"}"#, "line 1, column 6", "must be an object"),
        ("_catalog.json", br#"{"x":{"fields":[]}}"#, "line 1, column 16", "must be an object"),
        ("_catalog.json", br#"{"x":{"name":1}}"#, "line 1, column 14", "must be a text"),
        ("_catalog.json", br#"{"x":{"title":""}}"#, "line 1, column 7", "the key 'title'"),
        ("x.json", b"[007]", "line 1, column 3", "007 in quotes"),
        ("x.json", b"[];", "line 1, column 3", "Remove them"),
    ] {
        let folder = Folder::with(&[]);
        folder.write(name, bytes);
        let (code, output) = run(&folder, &["--check"]);
        assert_eq!(code, 1, "{output}");
        assert_mentions(output, &[&format!("{name}, {place}: "), cause]);
    }
}

#[test]
fn the_catalog_checks_types() {
    let model = r#"{"t":{"fields":{"id":"integer","at":"datetime","n":"number","s":"string","b":"boolean"}},"absent":{}}"#;
    for (name, text, problem) in [
        (
            "t.json",
            r#"[{"ID":1e2,"at":"2025-01-31","n":1,"s":"2025-01-31","b":null,"more":[]},{}]"#,
            None,
        ),
        (
            "t.json",
            "[{\"id\":1},\n {\"Id\":1.5}]",
            Some("line 2, column 8: record 2, field 'id': expected integer, found 1.5"),
        ),
        (
            "t.jsonl",
            "{}\n\n {\"n\":\"7\"}",
            Some("line 3, column 7: record 2, field 'n': expected number"),
        ),
        ("t.json", r#"[{"at":"31/01/2025"}]"#, Some("field 'at': expected datetime")),
        ("t.json", r#"[{"b":"yes"}]"#, Some("field 'b': expected boolean")),
        ("t.json", "[{},3]", Some("every item must be an object")),
    ] {
        let (code, output) =
            run(&Folder::with(&[("_catalog.json", model), (name, text)]), &["--check"]);
        assert_eq!(code, i32::from(problem.is_some()), "{output}");
        assert_mentions(output, problem.as_slice());
    }
}

#[test]
fn a_files_own_catalog_wins() {
    let folder = Folder::with(&[
        ("_catalog.json", r#"{"a":{"name":"Outer A"},"b":{"name":"Outer B"}}"#),
        ("more/_catalog.json", r#"{"a":{"name":"Own A"}}"#),
        ("more/a.json", "[]"),
        ("more/b.json", "[]"),
    ]);
    let server = folder.serve_with(command(&["data", "data/more"]));
    assert_eq!(
        pluck(&server.call("resources/list", json!({}))["result"]["resources"], "name"),
        json!(["Own A", "Outer B"])
    );
}
