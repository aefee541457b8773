//! Reads `_catalog.json`, which gives the tables titles, and declares the types of their fields.
//!
//! ```json
//! {"books": {"name": "Library", "description": "On loan", "fields": {"id": "integer"}}}
//! ```

use super::watched::Watched;
use crate::data::json::file_text::offset_in;
use crate::data::json::problem::Problem;
use crate::data::json::slice::{JsonKind, JsonSlice, Type};
use crate::data::json::syntax;
use crate::data::tables::declared_types::DeclaredTypes;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::Path;

pub const FILE_NAME: &str = "_catalog.json";

/// The key is the name in lower case.
pub type Catalog = BTreeMap<String, CatalogEntry>;

const TYPES: &str = "integer, number, datetime, string, boolean, array, object, decimal-point, \
                     decimal-comma, date-day-first, date-month-first";

/// The part of the catalog that is wrong, and why.
type Mistake<'a> = (JsonSlice<'a>, Explanation);

#[derive(Default)]
pub struct CatalogEntry {
    pub name: Option<String>,
    pub description: Option<String>,
    fields: BTreeMap<String, Type>,
}

/// Every folder's catalog, in the order of the paths.
#[derive(Default)]
pub struct Catalogs(pub Vec<Watched<Catalog>>);

pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Catalog, Problem> {
    let text = syntax::decode(path, bytes)?;
    syntax::check(path, &text, &text)?;
    read_entries(JsonSlice(text.trim()))
        .map_err(|(part, cause)| Problem::new(path, cause).at(&text, offset_in(&text, part.0)))
}

fn read_entries(json: JsonSlice<'_>) -> Result<Catalog, Mistake<'_>> {
    require_object(json, r#"{"books": {"name": "Library"}}"#)?;
    let mut entries = BTreeMap::new();
    for (name, entry) in json.members() {
        entries.insert(name, read_entry(entry)?);
    }
    Ok(entries.into_iter().rev().map(|(name, entry)| (name.to_lowercase(), entry)).collect())
}

fn read_entry(json: JsonSlice<'_>) -> Result<CatalogEntry, Mistake<'_>> {
    require_object(json, r#"{"name": "Library", "fields": {"id": "integer"}}"#)?;
    let mut entry = CatalogEntry::default();
    for (key, value) in json.quoted_members() {
        match &*key.plain() {
            "name" => entry.name = read_text(value)?,
            "description" => entry.description = read_text(value)?,
            "fields" => entry.fields = read_fields(value)?,
            unknown => {
                let cause = explain!(
                    "catalog-unknown-key",
                    "an entry cannot have the key {key}. Its keys are name, description and fields.",
                    key = quote(unknown)
                );
                return Err((key, cause));
            }
        }
    }
    Ok(entry)
}

fn read_fields(json: JsonSlice<'_>) -> Result<BTreeMap<String, Type>, Mistake<'_>> {
    require_object(json, r#"{"id": "integer"}"#)?;
    let mut fields = BTreeMap::new();
    for (name, value) in json.members() {
        let Ok(declared) = serde_json::from_str(value.0) else {
            let cause = explain!(
                "catalog-unknown-type",
                "this is not a type. Write one of these in quotes: {types}.",
                types = TYPES
            );
            return Err((value, cause));
        };
        fields.insert(name.into_owned(), declared);
    }
    Ok(fields)
}

fn read_text(json: JsonSlice<'_>) -> Result<Option<String>, Mistake<'_>> {
    if json.kind() != JsonKind::Text && !json.is_null() {
        let cause = explain!("catalog-needs-text", "this must be a text. Put it in double quotes.");
        return Err((json, cause));
    }
    Ok(json.text().map(String::from))
}

fn require_object<'a>(json: JsonSlice<'a>, example: &str) -> Result<(), Mistake<'a>> {
    if json.kind() != JsonKind::Object {
        let cause =
            explain!("catalog-needs-object", "this must be an object, such as {example}.", example);
        return Err((json, cause));
    }
    Ok(())
}

impl Catalogs {
    /// Finds the entry for a file or for one of its tables.
    pub fn entry(&self, file: &Path, name: &str) -> Option<&CatalogEntry> {
        self.for_file(file).find_map(|catalog| catalog.get(&name.to_lowercase()))
    }

    /// Gives the declared types for one file. `key` is the file's name in lower case.
    pub fn declared_types(&self, file: &Path, key: &str) -> DeclaredTypes {
        let mut declared_types = BTreeMap::new();
        let inner = format!("{key}.");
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
