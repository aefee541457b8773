//! Names the tables and their fields in a few lines, so that a model asks only for what exists.

use crate::data::{Data, Source};
use crate::text::quoting::on_one_line;

const MAX_BYTES: usize = 1200;
const MAX_FIELDS: usize = 15;
const MAX_NAME_CHARS: usize = 60;

/// Gives a line for each table that the caller may see, as far as they fit.
pub fn tables_in_brief(data: &Data) -> String {
    let mut lines = String::new();
    let mut is_whole = true;
    for table in data.files().iter().flat_map(|file| data.tables_in(file)) {
        let line = line_for(&table, &mut is_whole);
        if lines.len() + line.len() > MAX_BYTES {
            is_whole = false;
            break;
        }
        lines += &line;
    }
    if !is_whole {
        return format!(
            "\nSome of the tables, with their fields:{lines}\ndescribe_data lists the rest."
        );
    }
    if lines.is_empty() {
        return String::new();
    }
    format!("\nThe tables, with their fields:{lines}")
}

fn line_for(source: &Source, is_whole: &mut bool) -> String {
    let mut names = Vec::new();
    if let Ok(table) = source.table() {
        // Only the outer keys are listed, because finding the inner ones would read the whole file.
        let members = table.records().members();
        for (name, _) in members.columns.iter().take(MAX_FIELDS) {
            names.push(on_one_line(name, MAX_NAME_CHARS));
        }
        if members.columns.len() + members.left_out > MAX_FIELDS {
            *is_whole = false;
        }
    }
    format!("\n{}: {}", on_one_line(source.name(), MAX_NAME_CHARS), names.join(", "))
}
