//! The loaded files and their tables. Nothing here knows of MCP messages.
//!
//! This file looks things up. `reload` keeps them fresh, and `document` turns bytes into tables.

mod catalog;
mod cell;
mod column;
mod decimal;
mod document;
mod passage;
mod problem;
mod reload;
mod sample;
mod scan;
mod syntax;
mod table;
mod typed;
mod watched;

pub use cell::{Cell, Kind, Type};
pub use column::Column;
pub use decimal::Decimal;
pub use problem::Problem;
pub use reload::Changes;
pub use sample::write_sample;
pub use table::Table;

use crate::Result;
use crate::encoding::percent_encode;
use crate::wording::{list, quote};
use catalog::Catalogs;
use document::{Document, name_of};
use passage::Passage;
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Instant;
use watched::Watched;

/// The data files that the server has loaded. Every handler gets it as its first argument.
pub struct Data {
    paths: Vec<PathBuf>,
    /// By name in lower case.
    files: BTreeMap<String, Watched<Document>>,
    catalogs: Catalogs,
    path_problems: Vec<Problem>,
    skipped: BTreeSet<PathBuf>,
    changes: Changes,
    synced_at: Instant,
}

/// A file, as a list of resources shows it.
#[derive(PartialEq)]
pub struct Listed {
    pub uri: String,
    pub title: String,
    pub description: String,
}

/// A whole file, or one of the several tables in a file.
pub struct Source<'a> {
    pub name: &'a str,
    pub path: &'a Path,
    pub passage: &'a Passage,
    pub tables: &'a [Table],
    /// Why this is the last good version and not the file as it is now.
    pub stale: Option<&'a Problem>,
}

pub fn uri_of(name: &str) -> String {
    format!("mcp://{}", percent_encode(name))
}

impl Data {
    /// Reads every record of a table into a struct of yours.
    ///
    /// Keys match fields in any letter case and with or without underscores, so `inStock` fills
    /// `in_stock`. Make a field an `Option` if some records lack it. The error for a record that
    /// does not fit names the record and the field.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// #[derive(serde::Deserialize)]
    /// struct Product {
    ///     name: String,
    ///     in_stock: bool,
    /// }
    ///
    /// server.tool("sold_out", "Name the products that are out of stock", |data, _| {
    ///     let products: Vec<Product> = data.load("products")?;
    ///     let names: Vec<_> = products.into_iter().filter(|p| !p.in_stock).map(|p| p.name).collect();
    ///     Ok(names.join(", "))
    /// });
    /// ```
    pub fn load<T: DeserializeOwned>(&self, table: &str) -> Result<Vec<T>> {
        let table = self.source(table)?.table()?;
        let records = table.records().values().map(|(row, record)| {
            typed::read(record).map_err(|error| {
                let (number, name) = (row + 1, &table.name);
                format!("Record {number} of {name}: {error}. Correct the record or the struct.")
                    .into()
            })
        });
        records.collect()
    }

    /// The names that [`load`](Self::load) accepts.
    pub fn table_names(&self) -> Vec<String> {
        self.sources().map(|table| table.name.to_owned()).collect()
    }

    pub(crate) fn empty() -> Self {
        Self {
            paths: Vec::new(),
            files: BTreeMap::new(),
            catalogs: Catalogs::default(),
            path_problems: Vec::new(),
            skipped: BTreeSet::new(),
            changes: Changes::default(),
            synced_at: Instant::now(),
        }
    }

    /// Looks a name up in memory. It is never joined to a path, so it cannot leave the folder.
    pub(crate) fn find(&self, name: &str) -> Result<Option<Source<'_>>, Problem> {
        let key = name.to_lowercase();
        if let Some(Watched { path, good, problem, .. }) = self.files.get(&key) {
            let Some(Document { name, passage, tables }) = good else {
                return problem.clone().map_or(Ok(None), Err);
            };
            return Ok(Some(Source { name, path, passage, tables, stale: problem.as_ref() }));
        }
        let spellings = self.sources().filter(|table| table.name.to_lowercase() == key);
        if let Some(table) = spellings.min_by_key(|table| table.name != name) {
            return Ok(Some(table));
        }
        // `db.posts` may well be in a `db.json` that has never loaded.
        let mut outer_files =
            key.match_indices('.').filter_map(|(dot, _)| self.files.get(&key[..dot]));
        let unloaded = outer_files.find(|file| file.good.is_none());
        unloaded.and_then(|file| file.problem.clone()).map_or(Ok(None), Err)
    }

    /// As [`find`](Self::find), for callers to whom an unknown name is a mistake.
    pub(crate) fn source(&self, name: &str) -> Result<Source<'_>> {
        self.find(name)?.ok_or_else(|| {
            format!("Unknown table {}. The tables are: {}.", quote(name), list(self.table_names()))
                .into()
        })
    }

    pub(crate) fn listing(&self) -> Vec<Listed> {
        let listed = self.files.values().map(|file| {
            let name = name_of(&file.path);
            let entry = self.catalogs.entry(&file.path, &name);
            let description = entry.and_then(|entry| entry.description.clone());
            Listed {
                uri: uri_of(&name),
                title: entry.and_then(|entry| entry.name.clone()).unwrap_or(name),
                description: description.unwrap_or_else(|| default_description(file)),
            }
        });
        listed.collect()
    }

    pub(crate) fn description(&self, source: &Source) -> Option<&str> {
        self.catalogs.entry(source.path, source.name)?.description.as_deref()
    }

    /// The name of each file that has a version to serve.
    pub(crate) fn loaded_names(&self) -> impl Iterator<Item = String> {
        self.files.values().filter(|file| file.good.is_some()).map(|file| name_of(&file.path))
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        let in_catalogs = self.catalogs.0.iter().flat_map(|catalog| &catalog.problem);
        let in_files = self.files.values().flat_map(|file| &file.problem);
        self.path_problems.iter().chain(in_catalogs).chain(in_files).cloned().collect()
    }

    /// Every table, each by itself.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        self.files.values().flat_map(|Watched { path, good, problem, .. }| {
            good.iter().flat_map(|document| &document.tables).map(|table| {
                let (Table { name, passage, .. }, tables) = (table, slice::from_ref(table));
                Source { name, path, passage, tables, stale: problem.as_ref() }
            })
        })
    }
}

impl<'a> Source<'a> {
    /// The one table that the name stands for.
    pub fn table(&self) -> Result<&'a Table, String> {
        let name = self.name;
        match self.tables {
            [only] => Ok(only),
            [] => Err(format!(
                "{name} is not a table, because its JSON is not an object or an array of objects. \
                 Read it whole, as {}.",
                uri_of(name)
            )),
            several => Err(format!(
                "{name} holds several tables. Choose one of: {}.",
                list(several.iter().map(|table| &table.name))
            )),
        }
    }
}

fn default_description(file: &Watched<Document>) -> String {
    let file_name = file.path.file_name().unwrap_or_default().to_string_lossy();
    match file.good.as_ref().map(|document| &document.tables[..]) {
        Some(tables @ [_, _, ..]) => {
            let uris = list(tables.iter().map(|table| uri_of(&table.name)));
            format!("The file {file_name}, with the tables {uris}")
        }
        _ => format!("The file {file_name}"),
    }
}
