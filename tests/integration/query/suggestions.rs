//! Each call that a refusal suggests gives the true answer over the records that it does not say it
//! leaves out. The answers are worked out here, from the numbers that the files were written from.

use crate::support::questions::*;
use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::cell::Cell;

const OPS: [&str; 4] = ["lt", "lte", "gt", "gte"];

fn holds(op: &str, value: i64, bound: i64) -> bool {
    match op {
        "lt" => value < bound,
        "lte" => value <= bound,
        "gt" => value > bound,
        "gte" => value >= bound,
        "eq" => value == bound,
        _ => value != bound,
    }
}

/// Gives the metric `m`, or the refusal.
fn ask(server: &Server, arguments: &Value) -> Result<Value, String> {
    let (tool, arguments) = on_x(arguments.clone());
    let reply = server.call("tools/call", json!({ "name": tool, "arguments": arguments }));
    let result = &reply["result"];
    if result["isError"] == true {
        return Err(result["content"][0]["text"].as_str().unwrap().to_owned());
    }
    Ok(result["structuredContent"]["records"][0]["m"].clone())
}

/// Follows every choice to its answer. With each comes all that its refusals said they leave out.
fn answers(server: &Server, arguments: &Value, left_out: &str) -> Vec<(Value, Value, String)> {
    let refusal = match ask(server, arguments) {
        Ok(answer) => return vec![(arguments.clone(), answer, left_out.to_owned())],
        Err(refusal) => refusal,
    };
    let mut found = Vec::new();
    for (call, words) in choices(arguments, &refusal).iter().zip(refusal.split("add \"").skip(1)) {
        let more = words.split_once("That leaves out").map_or("", |(_, values)| values);
        found.extend(answers(server, call, &format!("{left_out}{more}")));
    }
    found
}

fn publish(server: &Server, values: impl Iterator<Item = Value>) {
    server.folder.write("x.json", column(values.collect()));
    server.initialize();
}

fn counting(op: &str, value: &str) -> Value {
    with(when("t", op, value), "metrics", json!([{ "as": "m" }]))
}

