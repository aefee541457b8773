//! The very bytes that release 2 wrote for plain edits, additions, removals and sorts. The structs
//! name every field, as the changelog asks of a program that edits with `save`.

use crate::support::*;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
struct Product {
    id: i64,
    #[serde(rename = "Name")]
    name: String,
    price: f64,
    #[serde(flatten)]
    rest: serde_json::Map<String, Value>,
}

#[derive(Deserialize, Serialize)]
struct Order {
    code: String,
    by: String,
    items: Vec<Line>,
}

#[derive(Deserialize, Serialize)]
struct Line {
    sku: String,
    qty: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<u32>,
}

const PEN: &str = r#"{"id": 1, "Name": "Pen", "price": 2, "kind": "Office"}"#;
const TEA: &str = r#"{"id": 2, "Name": "Tea", "price": 19.90, "kind": "Food"}"#;
const INK: &str = r#"{"id": 3, "Name": "Ink", "price": 3, "kind": "Art"}"#;

#[test]
fn a_list_a_wrapped_list_and_lines_are_saved_as_before() {
    let sofa = r#"{"id": 4, "Name": "Sofa", "price": 90.0}"#;
    let add = |all: &mut Vec<Product>| {
        all.push(Product { id: 4, name: "Sofa".into(), price: 90.0, rest: Default::default() })
    };
    let check = |change: fn(&mut Vec<Product>), expected: &[&str]| {
        for (file, start, gap, end) in [
            ("t.json", "[\n  ", ",\n  ", "\n]\n"),
            ("t.json", "\u{feff}{\"version\": 1.0, \"data\": [", ", ", "]}\r\n"),
            ("t.jsonl", "", "\r\n", "\r\n"),
        ] {
            let text = |records: &[&str]| format!("{start}{}{end}", records.join(gap));
            assert_eq!(edited(file, "t", &text(&[PEN, TEA, INK]), change), Ok(text(expected)));
        }
    };
    check(|_| {}, &[PEN, TEA, INK]);
    check(add, &[PEN, TEA, INK, sofa]);
    check(|all| drop(all.remove(0)), &[TEA, INK]);
    check(|all| all.sort_by(|a, b| a.name.cmp(&b.name)), &[INK, PEN, TEA]);
    check(|all| all[1].name = "Mate".into(), &[PEN, &TEA.replace("Tea", "Mate"), INK]);
    check(|all| all[1].id = 20, &[PEN, &TEA.replace(": 2,", ": 20,"), INK]);
    check(
        |all| all.iter_mut().for_each(|product| product.price += 1.0),
        &[
            &PEN.replace(": 2,", ": 3.0,"),
            &TEA.replace("19.90", "20.9"),
            &INK.replace("e\": 3,", "e\": 4.0,"),
        ],
    );
    check(
        |all| {
            all.remove(0);
            all.reverse();
            all[0].price = 7.5;
            all.push(Product { id: 4, name: "Sofa".into(), price: 90.0, rest: Default::default() });
        },
        &[&INK.replace("e\": 3,", "e\": 7.5,"), TEA, sofa],
    );
}

#[test]
fn records_with_no_id_and_lists_inside_them_are_saved_as_before() {
    let text = r#"[{"code":"X","by":"Ana","items":[{"sku":"A","qty":1,"cost":9},{"sku":"B","qty":2,"cost":8}]}]"#;
    let edit = |change| edited::<Order>("t.json", "t", text, change).unwrap();
    assert_eq!(edit(|all| all[0].items[0].qty = 5), text.replace(r#""qty":1"#, r#""qty":5"#));
    assert_eq!(
        edit(|all| drop(all[0].items.remove(0))),
        text.replace(r#"{"sku":"A","qty":1,"cost":9},"#, "")
    );
    assert_eq!(
        edit(|all| all[0].items.push(Line { sku: "C".into(), qty: 1, cost: None })),
        text.replace("8}", r#"8},{"sku":"C","qty":1}"#)
    );
}
