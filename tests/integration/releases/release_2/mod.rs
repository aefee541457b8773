//! What release 2, commit d5d5c90, promised. The replies and saved files here are that
//! commit's own, so a change that needs an edit to them breaks somebody's program.

mod saved_files;

use crate::support::*;

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<mcp_aula::User>();
    crosses_threads::<mcp_aula::HttpError>();
    crosses_threads::<mcp_aula::ToolInfo>();
    crosses_threads::<mcp_aula::ResourceInfo>();
    crosses_threads::<mcp_aula::PromptInfo>();
};

fn released_files() -> Folder {
    folder_of_release(include_str!("files.json"))
}

#[test]
fn its_files_and_catalog_load_and_its_replies_keep_their_meaning() {
    assert_replies_are_kept(released_files(), include_str!("replies.jsonl"));
}

#[test]
fn its_flags_and_routes_work() {
    let server = released_files().serve();
    for (line, status) in [
        ("GET /sse", 200),
        ("POST /messages?sessionId=none", 415),
        ("GET /trace?after=0&limit=1&brief=1", 200),
        ("GET /explorer/about", 200),
        ("GET /explorer/fields?table=fuel", 200),
        ("GET /explorer/records?table=fuel&search=08&sort=id&descending=true&offset=1", 200),
    ] {
        assert_eq!(server.connect().send_request(line, &[], "").reply_head().status, status);
    }
}

#[cfg(feature = "classroom")]
#[test]
fn its_flags_of_verify_work() {
    let server = released_files().serve();
    let flags =
        ["--verify", &server.url(), "--lang", "es", "--token", "t", "--call", "describe_data={}"];
    assert_eq!(run(&server.folder, &flags).0, 0);
    assert_eq!(run(&server.folder, &["--verify", &dead_url()]).0, 1);
}
