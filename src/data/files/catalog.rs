//! Reads `_catalog.json`, which gives the tables titles, and declares the types of their fields.
//!
//! ```json
//! {"books": {"name": "Library", "description": "On loan", "fields": {"id": "integer"}}}
//! ```

use super::watched::Watched;
use crate::data::json::problem::Problem;
use crate::data::json::slice::Type;
use crate::data::json::syntax;
use crate::data::tables::declared_types::DeclaredTypes;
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

pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Catalog, Problem> {
    let text = syntax::decode(path, bytes)?;
    syntax::check(path, &text, &text)?;
    let entries: BTreeMap<String, CatalogEntry> = syntax::parse(path, &text, &text)?;
    Ok(entries.into_iter().rev().map(|(name, entry)| (name.to_lowercase(), entry)).collect())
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
