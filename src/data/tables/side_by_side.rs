//! Reads columns that stand side by side in an object as a table, with a record for each position.
//!
//! ```text
//! {"day":["Mon","Tue"],"rain":[1,2]}
//! {"day":{"0":"Mon","1":"Tue"},"rain":{"0":1,"1":2}}     as pandas saves by default
//! ```

use super::id::is_id_key;
use crate::data::json::slice::{JsonKind, JsonSlice};

/// The name of such a table, after the name of its object.
pub const ROWS: &str = "rows";

pub struct SideBySide<'a> {
    columns: Vec<(String, JsonSlice<'a>)>,
    pub count: usize,
    /// This is false if the object could also be read as one record, or as records under their
    /// keys.
    pub is_clear: bool,
}

impl<'a> SideBySide<'a> {
    pub fn of(object: JsonSlice<'a>) -> Option<Self> {
        let has_key =
            |wanted: &str| object.members().any(|(key, _)| key.eq_ignore_ascii_case(wanted));
        let found = Self::of_lists(object).or_else(|| Self::of_objects(object))?;
        let is_record =
            object.members().any(|(key, value)| is_id_key(&key) && !value.is_list_or_object());
        // If the object already has a key named `rows`, that name is not free for this table.
        (!has_key(ROWS)).then_some(Self { is_clear: found.is_clear && !is_record, ..found })
    }

    /// Gives the names of the columns, and the text of a JSON list with a list for each row.
    pub fn as_rows(&self) -> (Vec<String>, String) {
        let mut names = Vec::new();
        let mut columns: Vec<Box<dyn Iterator<Item = JsonSlice>>> = Vec::new();
        // pandas' own labels for the rows are kept, unless they only count from 0.
        let labels = self.columns[0].1.quoted_members().map(|(label, _)| label);
        let are_positions =
            labels.clone().enumerate().all(|(row, label)| label.plain() == row.to_string());
        if !are_positions && self.columns.iter().all(|(name, _)| name != "_key") {
            names.push("_key".to_owned());
            columns.push(Box::new(labels));
        }
        for (name, column) in &self.columns {
            names.push(name.clone());
            columns.push(Box::new(
                column.items().chain(column.quoted_members().map(|(_, value)| value)),
            ));
        }
        let mut rows = Vec::new();
        for _ in 0..self.count {
            let values: Vec<_> =
                columns.iter_mut().filter_map(|column| Some(column.next()?.0)).collect();
            rows.push(if rows.is_empty() { b'[' } else { b',' });
            rows.extend(format!("[{}]", values.join(",")).bytes());
        }
        rows.push(b']');
        (names, String::from_utf8(rows).expect("it is made of whole texts"))
    }

    /// The columns are the longest lists of plain values, if there are at least two.
    fn of_lists(object: JsonSlice<'a>) -> Option<Self> {
        let mut columns = Vec::new();
        let mut count = 1;
        for (key, list) in object.members() {
            if list.items().any(JsonSlice::is_list_or_object) {
                continue;
            }
            let length = list.items().count();
            if length > count {
                columns = Vec::new();
                count = length;
            }
            if length == count {
                columns.push((key.into_owned(), list));
            }
        }
        (columns.len() > 1).then_some(Self { columns, count, is_clear: count > 1 })
    }

    /// Every member must be an object, and all must have the same keys in the same order.
    fn of_objects(object: JsonSlice<'a>) -> Option<Self> {
        let labels = |column: JsonSlice<'a>| column.members().map(|(label, _)| label);
        let (_, first) =
            object.members().next().filter(|(_, first)| labels(*first).next().is_some())?;
        if !object.members().all(|(_, column)| {
            column.kind() == JsonKind::Object && labels(column).eq(labels(first))
        }) {
            return None;
        }
        let are_years = labels(first).all(|label| label.len() == 4);
        Some(Self {
            columns: object.members().map(|(key, column)| (key.into_owned(), column)).collect(),
            count: labels(first).count(),
            is_clear: !are_years && labels(first).all(|label| label.parse::<u64>().is_ok()),
        })
    }

    /// Says whether `of` might give a clear table, without comparing whole columns.
    pub fn is_likely(object: JsonSlice) -> bool {
        let is_numbered = |column: JsonSlice| {
            column.members().next().is_some_and(|(label, _)| label.parse::<u64>().is_ok())
        };
        let is_plain_list =
            |list: JsonSlice| list.items().next().is_some_and(|item| !item.is_list_or_object());
        let mut values = object.quoted_members().map(|(_, value)| value);
        values.next().is_some_and(is_numbered) || values.any(is_plain_list)
    }
}
