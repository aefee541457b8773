//! Stores the values of one column with dictionary encoding. Each different value is kept once, so
//! a query has to test it only once.
//!
//! Each different text gets a *code*, counting up from 1. Code 0 is null.

use crate::data::json::file_text::offset_in;
use crate::data::json::slice::JsonSlice;
use std::collections::HashMap;
use std::rc::Rc;

/// The values of one column. A file has at most 64 MiB, so every position fits in 32 bits.
#[derive(Default)]
pub struct Cells {
    text: Rc<String>,
    /// Where in the text each code's value starts and ends, from code 1.
    values: Vec<[u32; 2]>,
    codes: Vec<u32>,
    /// If few rows have a value, this has the row of each item of `codes`. Otherwise `codes` has an
    /// item for every row.
    rows: Option<Vec<u32>>,
}

/// Collects slices of one text, in the order of their rows.
pub struct CellsBuilder<'a> {
    text: &'a Rc<String>,
    values: Vec<[u32; 2]>,
    code_of: HashMap<&'a str, u32>,
    rows: Vec<u32>,
    codes: Vec<u32>,
}

impl Cells {
    pub fn code(&self, row: u32) -> usize {
        self.code_finder()(row)
    }

    /// Gives a function from a row to its code. It holds the slices themselves, so that a loop does
    /// not look them up again for each row.
    #[inline]
    pub fn code_finder(&self) -> impl Fn(u32) -> usize {
        let codes = self.codes();
        let index_of = self.index_finder();
        move |row| codes.get(index_of(row)).map_or(0, |&code| code as usize)
    }

    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Gives a function from a row to its index in `codes`. A row that is not there gets an index
    /// past the end.
    #[inline]
    pub fn index_finder(&self) -> impl Fn(u32) -> usize {
        let rows = self.rows.as_deref();
        move |row| rows.map_or(row as usize, |rows| rows.binary_search(&row).unwrap_or(usize::MAX))
    }

    pub fn value(&self, code: usize) -> JsonSlice<'_> {
        match code.checked_sub(1).map(|index| self.values[index]) {
            Some([start, end]) => JsonSlice(&self.text[start as usize..end as usize]),
            None => JsonSlice::NULL,
        }
    }

    pub fn cell(&self, row: u32) -> JsonSlice<'_> {
        self.value(self.code(row))
    }

    /// Gives the value of each code in order, starting with null.
    pub fn values(&self) -> impl ExactSizeIterator<Item = JsonSlice<'_>> + Clone {
        (0..self.values.len() + 1).map(|code| self.value(code))
    }

    /// Gives each row whose value is not null, with the code of that value.
    pub fn coded_rows(&self) -> impl Iterator<Item = (u32, usize)> {
        let row = |index: usize| self.rows.as_ref().map_or(index as u32, |rows| rows[index]);
        let all = self.codes.iter().enumerate();
        all.filter(|(_, code)| **code > 0).map(move |(index, &code)| (row(index), code as usize))
    }

    /// Gives each row whose value is not null, with that value.
    pub fn iter(&self) -> impl Iterator<Item = (u32, JsonSlice<'_>)> {
        self.coded_rows().map(|(row, code)| (row, self.value(code)))
    }

    /// Each value that is not null, and how many rows have it.
    pub fn tally(&self) -> impl Iterator<Item = (JsonSlice<'_>, usize)> {
        let mut counts = vec![0_u32; self.values().len()];
        for (_, code) in self.coded_rows() {
            counts[code] += 1;
        }
        self.values().zip(counts).skip(1).map(|(cell, count)| (cell, count as usize))
    }

    /// Starts a new column whose values are slices of the same text.
    pub fn builder(&self) -> CellsBuilder<'_> {
        CellsBuilder::new(&self.text)
    }
}

impl<'a> CellsBuilder<'a> {
    pub fn new(text: &'a Rc<String>) -> Self {
        Self {
            text,
            values: Vec::new(),
            code_of: HashMap::new(),
            rows: Vec::new(),
            codes: Vec::new(),
        }
    }

    pub fn push(&mut self, row: u32, cell: JsonSlice<'a>) {
        let next = self.values.len() as u32 + 1;
        let code = match cell {
            _ if cell.is_null() => 0,
            // Lists and objects are long and seldom repeat, so each one simply gets a new code.
            _ if cell.is_list_or_object() => next,
            _ => *self.code_of.entry(cell.0).or_insert(next),
        };
        if code == next {
            let start = offset_in(self.text, cell.0) as u32;
            self.values.push([start, start + cell.0.len() as u32]);
        }
        self.rows.push(row);
        self.codes.push(code);
    }

    pub fn with(mut self, cells: impl IntoIterator<Item = (u32, JsonSlice<'a>)>) -> Self {
        for (row, cell) in cells {
            self.push(row, cell);
        }
        self
    }

    pub fn shares_a_row(&self, other: &Self) -> bool {
        other.rows.iter().any(|row| self.rows.binary_search(row).is_ok())
    }

    /// Combines two columns. No row may have a value in both.
    pub fn merged(&self, other: &Self) -> Self {
        let mut both: Vec<_> = self.pushed().chain(other.pushed()).collect();
        both.sort_by_key(|(row, _)| *row);
        Self::new(self.text).with(both)
    }

    pub fn finish(self) -> Cells {
        let Self { text, mut values, rows, codes, .. } = self;
        values.shrink_to_fit();
        let length = rows.last().map_or(0, |&last| last as usize + 1);
        if rows.len() < length / 4 {
            return Cells { text: text.clone(), values, codes, rows: Some(rows) };
        }
        let mut by_row = vec![0; length];
        for (row, code) in rows.into_iter().zip(codes) {
            by_row[row as usize] = code;
        }
        Cells { text: text.clone(), values, codes: by_row, rows: None }
    }

    fn pushed(&self) -> impl Iterator<Item = (u32, JsonSlice<'a>)> {
        let text: &'a str = self.text;
        self.rows.iter().zip(&self.codes).map(move |(&row, &code)| {
            let span = code.checked_sub(1).map(|index| self.values[index as usize]);
            (
                row,
                span.map_or(JsonSlice::NULL, |[start, end]| {
                    JsonSlice(&text[start as usize..end as usize])
                }),
            )
        })
    }
}
