//! [`Data`]: looks files and tables up by name. A name is never joined to a path.

use super::access::{Access, Asker, Barrier};
use super::file::{File, Origin};
use super::sample;
use super::source::Source;
use super::store::{Changes, Store, uri_of};
use super::table::Table;
use super::typed::read_in_any_case;
use crate::Result;
use crate::quoting::{list, quote};
use serde::de::DeserializeOwned;
use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::{fmt, mem};

/// The data files that the server has loaded. Every handler gets it as its first argument.
pub struct Data {
    /// In a cell, because a handler has `&Data`, and its `load` may find that the file has changed.
    pub(super) store: RefCell<Store>,
    pub(super) saves: Cell<usize>,
    pub(super) access: Access,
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
        // The handler may have written the file itself, a moment ago.
        let file = self.find_for(table, Asker::Handler).ok().flatten();
        self.store.borrow_mut().look_at(
            &file.map_or(table.to_owned(), |file| file.document.name.clone()).to_lowercase(),
        );
        let source = self.source_for(table, Asker::Handler)?;
        let key = source.document.name.to_lowercase();
        self.store.borrow_mut().files.entry(key).and_modify(File::note_loaded);
        records_of(source.table()?)
    }

    /// The names of the tables, for [`load`](Self::load).
    pub fn table_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for file in self.files() {
            let main_tables = &file.document.main_tables;
            let allowed = main_tables.iter().filter(|table| self.shows(&file.narrowed_to(table)));
            names.extend(allowed.map(|table| table.name.clone()));
            let others = self.tables_in(&file).into_iter().map(|table| table.name().to_owned());
            names.extend(others.filter(|name| main_tables.iter().all(|main| main.name != *name)));
        }
        names
    }

    pub(crate) fn new() -> Self {
        Self {
            store: RefCell::new(Store::new()),
            saves: Cell::new(0),
            access: Access::default(),
            announced: Vec::new(),
        }
    }

    pub(crate) fn open(&mut self, paths: Vec<PathBuf>) {
        self.store.get_mut().open(paths);
        self.announced = self.listing();
    }

    pub(crate) fn open_sample(&mut self) {
        sample::load_into(self.store.get_mut());
    }

    pub(crate) fn keep_in_memory(&mut self, name: &str, json: &str) {
        self.store.get_mut().keep_in_memory(
            Path::new(&format!("{name}.json")),
            json,
            Origin::Program,
        );
    }

    /// How many saves there have been.
    pub(crate) fn saves(&self) -> usize {
        self.saves.get()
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

    /// Whether a file or a table is among some changes, and the caller may know.
    pub(crate) fn is_changed(&self, name: &str, changes: &Changes) -> bool {
        let key = name.to_lowercase();
        let is_file = self.store.borrow().files.contains_key(&key);
        let in_changed_file = || splits(&key).any(|(file, _)| changes.files.contains(file));
        (changes.files.contains(&key) || !is_file && in_changed_file())
            && self.barrier_to(name).is_none()
    }

    pub(crate) fn look_now(&mut self) {
        self.store.get_mut().look(true);
    }

    pub(crate) fn look_if_cheap(&mut self) {
        self.store.get_mut().look_if_cheap();
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Source>> {
        self.find_for(name, Asker::Client)
    }

    /// As [`find`](Self::find), for callers to whom an unknown name is a mistake.
    pub(crate) fn source(&self, name: &str) -> Result<Source> {
        self.source_for(name, Asker::Client)
    }

    pub(super) fn source_for(&self, name: &str, asker: Asker) -> Result<Source> {
        self.find_for(name, asker)?.ok_or_else(|| {
            let fix = if asker == Asker::Handler {
                " For a new one, add a .json file that holds []."
            } else {
                ""
            };
            format!(
                "Unknown table {}. The tables are: {}.{fix}",
                quote(name),
                list(self.table_names())
            )
            .into()
        })
    }

    fn find_for(&self, name: &str, asker: Asker) -> Result<Option<Source>> {
        let store = self.store.borrow();
        let places =
            [(name, None)].into_iter().chain(splits(name).map(|(file, path)| (file, Some(path))));
        for (file_name, path) in places {
            let Some(file) = store.files.get(&file_name.to_lowercase()) else { continue };
            let found = Source::whole(file).and_then(|whole| match path {
                Some(path) => Some(whole.narrowed_to(&whole.document.table_at(path)?)),
                None => Some(whole),
            });
            // Before anything else, so that an error tells nothing of what is behind the barrier.
            match (self.access.barrier(file_name, found.as_ref(), asker), &file.watched) {
                (Some(Barrier::Hidden), _) => return Ok(None),
                (Some(Barrier::Scopes(missing)), _) => return Err(missing.into()),
                _ if found.is_some() => {
                    return Ok(found.map(|source| self.with_discreet_problem(source)));
                }
                (None, watched) if watched.good.is_none() => {
                    return Ok(watched.problem.clone().map_or(Ok(None), Err)?);
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Data").field("tables", &self.table_names()).finish()
    }
}

pub fn records_of<T: DeserializeOwned>(table: &Table) -> Result<Vec<T>> {
    let records = table.records().cells.iter().map(|(row, record)| {
        read_in_any_case(&serde_json::from_str(&table.as_object(row, record))?).map_err(|error| {
            let (number, name) = (row + 1, &table.name);
            format!("Record {number} of {name}: {error}. Correct the record or the struct.").into()
        })
    });
    records.collect()
}

/// Each way to cut `db.result.rows` into a file's name and a path. No file has a longer name.
pub fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    const MAX_FILE_NAME_BYTES: usize = 1024;
    let dots = name.match_indices('.').take_while(|(dot, _)| *dot <= MAX_FILE_NAME_BYTES);
    dots.map(|(dot, _)| (&name[..dot], &name[dot + 1..]))
}
