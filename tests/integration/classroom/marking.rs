//! `--assignment` and `--class`.

use crate::support::*;
use std::fs;

fn one_step(step: Value) -> Value {
    json!({ "checks": [{ "name": "a", "steps": [step] }] })
}

fn mark(folder: &Folder, assignment: &Value, more: &[&str]) -> (i32, String) {
    fs::write(folder.path("assignment.json"), format!("{assignment:#}")).unwrap();
    run(folder, &[&["--assignment", "assignment.json"], more].concat())
}

fn sheet(folder: &Folder) -> Value {
    serde_json::from_slice::<Value>(&fs::read(folder.path("marks.json")).unwrap()).unwrap()["students"].take()
}

#[test]
fn an_answer_counts_however_it_is_wrapped_and_only_if_it_is_right() {
    // The tool `t` gives whatever result its argument holds.
    let url = mock(|request| match request["method"].as_str() {
        Some("tools/list") => result(request, json!({ "tools": [{ "name": "t" }] })),
        Some("tools/call") if request["params"]["arguments"]["code"].is_i64() => {
            error(request, request["params"]["arguments"]["code"].as_i64().unwrap())
        }
        Some("tools/call") => result(request, request["params"]["arguments"].clone()),
        _ => result(request, json!({ "protocolVersion": "2025-11-25" })),
    });
    let texts = |all: &[&str]| json!({ "content": all.iter().map(|text| json!({ "type": "text", "text": text })).collect::<Value>() });
    let structured = |value: Value| json!({ "content": [], "structuredContent": value });
    let cases = [
        (texts(&["4.50"]), "equals", json!(4.5), true),
        (texts(&["0.30000000000000004"]), "equals", json!(0.3), true),
        (texts(&["4.5000001"]), "equals", json!(4.5), false),
        (texts(&["NaN"]), "equals", json!(4.5), false),
        (texts(&["The average is 4.5"]), "equals", json!(4.5), false),
        (texts(&["9007199254740993"]), "equals", json!(9_007_199_254_740_992_u64), false),
        (structured(json!({ "result": 4.0 })), "equals", json!(4), true),
        (structured(json!({ "result": 4 })), "equals", json!([4]), false),
        (texts(&["1", "Ana"]), "equals", json!(["1", "Ana"]), true),
        (texts(&["{\"a\":1}", "{\"a\":2}"]), "equals", json!([{ "a": 1 }, { "a": 2 }]), true),
        (texts(&["[2,1]"]), "equals", json!([1, 2]), false),
        (texts(&[]), "equals", json!([]), true),
        (texts(&["{\"a\":1,\"b\":2}"]), "equals", json!({ "a": 1 }), false),
        (texts(&["{\"a\":1,\"b\":2}"]), "includes", json!({ "a": 1 }), true),
        (texts(&["{\"name\":\"Anabel\"}"]), "includes", json!({ "name": "Ana" }), false),
        (
            texts(&["[{\"a\":1,\"b\":2},{\"a\":1}]"]),
            "includes",
            json!([{ "a": 1 }, { "b": 2 }]),
            true,
        ),
        (texts(&["[1,2]"]), "includes", json!([1, 1]), false),
        (texts(&["[\"Luc\\u00eda\"]"]), "includes", json!("Lucía"), true),
        (texts(&["Ángel\r\nLucía"]), "equals", json!("A\u{301}ngel\nLuci\u{301}a"), true),
        (texts(&["{\"a\":\"Pen\u{303}a\"}"]), "includes", json!({ "a": "Peña" }), true),
        (texts(&["Hola, José"]), "includes", json!("Jose"), false),
        (texts(&["Ángel"]), "equals", json!("ángel"), false),
        (texts(&["There are 4."]), "includes", json!(4), true),
        (texts(&["There are 14 or 4.5"]), "includes", json!(4), false),
        (texts(&["Ana: None"]), "lacks", json!("None"), false),
        (texts(&["[{\"id\":2,\"mark\":7}]"]), "lacks", json!({ "id": 2 }), false),
        (texts(&["[{\"id\":3}]"]), "lacks", json!({ "id": 2 }), true),
        (json!({ "content": [], "isError": true }), "error", json!(true), true),
        (json!({ "content": [], "isError": true }), "equals", json!([]), false),
        (json!({ "code": -32602 }), "error", json!(true), true),
        (json!({ "code": -32601 }), "error", json!(true), false),
        (json!({ "code": -32603 }), "error", json!(true), false),
        (texts(&["NaN"]), "error", json!(true), false),
        (texts(&["Done"]), "answers", json!([{ "action": "accept" }]), false),
    ];
    let mut checks: Vec<_> = cases
        .iter()
        .enumerate()
        .map(|(index, (given, key, value, _))| json!({ "name": index.to_string(), "steps": [{ "tool": "t", "arguments": given, *key: value }] }))
        .collect();
    checks.push(json!({ "name": "unlisted", "steps": [{ "tool": "u", "arguments": { "code": -32602 }, "error": true }] }));
    let folder = Folder::empty();
    mark(&folder, &json!({ "checks": checks }), &["--report", "marks.json", "--verify", &url]);
    let marks = &sheet(&folder)[0]["checks"];
    for (index, case) in cases.iter().enumerate() {
        assert_eq!(marks[index]["passed"], case.3, "{case:?}");
    }
    assert_mentions(&marks[cases.len()]["why"], &["'u' is not in the server's list"]);
}

