//! The course's text against its programs. `make interop` also runs its commands in the real shells.

use crate::support::*;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Brings in the tests that chapter 3 and its solution have.
#[allow(dead_code)]
#[path = "../../../docs/course/programs/tools_solution.rs"]
mod tools_solution;

/// Brings in the test of chapter 4.
#[allow(dead_code)]
#[path = "../../../docs/course/programs/saving.rs"]
mod saving;

const CHAPTERS: [&str; 9] = [
    "3-tools",
    "4-saving",
    "5-users",
    "6-combining",
    "6b-a-host",
    "2-from-scratch",
    "2b-tools-from-scratch",
    "7-your-project",
    "8-a-page",
];
const STEPS: [&str; 6] =
    ["scratch_1", "scratch_2", "scratch_3", "scratch_4", "scratch", "scratch_solution"];

fn read(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/course").join(path);
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language))
        .map(str::trim)
        .collect()
}

/// A program's functions, structs and `use` lines, by name.
fn items(code: &str) -> BTreeMap<String, String> {
    let mut items: Vec<String> = Vec::new();
    for paragraph in code.trim().split("\n\n").filter(|paragraph| !paragraph.starts_with("//!")) {
        match items.last_mut().filter(|_| paragraph.starts_with(' ')) {
            Some(item) => *item += paragraph,
            None => items.push(paragraph.to_owned()),
        }
    }
    let name = |item: &str| {
        let line = item.lines().find(|line| !line.starts_with(['/', '#'])).unwrap();
        let words = line.split([' ', '(', '<']).take(if line.starts_with("use") { 1 } else { 2 });
        words.collect::<String>()
    };
    items.into_iter().map(|item| (name(&item), item)).collect()
}

#[test]
fn typing_each_step_gives_that_steps_program() {
    let (chapter, mut typed) = (read("2-from-scratch.md"), BTreeMap::new());
    assert_eq!(blocks(&chapter, "rust").len(), STEPS.len());
    for (block, step) in blocks(&chapter, "rust").into_iter().zip(STEPS) {
        typed.extend(items(block));
        assert_eq!(typed, items(&read(&format!("scratch/{step}.rs"))), "{step}");
    }
    let scratch = read("scratch/scratch.rs");
    assert!(scratch.lines().count() <= 150 && !scratch.contains("mcp_aula"));

    let mut typed = items(&scratch);
    for block in &blocks(&read("2b-tools-from-scratch.md"), "rust")[..3] {
        typed.extend(items(block));
    }
    assert_eq!(typed, items(&read("scratch/scratch_complete.rs")));
}

#[test]
fn both_languages_show_the_programs_as_they_are() {
    for chapter in CHAPTERS {
        assert_eq!(
            blocks(&read(&format!("{chapter}.md")), ""),
            blocks(&read(&format!("{chapter}.es.md")).replace(" --lang es", ""), "")
        );
    }
    for (chapter, name) in CHAPTERS.iter().zip(["tools", "saving", "users", "combine", "host"]) {
        let page = read(&format!("{chapter}.md"));
        let [program, solution @ ..] = &blocks(&page, "rust")[..] else { panic!("{chapter}") };
        assert!(read(&format!("programs/{name}.rs")).trim().ends_with(program), "{chapter}");
        let solved = read(&format!("programs/{name}_solution.rs"));
        let unsolved = solution.iter().fold(solved, |text, part| text.replace(part, ""));
        assert!(
            unsolved
                .split_whitespace()
                .collect::<String>()
                .ends_with(&program.split_whitespace().collect::<String>())
        );
        assert!(solution.iter().all(|part| page.split("<details>").nth(1).unwrap().contains(part)));
    }
}

#[cfg(feature = "classroom")]
#[test]
fn the_report_on_each_step_names_the_next() {
    let next_steps =
        ["initialize", "initialize", "resources/list", "resources/read mcp://customers", "", ""];
    let mut passed = Vec::new();
    for (step, next) in STEPS.into_iter().zip(next_steps) {
        let server = Folder::sample().serve_with(example(step, &[]));
        let (code, report) = run(&server.folder, &["--verify", &server.url()]);
        assert_eq!(code, i32::from(!next.is_empty()), "{report}");
        assert_mentions(
            &report,
            &[&if next.is_empty() {
                "Advice: 0".to_owned()
            } else {
                format!("Your next step: {next}\n")
            }],
        );
        passed.push(report.lines().filter(|line| line.starts_with("ok")).count());
    }
    assert!(passed[..5].is_sorted_by(|earlier, later| earlier < later), "{passed:?}");
}

#[test]
fn the_solutions_give_what_their_exercises_ask_for() {
    let server = Folder::with_orders().serve_with(example("scratch_solution", &[]));
    let count =
        |params| server.call("resources/read", params)["result"]["metadata"]["count"].take();
    assert_eq!(count(json!({ "uri": "mcp://orders" })), 24);
    assert_eq!(count(json!({ "uri": "mcp://customers", "country": "ESPAÑA" })), 4);
    let server = Folder::with_orders().serve_with(example("shop_solution", &[]));
    assert_eq!(
        server.tool("purchases", json!({ "customerId": 1 }))["purchases"][0]["totalAmount"],
        899.99
    );
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = ["", "docs", "docs/course"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    for page in pages
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                target.contains("://") || page.with_file_name(target).exists(),
                "{page:?} links to {target}"
            );
        }
        if page.to_string_lossy().ends_with(".es.md") {
            let links = text.split("](").skip(1).filter_map(|rest| rest.split_once(')'));
            let english =
                links.filter(|(target, _)| target.contains(".md") && !target.contains(".es.md"));
            assert!(english.skip(1).all(|(_, rest)| rest.starts_with(" (en inglés)")), "{page:?}");
        }
    }
}