#[test]
fn amounts_in_several_units_are_never_mixed() {
    // Each unit has its size. `Consultar` is no amount at all.
    let units =
        [("mW", 1), ("W", 1000), ("kW", 1_000_000), ("MW", 1_000_000_000), ("Consultar", 0)];
    let server = Folder::with(&[]).serve();
    let amounts = || (1..600_i64, select(units.to_vec()));
    let followed = Cell::new(0);
    let cases = (vec(amounts(), 2..6), 1..600_i64, select(OPS.to_vec()));
    let outcome = seeded(300).run(&cases, |(amounts, bound, op)| {
        let (bound_unit, bound_size) = amounts[0].1;
        let written = |&(number, (unit, size)): &(i64, (&str, i64))| {
            if size == 0 { json!(unit) } else { json!(format!("{number} {unit}")) }
        };
        publish(&server, amounts.iter().map(written));
        let kept = |left_out: &str| -> Vec<_> {
            amounts.iter().filter(|it| !left_out.contains(&written(it).to_string())).collect()
        };
        for (call, sum, left_out) in answers(&server, &metric("sum", "t"), "") {
            let kept = kept(&left_out);
            prop_assert!(kept.iter().all(|it| it.1 == kept[0].1 && it.1.1 > 0), "{}", call);
            prop_assert_eq!(sum, json!(kept.iter().map(|it| it.0).sum::<i64>()), "{}", call);
            followed.set(followed.get() + usize::from(!left_out.is_empty()));
        }
        for (call, largest, left_out) in answers(&server, &metric("max", "t"), "") {
            let expected = kept(&left_out).into_iter().max_by_key(|it| it.0 * it.1.1);
            prop_assert_eq!(largest, written(expected.unwrap()), "{}", call);
        }
        if bound_size > 0 {
            let question = counting(op, &format!("{bound} {bound_unit}"));
            for (call, count, left_out) in answers(&server, &question, "") {
                let mut kept = kept(&left_out);
                kept.retain(|it| it.1.1 == 0 || holds(op, it.0 * it.1.1, bound * bound_size));
                prop_assert_eq!(count, json!(kept.len()), "{}", call);
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(followed.get() > 50, "only {} suggestions were followed", followed.get());
}

/// Writes whole pesos with this mark between the thousands.
fn pesos(number: i64, mark: char) -> String {
    let mut text = number.to_string();
    for place in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(place, mark);
    }
    text
}

#[test]
fn thousands_with_either_mark_are_added_rightly_or_under_a_reading_that_was_named() {
    let server = Folder::with(&[]).serve();
    let number = prop_oneof![1..999_i64, 1000..999_999_i64, 1_000_000..9_000_000_i64];
    let outcome = seeded(300).run(&vec((number, select(vec!['.', ','])), 1..6), |prices| {
        let texts: Vec<_> = prices.iter().map(|&(number, mark)| pesos(number, mark)).collect();
        publish(&server, texts.iter().map(|text| json!(text)));
        for (call, sum, left_out) in answers(&server, &metric("sum", "t"), "") {
            let decimal_mark = match call["readAs"][0]["as"].as_str() {
                Some("decimal-comma") => ',',
                Some("decimal-point") => '.',
                _ => ' ',
            };
            let mut thousandths = 0;
            for (text, (number, _)) in texts.iter().zip(&prices) {
                if !left_out.contains(&format!("\"{text}\"")) {
                    thousandths +=
                        if text.contains(decimal_mark) { *number } else { number * 1000 };
                }
            }
            prop_assert_eq!(sum.as_f64(), Some(thousandths as f64 / 1000.0), "{}", call);
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_date_against_milliseconds_gets_the_condition_that_was_meant() {
    const FIRST_OF_FEBRUARY: i64 = 1_706_745_600_000;
    const DAY: i64 = 86_400_000;
    let server = Folder::with(&[]).serve();
    let moments = vec((0..5_i64, select(vec![0, 1, DAY / 2, DAY - 1])), 2..12);
    let ops = select(vec!["lt", "lte", "gt", "gte", "eq", "ne"]);
    let cases = (moments, 0..5_i64, ops, any::<bool>(), any::<bool>());
    let outcome = seeded(200).run(&cases, |(moments, day, op, not, at_noon)| {
        publish(&server, moments.iter().map(|(day, ms)| json!(FIRST_OF_FEBRUARY + day * DAY + ms)));
        let time = if at_noon { "T12:00:00Z" } else { "" };
        let mut question = counting(op, &format!("2024-02-0{}{time}", day + 1));
        question["where"][0]["not"] = json!(not);
        let refusal = ask(&server, &question).unwrap_err();
        let Some((_, conditions)) = refusal.split_once("In place of that condition, use ") else {
            prop_assert!(!at_noon && (op, not) == ("ne", false) || (op, not) == ("eq", true));
            return Ok(());
        };
        question["where"] = serde_json::from_str(conditions.trim_end_matches('.')).unwrap();
        let is_wanted = |&&(own_day, ms): &&(i64, i64)| {
            let pair =
                if at_noon { (own_day * DAY + ms, day * DAY + DAY / 2) } else { (own_day, day) };
            holds(op, pair.0, pair.1) != not
        };
        prop_assert_eq!(
            ask(&server, &question),
            Ok(json!(moments.iter().filter(is_wanted).count()))
        );
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_field_inside_objects_is_offered_with_how_many_records_have_it() {
    let server = Folder::with(&[]).serve();
    let keys = select(vec!["$numberInt", "$numberDouble"]);
    let outcome = seeded(50).run(&vec((keys, 1..99_i64), 1..6), |values| {
        publish(&server, values.iter().map(|(key, number)| json!({ *key: number.to_string() })));
        let refusal = ask(&server, &metric("sum", "t")).unwrap_err();
        for (key, _) in &values {
            let count = values.iter().filter(|(other, _)| other == key).count();
            let expected = match values.len() {
                all if all == count => format!("Use a field inside them: t.{key}."),
                all => format!("t.{key} ({count}/{all})"),
            };
            prop_assert!(refusal.contains(&expected), "{}", refusal);
        }
        Ok(())
    });
    outcome.unwrap();
}
