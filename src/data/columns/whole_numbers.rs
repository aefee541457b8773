//! A column's numbers as whole ones: 19.90 is 1990 hundredths. That is exact, and quick to add.

use super::dictionary::Cells;
use crate::data::json::cell::Cell;
use crate::data::json::decimal::{Decimal, DecimalMark};

pub struct Scaled {
    pub places: i64,
    by_code: Vec<i64>,
}

/// No number of 18 digits is this low.
const NOT_A_NUMBER: i64 = i64::MIN;

impl Scaled {
    /// `None` if some number needs more than 18 digits.
    pub fn of(cells: &Cells, mark: DecimalMark) -> Option<Self> {
        let numbers = cells.values().map(|cell| number_in(cell, mark));
        let places = numbers.clone().flatten().map(Decimal::places).max()?;
        let scale =
            |number: Option<Decimal>| number.map_or(Some(NOT_A_NUMBER), |n| n.scaled(places));
        Some(Self { places, by_code: numbers.map(scale).collect::<Option<_>>()? })
    }

    #[inline]
    pub fn get(&self, code: usize) -> Option<i64> {
        Some(self.by_code[code]).filter(|&number| number != NOT_A_NUMBER)
    }
}

/// A number, or a number in quotes.
pub fn number_in(cell: Cell<'_>, mark: DecimalMark) -> Option<Decimal<'_>> {
    match cell.0.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(text) => Decimal::parse_written(text, mark),
        None => cell.number(),
    }
}
