//! The folders that release 4 left behind still open whole.

use crate::support::*;

#[test]
fn its_id_file_its_lock_and_a_draft_that_it_left_are_understood() {
    let folder = Folder::with(&[
        ("orders.json", r#"[{"id":1}]"#),
        ("db.json", r#"{"users":[{"id":1}],"posts":[{"id":1}]}"#),
        (".mcp-aula-ids.json", "{\n  \"db.users\": 2,\n  \"gone\": 5,\n  \"orders\": 17\n}\n"),
        (".mcp-aula.lock", ""),
        (&format!(".saving-{}", "a".repeat(32)), r#"[{"id":1},{"id""#),
    ]);
    assert_eq!(run(&folder, &["--check"]).0, 0);
    let inserted = run_in(&folder, |data| {
        for table in ["orders", "db.users", "db.posts"] {
            data.insert(table, &json!({}))?;
        }
        Ok(())
    });
    assert_eq!((inserted, folder.names()), (Ok(()), vec!["db.json".into(), "orders.json".into()]));
    let ids = json!({ "db.posts": 2, "db.users": 3, "gone": 5, "orders": 18 });
    assert_eq!(folder.json(".mcp-aula-ids.json"), ids);
}
