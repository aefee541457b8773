//! Random records with lists, nulls, gaps and joins, against a plain reference.

use crate::support::*;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

const FIELDS: [&str; 6] = ["n", "o.n", "items.n", "items.parts.n", "j.n", "j.items.n"];
const OPS: [&str; 7] = ["eq", "ne", "lt", "gte", "in", "missing", "present"];

/// An object whose `n` is a small number, null or absent.
fn leaf() -> impl Strategy<Value = Value> {
    prop_oneof![4 => (0..4).prop_map(|n| json!({ "n": n })), 1 => Just(json!({ "n": null })), 1 => Just(json!({}))]
}

fn records() -> impl Strategy<Value = Vec<Value>> {
    let item = (leaf(), vec(leaf(), 0..3)).prop_map(|(mut item, parts)| {
        item["parts"] = json!(parts);
        item
    });
    vec((leaf(), weighted(0.8, leaf()), weighted(0.8, vec(item, 0..3)), weighted(0.8, 0..12)), 0..9).prop_map(|rows| {
        // The first record has every field, so that no name is unknown.
        let mut records = vec![json!({ "id": 0, "n": 1, "o": { "n": 1 }, "to": 0, "items": [{ "n": 1, "parts": [{ "n": 1 }] }] })];
        for (mut record, inner, items, to) in rows {
            (record["id"], record["o"]) = (json!(records.len()), json!(inner));
            (record["items"], record["to"]) = (json!(items), json!(to));
            records.push(record);
        }
        records
    })
}

/// Every value at a path. A list gives one for each item.
fn values_at(value: &Value, path: &[&str]) -> Vec<Option<i64>> {
    let Some((key, rest)) = path.split_first() else { return vec![value.as_i64()] };
    match &value[key] {
        Value::Array(items) => items.iter().flat_map(|item| values_at(item, rest)).collect(),
        Value::Null if ["items", "parts"].contains(key) => Vec::new(),
        inner => values_at(inner, rest),
    }
}

fn holds(record: &Value, field: &str, op: &str, wanted: i64) -> bool {
    if op == "ne" {
        return !holds(record, field, "eq", wanted);
    }
    let values = values_at(record, &field.split('.').collect::<Vec<_>>());
    values.is_empty() && op == "missing"
        || values.iter().any(|value| match (op, *value) {
            ("missing", value) => value.is_none(),
            (_, None) => false,
            ("eq" | "in", Some(n)) => n == wanted,
            ("lt", Some(n)) => n < wanted,
            ("gte", Some(n)) => n >= wanted,
            _ => true,
        })
}

#[test]
fn a_condition_and_its_not_split_any_table_as_the_reference_does() {
    let server = Folder::with(&[]).serve();
    let cases = (records(), select(&FIELDS[..]), select(&OPS[..]), 0..4_i64, any::<bool>());
    let outcome = seeded(400).run(&cases, |(records, field, op, wanted, opens_items)| {
        server.folder.write("t.json", json!(records).to_string());
        server.initialize();
        let mut rows = Vec::new();
        for record in &records {
            let mut row = record.clone();
            row["j"] = json!(records.iter().find(|other| other["id"] == record["to"]));
            if !opens_items {
                rows.push(row);
                continue;
            }
            for item in record["items"].as_array().into_iter().flatten() {
                row["items"] = item.clone();
                rows.push(row.clone());
            }
        }
        for not in [false, true] {
            let mut condition = json!({ "field": field, "op": op, "not": not });
            match op {
                "in" => condition["values"] = json!([wanted]),
                "missing" | "present" => {}
                _ => condition["value"] = json!(wanted),
            }
            let join = json!([{ "table": "t", "on": "to", "as": "j" }]);
            let each = opens_items.then_some("items");
            let mut question =
                json!({ "table": "t", "each": each, "join": join, "where": [condition] });
            let kept: Vec<_> =
                rows.iter().filter(|row| holds(row, field, op, wanted) != not).collect();
            let found = server.tool("query_records", question.clone());
            prop_assert_eq!(
                pluck(&found["records"], "id"),
                pluck(&json!(kept), "id"),
                "{}",
                question
            );
            question["metrics"] = json!([{ "op": "sum", "field": "j.n", "as": "sum" }]);
            let sum = kept.iter().filter_map(|row| row["j"]["n"].as_i64()).reduce(|a, b| a + b);
            prop_assert_eq!(
                &server.tool("aggregate_records", question)["records"][0]["sum"],
                &json!(sum)
            );
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn any_spelling_and_shape_gives_the_answer_of_the_plain_values() {
    let server = Folder::with(&[]).serve();
    let row = (1990..2030_i64, 1..13_i64, 1..29_i64, -500_000..500_000_i64);
    let outcome = seeded(150).run(&(vec(row, 1..12), 0..3, any::<bool>()), |(mut rows, shape, is_spanish)| {
        rows.push((2001, 12, 23, 9865));
        let (mut dates, mut amounts) = (Vec::new(), Vec::new());
        for &(year, month, day, cents) in &rows {
            let (sign, whole, rest) = (if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100);
            dates.push(if is_spanish { format!("{day:02}/{month:02}/{year}") } else { format!("{month}/{day}/{year}") });
            amounts.push(if is_spanish { format!("{sign}{whole},{rest:02} €") } else { format!("{sign}${whole}.{rest:02}") });
        }
        let numbered = |column: &[String]| Value::from_iter(column.iter().enumerate().map(|(row, value)| (row.to_string(), value.as_str())));
        let (file, table) = match shape {
            0 => (json!({ "at": dates, "paid": amounts }), "t.rows"),
            1 => (json!({ "at": numbered(&dates), "paid": numbered(&amounts) }), "t.rows"),
            _ => (dates.iter().zip(&amounts).map(|(at, paid)| json!({ "at": at, "paid": paid })).collect(), "t"),
        };
        server.folder.write("t.json", file.to_string());
        server.initialize();
        let metrics = json!([{ "op": "sum", "field": "paid", "as": "sum" }, { "op": "max", "field": "at.day", "as": "last" }]);
        let since = json!([{ "field": "at", "op": "gte", "value": "2001-06-15" }]);
        let result = server.tool("aggregate_records", json!({ "table": table, "where": since, "metrics": metrics }));
        rows.retain(|&(year, month, day, _)| (year, month, day) >= (2001, 6, 15));
        let ((year, month, day, _), cents) = (rows.iter().max().unwrap(), rows.iter().map(|row| row.3).sum::<i64>());
        prop_assert_eq!(result["records"][0]["sum"].as_f64(), Some(cents as f64 / 100.0));
        prop_assert_eq!(&result["records"][0]["last"], &json!(format!("{year}-{month:02}-{day:02}")));
        let mut notes = result["notes"].as_array().into_iter().flatten();
        prop_assert!(notes.all(|note| note.to_string().contains("The figures of 'paid' are in")));
        Ok(())
    });
    outcome.unwrap();
}
