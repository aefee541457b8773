//! `get`, `insert`, `update` and `remove` change one record and not a byte besides.

use crate::support::*;
use mcp_aula::{Data, Result};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

fn changed(file: &str, text: &str, change: fn(&Data) -> Result<()>) -> Result<String, String> {
    text_after(file, text, change)
}

fn insert(data: &Data) -> Result<()> {
    assert_eq!(data.insert("t", &json!({ "n": 9 }))?, 3);
    Ok(())
}

#[test]
fn every_kind_of_table_keeps_its_own_text() {
    let (one, two) = (r#"{"id": 1, "n": 19.90}"#, r#"{"id": 2, "big": 12345678901234567890123}"#);
    for (file, start, gap, end) in [
        ("t.json", "[\n  ", ",\n  ", "\n]"),
        ("t.json", "\u{feff}{\"v\": 1.0, \"data\": [ ", " ,\r\n", " ]}\r\n"),
        ("t.jsonl", "\u{feff}\n", "\r\n", "\r\n"),
    ] {
        let text = |records: &[&str]| Ok(format!("{start}{}{end}", records.join(gap)));
        let after = |change| changed(file, &text(&[one, two]).unwrap(), change);
        assert_eq!(after(insert), text(&[one, two, r#"{"id": 3, "n": 9}"#]));
        assert_eq!(after(|data| data.remove("t", 1)), text(&[two]));
        assert_eq!(after(|data| data.remove("t", "2")), text(&[one]));
        assert_eq!(
            after(|data| data.update("t", 2, &json!({ "n": null }))),
            text(&[one, &two.replace('}', r#", "n": null}"#)])
        );
        let unchanged = after(|data| data.update("t", 2, &data.get::<Value>("t", 2)?));
        assert_eq!(unchanged, text(&[one, two]));
    }
}

#[test]
fn a_keyed_table_has_its_keys_as_ids() {
    #[derive(Deserialize, Serialize)]
    struct Pet {
        key: String,
        age: u8,
    }
    let text = r#"{"v": 1, "pets": {"1": {"age": 2, "x": 0}, "2": {"age": 5}}}"#;
    let after = |change| changed("t.json", text, change);
    let birthday = after(|data| {
        let pet: Pet = data.get("t.pets", 1)?;
        data.update("t.pets", pet.key.clone(), &Pet { age: pet.age + 1, ..pet })
    });
    assert_eq!(birthday, Ok(text.replace(": 2,", ": 3,")));
    assert_eq!(
        after(|data| data.remove("t.pets", 2)),
        Ok(text.replace(r#", "2": {"age": 5}"#, ""))
    );
    let added = after(|data| {
        data.insert("t.pets", &json!({ "age": 0 }))?;
        data.insert("t.pets", &Pet { key: "rex".into(), age: 1 }).map(drop)
    });
    assert_eq!(added, Ok(text.replace("5}", r#"5}, "3": {"age": 0}, "rex": {"age": 1}"#)));
    let renamed = after(|data| data.update("t.pets", 1, &json!({ "_key": "9" })));
    assert_mentions(renamed.unwrap_err(), &["cannot change the id"]);
    let emptied = changed("t.json", r#"{"a":{"n":1}}"#, |data| {
        data.remove("t", "a")?;
        data.insert("t", &json!({ "id": "b" })).map(drop)
    });
    assert_eq!(emptied.unwrap(), r#"{"b":{"id":"b"}}"#);
}

#[test]
fn an_unknown_or_repeated_id_is_an_error_that_names_it() {
    let after = |change| changed("t.json", r#"[{"id":1},{"id":1.0},{"id":"a"},{"id":7}]"#, change);
    for (outcome, words) in [
        (after(|data| data.get::<Value>("t", 5).map(drop)), "No record has the id 5 in t."),
        (after(|data| data.remove("t", "007")), r#"No record has the id "007""#),
        (after(|data| data.update("t", 1, &json!({}))), "Several records have the id 1"),
        (after(|data| data.insert("t", &json!({ "id": "7" })).map(drop)), r#"has the id "7""#),
        (after(|data| data.update("t", 7, &json!({ "id": "a" }))), r#"has the id "a""#),
        (after(|data| data.update("t", 7, &json!({ "id": null }))), "null is neither"),
        (after(|data| data.insert("t", &json!({})).map(drop)), "Give the record an id"),
        (after(|data| data.insert("t", &[1]).map(drop)), "a struct or a JSON object"),
    ] {
        assert_mentions(outcome.unwrap_err(), &[words]);
    }
}

#[test]
fn insert_creates_a_table_but_only_inside_the_data() {
    let folder = Folder::with(&[("_catalog.json", r#"{"bad":{"fields":{"n":"integer"}}}"#)]);
    let created = run_in(&folder, |data| {
        data.insert("loans", &json!({ "book": "Niebla" }))?;
        assert_eq!(data.insert("Loans", &json!({ "id": null }))?, 2);
        Ok(())
    });
    assert_eq!(created, Ok(()));
    assert_eq!(folder.json("loans.json"), json!([{ "id": 1, "book": "Niebla" }, { "id": 2 }]));
    for name in ["../x", "a/b", "_catalog", ".x", "loans.x", "CON", "", "bad"] {
        let outcome =
            run_in(&folder, move |data| data.insert(name, &json!({ "n": "x" })).map(drop));
        assert_mentions(outcome.unwrap_err(), &["Nothing was changed"]);
    }
    assert_eq!(folder.names(), ["_catalog.json", "loans.json"]);
}

#[test]
fn update_keeps_what_a_struct_or_an_object_does_not_name() {
    #[derive(Deserialize, Serialize)]
    struct Order {
        #[serde(alias = "state")]
        status: String,
        tags: HashSet<String>,
        items: Vec<Line>,
        #[serde(skip_serializing_if = "Option::is_none")]
        memo: Option<String>,
    }
    #[derive(Deserialize, Serialize)]
    struct Line {
        sku: String,
    }
    let text = r#"[{"id":1,"memo":"x","state":"open","tags":["c","a","b","e","d"],"to":{"city":"Lima","zip":"01"},"items":[{"sku":"A","cost":9}]}]"#;
    let after = |change| changed("t.json", text, change);
    let closed = after(|data| {
        let order: Order = data.get("t", 1)?;
        data.update("t", 1, &Order { status: "done".into(), memo: None, ..order })
    });
    assert_eq!(closed, Ok(text.replace("open", "done")));
    let moved = after(|data| data.update("t", 1, &json!({ "to": { "city": "León" } })));
    assert_eq!(moved, Ok(text.replace("Lima", "León")));
    let dropped = after(|data| data.update("t", 1, &json!({ "items": [{ "sku": "A" }] })));
    assert_mentions(dropped.unwrap_err(), &["'cost'"]);
}

#[test]
fn a_wrapped_list_can_be_emptied_and_filled_again() {
    #[derive(Deserialize, Serialize)]
    struct Loan {
        id: Option<u8>,
    }
    let (full, empty) = (r#"{"version":1,"data":[{"id":1}]}"#, r#"{"version":1,"data":[]}"#);
    assert_eq!(changed("t.json", full, |data| data.remove("t", 1)).unwrap(), empty);
    assert_eq!(edited::<Loan>("t.json", "t", full, Vec::clear).unwrap(), empty);
    for filled in [
        changed("t.json", empty, |data| data.insert("t", &Loan { id: None }).map(drop)),
        edited("t.json", "t", empty, |loans| loans.push(Loan { id: Some(1) })),
    ] {
        assert_eq!(filled.unwrap().replace([' ', '\n'], ""), full);
    }
}

#[test]
fn an_id_is_never_given_twice() {
    for (file, table, text) in [
        ("t.json", "t", r#"[{"id":1},{"id":2}]"#),
        ("t.jsonl", "T", "{\"id\":1}\n{\"id\":2}\n"),
        ("t.json", "t", r#"{"version":1,"data":[{"id":1},{"id":2}]}"#),
        ("t.json", "t.b", r#"{"a":[{"id":70}],"b":[{"id":1},{"id":2}]}"#),
        ("t.json", "t", r#"{"1":{"n":1},"2":{"n":1}}"#),
    ] {
        // Each `run_in` is a new server, as after a restart.
        let folder = Folder::with(&[(file, text)]);
        let gives = |expected: i64| {
            let inserted = run_in(&folder, move |data| {
                let id = data.insert(table, &json!({ "n": 1 }))?;
                assert_eq!(id.to_string().trim_matches('"'), expected.to_string(), "{text}");
                Ok(())
            });
            assert_eq!(inserted, Ok(()));
        };
        run_in(&folder, move |data| data.remove(table, 2).and(data.remove(table, 1))).unwrap();
        gives(3);
        // An editor takes the new record out.
        folder.write(file, text);
        gives(4);
    }

    let mut server = mcp_aula::Server::new("Test");
    server.table("t", json!([{ "id": 1 }, { "id": 2 }])).tool("run", "", |data, _| {
        data.save("t", &[json!({ "id": 1 })])?;
        data.insert("t", &json!({}))
    });
    let id = mcp_aula::Client::in_memory(server).call_tool("run", json!({}));
    assert_eq!(id.unwrap().to_text(), "3");
}

#[test]
fn update_never_removes_a_key() {
    #[derive(Default, Deserialize, Serialize)]
    struct Changes {
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        price: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        stock: Option<HashMap<u32, u8>>,
    }
    let text = r#"[{"id":1,"name":"Pen","price":19.90,"stock":{"10":1,"20":2}}]"#;
    let renamed = changed("t.json", text, |data| {
        data.update("t", 1, &Changes { name: Some("Biro".into()), ..Changes::default() })
    });
    assert_eq!(renamed, Ok(text.replace("Pen", "Biro")));
    let restocked = changed("t.json", text, |data| {
        assert_eq!(data.load::<Changes>("t")?[0].stock, Some([(10, 1), (20, 2)].into()));
        data.update("t", 1, &Changes { stock: Some([(20, 5)].into()), ..Changes::default() })
    });
    assert_eq!(restocked, Ok(text.replace(":2}", ":5}")));
}

#[test]
fn the_first_record_of_a_list_gets_the_line_ends_of_its_file() {
    let expected = Ok("[\r\n  {\r\n    \"id\": 1\r\n  }\r\n]\r\n".to_owned());
    assert_eq!(
        changed("t.json", "[]\r\n", |data| data.insert("t", &json!({})).map(drop)),
        expected
    );
    assert_eq!(changed("t.json", "[]\r\n", |data| data.save("t", &[json!({ "id": 1 })])), expected);
}
