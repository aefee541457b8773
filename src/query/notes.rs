//! Writes the notes of a result. A note warns that the answer may not be what the caller meant.
//!
//! Each names the cause, and what to send instead. A plain question on clean data gets none.

use super::comparison::Op;
use super::deadline::Deadline;
use super::field::Field;
use super::warning_signs;
use crate::data::{
    Cell, Column, Data, Decimal, DecimalMark, JsonKind, Layout, MAX_KEYS_OF_A_RECORD, Reading,
    Source, Table, Type, example,
};
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::{list, quote};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::HashMap;

#[derive(Default)]
pub struct Notes(RefCell<Vec<Note>>);

struct Note {
    /// A field gets one note on each topic.
    topic: (&'static str, String),
    text: String,
}

impl Notes {
    pub fn finish(&self) -> Vec<String> {
        self.0.borrow().iter().map(|note| note.text.clone()).collect()
    }

    pub fn on_arguments(&self, arguments: &Value) {
        for name in ["where", "join", "metrics"] {
            if arguments[name].as_str().is_some_and(|text| text.trim().is_empty()) {
                self.add("blank", name, || format!(
                    "'{name}' came as an empty text, and was left out. PowerShell sends that for a \
                     [pscustomobject] that is nested too deeply: add -Depth 10 to ConvertTo-Json."
                ));
            }
        }
    }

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

    pub fn on_condition(&self, field: &Field, op: Op, values: &[String], earlier: &[Field]) {
        let (name, statistics) = (quote(&field.name), field.statistics());
        match op {
            Op::Missing | Op::Present => self.on_empty_values(field),
            Op::Contains => {}
            _ if statistics.lists.any() => self.add("lists", &field.name, || {
                format!("Some records have a list in {name}, and those do not match. Use the op 'contains' for them.")
            }),
            _ => self.on_date_part(field),
        }
        if !matches!(op, Op::Missing | Op::Present) {
            self.on_objects(field);
        }
        if op.is_about_order() {
            self.on_order(field);
            let read = |mark| Decimal::parse_written(&values[0], mark);
            let has_two_readings =
                read(DecimalMark::Point).zip(read(DecimalMark::Comma)).is_some_and(|(a, b)| a != b);
            if field.reading == Reading::Numbers(DecimalMark::Comma)
                && has_two_readings
                && values[0].contains('.')
            {
                self.add("value", &field.name, || {
                    format!("The point in {} was read as marking decimals. For thousands, leave it out.", quote(&values[0]))
                });
            }
        }
        let Some((outer, inner)) = &field.lists else { return };
        if earlier.iter().any(|other| other.lists.as_ref().is_some_and(|(list, _)| list == outer)) {
            self.add("items", outer, || format!(
                r#"The conditions inside {} may each hold for a different item. To ask them of the same one, add "each":{}."#,
                quote(outer),
                json!(inner),
            ));
        }
    }

    pub fn on_near_miss(&self, field: &Field, cell: Cell, values: &[String]) {
        // In a field of codes, "007" and "7" are different. A caller who names a code that exists
        // means that code.
        let is_code = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if self.has("near", &field.name) {
            return;
        }
        let exists = |value: &String| {
            is_code(value) && field.column().cells.values().any(|c| c.plain() == *value)
        };
        if !(is_code(&cell.plain()) && values.iter().all(exists)) {
            self.add("near", &field.name, || format!(
                "{} also has {}, which does not equal the value as text. To include it, send that spelling too, with the op 'in'.",
                quote(&field.name),
                example(cell),
            ));
        }
    }

    /// Adds the notes for a field that is compared, sorted, or used in `min` or `max`.
    pub fn on_order(&self, field: &Field) {
        self.on_doubtful_reading(field);
        self.on_objects(field);
        let name = quote(&field.name);
        let kind = match field.reading {
            Reading::AsWritten => {
                if let Some(cell) = warning_signs::misordered_text(field.column()) {
                    self.add("order", &field.name, || format!(
                        "{name} is ordered as text, letter by letter, though it holds values such as {}. \
                         To order by amount or date, save it as plain numbers or as 2025-03-31, with no \
                         'string' for it in the catalog.",
                        example(cell)
                    ));
                }
                if field.statistics().lists.any() {
                    self.on_lists(field);
                }
                return;
            }
            Reading::Times => "dates written year first",
            _ => "numbers",
        };
        if let Some(stray) = warning_signs::first_stray(field).map(example) {
            self.add("strays", &field.name, || format!(
                "{name} has values that are not {kind}, such as {stray}. Such a value never matches lt or gt, sorts \
                 last, and is left out of min and max. Group by {name} to see them."
            ));
        }
    }

    pub fn on_sum(&self, field: &Field) {
        self.on_doubtful_reading(field);
        if field.repeats {
            self.add("repeats", &field.name, || format!(
                "With 'each', {} is repeated for every item, and added as many times. Leave 'each' out to add it once a record.",
                quote(&field.name)
            ));
        }
    }

    /// Adds the notes for a field that is used in `count` or `distinct`.
    pub fn on_count(&self, field: &Field) {
        self.on_empty_values(field);
        self.on_lists(field);
    }