#[test]
fn a_mistake_in_the_assignment_is_placed_before_any_server_starts() {
    let folder = Folder::empty();
    for (assignment, words) in [
        (
            one_step(json!({ "tool": "t", "equal": 1 })),
            "line 7, column 11: checks[0]: steps[0]: The key 'equal' is unknown",
        ),
        (one_step(json!({ "tool": "t", "prompt": "p" })), "exactly one of"),
        (one_step(json!({ "prompt": "p", "arguments": { "n": 1 } })), "in quotes"),
        (
            one_step(json!({ "tool": "t", "answers": [{ "action": "yes" }] })),
            "accept, decline or cancel",
        ),
        (json!({ "checks": [{ "name": "a", "points": -1 }] }), "not negative"),
        (json!({ "checks": [] }), "not empty"),
        (
            json!({ "files": "start", "checks": one_step(json!({ "tool": "t" }))["checks"] }),
            "There is no folder",
        ),
        (
            json!({ "env": [1], "checks": one_step(json!({ "tool": "t" }))["checks"] }),
            "a list of texts",
        ),
    ] {
        let (code, report) = mark(&folder, &assignment, &["--verify", "--", "no-such-program"]);
        assert!(code == 1 && !report.contains("Checking"), "{report}");
        assert_mentions(report, &[words]);
    }
    for (report, words) in [
        ("assignment.json", "would overwrite"),
        ("a.txt", "must end in"),
        ("no/a.csv", "Cannot write"),
    ] {
        let more = ["--report", report, "--verify", "--", "no-such-program"];
        assert_mentions(mark(&folder, &one_step(json!({ "tool": "t" })), &more).1, &[words]);
    }
}

