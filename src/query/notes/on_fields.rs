//! The notes about a field that is sorted, grouped, summed or joined on.

use super::collect::Notes;
use super::warning_signs;
use crate::data::{Cell, Decimal, DecimalMark, Reading, Type, example};
use crate::query::deadline::Deadline;
use crate::query::field::Field;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::{clip, list, quote};
use serde_json::json;
use std::collections::HashMap;

const NOT_COMPUTED: &str = " These tools do not compute new values, such as a difference, a weekday or a \
    median. Read the records and work it out, or write a tool of your own that does.";

impl Notes {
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
                self.on_words_among_figures(field, false);
                self.on_lists(field);
                return;
            }
            Reading::Times(_) => "dates in the same form as the rest",
            _ => "numbers",
        };
        if let Some(stray) = warning_signs::first_stray(field).map(example) {
            self.add("strays", &field.name, || format!(
                "{name} has values that are not {kind}, such as {stray}. Such a value never matches lt or gt, sorts \
                 last, and is left out of min and max. Group by {name} to see them."
            ));
        }
    }

    /// Texts such as `09:00` are in the right order, but a word among them sorts after them all.
    pub(super) fn on_words_among_figures(&self, field: &Field, is_compared_with_figure: bool) {
        if field.reading != Reading::AsWritten || self.has("order", &field.name) {
            return;
        }
        let (figures, words) = warning_signs::figures_and_words(field.column());
        if !words.is_empty() && figures > if is_compared_with_figure { 0 } else { words.len() } {
            let values: Vec<_> =
                words.iter().take(10).map(|word| clip(&word.plain(), 100)).collect();
            let fix = json!({ "field": field.name, "op": "in", "values": values, "not": true });
            self.add("order", &field.name, || format!(
                "{} is ordered as text, and has values that do not start with a digit, such as {}. \
                 To leave those out, add the condition {fix}.",
                quote(&field.name),
                example(words[0]),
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
            let letters =
                without_case_or_accents(cell.plain().trim().trim_end_matches('.')).into_owned();
            if let Some(other) = seen.insert(letters, cell) {
                self.add("alike", &field.name, || format!(
                    "{} has values that differ only in case, accents, quotes, outer spaces or a final point, such as {} and {}. \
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
        let figures = statistics.numbers.cells + statistics.quoted_numbers.cells;
        if matches!(field.reading, Reading::Numbers(_))
            && statistics.amounts.any()
            && statistics.amounts.cells < figures
        {
            self.add("currency", &field.name, || format!(
                "Only some values of {} have a currency sign, such as {}. The others were taken to be in that currency. \
                 To use only those with the sign, add a condition with the op 'contains'.",
                quote(&field.name),
                statistics.amounts.example,
            ));
        }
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

    pub(super) fn on_empty_values(&self, field: &Field) {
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

    pub(super) fn on_lists(&self, field: &Field) {
        if field.statistics().lists.any() {
            self.add("whole", &field.name, || format!(
                r#"{} holds lists, and each list was treated as one value. To work on their items, add "each":{}."#,
                quote(&field.name),
                json!(field.name),
            ));
        }
    }

    pub(super) fn on_objects(&self, field: &Field) {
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

    pub(super) fn on_date_part(&self, field: &Field) {
        let Some((_, dates)) = &field.route.date_part else { return };
        let statistics = dates.statistics();
        let unread = statistics.present - field.statistics().present;
        if unread <= statistics.blanks.cells + statistics.marks.cells {
            return;
        }
        let is_unread =
            |(row, cell): &(u32, Cell)| field.column().cells.code(*row) == 0 && !cell.is_blank();
        if let Some((_, other)) = dates.cells.iter().find(is_unread) {
            self.add("dates", &field.name, || format!(
                "{} is null where the value is not a date in the same form as the rest, as with {}. The op 'missing' finds those.",
                quote(&field.name),
                example(other),
            ));
        }
    }
}

/// Gives `NOT_COMPUTED` if an unknown name looks like a formula, and otherwise nothing.
pub fn advice_if_computed(name: &str) -> &'static str {
    let last = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_function = ["weekday", "week", "quarter", "hour", "decade", "length", "median"]
        .iter()
        .any(|word| last.starts_with(word));
    if is_function || name.contains(['-', '+', '*', '/', '(']) { NOT_COMPUTED } else { "" }
}
