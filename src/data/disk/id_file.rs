//! Remembers the highest id that each table has ever had, so that `insert` never gives it again.
//!
//! Other records may still point to a removed one, and a new record must not inherit them. The ids
//! are kept in a hidden file beside the data, such as `{"db.users":2,"orders":17}`.

use super::draft::Draft;
use crate::data::json::slice::JsonSlice;
use crate::text::explanation::{Explanation, explain};
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

pub const FILE_NAME: &str = ".mcp-aula-ids.json";

pub type UsedIds = BTreeMap<String, i64>;

/// Reads the highest ids. If the file is missing this gives none, and each table goes on from the
/// highest id that it holds.
pub fn read(folder: &Path) -> Result<UsedIds, Explanation> {
    let text = match fs::read_to_string(folder.join(FILE_NAME)) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(UsedIds::new()),
        Err(_) => return Err(unreadable()),
    };
    let text = text.trim_start_matches('\u{feff}').trim();
    let mut used: UsedIds = serde_json::from_str(text).map_err(|_| unreadable())?;
    // After a git merge that kept both sides, a table may be listed twice. serde keeps the last id,
    // and we need the highest.
    for (table, id) in JsonSlice(text).members() {
        let highest = used.entry(table.into_owned()).or_default();
        *highest = id.0.parse().unwrap_or(0).max(*highest);
    }
    Ok(used)
}

pub fn write(folder: &Path, used: &UsedIds) -> Result<(), Explanation> {
    let text = format!("{:#}\n", serde_json::json!(used));
    Draft::beside(&folder.join(FILE_NAME), &[&text])?.replace_original(|_| Ok(()))
}

fn unreadable() -> Explanation {
    explain!(
        "ids-unreadable",
        "the file {file} cannot be read, so an old id could be given again. Make it an object with \
         each table's highest id, such as {example}. After a merge conflict, keep the higher number.",
        file = FILE_NAME,
        example = r#"{"orders": 17}"#
    )
}
