//! Counts the kinds of values in a column, so that `read_as` can decide how to read it.

use super::dictionary::Cells;
use super::whole_numbers::number_in;
use crate::data::json::cell::{Cell, JsonKind, Type};
use crate::data::json::decimal::DecimalMark::{Comma, Point};
use crate::data::json::decimal::split_currency;
use crate::text::quoting::clip;
use crate::text::timestamp::{FirstInDate, Timestamp};
use std::collections::BTreeSet;

/// The placeholders that publishers write when they do not have a value.
const NO_VALUE_MARKS: [&str; 16] = [
    "n/a",
    "na",
    "n.a.",
    "#n/a",
    "n/d",
    "nd",
    "n.d.",
    "s/d",
    "nan",
    "null",
    "none",
    "unknown",
    "desconocido",
    "sin datos",
    "sin dato",
    "no disponible",
];

#[derive(Default)]
pub struct Statistics {
    pub present: usize,
    pub types: BTreeSet<Type>,
    pub numbers: Share,
    /// Texts that hold a number, with a decimal point or a decimal comma. They include the next
    /// four.
    pub quoted_numbers: Share,
    /// Texts such as `"9.5"`, in which the point must mark the decimals.
    pub sure_points: Share,
    /// Texts such as `"9,5"`, in which the comma must mark the decimals.
    pub sure_commas: Share,
    /// Texts such as `"1.279"`, in which the point could mark decimals or thousands.
    pub unsure_points: Share,
    /// Texts such as `"1,279"`, in which the comma could mark decimals or thousands.
    pub unsure_commas: Share,
    pub times: Share,
    pub blanks: Share,
    /// Placeholders for a missing value, such as `"n/a"` and `"-"`.
    pub marks: Share,
    /// Any other text.
    pub words: Share,
    /// The `words` that are dates with their year last. They include the next two.
    pub other_dates: Share,
    /// Dates such as `"31/01/2025"`, in which the day must be first.
    pub days_first: Share,
    /// Dates such as `"01/31/2025"`, in which the month must be first.
    pub months_first: Share,
    /// The currency signs of the quoted numbers, and the amounts that have one.
    pub currencies: BTreeSet<&'static str>,
    pub amounts: Share,
    pub lists: Share,
    pub empty_lists: Share,
    pub has_objects_in_lists: bool,
}

/// The count of a column's values that are of one kind.
#[derive(Default)]
pub struct Share {
    pub cells: usize,
    pub different: usize,
    /// The first of them, as JSON, and short enough for a message.
    pub example: String,
}

impl Statistics {
    pub fn of(cells: &Cells) -> Self {
        let mut statistics = Self::default();
        for (cell, count) in cells.tally() {
            let data_type = cell.data_type().expect("a tally has no null");
            statistics.present += count;
            statistics.types.insert(data_type);
            match cell.kind() {
                JsonKind::Number => statistics.numbers.add(cell, count),
                JsonKind::Text if data_type == Type::Datetime => statistics.times.add(cell, count),
                JsonKind::Text => statistics.add_text(cell, count),
                JsonKind::List => {
                    statistics.lists.add(cell, count);
                    if cell.items().next().is_none() {
                        statistics.empty_lists.add(cell, count);
                    }
                    statistics.has_objects_in_lists |= cell.0.contains('{');
                }
                _ => {}
            }
        }
        statistics
    }

    /// The fewest types that cover every value.
    pub fn covering_types(&self) -> Vec<Type> {
        let is_covered = |narrow| self.types.iter().any(|&t| t != narrow && t.includes(narrow));
        self.types.iter().copied().filter(|&found| !is_covered(found)).collect()
    }

    pub fn has_dates(&self) -> bool {
        self.times.any() || self.other_dates.any()
    }

    fn add_text(&mut self, cell: Cell, count: usize) {
        let share = match (number_in(cell, Point), number_in(cell, Comma)) {
            (None, None) if cell.is_blank() => return self.blanks.add(cell, count),
            (None, None) if is_mark(&cell.plain()) => return self.marks.add(cell, count),
            (None, None) => return self.add_word(cell, count),
            (Some(_), None) => Some(&mut self.sure_points),
            (None, Some(_)) => Some(&mut self.sure_commas),
            (with_point, with_comma) if with_point == with_comma => None,
            _ if cell.0.contains(',') => Some(&mut self.unsure_commas),
            _ => Some(&mut self.unsure_points),
        };
        for s in share.into_iter().chain([&mut self.quoted_numbers]) {
            s.add(cell, count);
        }
        if let Some((sign, _)) = split_currency(cell.plain().trim().trim_start_matches('-')) {
            self.currencies.insert(sign);
            self.amounts.add(cell, count);
        }
    }

    fn add_word(&mut self, cell: Cell, count: usize) {
        self.words.add(cell, count);
        let text = cell.plain();
        let is_date = |first| Timestamp::parse_with(&text, first).is_some();
        match (is_date(FirstInDate::Day), is_date(FirstInDate::Month)) {
            (false, false) => return,
            (true, false) => self.days_first.add(cell, count),
            (false, true) => self.months_first.add(cell, count),
            (true, true) => {}
        }
        self.other_dates.add(cell, count);
    }
}

impl Share {
    pub fn any(&self) -> bool {
        self.cells > 0
    }

    fn add(&mut self, cell: Cell, count: usize) {
        if !self.any() {
            self.example = example(cell);
        }
        self.cells += count;
        self.different += 1;
    }
}

/// Shortens a value so that it can be quoted in a message.
pub fn example(cell: Cell) -> String {
    clip(&Cell(&clip(cell.0, 400)).compact(), 40)
}

fn is_mark(text: &str) -> bool {
    let text = text.trim();
    text.chars().all(|c| matches!(c, '-' | '–' | '—' | '.' | '?' | '*' | '_'))
        || NO_VALUE_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}
