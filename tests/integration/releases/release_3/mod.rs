//! What release 3, commit fc77537, promised. That commit gave these replies, and saved `orders.json`.

use crate::support::*;

fn released_files() -> Folder {
    folder_of_release(include_str!("files.json"))
}

#[test]
fn its_files_and_catalog_load_and_its_replies_keep_their_meaning() {
    assert_replies_are_kept(released_files(), include_str!("replies.jsonl"));
}

#[test]
fn a_table_that_it_saved_goes_on_from_its_highest_id() {
    let folder = released_files();
    run_in(&folder, |data| data.insert("orders", &json!({ "status": "new" })).map(drop)).unwrap();
    assert_eq!(pluck(&folder.json("orders.json"), "id"), json!([1, 2, 3]));
}
