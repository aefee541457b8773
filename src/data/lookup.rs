//! [`Data`]: looks files and tables up by name, for one caller and one call.

use super::access::{Denial, HandlerQueries, Requester, Rules, Viewer};
use super::files::file::File;
use super::files::store::{Changes, Store, file_names_in};
use super::save::reads::{Read, Reads, changed_meanwhile};
use super::save::unwritten::Unwritten;
use super::tables::source::Source;
use super::tables::table::Table;
use crate::Result;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{is_file_name, list, quote};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

/// The server's tables, as the caller of a handler may use them. Every handler gets it as its
/// first argument.
///
/// Read and change one record with [`get`](Self::get), [`insert`](Self::insert),
/// [`update`](Self::update) and [`remove`](Self::remove), or a whole table with
/// [`load`](Self::load) and [`save`](Self::save). Ask questions with [`query`](Self::query),
/// [`aggregate`](Self::aggregate) and [`describe`](Self::describe).
///
/// A call sees its own changes at once. They are written together when its handler returns `Ok`.
/// After an error, a panic or a question, nothing is written.
//
// Each group of its methods is beside the code that does the work:
// - data/lookup.rs finds a table by its name, and data/listing.rs lists the tables.
// - data/privacy.rs keeps what the caller may not see out of lists and errors.
// - data/save/by_id.rs has `get`, `insert`, `update` and `remove`.
// - data/save/whole_table.rs has `load` and `save`.
// - data/save/change.rs has the steps of every change.
// - data/save/transaction.rs writes the changes when the call ends.
// - query/methods.rs has `query`, `aggregate` and `describe`.
pub struct Data {
    /// A handler only has `&Data`. The `RefCell` lets it reload a changed file, and save one.
    pub(super) store: Rc<RefCell<Store>>,
    pub(super) rules: Rc<Rules>,
    pub(super) viewer: Viewer,
    /// The tables that this call has read in any way, to notice when somebody else changes them.
    pub(super) reads: RefCell<Reads>,
    /// The changes that are written when this call's handler returns `Ok`.
    pub(super) unwritten: RefCell<Unwritten>,
    /// This is set while an author's handler runs, whose queries may use the hidden tables.
    pub(super) handler: RefCell<Option<HandlerQueries>>,
    /// The tables that this call has loaded, as they were then.
    pub(super) loaded: RefCell<Vec<Loaded>>,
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
    /// Gives the names of the tables, for [`load`](Self::load).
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
        Self {
            store,
            rules,
            viewer,
            reads: RefCell::default(),
            unwritten: RefCell::default(),
            handler: RefCell::default(),
            loaded: RefCell::default(),
        }
    }

    /// Says whether a file or a table is among some changes, and the caller may know of it.
    pub(crate) fn is_changed(&self, name: &str, changes: &Changes) -> bool {
        let key = name.to_lowercase();
        let is_file = self.store.borrow().files.contains_key(&key);
        let in_changed_file = || file_names_in(&key).any(|file| changes.files.contains(file));
        (changes.files.contains(&key) || !is_file && in_changed_file())
            && self.denial_for(name).is_none()
    }

    /// Says whether some changes include a table that this caller's handlers may use.
    pub(crate) fn is_changed_for_handlers(&self, changes: &Changes) -> bool {
        let is_usable = |name: &str| matches!(self.find_for(name, Requester::Handler), Ok(Some(_)));
        changes.files.iter().any(|file| {
            let found = self.store.borrow().find(file);
            let mut tables = found.iter().flat_map(|source| &source.document.listed_tables);
            self.is_changed(file, changes)
                || is_usable(file)
                || tables.any(|table| is_usable(&table.name))
        })
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Source>> {
        self.find_for(name, Requester::Client)
    }

    /// Finds a table for a query. An unknown name is an error.
    pub(crate) fn source(&self, name: &str) -> Result<Source> {
        // Another process may just have saved the file. A large one is reloaded between requests.
        let small_file = match self.store.borrow().files_for(name).next() {
            Some((name, file)) if !file.is_large() => Some(name.to_lowercase()),
            _ => None,
        };
        if let Some(key) = small_file {
            self.reload_file(&key);
        }
        self.note_read(name)?;
        self.find_for(name, self.requester_of_query(name))?
            .ok_or_else(|| self.unknown_table(name).into())
    }

    /// Finds a table like [`source`](Self::source), but for a handler, which may also use the
    /// hidden tables.
    pub(super) fn handler_source(&self, name: &str) -> Result<Source> {
        self.find_for(name, Requester::Handler)?.ok_or_else(|| {
            let fix = if self.rules.is_allow_list && !self.rules.names(name) {
                Some(explain!(
                    "name-it-in-a-rule",
                    "Name it in public_tables, table_needs_scope or hide_table."
                ))
            } else if self.is_sample() || self.about_closed_tables().is_some() {
                None
            } else {
                Some(explain!(
                    "for-a-new-table",
                    "For a new table, use data.insert, or add a .json file that holds []."
                ))
            };
            self.unknown_table(name).followed_by(fix).into()
        })
    }

    /// Finds a table for `get` or `load`, as its file is at this moment.
    pub(super) fn read_source(&self, name: &str) -> Result<Source> {
        self.reload_table(name);
        // A query's result can carry a warning that its data is stale. A plain record cannot, so
        // this fails instead.
        if let Some(problem) = &self.store.borrow().commits.problem {
            return Err(problem.clone().into());
        }
        self.note_read(name)?;
        self.handler_source(name)
    }

    /// Reloads the table's file, since an editor or another process may just have written it.
    pub(super) fn reload_table(&self, name: &str) {
        let found = self.store.borrow().find(name);
        self.reload_file(&found.map_or(name.to_lowercase(), |it| it.document.name.to_lowercase()));
    }

    /// Reloads one file, unless another process has committed since this call's first read. The
    /// call would then see some tables from before that commit and some from after it. A call that
    /// holds the lock always reloads.
    fn reload_file(&self, key: &str) {
        let mut store = self.store.borrow_mut();
        let has_read = self.reads.borrow().commits_seen.is_some();
        if !has_read || store.commits.locks.is_held() || store.commits.are_as_seen() {
            store.reload_file(key);
        }
    }

    fn note_read(&self, name: &str) -> Result<()> {
        let store = self.store.borrow();
        let mut reads = self.reads.borrow_mut();
        // Another process may have committed while a file was being reloaded. The call then fails
        // if a table that it has read has changed.
        let has_new_commit =
            *reads.commits_seen.get_or_insert(store.commits.count) != store.commits.count;
        let is_outdated = |read: &Read| !read.is_same_as(store.find(&read.name).as_ref());
        if has_new_commit
            && !store.commits.locks.is_held()
            && let Some(read) = reads.tables.iter().find(|read| is_outdated(read))
        {
            return Err(changed_meanwhile(self.shown_name(&read.name)));
        }
        reads.note(name, store.find(name));
        Ok(())
    }

    /// Says whether `insert` may create a file by this name. This is the only place where a name
    /// becomes part of a path. A name with a dot would be a table inside another file.
    pub(super) fn is_new_table(&self, name: &str) -> bool {
        if !is_file_name(name) || name.contains('.') || name.starts_with('_') {
            return false;
        }
        let key = name.to_lowercase();
        let is_there = |file: &File| file.unsaved.is_some() || file.watched.path.exists();
        if !self.store.borrow().files.get(&key).is_some_and(is_there) {
            self.reload_file(&key);
        }
        let is_allowed = match self.denial(name, None, Requester::Handler) {
            Some(Denial::Hidden) => self.rules.names(name),
            Some(Denial::Scopes(_)) => false,
            None => true,
        };
        is_allowed && !self.store.borrow().files.contains_key(&key)
    }

    /// Gives the reasons that the server knows for a table to be missing.
    pub(crate) fn why_missing(&self) -> Vec<Explanation> {
        self.about_spreadsheets().into_iter().chain(self.about_closed_tables()).collect()
    }

    fn unknown_table(&self, name: &str) -> Explanation {
        let unknown = explain!(
            "unknown-table",
            "Unknown table {name}. The tables are: {tables}.",
            name = quote(name),
            tables = list(self.table_names())
        );
        unknown.followed_by(self.why_missing().into_iter().chain(self.about_searched_folders()))
    }

    fn find_for(&self, name: &str, requester: Requester) -> Result<Option<Source>> {
        let store = self.store.borrow();
        for (file_name, file) in store.files_for(name) {
            let found = file.source().and_then(|whole| whole.named(name));
            // The access rules are checked first, so that an error reveals nothing about a
            // protected table.
            match self.denial(file_name, found.as_ref(), requester) {
                Some(Denial::Hidden) => return Ok(None),
                Some(Denial::Scopes(missing)) => return Err(missing.into()),
                None => {}
            }
            if let Some(source) = found {
                let mut source = self.with_redacted_problem(source);
                if source.stale.is_none() {
                    source.stale = store.commits.problem.clone();
                }
                return Ok(Some(source));
            }
            if file.watched.good.is_none()
                && let Some(problem) = &file.watched.problem
            {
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
