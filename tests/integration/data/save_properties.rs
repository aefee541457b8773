//! Random changes, against a model that knows which record is which.
//!
//! The model's records carry a secret that the handler's struct does not name. After a change, the
//! file must equal the model's, or else the call was refused and the file is unchanged.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use serde::de::DeserializeOwned;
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

const ALL_KINDS: u8 = 14;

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
            13 => {
                records[a] =
                    json!({ "id": records[a]["id"], "name": "heir", "price": 1, "items": [] })
            }
            _ => {}
        }
    }
}

/// The file after the handler saves the model's records, of which its struct `T` may keep only a part.
fn saved<T: Serialize + DeserializeOwned>(
    before: &[Value],
    after: &[Value],
) -> Result<Value, String> {
    let after = json!(after);
    let text = text_after("t.json", &json!(before).to_string(), move |data| {
        data.load::<T>("t")?;
        data.save("t", &serde_json::from_value::<Vec<T>>(after.clone())?)
    });
    text.map(|text| serde_json::from_str(&text).unwrap())
}

/// The rule, worked out on the model: a record is gone, and a different one has appeared.
fn must_be_refused(before: &[Value], after: &[Value]) -> bool {
    before.iter().any(|old| !after.contains(old)) && after.iter().any(|new| !before.contains(new))
}

#[test]
fn save_gives_the_models_file_or_refuses_by_its_rule() {
    let [total, refused] = [0; 2].map(Cell::new);
    let cases = (vec(1..5_i64, 1..7), steps(ALL_KINDS, 4));
    let outcome = seeded(400).run(&cases, |(prices, steps)| {
        let before = orders(&prices);
        let mut after = before.clone();
        apply(&mut after, &steps);
        prop_assert_eq!(saved::<Value>(&before, &after), Ok(json!(after)));
        total.set(total.get() + 1);
        match saved::<Order>(&before, &after) {
            Ok(file) => {
                prop_assert_eq!((file, must_be_refused(&before, &after)), (json!(after), false))
            }
            Err(refusal) => {
                assert_mentions(&refusal, &["'secret'", "data.update(\"t\", "]);
                prop_assert!(must_be_refused(&before, &after), "{}", refusal);
                refused.set(refused.get() + 1);
            }
        }
        Ok(())
    });
    outcome.unwrap();
    println!("{} saves, {} refused", total.get(), refused.get());
    assert!(0 < refused.get() && refused.get() < total.get());
}

#[test]
fn update_follows_the_same_rule_for_a_list_inside_a_record() {
    let outcome = seeded(200).run(&steps(ALL_KINDS, 3), |steps| {
        let before = orders(&[1; 4]).split_off(3);
        let mut after = before.clone();
        let edits = steps.into_iter().filter(|step| [0, 1, 5, 6, 7, 8].contains(&step.0));
        apply(&mut after, &edits.collect::<Vec<_>>());
        let order = Order::deserialize(&after[0]).unwrap();
        let text = text_after("t.json", &json!(before).to_string(), move |data| {
            data.update("t", 4, &order)
        });
        let [old_items, new_items] =
            [&before, &after].map(|all| all[0]["items"].as_array().unwrap());
        match text {
            Ok(text) => {
                prop_assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), json!(after))
            }
            Err(refusal) => {
                prop_assert!(must_be_refused(old_items, new_items) && refusal.contains("'cost'"))
            }
        }
        Ok(())
    });
    outcome.unwrap();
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
    let outcome = seeded(200).run(&cases, |(shape, prices, steps)| {
        let mut model = orders(&prices);
        let (file, table, text) = written(shape, &model);
        let (mut calls, mut highest) = (Vec::new(), model.len());
        for (kind, position, _, number) in steps {
            let id = position as i64 % 7;
            let found = model.iter().position(|record| record["id"] == id);
            calls.push((kind, id, number, kind == 0 || found.is_some()));
            highest += usize::from(kind == 0);
            match (kind, found) {
                (0, _) => model
                    .push(json!({ "id": highest, "name": "new", "price": number, "items": [] })),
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
                    2 => data
                        .get(table, id)
                        .and_then(|old| data.update(table, id, &Order { price, ..old })),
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
