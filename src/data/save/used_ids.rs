//! Remembers the highest id that each table has ever had, so that `insert` never gives it again.
//!
//! Other records may still point to a removed one, and a new record must not inherit them. The ids
//! are kept in a hidden file beside the data, such as `{"db.users":2,"orders":17}`.

use super::draft::Draft;
use crate::data::json::cell::Cell;
use crate::data::json::file_text::range_in;
use crate::data::tables::document::Document;
use crate::data::tables::table::Table;
use crate::text::explanation::Explanation;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const FILE_NAME: &str = ".mcp-aula-ids.json";

pub type UsedIds = BTreeMap<String, i64>;

/// If the file is absent or broken, each table goes on from the highest id that it holds.
pub fn read(folder: &Path) -> UsedIds {
    let text = fs::read_to_string(folder.join(FILE_NAME)).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

pub fn write(folder: &Path, used: &UsedIds) -> Result<(), Explanation> {
    let text = format!("{:#}\n", serde_json::json!(used));
    Draft::beside(&folder.join(FILE_NAME), &text)?.replace_original(|_| Ok(()))
}

/// Gives a table's key in the hidden file. One table may have several names, such as `db` and
/// `db.users`, so the key is made from the table's place in its file.
pub fn key_of(document: &Document, table: &Table) -> String {
    let (text, place) = (document.text.as_str(), range_in(&table.text.whole, table.value().0));
    let (mut key, mut outer) = (document.name.to_lowercase(), document.text.value());
    let holds_table = |value: Cell| range_in(text, value.0).contains(&place.start);
    while range_in(text, outer.0) != place {
        let items = outer.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
        let mut steps = outer.members().chain(items);
        let Some((step, inner)) = steps.find(|(_, inner)| holds_table(*inner)) else { break };
        (key, outer) = (format!("{key}.{step}"), inner);
    }
    key
}
