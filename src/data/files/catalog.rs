//! Reads `_catalog.json`, which gives the tables titles, and declares the types of their fields.
//!
//! ```json
//! {"books": {"name": "Library", "description": "On loan", "fields": {"id": "integer"}}}
//! ```

use super::problem::Problem;
use super::watched::Watched;
use crate::data::columns::statistics::example;
use crate::data::json::cell::{Cell, Type};
use crate::data::json::file_text::offset_in;
use crate::data::json::syntax;
use crate::data::tables::layout::Layout;
use crate::data::tables::table::Table;
use crate::text::quoting::quote;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::Path;

pub const FILE_NAME: &str = "_catalog.json";

/// The key is the name in lower case.
pub type Catalog = BTreeMap<String, CatalogEntry>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with name, description and fields")]
pub struct CatalogEntry {
    pub name: Option<String>,
    pub description: Option<String>,
    #[serde(default)]
    fields: BTreeMap<String, Type>,
}

/// Every folder's catalog, in the order of the paths.
#[derive(Default)]
pub struct Catalogs(pub Vec<Watched<Catalog>>);

/// The types that the catalog declares for the fields of one file's tables. The key is the table's
/// name in lower case.
#[derive(Default, PartialEq)]
pub struct DeclaredTypes(BTreeMap<String, BTreeMap<String, Type>>);

/// A value that does not have the type that the catalog declares.
pub struct Mismatch {
    pub cause: String,
    pub row: u32,
    /// Where the wrong value starts in the file's text.
    pub offset: usize,
}

pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Catalog, Problem> {
    let text = syntax::decode(path, bytes)?;
    syntax::check(path, &text, &text)?;
    let entries: BTreeMap<String, CatalogEntry> = syntax::parse(path, &text, &text)?;
    Ok(entries.into_iter().rev().map(|(name, entry)| (name.to_lowercase(), entry)).collect())
}

impl Catalogs {
    /// The entry for a file or one of its tables.
    pub fn entry(&self, file: &Path, name: &str) -> Option<&CatalogEntry> {
        self.for_file(file).find_map(|catalog| catalog.get(&name.to_lowercase()))
    }

    /// Gives the declared types for one file. `key` is the file's name in lower case.
    pub fn declared_types(&self, file: &Path, key: &str) -> DeclaredTypes {
        let (mut declared_types, inner) = (BTreeMap::new(), format!("{key}."));
        for catalog in self.for_file(file) {
            let later = catalog.range::<str, _>((Bound::Included(&*inner), Bound::Unbounded));
            let inner_entries = later.take_while(|(name, _)| name.starts_with(&inner));
            for (name, entry) in catalog.get_key_value(key).into_iter().chain(inner_entries) {
                declared_types.entry(name.clone()).or_insert_with(|| entry.fields.clone());
            }
        }
        declared_types.retain(|_, fields| !fields.is_empty());
        DeclaredTypes(declared_types)
    }

    /// Gives the catalogs that apply to a file. The one in the file's own folder comes first, and
    /// so wins.
    fn for_file(&self, file: &Path) -> impl Iterator<Item = &Catalog> {
        let folder = file.parent().map(Path::to_owned);
        let own = self.0.iter().filter(move |catalog| catalog.path.parent() == folder.as_deref());
        own.chain(&self.0).filter_map(|catalog| catalog.good.as_ref())
    }
}

impl DeclaredTypes {
    pub fn declared(&self, table: &str, field: &str) -> Option<Type> {
        let mut fields = self.0.get(&table.to_lowercase())?.iter();
        fields.find(|(name, _)| name.to_lowercase() == field.to_lowercase()).map(|(_, t)| *t)
    }

    /// Fails if the catalog declares fields for a file that holds no table.
    pub fn require_none(&self, name: &str) -> Result<(), String> {
        if self.0.contains_key(&name.to_lowercase()) {
            Err(format!("{FILE_NAME} declares fields, so every item must be an object."))
        } else {
            Ok(())
        }
    }

    /// Finds the first value that does not have its declared type. It checks either the plain
    /// fields, or those inside lists and dates.
    pub fn mismatch(&self, table: &Table, among_plain_fields: bool) -> Option<Mismatch> {
        self.0.get(&table.name.to_lowercase())?.iter().find_map(|(field, &declared)| {
            let route = table.route(field).ok()??;
            let fits = |found| declared.includes(found);
            let types = &route.column.statistics().types;
            if route.is_plain() != among_plain_fields || types.iter().copied().all(fits) {
                return None;
            }
            let is_misfit = |(_, cell): &(u32, Cell)| !cell.data_type().is_none_or(fits);
            let (row, cell) = route.column.cells.iter().find(is_misfit)?;
            let row = route.owner_of(row);
            let form = if declared == Type::Datetime { ", as in 2025-03-01T10:30:00Z" } else { "" };
            let cause = format!(
                "record {}, field {}: expected {declared}{form}, found {}. \
                 Correct the value, or its type in {FILE_NAME}.",
                row + 1,
                quote(field),
                example(cell),
            );
            let is_in_file = route.is_plain() && table.layout != Layout::Columns;
            let offset = if is_in_file { offset_in(&table.text.whole, cell.0) } else { 0 };
            Some(Mismatch { cause, row, offset })
        })
    }
}
