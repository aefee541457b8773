//! A table that is about to be changed, and the edit that changes it.

use super::ids::{Entry, Numbering, entries_in};
use crate::data::json::file_text::range_in;
use crate::data::json::json_lines::lines_in;
use crate::data::json::slice::JsonSlice;
use crate::data::tables::source::Source;
use crate::data::tables::table::Table;
use crate::text::explanation::explain;
use std::ops::Range;
use std::rc::Rc;

pub struct OpenTable {
    pub source: Source,
    pub table: Rc<Table>,
    /// The whole file, as it is on the disk, with this call's earlier changes.
    pub text: String,
    /// The table's ids, including the highest one that it has had before.
    pub numbering: Numbering,
    /// The name by which an error may call the table.
    pub shown_name: String,
}

/// A change to a file's text: `text` takes the place of the bytes in `place`.
pub struct Edit {
    pub place: Range<usize>,
    pub text: String,
    /// The id of the record that this edit inserts, if it is a whole number.
    pub new_id: Option<i64>,
}

impl OpenTable {
    /// Builds the edit that puts `text` in the place of `part`, which is a slice of the file's
    /// text.
    pub fn replace(&self, part: &str, text: String) -> Edit {
        Edit { place: range_in(&self.text, part), text, new_id: None }
    }

    /// Gives the records, as slices of the file's own text.
    pub fn entries(&self) -> Box<dyn Iterator<Item = Entry<'_>> + '_> {
        if self.source.document.is_lines {
            let lines = lines_in(&self.text[self.byte_order_mark().len()..]);
            return Box::new(lines.map(|line| Entry { key: None, record: JsonSlice(line) }));
        }
        entries_in(&self.table.layout, self.container())
    }

    /// Gives the table's own list or object, as a slice of `text`. JSON Lines have none.
    pub fn container(&self) -> JsonSlice<'_> {
        JsonSlice(&self.text[self.byte_order_mark().len()..][self.table.text.range.clone()])
    }

    pub fn byte_order_mark(&self) -> &'static str {
        if self.text.starts_with('\u{feff}') { "\u{feff}" } else { "" }
    }

    pub fn line_ending(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// Converts the line ends of a new text from LF to those of the file.
    pub fn with_own_line_ends(&self, text: String) -> String {
        text.replace('\n', self.line_ending())
    }

    /// Gives the indentation for the first record of an empty table.
    pub fn indent(&self) -> &'static str {
        if self.source.document.is_lines { "" } else { "  " }
    }

    pub fn one_object_only(&self) -> crate::Error {
        let fix = match self.source.emptied_list() {
            Some(list) => {
                explain!("name-its-list", "Name its list by its path, as {name}", name = list.name)
            }
            None => explain!("make-it-a-list", "Make the file a list"),
        };
        explain!("holds-one-record", "its file is one object, and so holds one record. {fix}", fix)
            .into()
    }
}
