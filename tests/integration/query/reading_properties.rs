//! Random files written as publishers write them, against answers worked out from the plain values.

use crate::support::*;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug)]
struct Sale {
    /// The month of 2025, the day and the hour.
    at: (u8, u8, u8),
    spelling: u8,
    /// Each line's cents, or a blank.
    lines: Vec<Option<i64>>,
}

fn sales() -> impl Strategy<Value = Vec<Sale>> {
    let cents = prop_oneof![-300..300_i64, -900_000_000..900_000_000_i64];
    let sale = ((1..4_u8, 1..29_u8, 0..24_u8), 0..4_u8, vec(weighted(0.85, cents), 0..4));
    // One sure line, so that the field exists.
    let first = Sale { at: (1, 1, 0), spelling: 0, lines: vec![Some(150)] };
    let sales = vec(sale.prop_map(|(at, spelling, lines)| Sale { at, spelling, lines }), 1..20);
    sales.prop_map(move |sales| [vec![first.clone()], sales].concat())
}

fn amount(cents: Option<i64>, has_comma: bool, is_grouped: bool) -> String {
    let Some(cents) = cents else { return String::new() };
    let (mark, separator) = if has_comma { (',', '.') } else { ('.', ',') };
    let mut whole = (cents.abs() / 100).to_string();
    for place in (1..whole.len()).rev().skip(2).step_by(3).filter(|_| is_grouped) {
        whole.insert(place, separator);
    }
    format!("{}{whole}{mark}{:02}", if cents < 0 { "-" } else { "" }, cents.abs() % 100)
}

/// Saves the sales in one of the layouts, and gives their table's name.
fn publish(server: &Server, sales: &[Sale], layout: u8, has_comma: bool) -> &'static str {
    let rows =
        sales.iter().enumerate().map(|(id, Sale { at: (month, day, hour), spelling, lines })| {
            let at = match spelling {
                0 => format!("2025-{month:02}-{day:02}T{hour:02}:00:00Z"),
                1 => format!("2025/{month:02}/{day:02} {hour:02}:00"),
                2 => format!("2025-{month:02}-{day:02}T{hour:02}:00:00.000-0700"),
                _ => format!("2025-{month}-{day}"),
            };
            let lines = lines
                .iter()
                .map(|&cents| json!({ "p": amount(cents, has_comma, spelling % 2 == 0) }));
            json!([id, at, lines.collect::<Value>()])
        });
    let objects = rows.clone().map(|row| json!({ "id": row[0], "at": row[1], "lines": row[2] }));
    let keyed = objects.clone().enumerate().map(|(id, record)| (format!("k{id:03}"), record));
    let (table, text) = match layout {
        0 => ("t.a.b", json!({ "a": { "b": objects.collect::<Value>() } }).to_string()),
        1 => ("t.*", keyed.collect::<Value>().to_string()),
        2 => (
            "t.data",
            json!({ "columns": ["id", "at", "lines"], "data": rows.collect::<Value>() })
                .to_string(),
        ),
        _ => ("t", objects.map(|record| format!("{record}\n")).collect()),
    };
    server.folder.write("t.json", text);
    server.initialize();
    table
}

#[test]
fn any_layout_and_spelling_gives_the_answer_of_the_plain_values() {
    let server = Folder::with(&[]).serve();
    let cases = (sales(), 0..4_u8, any::<bool>(), -400..400_i64);
    let outcome = seeded(300).run(&cases, |(sales, layout, has_comma, bound)| {
        let table = publish(&server, &sales, layout, has_comma);
        let above = json!([{ "field": "lines.p", "op": "gt", "value": amount(Some(bound), false, false) }]);
        let is_above = |cents: &Option<i64>| cents.is_some_and(|cents| cents > bound);

        let found = server.tool("query_records", json!({ "table": table, "where": above }));
        let ids = (0..sales.len()).filter(|&id| sales[id].lines.iter().any(is_above));
        prop_assert_eq!(pluck(&found["records"], "id"), ids.collect::<Value>());

        let sorted = server.tool("query_records", json!({ "table": table, "sort": "lines.0.p", "descending": true }));
        let mut ids: Vec<_> = (0..sales.len()).collect();
        ids.sort_by_key(|&id| std::cmp::Reverse(sales[id].lines.first().copied().flatten()));
        prop_assert_eq!(pluck(&sorted["records"], "id"), json!(ids));

        let metrics = json!([{ "op": "sum", "field": "lines.p", "as": "sum" }, { "op": "distinct", "field": "at.day", "as": "days" }]);
        let question = json!({ "table": table, "each": "lines", "where": above, "groupBy": "at.month", "metrics": metrics, "sort": "at.month" });
        let grouped = server.tool("aggregate_records", question);
        let mut months: BTreeMap<u8, (i64, BTreeSet<u8>)> = BTreeMap::new();
        for Sale { at: (month, day, _), lines, .. } in &sales {
            for cents in lines.iter().filter(|cents| is_above(cents)).flatten() {
                let (sum, days) = months.entry(*month).or_default();
                *sum += cents;
                days.insert(*day);
            }
        }
        let expected = months.iter().map(|(month, (sum, days))| (format!("2025-{month:02}"), *sum as f64 / 100.0, days.len()));
        let groups = grouped["records"].as_array().unwrap().iter().map(|g| (&g["at.month"], g["sum"].as_f64(), &g["days"]));
        prop_assert_eq!(json!(groups.collect::<Vec<_>>()), json!(expected.collect::<Vec<_>>()));
        prop_assert_eq!([&found, &sorted, &grouped].map(|result| result.get("notes")), [None; 3]);
        Ok(())
    });
    outcome.unwrap();
}
