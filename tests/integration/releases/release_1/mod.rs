//! What release 1, commit 14ee77f, promised. The files and replies here are that commit's own,
//! so a change that needs an edit to them breaks somebody's program.

use crate::support::*;

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    const fn clones<T: Clone>() {}
    crosses_threads::<mcp_aula::Args>();
    crosses_threads::<mcp_aula::Content>();
    clones::<mcp_aula::Arg>();
};

fn released_files() -> Folder {
    folder_of_release(include_str!("files.json"))
}

#[test]
fn its_files_load_and_its_replies_keep_their_meaning() {
    assert_replies_are_kept(released_files(), include_str!("replies.jsonl"));
}

#[test]
fn its_flags_and_routes_work() {
    let flags = "--name Old --host 127.0.0.1 --allow-host aula.example --rate-limit=9 \
                 --allow-origin https://aula.example data";
    let mut program = command(&["--port", "0"]);
    program.args(flags.split_whitespace());
    let server = released_files().serve_with(program);
    let foreign = ["Host: aula.example", "Origin: https://aula.example"];
    assert_eq!(server.http("GET /", &foreign, "").json()["server"], "Old");
    for (line, headers, status) in [
        ("GET /health", &[][..], 200),
        ("HEAD /health", &[], 200),
        ("GET /", &["Accept: text/html"], 200),
        ("GET /trace?after=0", &[], 200),
        ("GET /mcp", &["Accept: text/event-stream"], 200),
        ("GET /mcp", &[], 405),
        ("OPTIONS /mcp", &[], 204),
        ("POST /mcp/", &[], 415),
        ("GET /nothing", &[], 404),
        ("GET /", &["Host: other.example"], 403),
    ] {
        assert_eq!(server.connect().send_request(line, headers, "").reply_head().status, status);
    }
    for (flags, code) in [
        (&["--check", "--", "data"][..], 0),
        (&["--stdio"], 0),
        (&["--write-sample", "new"], 0),
        (&["-h"], 0),
        (&["-V"], 0),
        (&["--check", "missing"], 1),
        (&["--nonsense"], 2),
    ] {
        assert_eq!(run(&server.folder, flags).0, code, "{flags:?}");
    }
}
