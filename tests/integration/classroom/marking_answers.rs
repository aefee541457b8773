//! How a step of an assignment judges an answer, through the real binary.

use crate::support::*;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::fs;

/// A step without its tool, the result that the server gives to it, and whether it must pass.
type Case = (Value, Value, bool);

fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

fn structured(value: Value, summary: &str) -> Value {
    json!({ "content": text(summary)["content"], "structuredContent": value })
}

fn marks_of(steps: Vec<Value>, url: &str) -> Vec<Value> {
    let checks = steps.iter().enumerate();
    let checks: Value =
        checks.map(|(index, step)| json!({ "name": index.to_string(), "steps": [step] })).collect();
    let folder = Folder::empty();
    fs::write(folder.path("a.json"), json!({ "checks": checks }).to_string()).unwrap();
    let flags = ["--assignment", "a.json", "--report", "marks.json", "--verify", url];
    let (_, report) = run(&folder, &flags);
    let sheet: Value =
        serde_json::from_slice(&fs::read(folder.path("marks.json")).expect(&report)).unwrap();
    sheet["students"][0]["checks"].as_array().unwrap().clone()
}

/// Each case has a tool of its own, whose name is its index.
fn assert_judged(cases: &[Case]) -> Vec<Value> {
    let results: Vec<_> = cases.iter().map(|case| case.1.clone()).collect();
    let url = mock(move |request| match request["method"].as_str() {
        Some("tools/list") => {
            let tools = (0..results.len()).map(|index| json!({ "name": index.to_string() }));
            result(request, json!({ "tools": tools.collect::<Value>() }))
        }
        Some("tools/call") => match request["params"]["name"].as_str().unwrap().parse::<usize>() {
            Ok(index) => result(request, results[index].clone()),
            Err(_) => error(request, -32602),
        },
        _ => result(request, json!({ "protocolVersion": "2025-11-25" })),
    });
    let mut steps: Vec<_> = cases.iter().map(|case| case.0.clone()).collect();
    for (index, step) in steps.iter_mut().enumerate() {
        step["tool"] = json!(index.to_string());
    }
    let marks = marks_of(steps, &url);
    let judged = cases.iter().zip(&marks);
    let wrong: Vec<_> = judged.filter(|(case, mark)| mark["passed"] != case.2).collect();
    let shown: Vec<_> = wrong.iter().take(20).map(|pair| json!(pair).to_string()).collect();
    assert!(marks.len() == cases.len() && wrong.is_empty(), "{}", shown.join("\n"));
    marks
}

