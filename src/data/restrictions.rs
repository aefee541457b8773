//! Applies the rules of `access` to the lists, errors and announcements of [`Data`].

use super::access::{Asker, Barrier, MissingScope};
use super::file::File;
use super::problem::Problem;
use super::source::Source;
use super::store::Store;
use super::tables::{Data, splits};

impl Data {
    /// With no scope, the table is hidden.
    pub(crate) fn restrict(&mut self, table: &str, scope: Option<&str>) {
        self.access.rules.push((table.to_owned(), scope.map(str::to_owned)));
    }

    pub(crate) fn needs_scopes(&self) -> bool {
        self.access.rules.iter().any(|(_, scope)| scope.is_some())
    }

    /// Until the next call, gives only what these scopes allow. `None` is the server itself.
    pub(crate) fn act_for(&mut self, scopes: Option<&[String]>) {
        self.access.caller_scopes = scopes.map(<[String]>::to_vec);
    }

    /// For a name that need not exist yet.
    pub(crate) fn require_scopes_for(&self, name: &str) -> Result<(), MissingScope> {
        match self.barrier_to(name) {
            Some(Barrier::Scopes(missing)) => Err(missing),
            _ => Ok(()),
        }
    }

    pub(crate) fn mistakes(&self) -> Vec<String> {
        let unknown =
            self.access.rules.iter().filter(|(table, _)| matches!(self.find(table), Ok(None)));
        unknown
            .map(|(table, _)| {
                format!(
                    "the table {table} is hidden or needs a scope, but there is none by that name"
                )
            })
            .collect()
    }

    pub(super) fn barrier_to(&self, name: &str) -> Option<Barrier> {
        if matches!(self.find(name), Ok(Some(_))) {
            return None;
        }
        let mut files = [name].into_iter().chain(splits(name).map(|(file, _)| file));
        files.find_map(|file| self.access.barrier(file, None, Asker::Client))
    }

    pub(super) fn shows(&self, source: &Source) -> bool {
        self.access.barrier(&source.document.name, Some(source), Asker::Client).is_none()
    }

    /// The files of which the caller may see everything.
    pub(super) fn shown_files<'a>(&self, store: &'a Store) -> impl Iterator<Item = &'a File> {
        let shown = store
            .files
            .iter()
            .filter(|(name, _)| self.access.barrier(name, None, Asker::Client).is_none());
        shown.map(|(_, file)| file)
    }

    /// A problem may quote any part of its file.
    pub(super) fn with_discreet_problem(&self, mut source: Source) -> Source {
        if source.stale.is_some()
            && self.access.barrier(&source.document.name, None, Asker::Client).is_some()
        {
            source.stale = Some(Problem::new(
                &source.document.path,
                "it is broken, as the server's log says.",
            ));
        }
        source
    }
}
