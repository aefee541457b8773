//! Records, indexed by field. A key is stored once a table.

use super::Cell;
use super::column::{Column, StoredColumn};
use super::passage::Passage;
use crate::wording::{list, quote};
use std::borrow::Cow;
use std::collections::HashMap;

pub struct Table {
    pub name: String,
    pub passage: Passage,
    records: StoredColumn,
    columns: Vec<StoredColumn>,
    /// Positions in `columns`.
    by_lower_case: HashMap<String, Vec<usize>>,
}

impl Table {
    /// `records` are objects within the passage.
    pub fn new(name: String, passage: Passage, records: &[Cell]) -> Self {
        let text = passage.text();
        let mut whole = StoredColumn::new(name.clone(), false);
        let mut indexer = Indexer { text, columns: Vec::new(), positions: HashMap::new() };
        for (row, &record) in records.iter().enumerate() {
            whole.push(text, row, record);
            indexer.add_members(row, None, record);
        }
        let (mut columns, by_lower_case) = merge_spellings(indexer.columns);
        columns.iter_mut().for_each(|column| column.number_repeats(text));
        Self { name, passage, records: whole, columns, by_lower_case }
    }

    pub fn count(&self) -> usize {
        self.records.count()
    }

    /// The whole records, as a column of objects.
    pub fn records(&self) -> Column<'_> {
        self.records.view(self.passage.text())
    }

    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.columns.iter().map(|column| column.view(self.passage.text()))
    }

    /// The exact key, else the dotted path, else the one field that differs in letter case alone.
    pub fn column(&self, name: &str) -> Result<Column<'_>, String> {
        let spellings: Vec<_> = self.spellings(name).collect();
        let exact = spellings.iter().filter(|column| column.name == name);
        if let Some(&column) = exact.min_by_key(|column| column.nested) {
            return Ok(column);
        }
        match spellings[..] {
            [only] => Ok(only),
            // With no record to tell, any name may be a field.
            [] if self.count() == 0 => Ok(Column::default()),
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
        positions.map(|&position| self.columns[position].view(self.passage.text()))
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
                self.columns.push(StoredColumn::new(name, parent.is_some()));
                self.columns.len() - 1
            });
            self.columns[position].push(self.text, row, cell);
            self.add_members(row, Some(position), cell);
        }
    }
}

/// `country` in some records and `Country` in the rest are one field, or a filter would miss
/// records in silence. Spellings that meet in a record stay apart.
fn merge_spellings(columns: Vec<StoredColumn>) -> (Vec<StoredColumn>, HashMap<String, Vec<usize>>) {
    let mut merged: Vec<StoredColumn> = Vec::new();
    let mut by_lower_case: HashMap<_, Vec<usize>> = HashMap::new();
    for column in columns {
        let positions = by_lower_case.entry(column.name.to_lowercase()).or_default();
        match positions.first().map(|&position| &mut merged[position]) {
            Some(first) if !first.shares_a_row(&column) => first.absorb(column),
            _ => {
                positions.push(merged.len());
                merged.push(column);
            }
        }
    }
    (merged, by_lower_case)
}
