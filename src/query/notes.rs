//! The notes of a result. Each states a fact about a right answer, such as that the file is one page
//! of more. A plain question on clean data gets none.

use super::field::Field;
use crate::data::{Column, Data, FieldKind, JsonKind, JsonSlice, Layout, Source, example};
use crate::text::explanation::{Explanation, explain};
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::{clip, list, quote};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

const MAX_COMPARED_VALUES: usize = 10_000;

#[derive(Default)]
pub struct Notes(RefCell<Vec<Explanation>>);

impl Notes {
    pub fn finish(&self) -> Vec<Explanation> {
        self.0.borrow().clone()
    }

    pub fn add(&self, note: Explanation) {
        if !self.0.borrow().contains(&note) {
            self.0.borrow_mut().push(note);
        }
    }

    pub fn on_file(&self, source: &Source) {
        let file = || source.document.path.file_name().unwrap_or_default().to_string_lossy();
        if source.document.has_unfinished_line {
            self.add(explain!("unfinished-line", "The last line of {file} is half written, and was left out. Ask again once it is whole.", file = file()));
        }
        if source.is_behind {
            self.add(explain!("just-changed", "{file} has just changed, and this answer is from its previous version. Ask again in a moment.", file = file()));
        }
    }

    pub fn on_table(&self, data: &Data, source: &Source) {
        self.on_file(source);
        let Ok(table) = source.table() else { return };
        let name = &table.name;
        let count = table.count;
        // The member that states the total may be in a part of the file that the caller is not
        // allowed to see.
        if let Some(sign) = source.document.sign_of_more(table)
            && data.find(&source.document.name).is_ok_and(|file| file.is_some())
        {
            let key = quote(&sign.key);
            let total = sign.total;
            self.add(if total == usize::MAX {
                explain!("has-next-page", "{name} has {count} records, and its file says {key} is set, so it is one page of more.", name, count, key)
            } else {
                explain!("one-page", "{name} has {count} records, and its file says {key} is {total}, so it is one page of more.", name, count, key, total)
            });
        }
        if let Layout::Keyed { left_out: 1.. } = table.layout {
            let others =
                table.value().members().filter(|(_, value)| value.kind() != JsonKind::Object);
            let keys = list(others.map(|(key, _)| key));
            self.add(explain!("keys-left-out", "{name} leaves out the keys whose values are not objects: {keys}. Read the file to see them.", name, keys));
        }
        // A wrong type in a main table stops its file from loading, so only the other mismatches
        // need a note.
        let is_main = source.document.main_tables.iter().any(|main| main.name == *name);
        let mut mismatch = source.declared_types.mismatch(table, false);
        if mismatch.is_none() && !is_main {
            mismatch = source.declared_types.mismatch(table, true);
        }
        if let Some(found) = mismatch {
            self.add(explain!(
                "catalog-mismatch",
                "{name} does not match the types in the catalog: {cause}",
                name,
                cause = found.cause
            ));
        }
    }

    pub fn on_other_tables(&self, data: &Data, source: &Source) {
        let name = source.name();
        let tables = larger_tables(data, source);
        if !tables.is_empty() {
            self.add(explain!(
                "other-tables",
                "The number of records in {name} is {count}. Its file also holds the tables {tables}.",
                name,
                count = source.count(),
                tables = list(tables)
            ));
        }
    }

