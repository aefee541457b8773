//! [`Data`]: looks files and tables up by name, for one caller and one call.

use super::access::{Asker, Barrier, Rules, Viewer};
use super::files::store::{Changes, Store};
use super::tables::source::Source;
use super::tables::table::Table;
use crate::Result;
use crate::text::quoting::{is_file_name, list, quote};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

/// The server's tables, as the caller of a handler may use them. Every handler gets it as its
/// first argument.
///
/// Read and change one record with [`get`](Self::get), [`insert`](Self::insert),
/// [`update`](Self::update) and [`remove`](Self::remove), or a whole table with
/// [`load`](Self::load) and [`save`](Self::save).
pub struct Data {
    /// A handler only has `&Data`. The `RefCell` lets it reload a changed file, and save one.
    pub(super) store: Rc<RefCell<Store>>,
    pub(super) rules: Rc<Rules>,
    pub(super) viewer: Viewer,
    /// The tables that this call has loaded, as they were then.
    pub(super) loaded: RefCell<Vec<Loaded>>,
    /// The names of the tables that this call has changed.
    pub(super) saved: RefCell<Vec<String>>,
}

pub struct Loaded {
    /// The name that the handler asked for.
    pub name: String,
    pub file: String,
    pub table: Rc<Table>,
}

/// A file, as a list of resources shows it.
#[derive(PartialEq)]
pub struct Listed {
    pub uri: String,
    pub title: String,
    pub description: String,
}

impl Data {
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

    pub(super) fn new(store: Rc<RefCell<Store>>, rules: Rc<Rules>, viewer: Viewer) -> Self {
        Self { store, rules, viewer, loaded: RefCell::default(), saved: RefCell::default() }
    }

    pub(crate) fn has_saved(&self) -> bool {
        !self.saved.borrow().is_empty()
    }

    /// How many times any file has changed. It looks at the files first.
    pub(crate) fn count_file_changes(&self) -> u64 {
        let mut store = self.store.borrow_mut();
        store.look_if_cheap();
        store.file_changes
    }

    /// Whether a file or a table is among some changes, and the caller may know of it.
    pub(crate) fn is_changed(&self, name: &str, changes: &Changes) -> bool {
        let key = name.to_lowercase();
        let is_file = self.store.borrow().files.contains_key(&key);
        let in_changed_file = || splits(&key).any(|(file, _)| changes.files.contains(file));
        (changes.files.contains(&key) || !is_file && in_changed_file())
            && self.barrier_to(name).is_none()
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Source>> {
        self.find_for(name, Asker::Client)
    }

    /// As [`find`](Self::find), but an unknown name is an error.
    pub(crate) fn source(&self, name: &str) -> Result<Source> {
        self.find(name)?.ok_or_else(|| self.unknown_table(name).into())
    }

    /// As [`source`](Self::source), for a handler, which may also use the hidden tables.
    pub(super) fn handler_source(&self, name: &str) -> Result<Source> {
        self.find_for(name, Asker::Handler)?.ok_or_else(|| {
            let fix = if self.rules.is_allow_list && !self.rules.names(name) {
                "Name it in public_tables, table_needs_scope or hide_table."
            } else if self.is_sample() {
                ""
            } else {
                "For a new table, use data.insert, or add a .json file that holds []."
            };
            format!("{} {fix}", self.unknown_table(name)).trim_end().into()
        })
    }

    /// Reloads the table's file first, since an editor or the handler may just have written it.
    pub(super) fn fresh_source(&self, name: &str) -> Result<Source> {
        let source = self.find_for(name, Asker::Handler).ok().flatten();
        let file = source.as_ref().map_or(name, |source| &source.document.name).to_lowercase();
        drop(source);
        self.store.borrow_mut().look_at(&file);
        self.handler_source(name)
    }

    /// Whether `insert` may create a file by this name. This is the only place where a name
    /// becomes part of a path. A name with a dot would be a table inside another file.
    pub(super) fn is_new_table(&self, name: &str) -> bool {
        if !is_file_name(name) || name.contains('.') || name.starts_with('_') {
            return false;
        }
        let key = name.to_lowercase();
        self.store.borrow_mut().look_at(&key);
        let is_allowed = match self.barrier(name, None, Asker::Handler) {
            Some(Barrier::Hidden) => self.rules.names(name),
            Some(Barrier::Scopes(_)) => false,
            None => true,
        };
        is_allowed && !self.store.borrow().files.contains_key(&key)
    }

    fn unknown_table(&self, name: &str) -> String {
        let (tables, place) = (list(self.table_names()), self.where_it_looked());
        let sheets =
            self.about_spreadsheets().map(|sentence| format!(" {sentence}")).unwrap_or_default();
        format!("Unknown table {}. The tables are: {tables}.{sheets}{place}", quote(name))
    }

    fn find_for(&self, name: &str, asker: Asker) -> Result<Option<Source>> {
        let store = self.store.borrow();
        let file_names = [name].into_iter().chain(splits(name).map(|(file, _)| file));
        for file_name in file_names {
            let Some(file) = store.files.get(&file_name.to_lowercase()) else { continue };
            let found = Source::whole(file).and_then(|whole| whole.named(name));
            // The rules come first, so that an error tells nothing of what they protect.
            match self.barrier(file_name, found.as_ref(), asker) {
                Some(Barrier::Hidden) => return Ok(None),
                Some(Barrier::Scopes(missing)) => return Err(missing.into()),
                None => {}
            }
            if let Some(source) = found {
                return Ok(Some(self.with_discreet_problem(source)));
            }
            if let (None, Some(problem)) = (&file.watched.good, &file.watched.problem) {
                return Err(problem.clone().into());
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

/// Each way to cut `db.result.rows` into a file's name and a path. No file has a longer name.
pub fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    const MAX_FILE_NAME_BYTES: usize = 1024;
    let dots = name.match_indices('.').take_while(|(dot, _)| *dot <= MAX_FILE_NAME_BYTES);
    dots.map(|(dot, _)| (&name[..dot], &name[dot + 1..]))
}
