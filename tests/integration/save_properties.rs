//! Random changes, against a model that knows which record is which.
//!
//! The model's records carry a secret that the handler's struct does not name. After a change, the
//! file must equal the model's, or else the call was refused and the file is unchanged.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

#[derive(Deserialize, Serialize)]
struct Order {
    id: i64,
    name: String,
    price: i64,
    items: Vec<Line>,
}

#[derive(Deserialize, Serialize)]
struct Line {
    sku: String,
    qty: i64,
}

/// A kind of change, two positions and a small number.
type Step = (u8, usize, usize, i64);

const PLAIN_KINDS: u8 = 7;
const ALL_KINDS: u8 = 13;

fn steps(kinds: u8, most: usize) -> impl Strategy<Value = Vec<Step>> {
    vec((0..kinds, 0..60_usize, 0..60_usize, 1..5_i64), 1..=most)
}

fn orders(prices: &[i64]) -> Vec<Value> {
    let order = |(n, price): (usize, &i64)| {
        let line =
            |k: usize| json!({ "sku": format!("S{k}"), "qty": k % 2 + 1, "cost": n * 10 + k });
        let items: Vec<_> = (0..n % 4).map(line).collect();
        json!({ "id": n + 1, "name": format!("N{n}"), "price": price, "secret": n, "items": items })
    };
    prices.iter().enumerate().map(order).collect()
}

fn apply(records: &mut Vec<Value>, steps: &[Step]) {
    for (turn, &(kind, a, b, number)) in steps.iter().enumerate() {
        let new =
            json!({ "id": 100 + turn, "name": format!("new{turn}"), "price": number, "items": [] });
        if records.is_empty() {
            records.push(new);
            continue;
        }
        let (a, b) = (a % records.len(), b % records.len());
        let items = records[a]["items"].as_array_mut().unwrap();
        let (line, has_lines) = (b % items.len().max(1), !items.is_empty());
        match kind {
            0 => records[a]["price"] = json!(number),
            1 => records[a]["name"] = json!(format!("renamed{turn}")),
            2 => records.insert(b, new),
            3 => drop(records.remove(a)),
            4 => records.sort_by_key(|record| -record["price"].as_i64().unwrap()),
            5 if has_lines => items[line]["qty"] = json!(number),
            6 if has_lines => drop(items.remove(line)),
            7 if has_lines => {
                items[line] = json!({ "sku": format!("X{turn}"), "qty": items[line]["qty"] })
            }
            8 => items.reverse(),
            9 => records[a]["id"] = json!(200 + turn),
            10 => {
                let (first, second) = (records[a]["id"].clone(), records[b]["id"].clone());
                (records[a]["id"], records[b]["id"]) = (second, first);
            }
            11 => (1..).zip(records.iter_mut()).for_each(|(id, record)| record["id"] = json!(id)),
            12 => records.swap(a, b),
            _ => {}
        }
    }
}

/// The file after the handler saves the model's records, of which its struct keeps only a part.
fn saved(before: &[Value], after: &[Value]) -> Result<Value, String> {
    let after = json!(after);
    let text = text_after("t.json", &json!(before).to_string(), move |data| {
        data.load::<Order>("t")?;
        data.save("t", &Vec::<Order>::deserialize(&after)?)
    });
    text.map(|text| serde_json::from_str(&text).unwrap())
}

/// A record whose id and name are both another's, or both new, looks exactly like a plain edit or
/// like a removal and an addition. No program could tell, and the manual says so.
fn is_undecidable(before: &[Value], after: &[Value]) -> bool {
    after.iter().any(|record| {
        let with = |field: &str| before.iter().find(|old| old[field] == record[field]);
        with("name").is_none() && with("id") != with("secret")
    })
}

