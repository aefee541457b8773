//! Counts the kinds of values in a column, so that `read_as` can decide how to read it.

use super::dictionary::Cells;
use super::placeholders::is_placeholder_for_a_figure;
use crate::data::json::amount::Amount;
use crate::data::json::decimal::DecimalMark::{Comma, Point};
use crate::data::json::slice::{JsonKind, JsonSlice, Type};
use crate::data::json::unit::is_currency;
use crate::text::quoting::clip;
use crate::text::timestamp::{FirstInDate, Timestamp};
use std::collections::{BTreeMap, BTreeSet};

/// Texts with more endings than this, such as `12 Main St`, are not amounts with units.
pub const MAX_UNITS: usize = 8;

#[derive(Default)]
pub struct Statistics {
    pub present: usize,
    pub types: BTreeSet<Type>,
    pub numbers: Tally,
    /// Texts that hold a number and nothing else.
    pub quoted_numbers: Tally,
    /// Texts that hold a number with a unit or a currency sign.
    pub amounts: Tally,
    /// The different units of those texts, each with its shortest name. It has at most one more
    /// than `MAX_UNITS`.
    pub units: BTreeMap<String, String>,
    /// This is true if some number other than zero has no unit.
    pub has_plain_numbers: bool,
    /// This is true if some quoted number has a zero in front, as in `"007"`.
    pub has_codes: bool,
    /// Numbers such as `"9.5"` or `"1,500,000"`, which can be read only with a decimal point.
    pub sure_points: Tally,
    /// Numbers such as `"9,5"` or `"1.500.000"`, which can be read only with a decimal comma.
    pub sure_commas: Tally,
    /// This is true if one of the `sure_points` or `sure_commas` has a point, and so shows what a
    /// point means in this column.
    pub explains_points: bool,
    /// This is true if one of the `sure_points` or `sure_commas` has a comma.
    pub explains_commas: bool,
    /// Numbers such as `"1.279"`, in which the point could mark decimals or thousands.
    pub unsure_points: Tally,
    /// Numbers such as `"1,279"`, in which the comma could mark decimals or thousands.
    pub unsure_commas: Tally,
    /// Dates that have one reading, such as `"2025-01-31"` or `"31 January 2025"`.
    pub times: Tally,
    /// Dates whose year is last and whose month is a number. They include `days_first`,
    /// `months_first` and `short_years`.
    pub other_dates: Tally,
    /// Dates such as `"31/01/2025"`, in which the day must be first.
    pub days_first: Tally,
    /// Dates such as `"01/31/2025"`, in which the month must be first.
    pub months_first: Tally,
    /// Dates such as `"31/01/25"`.
    pub short_years: Tally,
    /// Times with no date. The first tally counts those like `"9:05"`, and the second `"9:05:30"`.
    pub clocks: [Tally; 2],
    /// Blank texts, and texts such as `"n/a"`.
    pub placeholders: Tally,
    /// Any other text.
    pub words: Tally,
    /// The `words` that have two letters, as the codes of countries do.
    pub short_codes: Tally,
    pub lists: Tally,
    pub has_objects_in_lists: bool,
}

