//! The one place that decides how a field is read: as numbers, as times, or each value as it is.
//!
//! Reading only affects order and arithmetic. Records always come out as the file has them.

use super::cell::{Cell, Kind, Type};
use super::census::{Census, Share};
use super::decimal::{Decimal, DecimalMark};
use super::scaled::number_in;
use crate::timestamp::Timestamp;
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Numbers(DecimalMark),
    /// Numbers in quotes that could have either decimal mark. The catalog has to say which.
    Ambiguous,
    Times,
    AsWritten,
}

/// What a cell stands for.
pub enum Meaning<'a> {
    Number(Decimal<'a>),
    Time(Timestamp),
    Text(Cow<'a, str>),
    Boolean(bool),
    ListOrObject,
    /// A text among numbers or times, such as `n/a`.
    Stray,
    /// Null, absent, or a blank among numbers or times.
    Missing,
}

impl Reading {
    pub fn of(census: &Census, declared: Option<Type>) -> Self {
        match declared {
            Some(Type::DecimalPoint) => Self::Numbers(DecimalMark::Point),
            Some(Type::DecimalComma) => Self::Numbers(DecimalMark::Comma),
            _ if outnumber_words(census, &[&census.times]) && !is_mostly_numbers(census) => {
                Self::Times
            }
            Some(Type::String) => Self::AsWritten,
            _ if !is_mostly_numbers(census) => Self::AsWritten,
            _ => match (census.sure_points.any(), census.sure_commas.any()) {
                (true, true) => Self::Ambiguous,
                (false, true) => Self::Numbers(DecimalMark::Comma),
                (false, false) if census.unsure_commas.any() => Self::Ambiguous,
                _ => Self::Numbers(DecimalMark::Point),
            },
        }
    }

    pub fn meaning(self, cell: Cell<'_>) -> Meaning<'_> {
        let text = match cell.kind() {
            Kind::Null => return Meaning::Missing,
            Kind::Boolean => return Meaning::Boolean(cell.0 == "true"),
            Kind::List | Kind::Object => return Meaning::ListOrObject,
            Kind::Number if self == Self::Times => return Meaning::Stray,
            Kind::Number => return cell.number().map_or(Meaning::Stray, Meaning::Number),
            Kind::Text => cell.plain(),
        };
        let read = match self {
            Self::Numbers(mark) => number_in(cell, mark).map(Meaning::Number),
            Self::Ambiguous => None,
            Self::Times | Self::AsWritten => Timestamp::parse(&text).map(Meaning::Time),
        };
        read.unwrap_or_else(|| match self {
            Self::AsWritten => Meaning::Text(text),
            _ if text.trim().is_empty() => Meaning::Missing,
            _ => Meaning::Stray,
        })
    }

    pub fn is_missing(self, cell: Cell) -> bool {
        cell.is_null() || self != Self::AsWritten && cell.is_blank()
    }
}

pub fn is_mostly_numbers(census: &Census) -> bool {
    outnumber_words(census, &[&census.numbers, &census.quoted_numbers])
        && census.numbers.cells + census.quoted_numbers.cells >= census.times.cells
}

/// By cells, or by different values: one word that fills most rows is somebody's `n/a`.
fn outnumber_words(census: &Census, shares: &[&Share]) -> bool {
    shares.iter().map(|share| share.cells).sum::<usize>() > census.words.cells
        || shares.iter().map(|share| share.different).sum::<usize>() > census.words.different * 4
}
