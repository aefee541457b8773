//! Decides how a field is read: as numbers, as dates, or each value as it is written.
//!
//! Reading only affects order and arithmetic. Records always come out as the file has them.

use super::statistics::{Share, Statistics};
use super::whole_numbers::number_in;
use crate::data::json::cell::{Cell, JsonKind, Type};
use crate::data::json::decimal::{Decimal, DecimalMark};
use crate::text::timestamp::{FirstInDate, Timestamp};
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Numbers(DecimalMark),
    /// Numbers that could have either decimal mark, or dates whose day could be either number. The
    /// catalog has to say which.
    Ambiguous,
    Times(FirstInDate),
    AsWritten,
}

/// What a value means, given how its field is read.
pub enum Meaning<'a> {
    Number(Decimal<'a>),
    Time(Timestamp),
    Text(Cow<'a, str>),
    Boolean(bool),
    ListOrObject,
    /// A value that does not fit its field, such as `n/a` among numbers.
    Stray,
    /// The value is null or absent, or is an empty text in a field of numbers or dates.
    Missing,
}

impl Reading {
    pub fn of(statistics: &Statistics, declared: Option<Type>) -> Self {
        let has_other_dates = statistics.other_dates.cells * 2 > statistics.words.cells
            && statistics.other_dates.cells
                > statistics.numbers.cells + statistics.quoted_numbers.cells;
        match declared {
            // Amounts in two currencies cannot be compared, whatever their decimal mark.
            Some(Type::DecimalPoint | Type::DecimalComma) if statistics.currencies.len() > 1 => {
                Self::Ambiguous
            }
            Some(Type::DateDayFirst) => Self::Times(FirstInDate::Day),
            Some(Type::DateMonthFirst) => Self::Times(FirstInDate::Month),
            None if has_other_dates => {
                match (statistics.days_first.any(), statistics.months_first.any()) {
                    (true, false) => Self::Times(FirstInDate::Day),
                    (false, true) => Self::Times(FirstInDate::Month),
                    _ if statistics.times.cells > statistics.other_dates.cells => {
                        Self::Times(FirstInDate::Year)
                    }
                    _ => Self::Ambiguous,
                }
            }
            Some(Type::DecimalPoint) => Self::Numbers(DecimalMark::Point),
            Some(Type::DecimalComma) => Self::Numbers(DecimalMark::Comma),
            _ if outnumber_words(statistics, &[&statistics.times])
                && !is_mostly_numbers(statistics) =>
            {
                Self::Times(FirstInDate::Year)
            }
            Some(Type::String) => Self::AsWritten,
            _ if !is_mostly_numbers(statistics) || statistics.currencies.len() > 1 => {
                Self::AsWritten
            }
            _ => match (statistics.sure_points.any(), statistics.sure_commas.any()) {
                (true, true) => Self::Ambiguous,
                (false, true) => Self::Numbers(DecimalMark::Comma),
                (false, false) if statistics.unsure_commas.any() => Self::Ambiguous,
                _ => Self::Numbers(DecimalMark::Point),
            },
        }
    }

    pub fn meaning(self, cell: Cell<'_>) -> Meaning<'_> {
        let text = match cell.kind() {
            JsonKind::Null => return Meaning::Missing,
            JsonKind::Boolean => return Meaning::Boolean(cell.0 == "true"),
            JsonKind::List | JsonKind::Object => return Meaning::ListOrObject,
            JsonKind::Number if self.is_times() => return Meaning::Stray,
            JsonKind::Number => return cell.number().map_or(Meaning::Stray, Meaning::Number),
            JsonKind::Text => cell.plain(),
        };
        let read = match self {
            Self::Numbers(mark) => number_in(cell, mark).map(Meaning::Number),
            Self::Ambiguous => None,
            Self::Times(first) => Timestamp::parse_with(&text, first).map(Meaning::Time),
            Self::AsWritten => Timestamp::parse(&text).map(Meaning::Time),
        };
        read.unwrap_or_else(|| match self {
            Self::AsWritten => Meaning::Text(text),
            _ if text.trim().is_empty() => Meaning::Missing,
            _ => Meaning::Stray,
        })
    }

    pub fn is_times(self) -> bool {
        matches!(self, Self::Times(_))
    }

    pub fn first_in_date(self) -> FirstInDate {
        if let Self::Times(first) = self { first } else { FirstInDate::Year }
    }

    pub fn is_missing(self, cell: Cell) -> bool {
        cell.is_null() || self != Self::AsWritten && cell.is_blank()
    }
}

pub fn is_mostly_numbers(statistics: &Statistics) -> bool {
    outnumber_words(statistics, &[&statistics.numbers, &statistics.quoted_numbers])
        && statistics.numbers.cells + statistics.quoted_numbers.cells >= statistics.times.cells
}

/// Says whether these kinds of value are more common than other texts. It also counts different
/// values, because one word that fills most rows is probably a placeholder.
fn outnumber_words(statistics: &Statistics, shares: &[&Share]) -> bool {
    shares.iter().map(|share| share.cells).sum::<usize>() > statistics.words.cells
        || shares.iter().map(|share| share.different).sum::<usize>()
            > statistics.words.different * 4
}
