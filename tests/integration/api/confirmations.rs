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
    let result =
        client.call_tool(tool, json!({})).map_or_else(|e| e.to_string(), |ok| ok.to_text());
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
fn a_question_that_differs_only_in_its_digits_is_asked_again() {
    each_client(|client, queue| {
        let amount = queue.parent().unwrap().with_file_name("amount");
        std::fs::write(&amount, "10").unwrap();
        let (asked, result) = converse(client, "pay", || std::fs::write(amount, "1000").unwrap());
        assert_eq!((json!(asked), &*result), (json!(["Pay 10?", "Pay 1000?"]), "Paid 1000."));
    });
}

#[test]
fn a_question_that_keeps_changing_ends_in_an_error_that_says_so() {
    each_client(|client, _| {
        let (asked, result) = converse(client, "clock_in", || {});
        assert_eq!(asked.len(), 3);
        assert_mentions(result, &["keeps changing"]);
    });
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
