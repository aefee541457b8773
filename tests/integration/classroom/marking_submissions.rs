//! A mark is true or blank for what students really hand in, and marking leaves no trace.

use crate::support::*;
use std::fs;
use std::process::Command;

fn pupil() -> String {
    example("pupil", &[]).get_program().to_str().unwrap().to_owned()
}

fn put(folder: &Folder, path: &str, text: impl ToString) {
    fs::create_dir_all(folder.path(path).parent().unwrap()).unwrap();
    fs::write(folder.path(path), text.to_string()).unwrap();
}

/// A project whose own testing has left a loan behind.
fn hand_in(folder: &Folder, project: &str, server: Value) {
    put(folder, &format!("{project}/data/loans.json"), r#"[{"id":1,"book":4}]"#);
    put(folder, &format!("{project}/.mcp.json"), json!({ "mcpServers": { "mine": server } }));
}

fn on_stdio(more: Value) -> Value {
    let mut server = json!({ "command": pupil(), "args": ["--stdio"] });
    server.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server
}

/// Each step is a check of its own, unless it is a list of steps.
fn assign(folder: &Folder, steps: Value, mut more: Value) {
    put(folder, "start/data/loans.json", "[]");
    let checks = steps.as_array().unwrap().iter().enumerate().map(|(index, step)| {
        let steps = if step.is_array() { step.clone() } else { json!([step]) };
        json!({ "name": format!("c{index}"), "hint": format!("Hint {index}."), "steps": steps })
    });
    more["checks"] = checks.collect();
    put(folder, "a.json", more);
}

fn first_loan(folder: &Folder) {
    assign(folder, json!([{ "tool": "lend", "number": 1 }]), json!({ "files": "start" }));
}

fn marking(folder: &Folder, flags: &[&str]) -> Command {
    let mut marking =
        command(&["--assignment", "a.json", "--report", "m.json", "--report", "m.csv"]);
    marking.args(flags).current_dir(folder.path(""));
    marking
}

fn students(folder: &Folder) -> Value {
    let sheet = fs::read(folder.path("m.json")).unwrap();
    serde_json::from_slice::<Value>(&sheet).unwrap()["students"].take()
}

fn mark(folder: &Folder, flags: &[&str]) -> (Value, String) {
    let output = marking(folder, flags).output().unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(folder.path("m.json").exists(), "{report}");
    (students(folder), report)
}

#[test]
fn a_student_gets_the_teachers_mark_any_number_of_times() {
    let folder = Folder::empty();
    hand_in(&folder, "class/ana/practica", on_stdio(json!({})));
    put(&folder, "class/ana/memoria.pdf", "");
    put(&folder, "class/notes.txt", "");
    first_loan(&folder);
    let (class, report) = mark(&folder, &["--class", "class"]);
    assert_mentions(report, &["not taken as a student's work: notes.txt", "Marked: 1. Blank: 0."]);
    assert_eq!(class[0]["points"], 1);
    for _ in 0..2 {
        assert_eq!(mark(&folder, &["--project", "class/ana"]).0, class);
    }
    let (code, report) =
        run(&folder, &["--assignment", "a.json", "--verify", "--", "python", "s.py"]);
    assert!(code == 1 && report.contains("--project . -- python s.py"), "{report}");

    let mut itself =
        example("pupil", &["--assignment", "a.json", "--self", "class/ana/practica/data"]);
    let output = itself.current_dir(folder.path("")).output().unwrap();
    assert_mentions(String::from_utf8(output.stdout).unwrap(), &["Points: 1 of 1."]);
    let loans = fs::read_to_string(folder.path("class/ana/practica/data/loans.json")).unwrap();
    assert_eq!(loans, r#"[{"id":1,"book":4}]"#);
}

#[test]
fn the_starting_data_replaces_a_students_own_wherever_they_keep_it() {
    let folder = Folder::empty();
    hand_in(&folder, "ana", on_stdio(json!({ "args": ["--stdio", "datos"] })));
    put(&folder, "ana/datos/loans.json", r#"[{"id":1,"book":4}]"#);
    first_loan(&folder);
    assert_eq!(mark(&folder, &["--project", "ana"]).0[0]["points"], 1);
}

#[test]
fn settings_that_do_not_work_here_give_way_to_the_teachers_command() {
    let folder = Folder::empty();
    hand_in(
        &folder,
        "class/a",
        json!({ "command": "C:\\Users\\x\\python.exe", "args": ["C:\\x\\s.py"] }),
    );
    hand_in(&folder, "class/b", json!({ "command": "no-such-program" }));
    hand_in(&folder, "class/c", on_stdio(json!({ "args": ["--stdio", "${NO_SUCH_VARIABLE}"] })));
    hand_in(&folder, "class/d", on_stdio(json!({ "args": ["--stdio", "/Users/x/p/data"] })));
    hand_in(&folder, "class/e/one", on_stdio(json!({})));
    hand_in(&folder, "class/e/two", on_stdio(json!({})));
    first_loan(&folder);
    let (marks, report) = mark(&folder, &["--class", "class", "--", &pupil(), "--stdio"]);
    assert_eq!(pluck(&marks, "points"), json!([1, 1, 1, 1, null]), "{report}");
    assert_mentions(&marks[0]["feedback"], &["not on this machine", "It was started with"]);
    assert_mentions(&marks[2]["feedback"], &["${NO_SUCH_VARIABLE}"]);
    assert_mentions(&marks[4]["feedback"], &["Several folders could be the project: one, two"]);
    assert!(!report.contains("absolute") && report.ends_with("Marked: 4. Blank: 1.\n"), "{report}");
}

#[test]
fn the_only_file_with_the_commands_ending_stands_in_for_the_one_that_it_names() {
    let folder = Folder::empty();
    for file in ["a/sub/datos.json", "b/x.json", "b/y.json", "c/loans.json", "Dora - mine.json"] {
        put(&folder, &format!("class/{file}"), "[]");
    }
    assign(&folder, json!([{ "tool": "title", "arguments": { "id": 1 } }]), json!({}));
    let (marks, report) =
        mark(&folder, &["--class", "class", "--", &pupil(), "--stdio", "loans.json"]);
    assert_eq!(pluck(&marks, "name"), json!(["Dora", "a", "b", "c"]));
    assert_eq!(pluck(&marks, "points"), json!([1, 1, null, 1]), "{report}");
    assert_mentions(
        &marks[2]["feedback"],
        &["It has no loans.json. Its files are: x.json, y.json"],
    );
}

#[test]
fn settings_are_read_as_hosts_read_them_and_hold_no_secret_of_the_teachers() {
    let folder = Folder::empty();
    let env = json!({ "A": "${workspaceFolderBasename}", "B": "${input:b}", "C": "${OPENAI_API_KEY:-none}" });
    let server = on_stdio(json!({ "env": env, "envFile": "${workspaceFolder}/.env" }));
    let settings =
        json!({ "inputs": [{ "id": "b", "default": "bee" }], "mcpServers": { "s": server } });
    put(&folder, "class/ana/.cursor/mcp.json", settings);
    put(&folder, "class/ana/.env", "# mine\r\nD=\"dee\"\r\n");
    hand_in(&folder, "class/bea", on_stdio(json!({ "env": { "A": "${env:OPENAI_API_KEY}" } })));
    let expected = [
        ("A", "ana"),
        ("B", "bee"),
        ("C", "none"),
        ("D", "dee"),
        ("OPENAI_API_KEY", "unset"),
        ("AWS_SECRET_ACCESS_KEY", "unset"),
        ("WEATHER_KEY", "teacher"),
        ("KEYBOARD", "teacher"),
    ];
    let steps = expected.map(|(name, value)| json!({ "tool": "variable", "arguments": { "name": name }, "equals": value }));
    assign(&folder, json!(steps), json!({ "env": ["WEATHER_KEY"] }));
    let mut marking = marking(&folder, &["--class", "class"]);
    marking.envs(expected[4..].iter().map(|(name, _)| (name, "teacher"))).output().unwrap();
    let marks = students(&folder);
    assert_eq!(pluck(&marks, "points"), json!([8, null]), "{marks}");
    assert_mentions(&marks[1]["checks"][0]["why"], &["${env:OPENAI_API_KEY}", "unset"]);
}

#[test]
fn http_servers_are_marked_beside_stdio_ones_and_never_on_a_port_that_was_open() {
    let folder = Folder::empty();
    // The system never hands out a port this low, so no other test can be given it.
    let is_free = |port: &u16| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok();
    let port = (20_000 + std::process::id() as u16 % 5000..).find(is_free).unwrap().to_string();
    let url = format!("http://localhost:{port}/mcp");
    let on_http =
        |mistake| on_stdio(json!({ "args": ["--port", port], "env": { "PUPIL": mistake } }));
    hand_in(&folder, "class/a", on_http(""));
    hand_in(&folder, "class/b", on_stdio(json!({})));
    hand_in(&folder, "class/c", on_http("ends-on-enter"));
    hand_in(&folder, "class/d", on_http("todo"));
    let title = json!({ "tool": "title", "arguments": { "id": 1 }, "includes": "Marianela" });
    let steps = json!([{ "tool": "lend", "number": 1 }, { "tool": "crash" }, title]);
    assign(&folder, steps, json!({ "files": "start" }));
    let (marks, report) = mark(&folder, &["--class", "class", "--url", &url]);
    assert_eq!(pluck(&marks, "points"), json!([2, 2, 2, 1]), "{report}");
    assert_eq!(pluck(&marks, "passesProtocol"), json!([true, true, true, true]), "{report}");

    assign(&folder, json!([{ "tool": "hang" }, title]), json!({}));
    let (marks, _) = mark(&folder, &["--project", "class/a", "--url", &url]);
    assert_eq!(pluck(&marks[0]["checks"], "points"), json!([0, 1]));

    let (marks, report) = mark(&folder, &["--project", "class/a"]);
    assert_eq!(marks[0]["points"], json!(null));
    assert_mentions(report, &[&format!("use --url {url}")]);

    let stranger = Folder::sample().serve_with(example("pupil", &[]));
    let (marks, report) = mark(&folder, &["--project", "class/a", "--url", &stranger.url()]);
    assert_eq!(marks[0]["points"], json!(null));
    assert_mentions(report, &["already listening"]);
    assert!(!stranger.wait_for_log("/mcp").contains("initialize"));
}

#[test]
fn an_error_or_an_absence_earns_nothing_from_a_tool_that_never_works() {
    let folder = Folder::empty();
    for mistake in ["none", "throws", "todo"] {
        hand_in(
            &folder,
            &format!("class/{mistake}"),
            on_stdio(json!({ "env": { "PUPIL": mistake } })),
        );
    }
    let title =
        |id, key: &str, value| json!({ "tool": "title", "arguments": { "id": id }, key: value });
    let (error, absence) = (title(9, "error", json!(true)), title(1, "lacks", json!("Ratón")));
    // The step that shows the tool to work comes last, behind one that fails for everyone.
    let last = json!([{ "tool": "unwritten" }, title(1, "includes", json!("Marianela"))]);
    assign(&folder, json!([error, absence, last]), json!({}));
    let (marks, report) = mark(&folder, &["--class", "class"]);
    assert_eq!((pluck(&marks, "points"), report.contains("warning")), (json!([2, 0, 0]), false));
    assert_mentions(&marks[1]["feedback"], &["FAIL c0", "no right answer", "hint: Hint 0."]);

    assign(&folder, json!([error, absence]), json!({}));
    let (marks, report) = mark(&folder, &["--class", "class"]);
    assert_eq!(pluck(&marks, "points"), json!([2, 0, 1]));
    assert_mentions(report, &[r#"passes its "lacks" step"#]);
}

#[test]
fn moodles_number_has_its_own_column_and_the_teacher_chooses_the_decimal_mark() {
    let folder = Folder::empty();
    hand_in(&folder, "class/Ana de_Ruiz_123456_assignsubmission_file", on_stdio(json!({})));
    put(&folder, "class/Ana de_Ruiz_123456_assignsubmission_onlinetext/onlinetext.html", "Hola");
    put(
        &folder,
        "a.json",
        json!({ "checks": [{ "name": "c", "points": 0.5, "steps": [{ "tool": "lend" }] }] }),
    );
    mark(&folder, &["--class", "class", "--lang", "es", "--decimal", "point"]);
    assert_eq!(
        fs::read_to_string(folder.path("m.csv")).unwrap(),
        "\u{feff}Estudiante,Id,c,Puntos,Total,Protocolo,Comentarios\r\nAna de_Ruiz,123456,0.5,0.5,0.5,aprueba,\r\n"
    );
}

/// Wine has no `tar`.
#[cfg(unix)]
#[test]
fn archives_are_unpacked_and_one_that_cannot_be_is_named() {
    let folder = Folder::empty();
    let pack = |archive: &str, from: &str| {
        fs::create_dir_all(folder.path(archive).parent().unwrap()).unwrap();
        let mut tar = Command::new("tar");
        assert!(
            tar.args(["-cf", archive, "-C", from, "."])
                .current_dir(folder.path(""))
                .status()
                .unwrap()
                .success()
        );
    };
    hand_in(&folder, "work/practica", on_stdio(json!({})));
    pack("class/Ana_1_assignsubmission_file/p.tar", "work");
    pack("class/bea.tar", "work");
    put(&folder, "class/Cris_3_assignsubmission_file_p.zip", "This is no zip.");
    pack("all.tar", "class");
    first_loan(&folder);
    let (marks, report) = mark(&folder, &["--class", "all.tar"]);
    assert_eq!(pluck(&marks, "points"), json!([1, null, 1]), "{report}");
    assert_mentions(&marks[1]["feedback"], &["could unpack 'p.zip'"]);
    assert_eq!(mark(&folder, &["--class", "class"]).0, marks);
}

#[cfg(unix)]
#[test]
fn no_link_or_path_leads_a_server_to_an_original() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::empty();
    let whole = |path| folder.path(path).to_str().unwrap().to_owned();
    put(&folder, "shared/loans.json", "[]");
    put(&folder, "class/a/.mcp.json", json!({ "mcpServers": { "s": on_stdio(json!({})) } }));
    symlink("../../shared", folder.path("class/a/data")).unwrap();
    symlink("..", folder.path("class/a/up")).unwrap();
    hand_in(&folder, "class/b", on_stdio(json!({ "args": ["--stdio", whole("class/b/data")] })));
    put(&folder, "class/b/data/loans.json", "[]");
    put(&folder, "class/c/notes.txt", "");
    put(&folder, "class/d/notes.txt", "");
    let set_mode =
        |mode| fs::set_permissions(folder.path("class/b/data"), fs::Permissions::from_mode(mode));
    set_mode(0o555).unwrap();
    assign(&folder, json!([{ "tool": "lend", "number": 1 }]), json!({}));
    let (marks, report) =
        mark(&folder, &["--class", "shared/../class", "--", &pupil(), "--stdio", &whole("shared")]);
    set_mode(0o755).unwrap();
    assert_eq!(pluck(&marks, "points"), json!([1, 1, 1, 1]), "{report}");
    for original in ["shared", "class/b/data"] {
        assert_eq!(fs::read_dir(folder.path(original)).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(folder.path(original).join("loans.json")).unwrap(), "[]");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_class_keeps_its_marks_and_leaves_no_copies() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::empty();
    put(&folder, "class/a/memoria.pdf", "");
    hand_in(&folder, "class/b", on_stdio(json!({})));
    assign(&folder, json!([{ "tool": "hang" }]), json!({}));
    fs::create_dir(folder.path("temporary")).unwrap();
    let mut marking = marking(&folder, &["--class", "class", "--timeout", "90"]);
    marking.env("TMPDIR", folder.path("temporary")).env("HANGING", folder.path("hanging"));
    let mut process = marking.stdout(std::process::Stdio::null()).spawn().unwrap();
    eventually("the second server hangs", || folder.path("hanging").exists());
    let copies = fs::read_dir(folder.path("temporary")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(copies.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    process.kill().and_then(|()| process.wait()).unwrap();
    assert_eq!(pluck(&students(&folder), "name"), json!(["a"]));
    eventually("the copies have gone", || !copies.exists());
}
