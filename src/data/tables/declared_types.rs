//! Checks a table against the types that `_catalog.json` declares for its fields.

use super::layout::Layout;
use super::table::Table;
use crate::data::columns::statistics::example;
use crate::data::json::file_text::offset_in;
use crate::data::json::slice::{JsonSlice, Type};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use std::collections::BTreeMap;

/// The types that the catalog declares for the fields of one file's tables. The key is the table's
/// name in lower case.
#[derive(Default, PartialEq)]
pub struct DeclaredTypes(pub BTreeMap<String, BTreeMap<String, Type>>);

/// A value that does not have the type that the catalog declares.
pub struct Mismatch {
    pub cause: Explanation,
    pub row: u32,
    /// Where the wrong value starts in the file's text.
    pub offset: usize,
}

impl DeclaredTypes {
    pub fn declared(&self, table: &str, field: &str) -> Option<Type> {
        let mut fields = self.0.get(&table.to_lowercase())?.iter();
        fields.find(|(name, _)| name.to_lowercase() == field.to_lowercase()).map(|(_, t)| *t)
    }

    /// Fails if the catalog declares fields for a file that holds no table.
    pub fn require_none(&self, name: &str) -> Result<(), Explanation> {
        if self.0.contains_key(&name.to_lowercase()) {
            Err(explain!(
                "catalog-needs-objects",
                "_catalog.json declares fields, so every item must be an object."
            ))
        } else {
            Ok(())
        }
    }

    /// Finds the first value that does not have its declared type. It checks either the plain
    /// fields, or those inside lists and dates.
    pub fn mismatch(&self, table: &Table, among_plain_fields: bool) -> Option<Mismatch> {
        self.0.get(&table.name.to_lowercase())?.iter().find_map(|(field, &declared)| {
            let field_path = table.field_path(field).ok()??;
            let fits = |found| declared.includes(found);
            let types = &field_path.column.statistics().types;
            if field_path.is_plain() != among_plain_fields || types.iter().copied().all(fits) {
                return None;
            }
            let is_mismatch = |(_, cell): &(u32, JsonSlice)| !cell.data_type().is_none_or(fits);
            let (row, cell) = field_path.column.cells.iter().find(is_mismatch)?;
            let row = field_path.owner_of(row);
            let form = if declared == Type::Datetime { " (2025-03-01T10:30:00Z)" } else { "" };
            let declared = format!("{declared}{form}");
            let cause = explain!(
                "wrong-type",
                "record {record}, field {field}: expected {declared}, found {value}. \
                 Correct the value, or its type in _catalog.json.",
                declared,
                record = row + 1,
                field = quote(field),
                value = example(cell)
            );
            let is_in_file = field_path.is_plain() && table.layout != Layout::Columns;
            let offset = if is_in_file { offset_in(&table.text.whole, cell.0) } else { 0 };
            Some(Mismatch { cause, row, offset })
        })
    }
}