    /// Adds the notes for a field that is grouped or used in `distinct`. `cells` has each different
    /// value once.
    pub fn on_different_values(
        &self,
        field: &Field,
        cells: &[Cell],
        deadline: &Deadline,
    ) -> Result<(), String> {
        self.on_lists(field);
        self.on_date_part(field);
        let mut seen = HashMap::new();
        let has_text = field.statistics().types.contains(&Type::String);
        for &cell in
            cells.iter().filter(|cell| has_text && !cell.is_null() && !cell.is_list_or_object())
        {
            deadline.spend(cell.0.len() + 20)?;
            let letters = without_case_or_accents(cell.plain().trim()).into_owned();
            if let Some(other) = seen.insert(letters, cell) {
                self.add("alike", &field.name, || format!(
                    "{} has values that differ only in case, accents, quotes or outer spaces, such as {} and {}. \
                     They are counted as different values here. A condition ignores case and accents, but not spaces.",
                    quote(&field.name),
                    example(other),
                    example(cell),
                ));
                break;
            }
        }
        Ok(())
    }

    pub fn on_unmatched_key(&self, on: &Field, to: &Field, key: Cell) {
        self.add("unmatched", &on.name, || {
            format!(
                "Some values of {}, such as {}, do not appear in the field {} of {}, so their joined record is null. \
             A join matches text exactly. To find those records, use the op 'missing' on the join's name.",
                quote(&on.name),
                example(key),
                quote(&to.name),
                to.table,
            )
        });
    }

    pub fn on_search(&self, text: &str, matches: usize) {
        if matches == 0 && Decimal::parse(text.trim()).is_some() {
            self.add("search", "", || {
                "'search' looks only at text. To find a number, use 'where'.".to_owned()
            });
        }
    }

    pub fn on_doubtful_reading(&self, field: &Field) {
        self.on_date_part(field);
        let statistics = field.statistics();
        let is_guess = field.declared.is_none() && !statistics.sure_points.any();
        if field.reading == Reading::Numbers(DecimalMark::Point)
            && is_guess
            && statistics.unsure_points.any()
        {
            self.add("point", &field.name, || format!(
                "The point in values of {} such as {} was read as marking decimals. If it marks thousands, write {} in _catalog.json.",
                quote(&field.name),
                statistics.unsure_points.example,
                field.catalog_entry(Type::DecimalComma),
            ));
        }
    }

    fn on_empty_values(&self, field: &Field) {
        let statistics = field.statistics();
        let blanks = Some(&statistics.blanks).filter(|_| field.reading == Reading::AsWritten);
        if let Some(share) = blanks.into_iter().chain([&statistics.marks]).find(|share| share.any())
        {
            self.add("empty", &field.name, || format!(
                "{} has {} in some records, which counts as a value. To leave those out, add a condition with the op 'ne'.",
                quote(&field.name),
                share.example,
            ));
        }
    }

    fn on_lists(&self, field: &Field) {
        if field.statistics().lists.any() {
            self.add("whole", &field.name, || format!(
                r#"{} holds lists, and each list was treated as one value. To work on their items, add "each":{}."#,
                quote(&field.name),
                json!(field.name),
            ));
        }
    }

    fn on_objects(&self, field: &Field) {
        if field.statistics().types.contains(&Type::Object) {
            self.add("objects", &field.name, || {
                let inner = &field.column().members().columns;
                format!(
                    "{} holds objects, which cannot be sorted or compared with a value. Use a field inside them: {}.",
                    quote(&field.name),
                    list(inner.iter().map(|(key, _)| format!("{}.{key}", field.name))),
                )
            });
        }
    }

    fn on_date_part(&self, field: &Field) {
        let Some((_, dates)) = &field.route.date_part else { return };
        let statistics = dates.statistics();
        if let Some(other) = [&statistics.words, &statistics.quoted_numbers, &statistics.numbers]
            .iter()
            .find(|s| s.any())
        {
            self.add("dates", &field.name, || format!(
                "{} is null where the value is not a date written year first, as with {}. The op 'missing' finds those.",
                quote(&field.name),
                other.example,
            ));
        }
    }

    fn has(&self, kind: &'static str, about: &str) -> bool {
        self.0.borrow().iter().any(|note| note.topic.0 == kind && note.topic.1 == about)
    }

    fn add(&self, kind: &'static str, about: &str, text: impl FnOnce() -> String) {
        if !self.has(kind, about) {
            self.0.borrow_mut().push(Note { topic: (kind, about.to_owned()), text: text() });
        }
    }
}

/// Gives advice when the table's records are probably not the ones that the caller has in mind.
fn shape_advice(data: &Data, source: &Source, table: &Table) -> Option<String> {
    let name = &table.name;
    let is_object = table.value().kind() == JsonKind::Object;
    if is_object && warning_signs::has_numbered_columns(table.value()) {
        return Some(format!(
            r#"{name} seems to hold columns and not records, as pandas saves by default. Save it with orient="records"."#
        ));
    }
    let mut others = data.tables_in(source);
    others.retain(|other| {
        let is_inside = other.text().overlaps(&table.text)
            && other.text().range.len() <= table.text.range.len();
        let is_better = if is_inside {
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
    if let Some(list) = source.emptied_list() {
        return Some(format!(
            "{name} is read as a single record. If you mean its list, {}, that has no records.",
            list.name
        ));
    }
    if let Some(column) = warning_signs::parallel_list(table) {
        return Some(format!(
            r#"{name} is a single record, with lists side by side that seem to be columns. "each":{} gives rows for one of them. To use them together, save the file as a list of records."#,
            json!(column)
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
