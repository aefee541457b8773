//! [`Data`]: looks files and tables up by name. A name is never joined to a path.

use super::cell::Cell;
use super::document::name_of;
use super::problem::Problem;
use super::source::Source;
use super::store::{Changes, File, Store, uri_of};
use super::{sample, typed};
use crate::Result;
use crate::quoting::{list, quote};
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::mem;
use std::path::PathBuf;

/// The data files that the server has loaded. Every handler gets it as its first argument.
pub struct Data {
    /// In a cell, because a handler has `&Data`, and its `load` may find that the file has changed.
    pub(super) store: RefCell<Store>,
    /// The list of files as of the last poll.
    announced: Vec<Listed>,
}

/// A file, as a list of resources shows it.
#[derive(PartialEq)]
pub struct Listed {
    pub uri: String,
    pub title: String,
    pub description: String,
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
        let source = self.source(table)?;
        let table = source.table()?;
        let load = |(row, record): (u32, Cell)| {
            let record = serde_json::from_str(&table.as_object(row, record))?;
            typed::read(&record).map_err(|error| {
                let (number, name) = (row + 1, &table.name);
                format!("Record {number} of {name}: {error}. Correct the record or the struct.")
                    .into()
            })
        };
        table.records().cells.iter().map(load).collect()
    }

    /// The names of the tables, for [`load`](Self::load).
    pub fn table_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for file in self.files() {
            let main_tables = &file.document.main_tables;
            names.extend(main_tables.iter().map(|table| table.name.clone()));
            let others = self.tables_in(&file).into_iter().map(|table| table.name().to_owned());
            names.extend(others.filter(|name| main_tables.iter().all(|main| main.name != *name)));
        }
        names
    }

    pub(crate) fn new() -> Self {
        Self { store: RefCell::new(Store::new()), announced: Vec::new() }
    }

    pub(crate) fn open(&mut self, paths: Vec<PathBuf>) {
        match paths.is_empty() {
            true => sample::load_into(self.store.get_mut()),
            false => self.store.get_mut().open(paths),
        }
        self.announced = self.listing();
    }

    /// Looks at the files if it is time to, and gives what has changed since the last call.
    pub(crate) fn poll(&mut self) -> Changes {
        let store = self.store.get_mut();
        store.look_if_due();
        for name in &store.changes.files {
            log::info!("event=changed uri={}", uri_of(name));
        }
        let mut changes = mem::take(&mut store.changes);
        if changes.catalog || !changes.files.is_empty() {
            let listing = self.listing();
            changes.list = mem::replace(&mut self.announced, listing) != self.announced;
        }
        changes
    }

    /// Whether a file, or the file of a table, is among some changes.
    pub(crate) fn is_changed(&self, name: &str, changes: &Changes) -> bool {
        let key = name.to_lowercase();
        let is_file = self.store.borrow().files.contains_key(&key);
        changes.files.contains(&key)
            || !is_file && splits(&key).any(|(file, _)| changes.files.contains(file))
    }

    pub(crate) fn look_now(&mut self) {
        self.store.get_mut().look(true);
    }

    pub(crate) fn look_if_cheap(&mut self) {
        self.store.get_mut().look_if_cheap();
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Source>> {
        let store = self.store.borrow();
        let whole = |file: &File| match Source::whole(file) {
            Some(source) => Ok(Some(source)),
            None => file.watched.problem.clone().map_or(Ok(None), Err),
        };
        if let Some(file) = store.files.get(&name.to_lowercase()) {
            return Ok(whole(file)?);
        }
        for (file_name, path) in splits(name) {
            let Some(file) = store.files.get(&file_name.to_lowercase()) else { continue };
            let table = whole(file)?.and_then(|f| Some(f.narrowed_to(&f.document.table_at(path)?)));
            if table.is_some() {
                return Ok(table);
            }
        }
        Ok(None)
    }

    /// As [`find`](Self::find), for callers to whom an unknown name is a mistake.
    pub(crate) fn source(&self, name: &str) -> Result<Source> {
        self.find(name)?.ok_or_else(|| {
            format!("Unknown table {}. The tables are: {}.", quote(name), list(self.table_names()))
                .into()
        })
    }

    /// Each file that has a version to serve.
    pub(crate) fn files(&self) -> Vec<Source> {
        self.store.borrow().files.values().filter_map(Source::whole).collect()
    }

    /// The tables of a file that are worth listing, but for any whose name another file has.
    pub(crate) fn tables_in(&self, file: &Source) -> Vec<Source> {
        let (store, document) = (self.store.borrow(), &file.document);
        let is_main = |name: &String| document.main_tables.iter().any(|main| main.name == *name);
        let tables = document.listed_tables.iter().filter(|table| {
            let is_taken =
                table.name != document.name && store.files.contains_key(&table.name.to_lowercase());
            !is_taken || is_main(&table.name)
        });
        tables.map(|table| file.narrowed_to(table)).collect()
    }

    pub(crate) fn listing(&self) -> Vec<Listed> {
        let store = self.store.borrow();
        let listed = store.files.values().map(|file| {
            let name = name_of(&file.watched.path);
            let entry = store.catalogs.entry(&file.watched.path, &name);
            let description = entry.and_then(|entry| entry.description.clone());
            Listed {
                uri: uri_of(&name),
                title: entry.and_then(|entry| entry.name.clone()).unwrap_or(name),
                description: description.unwrap_or_else(|| self.default_description(file)),
            }
        });
        listed.collect()
    }

    pub(crate) fn description(&self, source: &Source) -> Option<String> {
        let store = self.store.borrow();
        store.catalogs.entry(&source.document.path, source.name())?.description.clone()
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        self.store.borrow().problems()
    }

    fn default_description(&self, file: &File) -> String {
        let file_name = file.watched.path.file_name().unwrap_or_default().to_string_lossy();
        match &Source::whole(file).map_or(Vec::new(), |file| self.tables_in(&file))[..] {
            tables @ [_, _, ..] => {
                let uris = list(tables.iter().map(|table| uri_of(table.name())));
                format!("The file {file_name}, with the tables {uris}")
            }
            _ => format!("The file {file_name}"),
        }
    }
}

/// Each way to cut `db.result.rows` into a file's name and a path. No file has a longer name.
fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    const MAX_FILE_NAME_BYTES: usize = 1024;
    let dots = name.match_indices('.').take_while(|(dot, _)| *dot <= MAX_FILE_NAME_BYTES);
    dots.map(|(dot, _)| (&name[..dot], &name[dot + 1..]))
}
