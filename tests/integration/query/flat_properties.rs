//! Random tables and queries, against a reference that is too plain to be wrong.

use crate::support::*;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use std::cmp::Ordering;

/// Each word as it is saved, and as filters and sorting should see it.
const WORDS: [(&str, &str); 7] = [
    ("año", "ano"),
    ("ANO", "ano"),
    ("an\u{303}o", "ano"),
    ("Árbol", "arbol"),
    ("zeta", "zeta"),
    ("Bé", "be"),
    (" zeta ", "zeta"),
];

#[derive(Clone, Debug)]
struct Row {
    word: Option<(&'static str, &'static str)>,
    cents: Option<i64>,
    spelling: u8,
}

#[derive(Clone, Debug)]
enum Filter {
    Word(&'static str, (&'static str, &'static str)),
    Amount(&'static str, i64),
}

fn cents() -> impl Strategy<Value = i64> {
    prop_oneof![-3..4_i64, -100_000..100_000_i64, (-9..9_i64).prop_map(|n| n * 100)]
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (weighted(0.8, select(&WORDS[..])), weighted(0.8, cents()), 0..3_u8);
    vec(row.prop_map(|(word, cents, spelling)| Row { word, cents, spelling }), 1..40)
}

fn filters() -> impl Strategy<Value = Vec<Filter>> {
    let comparisons = || select(&["eq", "ne", "lt", "lte", "gt", "gte"][..]);
    let word = (prop_oneof![4 => comparisons(), 1 => Just("contains")], select(&WORDS[..]));
    vec(
        prop_oneof![
            word.prop_map(|(op, w)| Filter::Word(op, w)),
            (comparisons(), cents()).prop_map(|(op, c)| Filter::Amount(op, c))
        ],
        0..3,
    )
}

fn amount(cents: i64, spelling: u8) -> String {
    match spelling {
        0 => format!("{:.2}", cents as f64 / 100.0),
        1 => format!("{cents}e-2"),
        _ => (cents as f64 / 100.0).to_string(),
    }
}

/// Saves the rows, and gives the query's `where` with the ids that it should keep.
fn prepare(server: &Server, rows: &[Row], filters: &[Filter]) -> (Value, Vec<usize>) {
    let lines = rows.iter().enumerate().map(|(id, row)| {
        let amount = row.cents.map_or("null".to_owned(), |cents| amount(cents, row.spelling));
        match row.word {
            None if id > 0 => format!(r#"{{"amount":{amount},"id":{id}}}"#),
            word => format!(
                r#"{{"id":{id},"word":{},"amount":{amount}}}"#,
                json!(word.map(|word| word.0))
            ),
        }
    });
    server.folder.write("t.jsonl", lines.collect::<Vec<_>>().join("\n"));
    server.initialize();
    let conditions = filters.iter().map(|filter| match filter {
        Filter::Word(op, word) => json!({ "field": "word", "op": op, "value": word.0 }),
        Filter::Amount(op, cents) => {
            json!({ "field": "amount", "op": op, "value": amount(*cents, 0) })
        }
    });
    (
        conditions.collect(),
        (0..rows.len())
            .filter(|&id| filters.iter().all(|filter| keeps(filter, &rows[id], rows)))
            .collect(),
    )
}

fn keeps(filter: &Filter, row: &Row, all: &[Row]) -> bool {
    // `ANO` and `año` are two words, unless the table lacks the one that was asked for.
    if let Filter::Word(op @ ("eq" | "ne" | "contains"), (asked, "ano")) = *filter {
        let is_same = |row: &Row| {
            row.word.is_some_and(|word| word.1 == "ano" && (word.0 == "ANO") == (asked == "ANO"))
        };
        if all.iter().any(is_same) {
            return is_same(row) != (op == "ne");
        }
    }
    let (op, ordering) = match *filter {
        Filter::Word("contains", part) => {
            return row.word.is_some_and(|word| {
                word.1.contains(part.1) && (part.0 == part.0.trim() || word.0 == part.0)
            });
        }
        Filter::Word(op, other) => (op, row.word.map(|word| word.1.cmp(other.1))),
        Filter::Amount(op, other) => (op, row.cents.map(|cents| cents.cmp(&other))),
    };
    match ordering {
        Some(Ordering::Less) => ["ne", "lt", "lte"].contains(&op),
        Some(Ordering::Equal) => ["eq", "lte", "gte"].contains(&op),
        Some(Ordering::Greater) => ["ne", "gt", "gte"].contains(&op),
        None => op == "ne",
    }
}

fn nulls_last<T: Ord>(a: Option<T>, b: Option<T>, descending: bool) -> Ordering {
    match (a, b) {
        (Some(a), Some(b)) if descending => b.cmp(&a),
        (Some(a), Some(b)) => a.cmp(&b),
        (a, b) => a.is_none().cmp(&b.is_none()),
    }
}

#[test]
fn filters_sorting_and_paging_agree_with_the_reference() {
    let server = Folder::with(&[]).serve();
    let cases = (
        rows(),
        filters(),
        select(&["word", "amount"][..]),
        any::<bool>(),
        0..12_usize,
        1..30_usize,
    );
    let outcome = seeded(200).run(&cases, |(rows, filters, sort, descending, offset, limit)| {
        let (conditions, mut ids) = prepare(&server, &rows, &filters);
        ids.sort_by(|&a, &b| match sort {
            "word" => nulls_last(rows[a].word.map(|word| word.1), rows[b].word.map(|word| word.1), descending),
            _ => nulls_last(rows[a].cents, rows[b].cents, descending),
        });
        let query = json!({ "table": "t", "where": conditions, "sort": sort, "descending": descending, "offset": offset, "limit": limit });
        let page = server.tool("query_records", query);
        prop_assert_eq!(pluck(&page["records"], "id"), ids.iter().skip(offset).take(limit).copied().collect::<Value>());
        prop_assert_eq!(&page["total"], &json!(ids.len()));
        prop_assert_eq!(&page["nextOffset"], &json!((offset + limit < ids.len()).then_some(offset + limit)));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn groups_and_sums_agree_with_the_reference() {
    let server = Folder::with(&[]).serve();
    let outcome = seeded(200).run(&(rows(), filters()), |(rows, filters)| {
        let (conditions, ids) = prepare(&server, &rows, &filters);
        // Groups keep accents apart, and nothing else.
        let group_of = |word: &str| word.trim().to_lowercase().replace("n\u{303}", "ñ");
        let group_in = |row: &Row| row.word.map(|word| group_of(word.0));
        let mut words = Vec::new();
        for word in ids.iter().map(|&id| group_in(&rows[id])) {
            words.extend((!words.contains(&word)).then_some(word));
        }
        let metrics = json!([{ "op": "count" }, { "op": "sum", "field": "amount" }, { "op": "min", "field": "amount" }]);
        let result = server.tool("aggregate_records", json!({ "table": "t", "where": conditions, "groupBy": ["word"], "metrics": metrics }));
        let labels = result["records"].as_array().unwrap().iter().map(|group| group["word"].as_str().map(group_of));
        prop_assert_eq!(&labels.collect::<Vec<_>>(), &words);
        for (word, group) in words.iter().zip(result["records"].as_array().unwrap()) {
            let members: Vec<_> = ids.iter().map(|&id| &rows[id]).filter(|row| group_in(row) == *word).collect();
            let cents = || members.iter().filter_map(|row| row.cents);
            let in_euros = |cents: i64| cents as f64 / 100.0;
            prop_assert_eq!(&group["count"], &json!(members.len()));
            prop_assert_eq!(group["sum_amount"].as_f64(), cents().reduce(|a, b| a + b).map(in_euros));
            prop_assert_eq!(group["min_amount"].as_f64(), cents().min().map(in_euros));
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn no_arguments_make_a_tool_panic() {
    let odd = r#"[{"id":1,"a":1e308,"b":[{"c":null}],"t":"2025-01-01","o":{"":{}}},{"id":"é","a":1e308,"b":"\u0000"},{"a":1e-999999,"o":1e-99999999999},{}]"#;
    let server = Folder::with(&[("t.json", odd)]).serve();
    let field = || {
        select(
            &[
                "id", "a", "b", "t", "o", "o.", "", "j.a", "j", "count", "İ", "b.c", "b.0",
                "t.month", "a.unit", "_key",
            ][..],
        )
    };
    let scalar = || {
        prop_oneof![
            "[-+.0-9e]{0,12}".prop_map(Value::from),
            ".{0,12}".prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            Just(Value::Null)
        ]
    };
    let op = select(&["eq", "ne", "lt", "contains", "in", "missing"][..]);
    let metric = select(&["count", "sum", "avg", "min", "max", "distinct"][..]);
    let argument = prop_oneof![
        (field(), op, scalar(), any::<bool>()).prop_map(|(f, op, v, not)| (
            "where",
            json!([{ "field": f, "op": op, "not": not, (if op == "in" { "values" } else { "value" }): v }])
        )),
        (field(), field()).prop_map(|(on, to)| (
            "join",
            json!([{ "table": "t", "on": on, "to": to, "as": "j" }])
        )),
        (field(), metric)
            .prop_map(|(field, op)| ("metrics", json!([{ "op": op, "field": field }]))),
        (select(&["sort", "groupBy", "fields", "each"][..]), field())
            .prop_map(|(key, field)| (key, json!(field))),
        (field(), select(&["number", "decimal-comma", "datetime", "date-day-first", "string", "exact"][..]))
            .prop_map(|(field, reading)| ("readAs", json!([{ "field": field, "as": reading }]))),
        (select(&["limit", "offset", "search", "descending", "where", "table"][..]), scalar()),
    ];
    let leaf = select(vec![
        json!("c"),
        json!(1),
        json!(1e308),
        json!("2025-01-01"),
        json!(""),
        json!(null),
        json!("9,5"),
        json!("-€"),
        json!("$1,000"),
        json!("2 m²"),
        json!("9:05 pm"),
        json!("ñ 2 mar 2025"),
        json!("31/01/2025"),
        json!("01/02/2025"),
    ]);
    let key = || select(&["id", "a", "b", "c", "t", "o", "", "0", "İ", "b.c"][..]);
    let value = leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((key(), inner), 0..3).prop_map(Value::from_iter)
        ]
    });
    let records = vec(vec((key(), value), 0..6).prop_map(Value::from_iter), 0..5);
    let outcome =
        seeded(40).run(&(vec(argument, 0..4), records, 0..5), |(arguments, records, source)| {
            let file = if source < 3 { json!(records) } else { json!(records.first()) };
            server.folder.write("made.json", file.to_string());
            server.initialize();
            let table = ["t", "made", "made", "made", "made.rows"][source as usize];
            let mut arguments: Value =
                [("table", json!(table))].into_iter().chain(arguments).collect();
            for tool in ["query_records", "aggregate_records"] {
                prop_assert!(server.call_tool(tool, arguments.clone())["isError"].is_boolean());
            }
            let table = json!({ "table": arguments["table"].take() });
            prop_assert!(server.call_tool("describe_data", table)["isError"].is_boolean());
            Ok(())
        });
    outcome.unwrap();
}