    /// Adds a note if some records met the conditions only through different items of a list. `all`
    /// records met them, and `same` of those met them in one item.
    pub fn on_different_items(&self, list: &str, all: usize, same: usize) {
        if 0 < same && same < all {
            self.add(explain!(
                "different-items",
                "The conditions inside {list} hold for one and the same item in {same} of these {all} records. To get those items, add {send}.",
                list = quote(list), same, all, send = format!(r#""each":{}"#, serde_json::json!(list)),
            ));
        }
    }

    /// It is normal for no record to have some number or date, so only a text gets this note.
    pub fn on_absent_value(&self, field: &Field, value: &str) {
        let is_text =
            field.reading.kind == FieldKind::Text || !value.contains(|c: char| c.is_ascii_digit());
        let has_texts = field.statistics().words.any() || field.statistics().placeholders.any();
        if is_text && has_texts && field.field_path.date_part.is_none() {
            let nearest = list(nearest_values(field.column(), value).into_iter().map(example));
            self.add(explain!(
                "absent-value",
                "No record has {value} in {field}. The nearest values are: {nearest}.",
                value = quote(value),
                field = quote(&field.name),
                nearest
            ));
        }
    }

    /// Adds a note if a text such as `n/a` counted as missing in a field of texts. Among numbers
    /// that is obvious, and gets no note.
    pub fn on_placeholders(&self, field: &Field, rows: &[u32]) {
        if field.reading.kind != FieldKind::Text || !field.statistics().placeholders.any() {
            return;
        }
        let mut values = field.values_in(rows).into_iter().map(|(_, cell)| cell);
        if let Some(cell) = values.find(|cell| {
            cell.text().is_some() && !cell.is_blank() && field.reading.is_missing(*cell)
        }) {
            self.on_counted_as_missing(field, cell);
        }
    }

    /// A sum is a plain number, so this says which unit it is in.
    pub fn on_unit(&self, field: &Field) {
        let units = &field.statistics().units;
        let unit = match &field.reading.unit {
            Some(chosen) => units.get(chosen),
            None if field.reading.has_several_units => None,
            None => units.values().next(),
        };
        if let Some(unit) = unit
            && matches!(field.reading.kind, FieldKind::Numbers(_))
        {
            self.add(explain!(
                "in-unit",
                "The figures of {field} are in {unit}.",
                field = quote(&field.name),
                unit = quote(unit)
            ));
        }
    }

    pub fn on_counted_as_missing(&self, field: &Field, cell: JsonSlice) {
        let is_lost = |cell: JsonSlice| {
            let is_skipped = cell.is_list_or_object() && field.reading.skips_invalid();
            !cell.is_blank() && (is_skipped || field.reading.is_missing(cell))
        };
        let lost = field.column().cells.tally().filter(|(cell, _)| is_lost(*cell));
        self.add(explain!(
            "counted-as-missing",
            "In {field}, values such as {value} count as missing: {count} of the table's {all}.",
            count = lost.map(|(_, count)| count).sum::<usize>(),
            all = field.statistics().present,
            field = quote(&field.name),
            value = example(cell)
        ));
    }

    /// Adds a note if two values differ only in an accent or a final point. `values` has each
    /// different value of the field once.
    pub fn on_accents(&self, field: &Field, values: &[JsonSlice]) {
        let is_simple = |cell: &JsonSlice| cell.plain().is_ascii() && !cell.0.ends_with(".\"");
        if field.reading.is_exact() || values.iter().all(is_simple) {
            return;
        }
        let mut seen = HashMap::new();
        for &cell in values.iter().filter(|cell| cell.kind() == JsonKind::Text) {
            if let Some(other) = seen.insert(
                without_case_or_accents(cell.plain().trim().trim_end_matches('.')).into_owned(),
                cell,
            ) {
                return self.add(explain!(
                    "differ-in-accents",
                    "In {field}, {one} and {other} differ only in an accent or a final point, and count as two values.",
                    field = quote(&field.name), one = example(other), other = example(cell),
                ));
            }
        }
    }

    pub fn on_unmatched_key(&self, on: &Field, to: &Field, key: JsonSlice) {
        self.add(explain!(
            "unmatched-key",
            "Some values of {on}, such as {key}, do not appear in the field {to} of {table}, so their joined record is null.",
            on = quote(&on.name), key = example(key), to = quote(&to.name), table = to.table,
        ));
    }
}

/// Gives the values that share the most pairs of letters with a text.
fn nearest_values<'a>(column: &'a Column, wanted: &str) -> Vec<JsonSlice<'a>> {
    let pairs_in = |text: &str| -> HashSet<(char, char)> {
        let text = without_case_or_accents(clip(text, 60));
        " ".chars().chain(text.chars()).zip(text.chars()).collect()
    };
    let wanted = pairs_in(wanted);
    let mut scored = Vec::new();
    for cell in
        column.cells.values().filter(|cell| cell.kind() == JsonKind::Text).take(MAX_COMPARED_VALUES)
    {
        let pairs = pairs_in(&cell.plain());
        let likeness =
            1000 * pairs.intersection(&wanted).count() / (pairs.len() + wanted.len() + 1);
        scored.push((Reverse(likeness), cell));
    }
    scored.sort_by_key(|(likeness, _)| *likeness);
    scored.into_iter().take(3).map(|(_, cell)| cell).collect()
}

/// Names the other tables of a file that are more likely to be its real records, each with its count.
pub fn larger_tables(data: &Data, source: &Source) -> Vec<String> {
    let Some(table) = source.table().ok().filter(|table| table.layout != Layout::Columns) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for other in data.tables_in(source).iter().filter(|other| other.name() != table.name) {
        let is_inside = table.text.contains(other.text());
        let is_same_as_rows = other.text().range == table.text.range
            && other.table().is_ok_and(|other| other.layout == Layout::Columns);
        let is_larger = other.count() > table.count;
        let is_likelier = if is_inside {
            table.count == 1 || table.layout != Layout::Objects && is_larger
        } else {
            table.name == source.document.name && is_larger
        };
        if is_same_as_rows || is_likelier {
            names.push(format!("{} ({})", other.name(), other.count()));
        }
    }
    // Looking for an empty list reads every key, which is slow in an object that has millions.
    if table.layout == Layout::Single
        && table.records().members().left_out == 0
        && let Some(list) = source.emptied_list()
    {
        names.push(format!("{} (0)", list.name));
    }
    names
}
