//! The notes about a file or a table as a whole.

use super::collect::Notes;
use super::warning_signs;
use crate::data::{Column, Data, JsonKind, Layout, MAX_KEYS_OF_A_RECORD, Source, Table, example};
use crate::text::quoting::list;
use serde_json::json;

impl Notes {
    pub fn on_file(&self, source: &Source) {
        let file = source.document.path.file_name().unwrap_or_default().to_string_lossy();
        if source.document.has_unfinished_line {
            self.add("unfinished", &file, || {
                format!("The last line of {file} is half written, and was left out. Ask again once it is whole.")
            });
        }
        if source.is_behind {
            self.add("behind", &file, || {
                format!("{file} has just changed, and this answer is from its previous version. Ask again in a moment.")
            });
        }
    }

    pub fn on_table(&self, data: &Data, source: &Source) {
        self.on_file(source);
        let Ok(table) = source.table() else { return };
        let name = &table.name;
        if let Some(advice) = shape_advice(data, source, table) {
            self.add("shape", name, || advice);
        }
        if let Some(sign) = source.document.sign_of_more(table) {
            // The sign may be in a part of the file that the caller is not allowed to see.
            if data.find(&source.document.name).is_ok_and(|file| file.is_some()) {
                self.add("page", name, || format!(
                    "{name} has {} records, but its file says {sign}, so this may be one page of more. \
                     For an answer about them all, save every page in the file.",
                    table.count
                ));
            }
        }
        if let Layout::Keyed { left_out: 1.. } = table.layout {
            let others =
                table.value().members().filter(|(_, value)| value.kind() != JsonKind::Object);
            self.add("others", name, || format!(
                "{name} leaves out the keys whose values are not objects: {}. Read the file to see them.",
                list(others.map(|(key, _)| key))
            ));
        }
        // A wrong type in a main table stops its file from loading, so only the other mismatches
        // need a note.
        let is_main = source.document.main_tables.iter().any(|main| main.name == *name);
        let mismatch = source.declared_types.mismatch(table, false);
        if let Some(found) =
            mismatch.or_else(|| source.declared_types.mismatch(table, true).filter(|_| !is_main))
        {
            self.add("model", name, || {
                format!("{name} does not match the types in the catalog: {}", found.cause)
            });
        }
    }
}

/// Gives advice when the table's records are probably not the ones that the caller has in mind.
fn shape_advice(data: &Data, source: &Source, table: &Table) -> Option<String> {
    let name = &table.name;
    let mut others = data.tables_in(source);
    others.retain(|other| {
        let is_inside = other.text().overlaps(&table.text)
            && other.text().range.len() <= table.text.range.len();
        let is_same_as_rows = other.text().range == table.text.range
            && other.table().is_ok_and(|other| other.layout == Layout::Columns);
        let is_better = if table.layout == Layout::Columns {
            false
        } else if is_same_as_rows {
            true
        } else if is_inside {
            table.count == 1 || table.layout != Layout::Objects && other.count() > table.count
        } else {
            *name == source.document.name && other.count() > table.count
        };
        other.name() != name && is_better
    });
    if !others.is_empty() {
        let others =
            list(others.iter().map(|other| format!("{} ({})", other.name(), other.count())));
        let size = if table.count == 1 {
            "is a single record".to_owned()
        } else {
            format!("has {} records", table.count)
        };
        return Some(format!(
            "{name} {size}, and its file holds other tables. You may want: {others}."
        ));
    }
    if let Some(heading) = warning_signs::heading_row(table) {
        return Some(format!(
            r#"The first row of {name} looks like headings, but counts as a record. Leave it out with "where":[{{"field":"0","op":"ne","value":{}}}]."#,
            example(heading)
        ));
    }
    if table.layout != Layout::Single {
        return None;
    }
    // Looking for that list reads every key, which is slow in an object that has millions.
    let has_few_keys = table.records().members().left_out == 0;
    if let Some(list) = has_few_keys.then(|| source.emptied_list()).flatten() {
        return Some(format!(
            "{name} is read as a single record. If you mean its list, {}, that has no records.",
            list.name
        ));
    }
    let fields = table.outline().fields;
    let is_long =
        |column: &Column| column.cells.cell(0).items().nth(MAX_KEYS_OF_A_RECORD).is_some();
    if let Some(field) = fields.iter().find(|field| is_long(&field.column)) {
        return Some(format!(
            r#"{name} is a single record. For a row for each item of its list, add "each":{}."#,
            json!(field.name)
        ));
    }
    (fields.len() > 2 * MAX_KEYS_OF_A_RECORD).then(|| {
        format!("{name} is a single record, and each of its keys is a field. To count or filter those, save the file as a list of records.")
    })
}
