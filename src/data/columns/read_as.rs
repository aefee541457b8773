//! Decides how a field is read: as numbers, as dates, as times of day or as text.
//!
//! Records always come out as the file has them, however their fields are read.

use super::placeholders::{is_placeholder, is_placeholder_for_a_figure};
use super::statistics::{MAX_UNITS, Statistics, Tally};
use crate::data::json::amount::Amount;
use crate::data::json::decimal::{Decimal, DecimalMark};
use crate::data::json::slice::{JsonKind, JsonSlice, Type};
use crate::text::timestamp::{FirstInDate, Timestamp};
use serde::Deserialize;
use std::borrow::Cow;

#[derive(Clone)]
pub struct Reading {
    pub kind: FieldKind,
    /// This is true if the decimal mark, or the order of day and month, could be either one. A
    /// query that depends on it is refused.
    pub is_ambiguous: bool,
    /// The field's type in the catalog.
    pub declared: Option<Type>,
    /// What the query's `readAs` says, which wins over the catalog.
    pub chosen: Option<ReadAs>,
    pub has_several_units: bool,
    /// If the field has several units, a query chooses one. Only amounts in it count as numbers.
    pub unit: Option<String>,
    /// Among codes of two letters, `NA` and `ND` are values, and not placeholders.
    has_short_codes: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Numbers(DecimalMark),
    Dates(FirstInDate),
    Clocks,
    Text,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum ReadAs {
    /// Every spelling is a value of its own.
    Exact,
    #[serde(untagged)]
    Type(Type),
}

/// What a value means, given how its field is read.
pub enum Meaning<'a> {
    Number(Decimal<'a>),
    Time(Timestamp),
    Text(Cow<'a, str>),
    /// A value that does not fit its field: a word among numbers, a list or an object.
    Invalid,
    /// Null, a blank text, an empty list, or a placeholder such as `n/a`.
    Missing,
}

impl Reading {
    pub fn of(statistics: &Statistics, declared: Option<Type>, chosen: Option<ReadAs>) -> Self {
        let type_hint =
            if let Some(ReadAs::Type(type_hint)) = chosen { Some(type_hint) } else { declared };
        let usual = usual_kind(statistics);
        let (kind, is_ambiguous) = match type_hint {
            Some(Type::DecimalPoint) => (FieldKind::Numbers(DecimalMark::Point), false),
            Some(Type::DecimalComma) => (FieldKind::Numbers(DecimalMark::Comma), false),
            Some(Type::DateDayFirst) => (FieldKind::Dates(FirstInDate::Day), false),
            Some(Type::DateMonthFirst) => (FieldKind::Dates(FirstInDate::Month), false),
            Some(Type::Number | Type::Integer) => as_numbers(statistics),
            Some(Type::Datetime) if usual.0 != FieldKind::Clocks => as_dates(statistics),
            // A catalog's `string` also accepts dates that start with their year.
            Some(Type::String)
                if chosen.is_some() || usual.0 != FieldKind::Dates(FirstInDate::Year) =>
            {
                (FieldKind::Text, false)
            }
            _ => usual,
        };
        let has_short_codes = statistics.short_codes.different > 2;
        let has_several_units =
            matches!(kind, FieldKind::Numbers(_)) && statistics.has_several_units();
        Self {
            kind,
            is_ambiguous,
            declared,
            chosen,
            has_several_units,
            unit: None,
            has_short_codes,
        }
    }

    pub fn meaning<'a>(&self, cell: JsonSlice<'a>) -> Meaning<'a> {
        if let Some(figure) = self.figure(cell) {
            return figure;
        }
        if self.has_no_value(cell) {
            return Meaning::Missing;
        }
        match self.kind {
            _ if cell.is_list_or_object() => Meaning::Invalid,
            FieldKind::Text => Meaning::Text(cell.plain()),
            _ if self.skips_invalid() => Meaning::Missing,
            _ => Meaning::Invalid,
        }
    }

    pub fn is_missing(&self, cell: JsonSlice) -> bool {
        matches!(self.meaning(cell), Meaning::Missing)
    }

    /// Says whether the value is null, blank, an empty list or a placeholder.
    pub fn has_no_value(&self, cell: JsonSlice) -> bool {
        match cell.text() {
            None => {
                cell.is_null() || cell.kind() == JsonKind::List && cell.items().next().is_none()
            }
            Some(text) if self.is_exact() || self.is_chosen_as_text() => text.trim().is_empty(),
            Some(text) if self.kind != FieldKind::Text => is_placeholder_for_a_figure(&text),
            Some(text)
                if self.has_short_codes && text.len() == 2 && text.starts_with(['N', 'n']) =>
            {
                false
            }
            Some(text) => is_placeholder(&text),
        }
    }

