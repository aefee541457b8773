//! `--import`. `make interop` also compares it with Python's `csv`, on generated tables.

use crate::support::*;
use std::fs;

/// Gives the JSON as it was written, or the message of the refusal. It also gives what was printed.
fn import(csv: impl AsRef<[u8]>) -> (Result<String, String>, String) {
    let folder = Folder::with(&[]);
    folder.write("t.csv", csv);
    let (code, printed) = run(&folder, &["--import", "data/t.csv"]);
    let written = fs::read_to_string(folder.path("data/t.json"));
    assert_eq!((code == 0, code == 1), (written.is_ok(), written.is_err()), "{printed}");
    (written.map_err(|_| printed.clone()), printed)
}

fn records(csv: &str) -> Value {
    serde_json::from_str(&import(csv).0.unwrap()).unwrap()
}

#[test]
fn a_sheet_gives_the_same_records_however_it_was_saved() {
    let expected = json!([
        { "city": "Logroño", "price": 1234.5, "paid": true, "note": "a;b,\"c\"\nd" },
        { "city": "Lima", "price": 0.5, "paid": false, "note": null },
    ]);
    for csv in [
        "\u{feff}city;price;paid;note\r\nLogroño;1.234,5;VERDADERO;\"a;b,\"\"c\"\"\nd\"\r\nLima;0,5;FALSO;\r\n;;;\r\n",
        "\u{feff}city,price,paid,note,,\r\nLogroño,\"1,234.5\",TRUE,\"a;b,\"\"c\"\"\r\nd\",,\r\nLima,0.5,FALSE,,,\r\n",
        "\ncity\tprice\tpaid\tnote\nLogroño\t1234,5\ttrue\t\"a;b,\"\"c\"\"\nd\"\n\nLima\t,5\tfalse\t ",
        "sep=;\r\"city\";\"price\";\"paid\";\"note\"\r\"Logroño\";1234.5;True;\"a;b,\"\"c\"\"\rd\"\r\"Lima\";5E-1;False;\r",
    ] {
        assert_eq!(records(csv), expected, "{csv:?}");
    }
}

#[test]
fn a_column_is_numbers_only_if_every_cell_has_one_reading() {
    for (cells, written, printed) in [
        ("12,5|3", "12.5|3", "number (f64)"),
        ("1.279|1.500.000", "1279|1500000", "whole number (i64)"),
        ("1.279|19.90", "1.279|19.90", "number (f64)"),
        ("9007199254740993|-1", "9007199254740993|-1", "whole number"),
        ("08001|28001", r#""08001"|"28001""#, "'08001' on line 2"),
        ("1.279|950", r#""1.279"|"950""#, "decimals or for thousands"),
        ("1.500.000|90,000", r#""1.500.000"|"90,000""#, "'90,000' on line 3"),
        ("1.5|2,5", r#""1.5"|"2,5""#, "both '1.5' and '2,5'"),
        ("+34600|n/a", r#""+34600"|"n/a""#, "not a plain number"),
        ("12345678901234567890|1", r#""12345678901234567890"|"1""#, "not a plain number"),
    ] {
        let (json, report) = import(format!("t;\n{};\n", cells.replace('|', ";\n")));
        let lines: Vec<_> =
            written.split('|').map(|value| format!("  {{\"t\": {value}}}")).collect();
        assert_eq!(json.unwrap(), format!("[\n{}\n]\n", lines.join(",\n")));
        assert_mentions(report, &[printed]);
    }
    assert_eq!(records("id, name\n1, Ana\n"), json!([{ "id": 1, "name": "Ana" }]));
    assert_eq!(records("price\n12,5\n3\n"), json!([{ "price": 12.5 }, { "price": 3 }]));
}

#[test]
fn a_file_that_is_not_a_clean_table_gets_the_line_and_the_fix() {
    for (csv, words) in [
        (&b"Sales of 2025\n\na,b\n1,2\n"[..], &["Line 1", "title"][..]),
        (b"Sales of 2025;\na;b\n1;2\n", &["Line 1", "column 2", "title"]),
        (b"a,b,A\n1,2,3\n", &["Line 1", "'A' twice"]),
        (b"a,b\n\"x\ny\",2\n1,2,3\n", &["Line 4 has 3 cells"]),
        (b"a,b\n1,\"2\n3,4\n", &["Line 2", "never closed"]),
        (b"a,b\n\"1\"x,2\n", &["Line 2", "closing quote"]),
        (b"a;b, c\n1;2,5\n", &["sep=;"]),
        (b"a;b\nLogro\xf1o;1\n", &["CSV UTF-8"]),
        (b"a\0,\0b\0\n\0", &["CSV UTF-8"]),
        (b"\n,,\n", &["empty"]),
    ] {
        assert_mentions(import(csv).0.unwrap_err(), words);
    }
}

#[test]
fn nothing_is_overwritten_and_a_file_past_the_limit_is_not_read() {
    let folder = Folder::with(&[("t.csv", "a\n1\n"), ("t.json", "[]")]);
    assert_mentions(run(&folder, &["--lang", "es", "--import", "data/t.csv"]).1, &["ya existe"]);
    assert_eq!(folder.json("t.json"), json!([]));
    fs::File::create(folder.path("data/large.csv")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_mentions(run(&folder, &["--import", "data/large.csv"]).1, &["64 MiB"]);
    let long_heading = format!("{}\n{}", "a".repeat(1 << 20), "1\n".repeat(70));
    assert_mentions(import(long_heading).0.unwrap_err(), &["64 MiB"]);
}

#[test]
fn queries_load_and_saves_all_accept_what_was_imported() {
    #[derive(serde::Deserialize)]
    struct Sale {
        id: i64,
        price: f64,
        paid: Option<bool>,
    }
    let folder = Folder::with(&[("t.csv", "id;price;paid\n1;12,5;VERDADERO\n2;3;\n")]);
    assert_eq!(run(&folder, &["--import", "data/t.csv"]).0, 0);
    run_in(&folder, |data| {
        let sale: Sale = data.get("t", 2)?;
        assert_eq!((sale.id, sale.price, sale.paid), (2, 3.0, None));
        data.insert("t", &json!({ "price": 0.25 })).map(drop)
    })
    .unwrap();
    let sum = json!({ "table": "t", "metrics": [{ "op": "sum", "field": "price" }, { "op": "max", "field": "id" }] });
    let records = folder.serve().tool("aggregate_records", sum)["records"].take();
    assert_eq!(records, json!([{ "sum_price": 15.75, "max_id": 3 }]));
}
