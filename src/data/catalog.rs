//! `_catalog.json`: titles for the tables, and models that their records must fit.
//!
//! ```json
//! {"books": {"name": "Library", "description": "On loan", "fields": {"id": "integer"}}}
//! ```

use super::document::name_of;
use super::watched::Watched;
use super::{Cell, Problem, Table, Type, syntax};
use crate::wording::{clip, quote};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

pub const FILE_NAME: &str = "_catalog.json";

pub type Catalog = BTreeMap<String, Entry>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with name, description and fields")]
pub struct Entry {
    pub name: Option<String>,
    pub description: Option<String>,
    #[serde(default)]
    fields: BTreeMap<String, Type>,
}

/// Every folder's catalog, in the order of the paths.
#[derive(Default)]
pub struct Catalogs(pub Vec<Watched<Catalog>>);

/// How a file departs from its model.
pub struct Mismatch<'a> {
    pub cause: String,
    /// The row and the cell at fault.
    pub place: Option<(usize, Cell<'a>)>,
}

pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Catalog, Problem> {
    let text = syntax::decode(path, bytes)?;
    syntax::check(path, &text, &text)?;
    syntax::parse(path, &text, &text)
}

impl Catalogs {
    /// The entry for a file or one of its tables. The file's own folder has the first word.
    pub fn entry(&self, file: &Path, name: &str) -> Option<&Entry> {
        let name = name.to_lowercase();
        let own = self.0.iter().filter(|catalog| catalog.path.parent() == file.parent());
        let mut entries = own.chain(&self.0).filter_map(|catalog| catalog.good.as_ref()).flatten();
        entries.find(|(key, _)| key.to_lowercase() == name).map(|(_, entry)| entry)
    }

    pub fn check<'a>(&self, file: &Path, tables: &'a [Table]) -> Result<(), Mismatch<'a>> {
        let has_model = |entry: &Entry| !entry.fields.is_empty();
        if tables.is_empty() && self.entry(file, &name_of(file)).is_some_and(has_model) {
            let cause = format!("{FILE_NAME} declares fields, so every item must be an object.");
            return Err(Mismatch { cause, place: None });
        }
        for table in tables {
            self.entry(file, &table.name).map_or(Ok(()), |entry| entry.check(table))?;
        }
        Ok(())
    }
}

impl Entry {
    fn check<'a>(&self, table: &'a Table) -> Result<(), Mismatch<'a>> {
        for (field, &declared) in &self.fields {
            let fits = |cell: Cell| cell.data_type().is_none_or(|found| declared.includes(found));
            let mut cells = table.spellings(field).flat_map(|column| column.values());
            if let Some((row, cell)) = cells.find(|&(_, cell)| !fits(cell)) {
                let example =
                    if declared == Type::Datetime { ", as in 2025-03-01T10:30:00Z" } else { "" };
                let cause = format!(
                    "record {}, field {}: expected {declared}{example}, found {}. \
                     Correct the value, or its type in {FILE_NAME}.",
                    row + 1,
                    quote(field),
                    clip(&cell.compact(), 40),
                );
                return Err(Mismatch { cause, place: Some((row, cell)) });
            }
        }
        Ok(())
    }
}