#[test]
fn save_gives_the_models_file_or_refuses() {
    for (name, kinds, most) in [
        ("one plain change", PLAIN_KINDS, 1),
        ("plain changes", PLAIN_KINDS, 4),
        ("any changes", ALL_KINDS, 4),
    ] {
        let [total, refused, undecidable] = [0; 3].map(Cell::new);
        let cases = (vec(1..5_i64, 1..7), steps(kinds, most));
        let outcome = seeded(cases_wanted(400)).run(&cases, |(prices, steps)| {
            let before = orders(&prices);
            let mut after = before.clone();
            apply(&mut after, &steps);
            total.set(total.get() + 1);
            match saved(&before, &after) {
                Ok(file) if file == json!(after) => {}
                Ok(_) if is_undecidable(&before, &after) => undecidable.set(undecidable.get() + 1),
                Ok(file) => prop_assert_eq!(file, json!(after)),
                Err(refusal) => {
                    prop_assert!(most > 1 && refusal.contains("data.update"), "{}", refusal);
                    refused.set(refused.get() + 1);
                }
            }
            Ok(())
        });
        outcome.unwrap();
        let [total, refused, undecidable] = [total, refused, undecidable].map(Cell::into_inner);
        println!("{name}: {total} saves, {refused} refused, {undecidable} undecidable");
        assert!(refused * 4 < total && (undecidable == 0 || kinds == ALL_KINDS));
    }
}

/// The file and the table's name, for each way to write the same records.
fn written(shape: u8, records: &[Value]) -> (&'static str, &'static str, String) {
    let keyed: Value =
        records.iter().map(|record| (record["id"].to_string(), record.clone())).collect();
    match shape {
        0 => ("t.json", "t", format!("{:#}", json!(records))),
        1 => ("t.json", "t", json!({ "version": 1, "data": records }).to_string()),
        2 => ("t.jsonl", "t", records.iter().map(|record| format!("{record}\n")).collect()),
        _ => ("t.json", "t.all", format!("{:#}", json!({ "all": keyed, "other": [{ "id": 1 }] }))),
    }
}

#[test]
fn changes_by_id_give_the_models_file() {
    let cases = (0..4_u8, vec(1..5_i64, 0..5), steps(4, 8));
    let outcome = seeded(cases_wanted(200)).run(&cases, |(shape, prices, steps)| {
        let mut model = orders(&prices);
        let (file, table, text) = written(shape, &model);
        let mut calls = Vec::new();
        for (kind, position, _, number) in steps {
            let id = position as i64 % 7;
            let found = model.iter().position(|record| record["id"] == id);
            calls.push((kind, id, number, kind == 0 || found.is_some()));
            let highest = model.iter().filter_map(|record| record["id"].as_i64()).max();
            match (kind, found) {
                (0, _) => model.push(json!({ "id": highest.unwrap_or(0) + 1, "name": "new", "price": number, "items": [] })),
                (1 | 2, Some(at)) => model[at]["price"] = json!(number),
                (3, Some(at)) => drop(model.remove(at)),
                _ => {}
            }
        }
        let next_ids = shape == 3;
        let text = text_after(file, &text, move |data| {
            for &(kind, id, price, should_work) in &calls {
                let mut new = json!({ "name": "new", "price": price, "items": [] });
                let outcome = match kind {
                    0 => data.insert(table, &new).and_then(|id| {
                        // A keyed table that is empty has no record to show that it repeats its ids.
                        new = json!({ "id": id.to_string().trim_matches('"').parse::<i64>()? });
                        if next_ids { data.update(table, &id, &new) } else { Ok(()) }
                    }),
                    1 => data.update(table, id, &json!({ "price": price })),
                    2 => data.get(table, id).and_then(|old| data.update(table, id, &Order { price, ..old })),
                    _ => data.remove(table, id),
                };
                assert_eq!(outcome.is_ok(), should_work, "{outcome:?}");
            }
            Ok(())
        });
        let values = |text: &str| -> Vec<Value> {
            serde_json::Deserializer::from_str(text).into_iter().map(Result::unwrap).collect()
        };
        prop_assert_eq!(values(&text.unwrap()), values(&written(shape, &model).2));
        Ok(())
    });
    outcome.unwrap();
}

/// `SAVE_CASES=5000` gives the figures in docs/library.md.
fn cases_wanted(usual: u32) -> u32 {
    std::env::var("SAVE_CASES").map_or(usual, |cases| cases.parse().unwrap())
}