/// The count of a column's values that are of one kind.
#[derive(Default)]
pub struct Tally {
    pub cells: usize,
    pub different: usize,
    /// The first such value, as JSON, and short enough for a message.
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
                JsonKind::Number => {
                    statistics.numbers.add(cell, count);
                    statistics.has_plain_numbers |= cell.0 != "0";
                }
                JsonKind::Text if data_type == Type::Datetime => statistics.times.add(cell, count),
                JsonKind::Text => statistics.add_text(cell, count),
                JsonKind::List => {
                    statistics.lists.add(cell, count);
                    statistics.has_objects_in_lists |= cell.0.contains('{');
                }
                _ => {}
            }
        }
        statistics
    }

    /// Gives the fewest types that cover every value.
    pub fn covering_types(&self) -> Vec<Type> {
        let is_covered = |narrow| self.types.iter().any(|&t| t != narrow && t.includes(narrow));
        self.types.iter().copied().filter(|&found| !is_covered(found)).collect()
    }

    pub fn has_dates(&self) -> bool {
        self.times.any() || self.other_dates.any()
    }

    /// Says whether the field mixes units. A plain number beside prices in one currency is in that
    /// currency. Beside any other unit, such as the `K` in `1.2K`, it counts as a different unit.
    pub fn has_several_units(&self) -> bool {
        self.units.len() > 1
            || self.has_plain_numbers && self.units.values().any(|unit| !is_currency(unit))
    }

    fn add_text(&mut self, cell: JsonSlice, count: usize) {
        if self.add_if_number(cell, count) {
            return;
        }
        let text = cell.plain();
        let is_date = |first| Timestamp::parse_with(&text, first).is_some();
        let starts_with_digit = text.trim_start().starts_with(|c: char| c.is_ascii_digit());
        if is_placeholder_for_a_figure(&text) {
            self.placeholders.add(cell, count);
        } else if is_date(FirstInDate::Year) {
            self.times.add(cell, count);
        } else if starts_with_digit && (is_date(FirstInDate::Day) || is_date(FirstInDate::Month)) {
            self.other_dates.add(cell, count);
            if !is_date(FirstInDate::Month) {
                self.days_first.add(cell, count);
            } else if !is_date(FirstInDate::Day) {
                self.months_first.add(cell, count);
            }
            if text.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() != 4) {
                self.short_years.add(cell, count);
            }
        } else if starts_with_digit && Timestamp::parse_clock(&text).is_some() {
            self.clocks[usize::from(text.matches(':').count() > 1)].add(cell, count);
        } else {
            self.words.add(cell, count);
            if text.len() == 2 {
                self.short_codes.add(cell, count);
            }
        }
    }

    fn add_if_number(&mut self, cell: JsonSlice, count: usize) -> bool {
        let Some(amount) = Amount::of(cell) else { return false };
        let with_point = amount.number(Point);
        let with_comma = amount.number(Comma);
        let Some(number) = with_point.or(with_comma) else { return false };
        match (with_point, with_comma) {
            (_, None) => self.sure_points.add(cell, count),
            (None, _) => self.sure_commas.add(cell, count),
            _ if with_point == with_comma => {}
            _ if amount.has_mark(',') => self.unsure_commas.add(cell, count),
            _ => self.unsure_points.add(cell, count),
        }
        if with_point.is_none() || with_comma.is_none() {
            self.explains_points |= amount.has_mark('.');
            self.explains_commas |= amount.has_mark(',');
        }
        if amount.unit.is_empty() {
            self.quoted_numbers.add(cell, count);
            self.has_plain_numbers |= !number.is_zero();
            self.has_codes |= matches!(cell.0.as_bytes(), [b'"', b'0', b'0'..=b'9', ..]);
        } else {
            self.amounts.add(cell, count);
            if self.units.len() <= MAX_UNITS {
                add_unit(&mut self.units, amount);
            }
        }
        true
    }
}

impl Tally {
    pub fn any(&self) -> bool {
        self.cells > 0
    }

    fn add(&mut self, cell: JsonSlice, count: usize) {
        if !self.any() {
            self.example = example(cell);
        }
        self.cells += count;
        self.different += 1;
    }
}

/// Keeps the shortest name of each unit, which is its singular if the field has that.
pub fn add_unit(units: &mut BTreeMap<String, String>, amount: Amount) {
    let name = units.entry(amount.unit.into_owned()).or_insert_with(|| amount.unit_name.clone());
    if amount.unit_name.len() < name.len() {
        *name = amount.unit_name;
    }
}

/// Shortens a value so that it can be quoted in a message.
pub fn example(cell: JsonSlice) -> String {
    match cell.text() {
        // This shows `€` where the file has the escape `\u20ac`.
        Some(text) => clip(&serde_json::json!(clip(&text, 400)).to_string(), 40),
        None => clip(&JsonSlice(&clip(cell.0, 400)).compact(), 40),
    }
}