    /// Says whether values of another type count as missing. They do if the query's `readAs` names
    /// a type.
    pub fn skips_invalid(&self) -> bool {
        matches!(self.chosen, Some(ReadAs::Type(_)))
    }

    pub fn is_exact(&self) -> bool {
        matches!(self.chosen, Some(ReadAs::Exact | ReadAs::Type(Type::Array)))
    }

    pub fn is_chosen_as_text(&self) -> bool {
        self.chosen == Some(ReadAs::Type(Type::String))
    }

    /// Reads a date in this field's form, or a time of day.
    pub fn time_in(&self, text: &str) -> Option<Timestamp> {
        match self.kind {
            FieldKind::Clocks => Timestamp::parse_clock(text),
            FieldKind::Dates(first) => Timestamp::parse_with(text, first),
            _ => Timestamp::parse(text),
        }
    }

    /// Reads the value as a number or a time, if it is one and the field is of that kind.
    fn figure<'a>(&self, cell: JsonSlice<'a>) -> Option<Meaning<'a>> {
        match self.kind {
            FieldKind::Numbers(mark) => {
                let amount = Amount::of(cell)?;
                let number = amount.number(mark)?;
                let is_plain_zero = number.is_zero() && amount.unit.is_empty();
                let fits =
                    self.unit.as_ref().is_none_or(|unit| *unit == amount.unit || is_plain_zero);
                fits.then_some(Meaning::Number(number))
            }
            FieldKind::Dates(_) | FieldKind::Clocks => {
                self.time_in(&cell.text()?).map(Meaning::Time)
            }
            FieldKind::Text if self.is_chosen_as_text() => None,
            FieldKind::Text => cell.number().map(Meaning::Number),
        }
    }
}

/// Gives the kind of most of a field's values, and whether it is ambiguous.
pub fn usual_kind(statistics: &Statistics) -> (FieldKind, bool) {
    let Statistics { numbers, quoted_numbers, amounts, times, other_dates, clocks, words, .. } =
        statistics;
    let mut figures = vec![numbers, quoted_numbers];
    let mut texts = vec![words];
    if statistics.units.len() > MAX_UNITS {
        texts.push(amounts);
    } else {
        figures.push(amounts);
    }
    let cells = |shares: &[&Tally]| shares.iter().map(|share| share.cells).sum::<usize>();
    let different = |shares: &[&Tally]| shares.iter().map(|share| share.different).sum::<usize>();

    let mut most = (&figures[..], as_numbers(statistics));
    let dates = [times, other_dates];
    let both_clocks = [&clocks[0], &clocks[1]];
    if cells(&dates) > cells(most.0) {
        most = (&dates, as_dates(statistics));
    }
    if cells(&both_clocks) > cells(most.0) {
        // Beside `1:02:03`, the text `59:59` could be hours and minutes, or minutes and seconds.
        let is_mixed = clocks.iter().all(Tally::any);
        most = (&both_clocks, (if is_mixed { FieldKind::Text } else { FieldKind::Clocks }, false));
    }
    // We also compare the numbers of different values, because one word such as `free` may fill
    // most of the rows.
    if cells(most.0) > cells(&texts) || different(most.0) > different(&texts) * 4 {
        return most.1;
    }
    (FieldKind::Text, false)
}

fn as_numbers(statistics: &Statistics) -> (FieldKind, bool) {
    let points = statistics.sure_points.any();
    let commas = statistics.sure_commas.any();
    let mark = if commas { DecimalMark::Comma } else { DecimalMark::Point };
    // Each mark needs evidence of its own: `"1.500.000"` does not show what `"90,000"` means.
    let has_json_points = statistics.types.contains(&Type::Number) && !commas;
    let doubts_points =
        statistics.unsure_points.any() && !statistics.explains_points && !has_json_points;
    let doubts_commas = statistics.unsure_commas.any() && !statistics.explains_commas;
    (FieldKind::Numbers(mark), points && commas || doubts_points || doubts_commas)
}

fn as_dates(statistics: &Statistics) -> (FieldKind, bool) {
    let first = match (statistics.days_first.any(), statistics.months_first.any()) {
        (true, false) => FirstInDate::Day,
        (false, true) => FirstInDate::Month,
        _ => FirstInDate::Year,
    };
    let is_undecided = first == FirstInDate::Year && statistics.other_dates.any();
    (FieldKind::Dates(first), is_undecided || statistics.short_years.any())
}
