//! The notes about the conditions in `where`.

use super::collect::Notes;
use super::warning_signs::{self, form_of};
use crate::data::{Cell, Decimal, DecimalMark, Layout, Reading, Source, Table, Type, example};
use crate::query::comparison::Op;
use crate::query::deadline::Deadline;
use crate::query::field::Field;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::{list, quote};
use crate::text::timestamp::Timestamp;
use serde_json::{Value, json};
use std::rc::Rc;

impl Notes {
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

    pub fn on_condition(&self, field: &Field, op: Op, values: &[String], earlier: &[Field]) {
        let (name, statistics) = (quote(&field.name), field.statistics());
        match op {
            Op::Missing | Op::Present if statistics.empty_lists.any() => self.add("empty", &field.name, || format!(
                "An empty list counts as present, and {name} has {} of them. To count those as missing, send the field {}.",
                statistics.empty_lists.cells,
                json!(format!("{}.0", field.name)),
            )),
            Op::Missing | Op::Present => self.on_empty_values(field),
            Op::Contains => {}
            _ if statistics.lists.any() => self.add("lists", &field.name, || {
                format!("Some records have a list in {name}, and those do not match. Use the op 'contains' for them, with 'not' for a list that lacks the value.")
            }),
            _ => self.on_date_part(field),
        }
        if !matches!(op, Op::Missing | Op::Present) {
            self.on_objects(field);
        }
        if op.is_about_order() {
            self.on_order(field);
            if values[0].starts_with(|c: char| c.is_ascii_digit()) {
                self.on_words_among_figures(field, true);
                self.on_other_form(field, &values[0]);
            }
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
        if let Some(advice) = values.first().and_then(|value| advice_on_epoch(field, value)) {
            self.add("epoch", &field.name, || advice + ".");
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

    /// `kept` are the rows that `ne` kept, and `unequal` those that `eq` with `not` would keep.
    pub fn on_unequal(&self, field: &Field, value: &str, kept: &[u32], unequal: &[u32]) {
        if kept == unequal || field.statistics().lists.any() {
            return;
        }
        let (name, fix) =
            (quote(&field.name), json!({ "field": field.name, "value": value, "not": true }));
        self.add("ne", &field.name, || match &field.lists {
            Some(_) => format!(
                "{name} is inside a list, so 'ne' keeps a record if any of its items differs, and leaves out a \
                 record with no items. For the records in which no item has the value, send {fix}."
            ),
            None => format!(
                "'ne' also left out the records in which {name} is missing: {}. To keep those, send {fix}.",
                unequal.len().saturating_sub(kept.len())
            ),
        });
    }

    /// As text, `3.4 kg` is greater than `3.4`, and `9:00` is greater than `17:00`.
    fn on_other_form(&self, field: &Field, value: &str) {
        if field.reading != Reading::AsWritten {
            return;
        }
        let mut figures = field
            .column()
            .cells
            .values()
            .filter(|cell| cell.text().is_some_and(|text| form_of(&text).starts_with('0')));
        if let Some(other) = figures.find(|cell| form_of(&cell.plain()) != form_of(value)) {
            self.add("order", &field.name, || format!(
                "{} was compared with {} as text, letter by letter, and holds values of another form, such as {}. \
                 Write the value in that form, or save the field as plain numbers.",
                quote(&field.name),
                quote(value),
                example(other),
            ));
        }
    }

    /// Many files write a flag only when it is true.
    pub fn on_false(&self, field: &Field, op: Op, values: &[String], rows: &[u32]) {
        let statistics = field.statistics();
        let is_false = op == Op::Eq && values[0].trim().eq_ignore_ascii_case("false");
        let has_gaps = || field.lists.is_none() && rows.iter().any(|&row| field.code(row) == 0);
        if is_false && statistics.types.contains(&Type::Boolean) && has_gaps() {
            let fix = json!({ "field": field.name, "value": "true", "not": true });
            self.add("false", &field.name, || format!(
                "Some records have no value in {}, and so are neither true nor false. For all that are not true, send {fix}.",
                quote(&field.name)
            ));
        }
    }

    /// With `each`, a condition on another list says nothing about the row's own item.
    pub fn on_unopened_list(&self, source: &Source, field: &Field) {
        if !field.repeats || field.lists.is_none() && !field.statistics().lists.any() {
            return;
        }
        self.add("unopened", &field.name, || {
            let mut tables = source.document.listed_tables.iter().filter(|table| table.layout == Layout::Columns);
            let has_field = |table: &&Rc<Table>| {
                source.text().contains(&table.text) && table.field_names().iter().any(|name| field.path.ends_with(name))
            };
            let fix = match tables.find(has_field) {
                Some(table) => format!("query the table {}, with no 'each'", table.name),
                None => "save them as one list of objects".to_owned(),
            };
            format!(
                "'each' did not open the list in {}, so this condition keeps all of a record's rows or none. \
                 If the two lists go together position by position, {fix}.",
                quote(&field.name)
            )
        });
    }

    /// A value that no record has is often a misspelling.
    pub fn on_absent_value(
        &self,
        field: &Field,
        op: Op,
        values: &[String],
        deadline: &Deadline,
    ) -> Result<(), String> {
        let is_about_items = op == Op::Contains && field.statistics().lists.any();
        let column = if is_about_items { &field.column().items().column } else { field.column() };
        let statistics = column.statistics();
        // It is normal for no record to have some number or date, so only words are looked for.
        let is_word = |value: &String| !value.contains(|c: char| c.is_ascii_digit());
        let may_be_misspelt = field.reading == Reading::AsWritten && statistics.words.any()
            || statistics.types.contains(&Type::String) && values.iter().all(is_word);
        if !may_be_misspelt
            || op.is_about_order()
            || field.route.date_part.is_some()
            || self.has("near", &field.name)
        {
            return Ok(());
        }
        let mut absent: Vec<_> = values.iter().map(without_case_or_accents).collect();
        for cell in
            column.cells.values().filter(|cell| !cell.is_null() && !cell.is_list_or_object())
        {
            if absent.is_empty() {
                break;
            }
            deadline.spend(cell.0.len() + absent.len())?;
            let text = without_case_or_accents(cell.plain());
            absent.retain(|value| {
                *value != text
                    && !(op == Op::Contains && !is_about_items && text.contains(&**value))
            });
        }
        if let Some(value) = absent.first() {
            self.add("absent", &field.name, || {
                format!(
                    "No record has {} in {}. If you meant another value, the nearest are: {}.",
                    quote(
                        values
                            .iter()
                            .find(|given| without_case_or_accents(*given) == *value)
                            .unwrap_or(&values[0])
                    ),
                    quote(&field.name),
                    list(warning_signs::nearest_values(column, value).into_iter().map(example)),
                )
            });
        }
        Ok(())
    }
}

/// Says which numbers to send, if a year or a date meets numbers that seem to count time from 1970.
pub fn advice_on_epoch(field: &Field, value: &str) -> Option<String> {
    let start_of = |date: &str| Some(Timestamp::parse(date)?.instant().0);
    let (start, end) = match value.trim().parse::<u16>() {
        Ok(year @ 1900..=2100) => {
            (start_of(&format!("{year}-01-01"))?, start_of(&format!("{}-01-01", year + 1))?)
        }
        _ => (start_of(value)?, start_of(value)? + if value.contains(':') { 1 } else { 86_400 }),
    };
    let (unit, factor) = warning_signs::epoch_unit(field)?;
    Some(format!(
        "The values of {} look like {unit} since 1970. In those, {} runs from {} to {}, in UTC. Compare with these numbers",
        quote(&field.name),
        quote(value),
        start * factor,
        end * factor - 1,
    ))
}
