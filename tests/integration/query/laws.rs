//! Laws that hold for any field, however untidy.

use crate::support::questions::*;
use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

const OPS: [&str; 7] = ["eq", "contains", "lt", "lte", "gt", "gte", "missing"];

/// A field that is mostly of one kind, with gaps and a few values of other kinds.
fn untidy() -> impl Strategy<Value = Vec<Value>> {
    let kinds = json!([
        [1, 2.5, "2.5", 10, "10", " 10", "1.279", "1,5", "007", 7, 0, "2.50"],
        ["4 GB", "4gb", "16 GB", "1 TB", "$5", "5 €", "9%", "1.200 €", "0"],
        ["Lima", "LIMA", "Lima ", "Quito", "Siglo XIV", "none", true, "True", "marzo", "9-12"],
        ["2025-01-31", "31/01/2025", "01/02/2025", "2 March 2025", "2025-02-31", "01/02/25"],
        ["9:05", "09:05", "14:00", "1:02:03"],
        [["Lima"], ["Lima", "Quito"], [1, 10], ["4 GB", "1 TB"], { "n": 1 }],
    ]);
    let kinds: Vec<Vec<Value>> = serde_json::from_value(kinds).unwrap();
    let gaps = vec![json!(null), json!(""), json!([]), json!("n/a"), json!("s.d.")];
    let all = kinds.concat();
    select(kinds).prop_flat_map(move |kind| {
        vec(
            prop_oneof![10 => select(kind), 2 => select(gaps.clone()), 1 => select(all.clone())],
            1..9,
        )
    })
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.first().map_or(String::new(), plain),
        other => other.to_string(),
    }
}

fn publish(server: &Server, values: &[Value]) {
    server.folder.write("x.json", column(json!(values)));
    server.initialize();
}

/// Gives the records, or the refusal.
fn ask(server: &Server, arguments: &Value) -> Result<Value, String> {
    let (tool, arguments) = on_x(arguments.clone());
    let mut result = server.call_tool(tool, arguments);
    if result["isError"] == true {
        return Err(plain(&result["content"][0]["text"]));
    }
    Ok(result["structuredContent"]["records"].take())
}

fn count(server: &Server, op: &str, value: &str, not: bool) -> Option<usize> {
    let value = if op == "missing" { "" } else { value };
    let condition = json!({ "field": "t", "op": op, "value": value, "not": not });
    Some(ask(server, &json!({ "where": [condition] })).ok()?.as_array()?.len())
}

#[test]
fn a_condition_and_its_negation_add_up_and_ne_is_the_negation_of_eq() {
    let server = Folder::with(&[]).serve();
    let outcome =
        seeded(200).run(&(untidy(), untidy(), select(&OPS[..])), |(values, others, op)| {
            publish(&server, &values);
            for value in [&values[0], &others[0]].map(plain) {
                let (kept, rest) =
                    (count(&server, op, &value, false), count(&server, op, &value, true));
                prop_assert_eq!(kept.map(|kept| values.len() - kept), rest);
                prop_assert_eq!(
                    count(&server, "ne", &value, false),
                    count(&server, "eq", &value, true)
                );
            }
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn a_groups_count_is_the_count_of_a_filter_for_its_value() {
    let server = Folder::with(&[]).serve();
    let outcome = seeded(200).run(&untidy(), |values| {
        publish(&server, &values);
        let groups = ask(&server, &json!({ "groupBy": "t" })).unwrap_or(json!([]));
        for group in groups.as_array().unwrap().iter().filter(|group| !group["t"].is_object()) {
            let op = if group["t"].is_null() { "missing" } else { "eq" };
            let found = count(&server, op, &plain(&group["t"]), false);
            let has_objects = values.iter().any(Value::is_object);
            prop_assert!(
                found.is_none() && has_objects || json!(found) == group["count"],
                "{group}: {found:?}"
            );
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_unit_quotes_or_capitals_change_no_answer() {
    let server = Folder::with(&[]).serve();
    let number =
        prop_oneof![-3..12_i64, 990..1010_i64, 0..200_000_i64].prop_map(|n| n as f64 / 8.0);
    let forms = ["{}", " {} ", "{} litres", "{}KG", "${}", "{} €", "{}%", "{} días"];
    let cases = (
        vec(proptest::option::weighted(0.9, number), 1..9),
        select(forms.to_vec()),
        select(&OPS[2..]),
    );
    let outcome = seeded(150).run(&cases, |(numbers, form, op)| {
        let bound = numbers[0].unwrap_or(1.0).to_string();
        let answers = |write: &dyn Fn(usize, f64) -> Value| {
            let records = numbers
                .iter()
                .enumerate()
                .map(|(id, number)| json!({ "id": id, "t": number.map(|n| write(id, n)) }));
            server.folder.write("x.json", records.collect::<Value>().to_string());
            server.initialize();
            let value = if op == "missing" { "" } else { &bound };
            let questions = [
                metric("sum", "t"),
                metric("distinct", "t"),
                json!({ "sort": "t", "fields": "id" }),
                with(when("t", op, value), "fields", "id"),
                with(when("t", "eq", &bound), "fields", "id"),
            ];
            questions.map(|question| ask(&server, &question))
        };
        let written = |id: usize, number: f64| {
            let text = form.replace("{}", &number.to_string());
            json!(if id.is_multiple_of(2) { text } else { text.to_uppercase() })
        };
        for (as_numbers, as_texts) in
            answers(&|_, number| json!(number)).into_iter().zip(answers(&written))
        {
            let is_ambiguous =
                as_texts.as_ref().is_err_and(|refusal| refusal.contains("thousands"));
            prop_assert!(
                as_numbers.is_ok() && (as_texts == as_numbers || is_ambiguous),
                "{as_numbers:?} {as_texts:?}"
            );
        }
        Ok(())
    });
    outcome.unwrap();
}

/// A field may have several doubts, such as its decimal mark and its units, so this follows each
/// choice for a few calls. A refusal with no choices must be about a question with no answer.
fn follow(server: &Server, arguments: &Value, calls_left: usize) -> Result<(), String> {
    let Err(refusal) = ask(server, arguments) else { return Ok(()) };
    let next = choices(arguments, &refusal);
    let dead_ends = [
        "Cannot compare",
        "Cannot add up",
        "holds objects",
        "is for texts and lists",
        "decimal commas",
        "Choose a field of numbers or dates",
    ];
    if calls_left == 0 || next.is_empty() && !dead_ends.iter().any(|words| refusal.contains(words))
    {
        return Err(format!("{arguments}: {refusal}"));
    }
    next.iter().try_for_each(|call| follow(server, call, calls_left - 1))
}

#[test]
fn following_a_refusal_gives_an_answer() {
    let server = Folder::with(&[]).serve();
    let outcome = seeded(200).run(&(untidy(), select(&OPS[..6])), |(values, op)| {
        publish(&server, &values);
        let mut questions = vec![
            json!({ "sort": "t" }),
            json!({ "groupBy": "t" }),
            when("t", op, &plain(&values[0])),
        ];
        questions.extend(["sum", "max", "distinct"].map(|op| metric(op, "t")));
        for question in questions {
            prop_assert_eq!(follow(&server, &question, 4), Ok(()));
        }
        Ok(())
    });
    outcome.unwrap();
}
