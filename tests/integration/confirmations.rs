//! An answer counts only for the question that was shown.

use crate::support::*;
use mcp_aula::Client;
use std::cell::RefCell;
use std::rc::Rc;

const QUEUE: &str = r#"[{"id":1,"name":"A"},{"id":2,"name":"B"},{"id":3,"name":"C"}]"#;

/// What a client that accepts everything is asked, and its result. `meanwhile` runs at the first
/// question, before the client answers it.
fn converse(
    client: Client,
    tool: &str,
    meanwhile: impl FnOnce() + 'static,
) -> (Vec<String>, String) {
    let (asked, mut meanwhile) = (Rc::new(RefCell::new(Vec::new())), Some(meanwhile));
    let seen = asked.clone();
    let mut client = client.timeout(HANG).on_question(move |message, _| {
        seen.borrow_mut().push(message.to_owned());
        if let Some(meanwhile) = meanwhile.take() {
            meanwhile();
        }
        Some(json!({}))
    });
    let result = client.call_tool(tool, json!({})).unwrap().to_text();
    (asked.take(), result)
}

/// A client for each revision that has forms, on each transport, with a queue of its own.
fn each_client(test: impl Fn(Client, std::path::PathBuf)) {
    for revision in ["2025-06-18", "2025-11-25", "2026-07-28"] {
        let server = Folder::with(&[("queue.json", QUEUE)]).serve_with(example("office", &[]));
        let queue = server.folder.path("data/queue.json");
        test(Client::http(&server.url()).unwrap().revision(revision), queue);

        let (folder, mut program) =
            (Folder::with(&[("queue.json", QUEUE)]), example("office", &["--stdio"]));
        program.current_dir(folder.path("")).stderr(std::process::Stdio::null());
        test(Client::spawn(program).unwrap().revision(revision), folder.path("data/queue.json"));
    }
}

#[test]
fn a_question_that_has_changed_is_asked_again() {
    each_client(|client, queue| {
        let remove_a =
            || std::fs::write(queue, QUEUE.replace(r#"{"id":1,"name":"A"},"#, "")).unwrap();
        let (asked, result) = converse(client, "remove_first", remove_a);
        assert_eq!((json!(asked), &*result), (json!(["Remove A?", "Remove B?"]), "Removed B."));
    });
}

#[test]
fn a_question_that_holds_the_time_finishes_unless_a_file_has_changed() {
    each_client(|client, _| assert_eq!(converse(client, "clock_in", || {}).0.len(), 1));
    each_client(|client, queue| {
        let edit = || std::fs::write(queue, "[]").unwrap();
        assert_eq!(converse(client, "clock_in", edit).0.len(), 2);
    });
}

#[test]
fn a_question_that_holds_the_time_is_asked_again_after_another_handler() {
    let server = Folder::with(&[]).serve_with(example("office", &[]));
    let url = server.url();
    let other_call =
        move || drop(Client::http(&url).unwrap().call_tool("wind", json!({})).unwrap());
    let (asked, _) = converse(Client::http(&server.url()).unwrap(), "clock_in", other_call);
    assert_eq!(asked.len(), 2);
}

#[test]
fn each_question_of_a_loop_needs_its_own_answer() {
    each_client(|client, _| {
        assert_eq!(
            converse(client, "count_off", || {}).0,
            ["Is 1 here?", "Is 2 here?", "Is 3 here?"]
        );
    });
}
