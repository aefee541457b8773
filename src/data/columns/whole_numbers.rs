//! Stores a column's numbers as whole numbers: 19.90 becomes 1990 hundredths. Those are exact, and
//! quick to add and compare.

use super::dictionary::Cells;
use crate::data::json::amount::Amount;
use crate::data::json::decimal::{Decimal, DecimalMark};
use crate::data::json::slice::JsonSlice;

pub struct Scaled {
    pub places: i64,
    by_code: Vec<i64>,
    /// These are the same numbers in the order of the rows. A sum or a sort reads them from start
    /// to end, which is quicker than jumping around `by_code`.
    by_row: Vec<i64>,
}

/// This stands for a value that is not a number. No number with 18 digits can be this low.
const NOT_A_NUMBER: i64 = i64::MIN;

impl Scaled {
    /// Gives `None` if some number would need more than 18 digits.
    pub fn of(cells: &Cells, mark: DecimalMark) -> Option<Self> {
        let numbers = cells.values().map(|cell| number_in(cell, mark));
        let places = numbers.clone().flatten().map(Decimal::places).max()?;
        // An `i64` cannot hold more than 18 decimal places, and the numbers must not be rounded.
        if places > 18 {
            return None;
        }
        let scale =
            |number: Option<Decimal>| number.map_or(Some(NOT_A_NUMBER), |n| n.scaled(places));
        let by_code: Vec<_> = numbers.map(scale).collect::<Option<_>>()?;
        let by_row = cells.codes().iter().map(|&code| by_code[code as usize]).collect();
        Some(Self { places, by_code, by_row })
    }

    /// Gives each code's number, or `None` if its value is not a number.
    pub fn by_code(&self) -> impl Iterator<Item = Option<i64>> {
        self.by_code.iter().map(|&number| if number == NOT_A_NUMBER { None } else { Some(number) })
    }

    #[inline]
    pub fn get(&self, code: usize) -> Option<i64> {
        Some(self.by_code[code]).filter(|&number| number != NOT_A_NUMBER)
    }

    /// Gives a function from a row of these `cells` to its number.
    #[inline]
    pub fn number_finder(&self, cells: &Cells) -> impl Fn(u32) -> Option<i64> {
        let numbers = &self.by_row[..];
        let index_of = cells.index_finder();
        move |row| numbers.get(index_of(row)).copied().filter(|&number| number != NOT_A_NUMBER)
    }
}

fn number_in(cell: JsonSlice<'_>, mark: DecimalMark) -> Option<Decimal<'_>> {
    Amount::of(cell)?.number(mark)
}
