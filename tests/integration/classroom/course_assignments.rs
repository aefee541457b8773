//! The course's assignments against its programs. `make interop` marks the solutions in Python, and
//! those of chapters 2b, 7 and 8 and the starter, which are no examples of this crate.

use crate::support::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn in_clone(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn assignment(name: &str) -> PathBuf {
    in_clone(&format!("docs/course/assignments/{name}.json"))
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Runs `marker` in `folder`, requires these points, and gives what it printed.
fn assert_earns(points: u32, mut marker: Command, folder: &Folder, file: &Path) -> String {
    let output = marker.current_dir(folder.path("")).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(folder.path("marks.json").exists(), "{file:?}: {printed}");
    let marks = &read_json(&folder.path("marks.json"))["students"][0];
    fs::remove_file(folder.path("marks.json")).unwrap();
    assert_eq!(marks["points"], points, "{file:?}: {printed}");
    assert_eq!(output.status.success(), marks["total"] == points, "{file:?}: {printed}");
    printed
}

fn marking(mut program: Command, file: &Path, how: &[&str]) -> Command {
    program.arg("--assignment").arg(file).args(["--report", "marks.json"]).args(how);
    program
}

#[test]
fn each_assignment_says_what_to_build_and_gives_an_empty_server_nothing() {
    let folder = Folder::empty();
    fs::create_dir_all(folder.path("project/nothing")).unwrap();
    assert_eq!(run(&folder, &["--new", "starter"]).0, 0);
    let mut files = vec![folder.path("starter/assignment.json")];
    for entry in fs::read_dir(in_clone("docs/course/assignments")).unwrap() {
        files.push(entry.unwrap().path());
    }
    files.retain(|path| path.is_file());
    assert_eq!(files.len(), 11);

    let server = env!("CARGO_BIN_EXE_mcp-aula");
    for file in files {
        let how = ["--project", "project", "--", server, "--stdio", "nothing"];
        let printed = assert_earns(0, marking(command(&[]), &file, &how), &folder, &file);
        assert!(!printed.contains("warning:"), "{printed}");

        // An empty line parts the English from the Spanish, and so does a slash in a hint.
        let assignment = read_json(&file);
        let lines = assignment["description"].as_array().unwrap();
        assert_eq!(lines[lines.len() / 2], "", "{file:?}");
        for check in assignment["checks"].as_array().unwrap() {
            let hint = check["hint"].as_str().unwrap();
            assert!(hint.contains(". / ") && printed.contains(hint), "{hint}: {printed}");
        }
    }
}

#[test]
fn a_program_marks_itself_whatever_the_student_has_done_to_the_data() {
    for (name, program, unsolved, solved) in [
        ("1-purchases", "shop", 2, 3),
        ("3-tools", "tools", 2, 4),
        ("4-saving", "saving", 2, 4),
        ("5-users", "users", 2, 3),
    ] {
        let (file, folder) = (assignment(name), Folder::sample());
        folder.write("products.json", "[]");
        folder.write("customers.json", "[]");
        let solution = format!("{program}_solution");
        for (program, points) in [(program, unsolved), (&solution, solved), (&solution, solved)] {
            let marker = marking(example(program, &[]), &file, &["--self"]);
            assert_earns(points, marker, &folder, &file);
        }
        assert_eq!(folder.json("products.json"), json!([]));
    }
}

#[test]
fn a_running_server_earns_the_same_twice() {
    let catalog = Folder::sample().serve();
    let till = Folder::sample().serve_with(example("tools", &[]));
    for (name, program, points) in [
        ("1-resources", "scratch_4", 0),
        ("1-resources", "scratch", 3),
        ("2-from-scratch", "scratch", 0),
        ("2-from-scratch", "scratch_solution", 3),
        ("2b-tools-from-scratch", "scratch_complete", 2),
        ("6-combining", "combine", 1),
        ("6-combining", "combine_solution", 2),
    ] {
        let mut program = example(program, &[]);
        program.env("CATALOG_URL", catalog.url()).env("TILL_URL", till.url());
        let (file, server) = (assignment(name), Folder::sample().serve_with(program));
        for _ in 0..2 {
            let marker = marking(command(&[]), &file, &["--verify", &server.url()]);
            assert_earns(points, marker, &server.folder, &file);
        }
    }
}

#[test]
fn the_assignments_start_with_the_data_that_the_chapters_show() {
    for (copy, original) in [
        ("shop/data/customers", "src/data/files/sample/customers.json"),
        ("shop/data/products", "src/data/files/sample/products.json"),
        ("shop/data/orders", "src/data/files/sample/extensions/orders.json"),
        ("library/data/books", "src/classroom/starter/books.json"),
    ] {
        assert_eq!(read_json(&assignment(copy)), read_json(&in_clone(original)), "{copy}");
    }
}