#[test]
fn a_sentence_has_the_numbers_that_a_person_reads_in_it() {
    let mut cases = Vec::new();
    for (answer, present, absent) in [
        ("La media es 4,5", json!([4.5]), json!([4, 5, 45])),
        ("Son 1.831,72 €.", json!([1831.72]), json!([1.831, 72, 831.72])),
        ("It is $1,831.72.", json!([1831.72]), json!([1, 831.72])),
        ("Son 1\u{a0}831,72", json!([1831.72]), json!([1, 831.72])),
        ("Aula 4 100 plazas", json!([4, 100, 4100]), json!([41])),
        ("Hay 1,831", json!([1831, 1.831]), json!([1, 831])),
        ("Es 0,831", json!([0.831]), json!([831])),
        ("1.831", json!([1.831]), json!([1831])),
        ("[4,5]", json!([4, 5]), json!([4.5])),
        ("Notas: [4,5] y [7]", json!([4, 5, 7]), json!([4.5])),
        ("4, 5", json!([4, 5]), json!([4.5])),
        ("3,4,5", json!([3, 4, 5]), json!([3.4, 4.5])),
        ("2,4.5,Ana", json!([2, 4.5]), json!([2.4])),
        ("Hace -3 °C, o −4, y debe -$5.50", json!([-3, -4, -5.5]), json!([3, 4, 5.5])),
        ("De 5-7 días, 8,5/10", json!([5, 7, 8.5, 10]), json!([-7, 8])),
        (
            "El 2025-03-01, 02/04/2026 o 5.6.2027 a las 10:30",
            json!([]),
            json!([2025, 3, 2, 5.6, 30]),
        ),
        ("2025-03-01T10:30:00Z", json!([]), json!([2025, 30, 0])),
        ("ORD-12 en A4, 550e8400-e29b-41d4", json!([]), json!([12, -12, 4, 550])),
        ("Un 10%, 3kg y .5", json!([10, 3, 0.5]), json!([0.1, 5])),
        ("Da 1e-7 o 1,5E+20", json!([1e-7, 1.5e20]), json!([1, 7, 20])),
        (r#""Son \u20AC4,5""#, json!([4.5]), json!([20, 4])),
    ] {
        for (numbers, is_there) in [(present, true), (absent, false)] {
            for number in numbers.as_array().unwrap() {
                cases.push((json!({ "includes": number }), text(answer), is_there));
                cases.push((json!({ "lacks": number }), text(answer), !is_there));
            }
        }
    }
    assert_judged(&cases);
}

#[test]
fn number_allows_only_what_was_sent_beside_it() {
    let of =
        |marks: [u8; 2], number: f64| json!({ "arguments": { "marks": marks }, "number": number });
    assert_judged(&[
        (of([4, 5], 4.5), text("La media de 4 y 5 es 4,5."), true),
        (of([4, 5], 4.5), text("El 2025-03-01 la media es 4.5"), true),
        (of([4, 5], 4.5), text("4, 4.5, 5, 5.5"), false),
        (of([4, 5], 4.5), text("La media de [4,5] es 5"), false),
        (of([4, 5], 4.5), text("[4,5]"), false),
        (of([4, 5], 4.5), text("TODO"), false),
        (of([4, 5], 4.5), structured(json!({ "result": 4.5 }), "Hecho"), true),
        (of([4, 5], 4.5), text(r#"{"marks":[4,5],"average":4.5}"#), true),
        (of([4, 6], 5.0), text("La media de 4,6 es 5"), true),
        (of([4, 5], 5.0), text("El mayor de 4 y 5 es 5"), true),
        (of([4, 5], 5.0), text("El mayor de 4 y 5 es 4"), false),
        (json!({ "number": 33.75 }), text("33.750000000001"), false),
        (json!({ "number": 33.75, "within": 0.001 }), text("33.750000000001"), true),
        (json!({ "number": 4.5, "within": 0.01 }), text("4,51"), true),
        (json!({ "number": 4.5, "within": 0.01 }), text("4,52"), false),
        (json!({ "equals": { "a": 4.5 }, "within": 0.1 }), text(r#"{"a":4.44}"#), true),
        (json!({ "equals": 4.5 }), text("4,5"), true),
    ]);
}

#[test]
fn letter_case_and_wrapping_do_not_hide_an_answer() {
    let image =
        json!({ "content": [{ "type": "image", "data": "AA==", "mimeType": "image/png" }] });
    let python = "Loans: [{'book': 4}]";
    let no_loan = json!({ "lacks": { "book": 4 } });
    let marks = assert_judged(&[
        (no_loan.clone(), text(python), false),
        (no_loan.clone(), structured(json!({ "result": python }), python), false),
        (no_loan.clone(), structured(json!({ "loans": [] }), "No loans"), true),
        (no_loan.clone(), text(r#"[{"Book":4}]"#), false),
        (no_loan.clone(), text(r#""[{\u0022book\u0022:4}]""#), false),
        (no_loan.clone(), text(r#""[{\u0022book\u0022:3}]""#), true),
        (no_loan, json!({ "content": [] }), true),
        (json!({ "includes": [{ "id": 1 }] }), text(r#"{"count":1,"books":[{"id":1}]}"#), true),
        (json!({ "includes": [{ "id": 1 }] }), text(r#"{"free":[],"lent":[{"id":1}]}"#), false),
        (json!({ "includes": { "loan_id": 1 } }), text(r#"{"LoanId":1}"#), true),
        (json!({ "includes": { "id": 1 } }), text(r#"{"Id":1,"id":2}"#), false),
        (json!({ "equals": { "id": 1 } }), text(r#"{"Id":1}"#), true),
        (json!({ "resultIncludes": { "Content": [] } }), text("a"), false),
        (json!({ "includes": "Lucía" }), text("Hola, LUCÍA."), true),
        (json!({ "includes": "Lucía" }), text(r#"Alumnos: ["Luc\u00EDa"]"#), true),
        (json!({ "includes": "Lucía" }), text("LUCIA"), false),
        (json!({ "equals": "Lucía" }), text(r#""Luc\u00EDa""#), true),
        (json!({ "equals": "LUCÍA" }), text("Lucía"), false),
        (json!({ "lacks": "Ana" }), text("Hasta mañana, analista"), true),
        (json!({ "lacks": "Ana" }), text("ANA"), false),
        (json!({ "equals": [] }), image.clone(), false),
        (json!({ "resultIncludes": { "content": [{ "type": "image" }] } }), image, true),
    ]);
    assert_mentions(&marks[0]["why"], &["not JSON"]);
}

#[test]
fn the_private_key_of_serde_json_causes_no_panic() {
    let odd = |value: Value| json!({ "$serde_json::private::RawValue": value });
    assert_judged(&[
        // serde_json refuses a message with this key, so the step fails.
        (json!({ "equals": odd(json!(1)) }), structured(odd(json!(1)), "a"), false),
        (json!({ "equals": odd(json!("1")) }), text("1"), false),
        (json!({ "includes": odd(json!(1)) }), text(&odd(json!(1)).to_string()), true),
        (
            json!({ "number": 1, "remember": "a" }),
            text(&json!({ "a": odd(json!(1)) }).to_string()),
            true,
        ),
        (json!({ "number": 1 }), odd(json!(1)), false),
        (json!({ "arguments": { "a": odd(json!("1")) }, "number": 2 }), text("2"), true),
    ]);
}

/// Writes an amount of cents as a locale would.
fn written(cents: i64, group_mark: &str, decimal_mark: &str) -> String {
    let mut whole = (cents.abs() / 100).to_string();
    for end in (1..whole.len()).rev().skip(2).step_by(3) {
        whole.insert_str(end, group_mark);
    }
    let sign = if cents < 0 { "-" } else { "" };
    match cents.abs() % 100 {
        0 => format!("{sign}{whole}"),
        rest => format!("{sign}{whole}{decimal_mark}{rest:02}"),
    }
}

#[test]
fn a_known_amount_is_found_in_every_style_and_a_wrong_one_in_none() {
    let marks =
        [("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u{202f}", ","), ("'", ".")];
    let sentences =
        ["# €", "El total es #.", "Total: $#", "(#%)", "On 2025-03-01, A4 cost #, sadly", "#kg"];
    let amounts = prop_oneof![-999..999_i64, -999_999..999_999_i64, 0..99_999_999_999_i64];
    let errors = prop::sample::select(vec![-100, -1, 1, 10, 100_000]);
    let styles = (prop::sample::select(marks.to_vec()), prop::sample::select(sentences.to_vec()));
    let strategy = (amounts, any::<bool>(), errors, styles, 0..5);
    let mut runner = TestRunner::deterministic();
    let mut cases = Vec::new();
    for _ in 0..400 {
        let (cents, is_whole, error, ((group_mark, decimal_mark), sentence), wrapping) =
            strategy.new_tree(&mut runner).unwrap().current();
        let cents = if is_whole { cents / 100 * 100 } else { cents };
        let answer = |cents| {
            let said = sentence.replace('#', &written(cents, group_mark, decimal_mark));
            match wrapping {
                0 => text(&said),
                1 => text(&json!(said).to_string().replace('€', r"\u20AC")),
                2 => structured(json!({ "result": said }), &said),
                3 => text(&json!({ "Message": said }).to_string()),
                _ => {
                    json!({ "content": [text("Hecho.")["content"][0], text(&said)["content"][0]] })
                }
            }
        };
        let value = cents as f64 / 100.0;
        for (given, is_right) in [(cents, true), (cents + error, false)] {
            // With an ordinary space, `1 250` may also be 1 and 250, so it does include 250.
            if is_right || group_mark != " " {
                cases.push((json!({ "includes": value }), answer(given), is_right));
                cases.push((json!({ "lacks": value }), answer(given), !is_right));
            }
            cases.push((json!({ "number": value }), answer(given), is_right));
        }
    }
    assert_judged(&cases);
}

#[test]
fn a_plain_accept_sends_the_yes_or_nothing_at_all() {
    // The tool asks with the field that it is given, and returns the answer.
    let url = mock(|request| {
        let params = &request["params"];
        let form = json!({ "properties": { "sure": params["arguments"] }, "required": ["sure"] });
        let question = json!({ "method": "elicitation/create", "params": { "message": "Sure?", "requestedSchema": form } });
        let reply = match request["method"].as_str() {
            Some("initialize") => return error(request, -32601),
            Some("tools/list") => json!({ "tools": [{ "name": "t" }] }),
            Some("tools/call") if params["inputResponses"].is_null() => {
                json!({ "resultType": "input_required", "inputRequests": { "q": question } })
            }
            Some("tools/call") => text(&params["inputResponses"]["q"]["content"].to_string()),
            _ => json!({ "supportedVersions": ["2026-07-28"], "capabilities": {} }),
        };
        result(request, reply)
    });
    let titled = json!([{ "const": "a", "title": "No" }, { "const": "b", "title": "Sí, borrar" }]);
    let cases = [
        (json!({ "type": "boolean" }), json!(true)),
        (json!({ "enum": ["no", "sí"] }), json!("sí")),
        (json!({ "enum": ["Yes", "No"], "default": "No" }), json!("Yes")),
        (json!({ "enum": ["false", "true"] }), json!("true")),
        (json!({ "oneOf": titled }), json!("b")),
        (json!({ "enum": ["S", "M"], "default": "M" }), json!("M")),
        (json!({ "enum": ["S", "M"] }), Value::Null),
        (json!({ "enum": ["Sí, uno", "Sí, todos", "No"], "default": "No" }), Value::Null),
        (json!({ "type": "string" }), Value::Null),
    ];
    let steps = cases.iter().map(|(field, yes)| {
        let mut step =
            json!({ "tool": "t", "arguments": field, "answers": [{ "action": "accept" }] });
        if !yes.is_null() {
            step["equals"] = json!({ "sure": yes });
        }
        step
    });
    for (case, mark) in cases.iter().zip(marks_of(steps.collect(), &url)) {
        assert_eq!(mark["passed"] == true, !case.1.is_null(), "{case:?}: {mark}");
    }
}

#[test]
fn a_wrong_number_or_within_is_a_mistake_in_the_file() {
    let folder = Folder::empty();
    for (step, words) in [
        (json!({ "tool": "t", "number": "4,5" }), r#""number" must be a number"#),
        (json!({ "tool": "t", "number": 4, "within": -1 }), "must not be negative"),
        (json!({ "tool": "t", "within": 1 }), "needs something to compare"),
    ] {
        let assignment = json!({ "checks": [{ "name": "a", "steps": [step] }] });
        fs::write(folder.path("a.json"), assignment.to_string()).unwrap();
        let flags = ["--assignment", "a.json", "--verify", "--", "no-such-program"];
        assert_mentions(run(&folder, &flags).1, &[words]);
    }
}