#[test]
fn a_class_is_marked_in_copies_and_a_broken_project_costs_only_itself() {
    let folder = Folder::empty();
    let program = |name| example(name, &[]).get_program().to_str().unwrap().to_owned();
    let hand_in = |name: &str, file: &str, settings: String| {
        assert_eq!(run(&folder, &["--write-sample", &format!("class/{name}/data")]).0, 0);
        fs::create_dir(folder.path(&format!("class/{name}/.vscode"))).unwrap();
        fs::write(folder.path(&format!("class/{name}/{file}")), settings).unwrap();
    };
    let start = |name, args: Value| json!({ "s": { "command": program(name), "args": args } });
    hand_in(
        "=1+1",
        ".mcp.json",
        json!({ "mcpServers": start("saving", json!(["--stdio"])) }).to_string(),
    );
    let in_vs_code = start("saving_solution", json!(["--stdio", "${workspaceFolder}/data"]));
    hand_in(
        "Iñigo; &b",
        ".vscode/mcp.json",
        format!("\u{feff}{{ // mine\n\"servers\": {in_vs_code}, }}"),
    );
    hand_in(
        "crashes",
        ".mcp.json",
        json!({ "mcpServers": start("clumsy", json!(["crashes"])) }).to_string(),
    );
    hand_in(
        "floods",
        ".mcp.json",
        json!({ "mcpServers": start("clumsy", json!(["floods"])) }).to_string(),
    );
    hand_in("no settings", "notes.txt", String::new());
    let products = || fs::read_to_string(folder.path("class/=1+1/data/products.json")).unwrap();
    let before = products();

    let check =
        |name: &str, points: f64, step| json!({ "name": name, "points": points, "steps": [step] });
    let assignment = json!({ "checks": [
        check("a", 0.5, json!({ "resource": "mcp://products" })),
        check("b", 1.0, json!({ "tool": "change_price", "arguments": { "id": 3, "price": 15 }, "answers": [{ "action": "accept" }] })),
        check("c", 2.0, json!({ "tool": "remove_product", "arguments": { "id": 11 }, "answers": [{ "action": "accept" }] })),
    ] });
    let flags = "--lang es --class class --report marks.json --report marks.csv --report marks.xml";
    let (code, report) = mark(&folder, &assignment, &flags.split(' ').collect::<Vec<_>>());
    let mut first = sheet(&folder);
    assert_eq!(
        (code, pluck(&first, "points")),
        (1, json!([1.5, 3.5, null, null, null])),
        "{report}"
    );
    assert_eq!(pluck(&first, "passesProtocol"), json!([true, true, false, false, false]));
    assert_mentions(&first[2]["checks"][2]["why"], &["No module named"]);
    let text = |name| fs::read_to_string(folder.path(name)).unwrap();
    assert_mentions(
        text("marks.csv"),
        &[
            "\u{feff}Estudiante;",
            "\r\n'=1+1;0,5;1;0;1,5;3,5;aprueba;",
            "\r\n\"Iñigo; &b\";0,5;",
            "\r\ncrashes;;;;;3,5;;",
        ],
    );
    assert_mentions(
        text("marks.xml"),
        &[
            r#"<testsuite name="Iñigo; &amp;b" tests="4" failures="0" errors="0">"#,
            "No module named 'mcp'&quot;</error>",
        ],
    );

    // Under Wine the flood takes half a minute, so it is marked only once.
    fs::remove_dir_all(folder.path("class/floods")).unwrap();
    first.as_array_mut().unwrap().remove(3);
    mark(&folder, &assignment, &flags.split(' ').collect::<Vec<_>>());
    assert_eq!((sheet(&folder), products()), (first, before));
}

#[test]
fn after_a_crash_or_a_hang_the_next_check_has_a_new_process_and_no_teachers_token() {
    let folder = Folder::with(&[]);
    let check = |name: &str, step| json!({ "name": name, "steps": [step] });
    let assignment = json!({ "checks": [
        check("crash", json!({ "tool": "crash", "error": true })),
        check("after", json!({ "tool": "echo", "lacks": "secret" })),
        check("hang", json!({ "tool": "hang", "error": true })),
        check("again", json!({ "tool": "echo" })),
    ] });
    fs::write(folder.path("a.json"), assignment.to_string()).unwrap();
    let mut marking =
        command(&["--assignment", "a.json", "--class", ".", "--report", "marks.json", "--"]);
    marking
        .arg(example("clumsy", &[]).get_program())
        .arg("tells-token")
        .env("MCP_AULA_TOKEN", "secret");
    marking.current_dir(folder.path("")).output().unwrap();
    assert_eq!(pluck(&sheet(&folder)[0]["checks"], "passed"), json!([false, true, false, true]));
}
