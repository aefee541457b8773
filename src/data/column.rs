//! One field of every record. The keys of a nested object are columns too, named `outer.inner`.

use super::passage::offset_in;
use super::{Cell, Type};
use crate::wording::list;
use std::collections::{BTreeSet, HashMap};

/// A stored column together with the text that it points into.
#[derive(Clone, Copy, Default)]
pub struct Column<'a> {
    pub name: &'a str,
    pub(super) nested: bool,
    text: &'a str,
    entries: &'a [Entry],
}

pub struct StoredColumn {
    pub name: String,
    nested: bool,
    /// Only for the records that have the key, so that a rare key costs little.
    entries: Vec<Entry>,
}

/// The limit on a file's size keeps these numbers within 32 bits.
#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    start: u32,
    end: u32,
    /// The same for cells with the same text. They count up from 1, and 0 means no cell.
    code: u32,
}

impl<'a> Column<'a> {
    pub fn cell(&self, row: usize) -> Cell<'a> {
        self.entry(row).map_or(Cell::NULL, |entry| entry.cell(self.text))
    }

    /// A small number that rows with the same text share, so that a query can judge `"completed"`
    /// once, and not once for each order.
    pub fn code(&self, row: usize) -> usize {
        self.entry(row).map_or(0, |entry| entry.code as usize)
    }

    /// The cells that are not null, each with its row.
    pub fn values(self) -> impl Iterator<Item = (usize, Cell<'a>)> {
        let cells =
            self.entries.iter().map(move |entry| (entry.row as usize, entry.cell(self.text)));
        cells.filter(|(_, cell)| !cell.is_null())
    }

    /// The cells that are not null, without repeats of the same text.
    pub fn distinct_values(self) -> impl Iterator<Item = Cell<'a>> {
        let mut highest = 0;
        let firsts = self.entries.iter().filter(move |entry| {
            let is_first = entry.code > highest;
            highest = highest.max(entry.code);
            is_first
        });
        firsts.map(move |entry| entry.cell(self.text)).filter(|cell| !cell.is_null())
    }

    /// Each different text, and how many cells have it.
    pub fn tally(self) -> Vec<(Cell<'a>, usize)> {
        let mut tally: Vec<(Cell, usize)> = Vec::new();
        for entry in self.entries {
            match tally.get_mut(entry.code as usize - 1) {
                Some((_, count)) => *count += 1,
                None => tally.push((entry.cell(self.text), 1)),
            }
        }
        tally
    }

    /// The fewest types that cover every value.
    pub fn types(self) -> Vec<Type> {
        let mut found = BTreeSet::new();
        found.extend(self.distinct_values().filter_map(Cell::data_type));
        let is_covered = |&narrow: &Type| found.iter().any(|&t| t != narrow && t.includes(narrow));
        found.iter().copied().filter(|found| !is_covered(found)).collect()
    }

    /// `integer, string`, for an error message.
    pub fn type_names(self) -> String {
        list(self.types().iter().map(Type::to_string))
    }

    fn entry(&self, row: usize) -> Option<&Entry> {
        match self.entries.get(row) {
            // When no earlier record lacks the key, its entry is at its own row.
            Some(entry) if entry.row as usize == row => Some(entry),
            _ => {
                self.entries.get(self.entries.binary_search_by_key(&row, |e| e.row as usize).ok()?)
            }
        }
    }
}

impl StoredColumn {
    pub fn new(name: String, nested: bool) -> Self {
        Self { name, nested, entries: Vec::new() }
    }

    pub fn push(&mut self, text: &str, row: usize, cell: Cell) {
        let (start, code) = (offset_in(text, cell.0) as u32, self.entries.len() as u32 + 1);
        self.entries.push(Entry { row: row as u32, start, end: start + cell.0.len() as u32, code });
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn shares_a_row(&self, other: &Self) -> bool {
        let own = self.view("");
        other.entries.iter().any(|entry| own.entry(entry.row as usize).is_some())
    }

    pub fn absorb(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.entries.sort_by_key(|entry| entry.row);
    }

    /// Gives cells with the same text the same code. Call it once the column is whole.
    pub fn number_repeats(&mut self, text: &str) {
        self.entries.shrink_to_fit();
        let mut codes = HashMap::new();
        for entry in &mut self.entries {
            let next = codes.len() as u32 + 1;
            entry.code = *codes.entry(entry.cell(text).0).or_insert(next);
        }
    }

    pub fn view<'a>(&'a self, text: &'a str) -> Column<'a> {
        Column { name: &self.name, nested: self.nested, text, entries: &self.entries }
    }
}

impl Entry {
    fn cell(self, text: &str) -> Cell<'_> {
        Cell(&text[self.start as usize..self.end as usize])
    }
}
