//! Records, indexed by field. A key is stored once a table, and a value is twelve bytes that
//! point into the file's text.

use super::passage::{Passage, offset_in};
use super::{Cell, Type};
use crate::wording::{list, quote};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

pub struct Table {
    pub name: String,
    pub passage: Passage,
    records: Vec<Entry>,
    columns: Vec<StoredColumn>,
    /// Positions in `columns`.
    by_lower_case: HashMap<String, Vec<usize>>,
}

/// One field of every record. The keys of a nested object are columns too, named `outer.inner`.
#[derive(Clone, Copy, Default)]
pub struct Column<'a> {
    pub name: &'a str,
    text: &'a str,
    entries: &'a [Entry],
}

struct StoredColumn {
    name: String,
    nested: bool,
    /// Only for the records that have the key, so that a rare key costs little.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    start: u32,
    end: u32,
}

impl Table {
    /// `records` are objects within the passage.
    pub fn new(name: String, passage: Passage, records: &[Cell]) -> Self {
        let text = passage.text();
        let mut indexer = Indexer { text, columns: Vec::new(), positions: HashMap::new() };
        for (row, &record) in records.iter().enumerate() {
            indexer.add_members(row, None, record);
        }
        let (columns, by_lower_case) = merge_spellings(indexer.columns);
        let records = records.iter().enumerate().map(|(row, &cell)| Entry::new(text, row, cell));
        Self { name, records: records.collect(), columns, by_lower_case, passage }
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// The whole records, as a column of objects.
    pub fn records(&self) -> Column<'_> {
        Column { name: &self.name, text: self.passage.text(), entries: &self.records }
    }

    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.columns.iter().map(|stored| self.view(stored))
    }

    /// The exact key, else the dotted path, else the one field that differs in letter case alone.
    pub fn column(&self, name: &str) -> Result<Column<'_>, String> {
        let exact = self.columns.iter().filter(|column| column.name == name);
        if let Some(stored) = exact.min_by_key(|column| column.nested) {
            return Ok(self.view(stored));
        }
        match self.spellings(name).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            // With no record to tell, any name may be a field.
            [] if self.records.is_empty() => Ok(Column::default()),
            [] => Err(format!(
                "Unknown field {}. The fields of {} are: {}.",
                quote(name),
                self.name,
                list(self.columns().map(|column| column.name))
            )),
            ref several => Err(format!(
                "The field {} is ambiguous. Write one of: {}.",
                quote(name),
                list(several.iter().map(|column| column.name))
            )),
        }
    }

    /// The columns that have this name in any letter case.
    pub fn spellings(&self, name: &str) -> impl Iterator<Item = Column<'_>> + use<'_> {
        let positions = self.by_lower_case.get(&name.to_lowercase()).into_iter().flatten();
        positions.map(|&position| self.view(&self.columns[position]))
    }

    fn view<'a>(&'a self, stored: &'a StoredColumn) -> Column<'a> {
        Column { name: &stored.name, text: self.passage.text(), entries: &stored.entries }
    }
}

impl<'a> Column<'a> {
    pub fn cell(&self, row: usize) -> Cell<'a> {
        // When no earlier record lacks the key, its entry is at its own row.
        let index = match self.entries.get(row) {
            Some(entry) if entry.row as usize == row => Ok(row),
            _ => self.entries.binary_search_by_key(&row, |entry| entry.row as usize),
        };
        index.map_or(Cell::NULL, |index| self.entries[index].cell(self.text))
    }

    /// The cells that are not null, each with its row.
    pub fn values(self) -> impl Iterator<Item = (usize, Cell<'a>)> {
        let cells =
            self.entries.iter().map(move |entry| (entry.row as usize, entry.cell(self.text)));
        cells.filter(|(_, cell)| !cell.is_null())
    }

    /// The fewest types that cover every value.
    pub fn types(self) -> Vec<Type> {
        let mut found = BTreeSet::new();
        found.extend(self.values().filter_map(|(_, cell)| cell.data_type()));
        let is_covered = |&narrow: &Type| found.iter().any(|&t| t != narrow && t.includes(narrow));
        found.iter().copied().filter(|found| !is_covered(found)).collect()
    }

    /// `integer, string`, for an error message.
    pub fn type_names(self) -> String {
        list(self.types().iter().map(Type::to_string))
    }
}

impl Entry {
    fn new(text: &str, row: usize, cell: Cell) -> Self {
        // The limit on a file's size keeps these numbers within 32 bits.
        let start = offset_in(text, cell.0);
        Self { row: row as u32, start: start as u32, end: (start + cell.0.len()) as u32 }
    }

    fn cell(self, text: &str) -> Cell<'_> {
        Cell(&text[self.start as usize..self.end as usize])
    }
}

struct Indexer<'a> {
    text: &'a str,
    columns: Vec<StoredColumn>,
    /// Finds a column by its parent column and its key.
    positions: HashMap<(Option<usize>, Cow<'a, str>), usize>,
}

impl<'a> Indexer<'a> {
    fn add_members(&mut self, row: usize, parent: Option<usize>, object: Cell<'a>) {
        for (key, cell) in object.members() {
            let position = *self.positions.entry((parent, key)).or_insert_with_key(|(_, key)| {
                let name = match parent {
                    Some(parent) => format!("{}.{key}", self.columns[parent].name),
                    None => key.to_string(),
                };
                self.columns.push(StoredColumn {
                    name,
                    nested: parent.is_some(),
                    entries: Vec::new(),
                });
                self.columns.len() - 1
            });
            self.columns[position].entries.push(Entry::new(self.text, row, cell));
            self.add_members(row, Some(position), cell);
        }
    }
}

/// `country` in some records and `Country` in the rest are one field, or a filter would miss
/// records in silence. Spellings that meet in a record stay apart.
fn merge_spellings(columns: Vec<StoredColumn>) -> (Vec<StoredColumn>, HashMap<String, Vec<usize>>) {
    let mut merged: Vec<StoredColumn> = Vec::new();
    let mut by_lower_case: HashMap<_, Vec<usize>> = HashMap::new();
    for mut column in columns {
        let positions = by_lower_case.entry(column.name.to_lowercase()).or_default();
        match positions.first().map(|&position| &mut merged[position]) {
            Some(first) if !column.entries.iter().any(|entry| first.has_row(entry.row)) => {
                first.entries.append(&mut column.entries);
                first.entries.sort_by_key(|entry| entry.row);
            }
            _ => {
                column.entries.shrink_to_fit();
                positions.push(merged.len());
                merged.push(column);
            }
        }
    }
    (merged, by_lower_case)
}

impl StoredColumn {
    fn has_row(&self, row: u32) -> bool {
        self.entries.binary_search_by_key(&row, |entry| entry.row).is_ok()
    }
}
