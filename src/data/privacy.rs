//! Keeps the names and values that a caller may not see out of the lists and errors of [`Data`].

use super::access::{Asker, Barrier, Rule, Viewer};
use super::errors::{Harmless, MissingScope};
use super::files::file::File;
use super::files::store::file_names_in;
use super::json::problem::Problem;
use super::lookup::Data;
use super::tables::source::Source;
use crate::Result;
use crate::text::explanation::{Explanation, explain};
use std::path::Path;

impl Data {
    /// The name need not exist yet.
    pub(crate) fn require_scopes_for(&self, name: &str) -> Result<(), MissingScope> {
        match self.barrier_to(name) {
            Some(Barrier::Scopes(missing)) => Err(missing),
            _ => Ok(()),
        }
    }

    pub(super) fn barrier(
        &self,
        file: &str,
        part: Option<&Source>,
        asker: Asker,
    ) -> Option<Barrier> {
        self.rules.barrier(&self.store.borrow(), &self.viewer, file, part, asker)
    }

    pub(super) fn barrier_to(&self, name: &str) -> Option<Barrier> {
        if matches!(self.find(name), Ok(Some(_))) {
            return None;
        }
        let barriers =
            file_names_in(name).filter_map(|file| self.barrier(file, None, Asker::Client));
        barriers.min_by_key(|barrier| matches!(barrier, Barrier::Hidden))
    }

    pub(super) fn shows(&self, source: &Source) -> bool {
        self.barrier(&source.document.name, Some(source), Asker::Client).is_none()
    }

    /// Whether the viewer may see everything in a file.
    pub(super) fn shows_file(&self, name: &str, file: &File) -> bool {
        self.barrier(name, file.source().as_ref(), Asker::Client).is_none()
    }

    /// Whether some table, present or future, is kept from the viewer.
    pub(super) fn is_restricted(&self) -> bool {
        let Viewer::Caller(held) = &self.viewer else { return self.viewer == Viewer::Stranger };
        self.rules.closes_unnamed_tables(&self.store.borrow())
            || self.rules.rules.iter().any(|(_, rule)| match rule {
                Rule::NeedsScope(scope) => !held.contains(scope),
                _ => true,
            })
    }

    pub(super) fn about_closed_tables(&self) -> Option<Explanation> {
        let is_closed =
            !self.rules.is_allow_list && self.rules.has_stray_rule(&self.store.borrow());
        let reason = explain!(
            "tables-closed",
            "An access rule names a table that does not exist, so every table that no rule \
                      names is closed. The server's log says which rule to correct."
        );
        is_closed.then_some(reason)
    }

    /// Gives the name by which an error may call a table.
    pub(super) fn shown_name<'a>(&self, table: &'a str) -> &'a str {
        if self.is_private(table) { "a private table" } else { table }
    }

    /// A problem may quote any part of its file.
    pub(super) fn with_discreet_problem(&self, mut source: Source) -> Source {
        if source.stale.is_some() && !self.shows(&Source { inner: None, ..source.clone() }) {
            let cause =
                explain!("private-file-broken", "the file is broken. The server's log says where.");
            source.stale = Some(Problem::new(&source.document.path, cause));
        }
        source
    }

    /// Runs a handler's `work` on a table. An error may quote the table, and a handler passes its
    /// errors on to the caller. So if the caller may not see the table, only the log gets the error.
    pub(super) fn discreetly<T>(&self, table: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| {
            // A closed table's error only says that it is closed, and why.
            let is_closed = self.about_closed_tables().is_some()
                && !self.rules.names(table)
                && self.handler_source(table).is_err();
            if is_closed
                || !self.is_private(table)
                || error.is::<MissingScope>()
                || error.is::<Harmless>()
            {
                return error;
            }
            if log::log_enabled!(log::Level::Warn) {
                log::warn!("event=private-error detail={:?}", error.to_string());
            } else {
                // A test with `Client::in_memory` has no log.
                eprintln!("warning: {:?}", error.to_string());
            }
            let failure = explain!(
                "private-failure",
                "The server could not use a table that is private. Its log says why."
            );
            if error.is::<Problem>() {
                return Problem::new(Path::new("data"), failure).into();
            }
            failure.into()
        })
    }

    /// Runs a `change` to a table. If it fails, the error also says what this call has saved.
    pub(super) fn report_change(
        &self,
        table: &str,
        change: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let outcome = self.discreetly(table, || match change() {
            Err(error) if !error.is::<MissingScope>() && !error.is::<Harmless>() => {
                let point = if error.to_string().ends_with('.') { "" } else { "." };
                Err(explain!(
                    "cannot-save",
                    "Cannot save {table}: {error}{point}",
                    table,
                    error,
                    point
                )
                .into())
            }
            other => other,
        });
        let mut saved = self.saved.borrow_mut();
        match outcome {
            Ok(()) => {
                let name = self.shown_name(table);
                if !saved.iter().any(|other| other == name) {
                    saved.push(name.to_owned());
                }
                Ok(())
            }
            Err(error) if saved.is_empty() && error.is::<MissingScope>() => Err(error),
            Err(error) if saved.is_empty() => {
                Err(explain!("nothing-changed", "{error} Nothing was changed.", error).into())
            }
            Err(error) => {
                let names = saved.join(", ");
                Err(explain!(
                    "earlier-changes-saved",
                    "{error} This call's earlier changes to {names} were saved.",
                    error,
                    names
                )
                .into())
            }
        }
    }

    fn is_private(&self, table: &str) -> bool {
        self.viewer == Viewer::Stranger || self.barrier_to(table).is_some()
    }
}
