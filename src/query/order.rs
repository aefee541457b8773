//! Defines the order of all values, for sorting and for `min` and `max`.

use super::field::Field;
use crate::data::{Decimal, Meaning};
use crate::text::fold_accents::without_case_or_accents;
use std::borrow::Cow;

/// Values of different types sort in the order of these variants.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Ordered<'a> {
    /// A field's numbers are either all `Scaled` or all `Number`, so the two are never compared.
    Scaled(i64),
    Number(Decimal<'a>),
    Instant((i64, u32)),
    Text(Cow<'a, str>),
    /// This comes last in both directions.
    Missing,
}

impl<'a> Ordered<'a> {
    pub fn of(meaning: Meaning<'a>) -> Self {
        match meaning {
            Meaning::Number(number) => Self::Number(number),
            Meaning::Time(time) => Self::Instant(time.instant()),
            Meaning::Text(text) if text.trim().len() < text.len() => {
                Self::Text(without_case_or_accents(text.trim().to_owned()))
            }
            Meaning::Text(text) => Self::Text(without_case_or_accents(text)),
            Meaning::Invalid | Meaning::Missing => Self::Missing,
        }
    }

    /// Gives a function from a row to its sort key in this field.
    pub fn by(field: &'a Field) -> impl Fn(u32) -> Self {
        let number_of = field.number_finder();
        move |row| match number_of.as_ref().and_then(|number_of| number_of(row)) {
            Some(number) => Self::Scaled(number),
            None => Self::of(field.reading.meaning(field.cell(row))),
        }
    }

    pub fn is_missing(&self) -> bool {
        *self == Self::Missing
    }

    /// Estimates the work of computing this value, for the query's time limit.
    pub fn work(&self) -> usize {
        if let Self::Text(text) = self { text.len() + 10 } else { 10 }
    }
}
