//! Keeps the names and values that a caller may not see out of the lists and errors of [`Data`].

use super::access::{Denial, HandlerQueries, Requester, Rule, Viewer};
use super::errors::{MissingScope, PublicError};
use super::files::file::File;
use super::files::store::file_names_in;
use super::json::problem::Problem;
use super::lookup::Data;
use super::tables::source::Source;
use crate::Result;
use crate::text::explanation::{Explanation, explain};
use serde_json::Value;
use std::path::Path;

impl Data {
    /// Fails if the caller lacks a scope that this table needs. The table need not exist yet.
    pub(crate) fn require_scopes_for(&self, name: &str) -> Result<(), MissingScope> {
        match self.denial_for(name) {
            Some(Denial::Scopes(missing)) => Err(missing),
            _ => Ok(()),
        }
    }

    pub(super) fn denial(
        &self,
        file: &str,
        part: Option<&Source>,
        requester: Requester,
    ) -> Option<Denial> {
        self.rules.denial(&self.store.borrow(), &self.viewer, file, part, requester)
    }

    pub(super) fn denial_for(&self, name: &str) -> Option<Denial> {
        if matches!(self.find(name), Ok(Some(_))) {
            return None;
        }
        let denials =
            file_names_in(name).filter_map(|file| self.denial(file, None, Requester::Client));
        denials.min_by_key(|denial| matches!(denial, Denial::Hidden))
    }

    pub(super) fn shows(&self, source: &Source) -> bool {
        self.denial(&source.document.name, Some(source), Requester::Client).is_none()
    }

    /// Says whether the viewer may see everything in a file.
    pub(super) fn shows_file(&self, name: &str, file: &File) -> bool {
        self.denial(name, file.source().as_ref(), Requester::Client).is_none()
    }

    /// Says whether some table, present or future, is kept from the viewer.
    pub(super) fn is_restricted(&self) -> bool {
        let Viewer::Caller(held) = &self.viewer else { return self.viewer == Viewer::Anonymous };
        self.rules.closes_unnamed_tables(&self.store.borrow())
            || self.rules.rules.iter().any(|(_, rule)| match rule {
                Rule::NeedsScope(scope) => !held.contains(scope),
                _ => true,
            })
    }

    pub(super) fn about_closed_tables(&self) -> Option<Explanation> {
        let is_closed =
            !self.rules.is_allow_list && self.rules.has_unmatched_rule(&self.store.borrow());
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

    /// Replaces the error of a broken file by a general one, unless the caller may see the whole
    /// file. The real error may quote any part of it.
    pub(super) fn with_redacted_problem(&self, mut source: Source) -> Source {
        if source.stale.is_some() && !self.shows(&Source { inner: None, ..source.clone() }) {
            let cause =
                explain!("private-file-broken", "the file is broken. The server's log says where.");
            source.stale = Some(Problem::new(&source.document.path, cause));
        }
        source
    }

    /// Runs a handler's `work` on a table. An error may quote the table, and a handler passes its
    /// errors on to the caller. So if the caller may not see the table, only the log gets the error.
    pub(super) fn redacting_errors<T>(
        &self,
        table: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        work().map_err(|error| {
            // A closed table's error only says that it is closed, and why.
            let is_closed = self.about_closed_tables().is_some()
                && !self.rules.names(table)
                && self.handler_source(table).is_err();
            if is_closed
                || !self.is_private(table)
                || error.is::<MissingScope>()
                || error.is::<PublicError>()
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
                "The server could not use a table that is private. The server's log has the cause, \
                 on a line with event=private-error."
            );
            if error.is::<Problem>() {
                return Problem::new(Path::new("data"), failure).into();
            }
            failure.into()
        })
    }

    /// Runs a `change` to a table, and names the table in its error.
    pub(super) fn report_change(
        &self,
        table: &str,
        change: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let outcome = self.redacting_errors(table, || match change() {
            Err(error) if !error.is::<MissingScope>() && !error.is::<PublicError>() => {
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
        outcome.map_err(|error| {
            if error.is::<MissingScope>() {
                return error;
            }
            explain!("nothing-changed", "{error} Nothing was changed.", error).into()
        })
    }

    /// Marks the start of an author's handler, whose queries may use the hidden tables. `sent` is
    /// what the client gave the handler.
    pub(crate) fn begin_handler(&self, sent: impl FnOnce() -> Value) {
        if self.rules.rules.iter().any(|(_, rule)| *rule == Rule::Hidden) {
            self.handler.replace(Some(HandlerQueries { sent: sent(), hidden_table: None }));
        }
    }

    /// Makes later queries run with the client's rights, so that the built-in tools never see a
    /// hidden table.
    pub(crate) fn for_client(&self) -> &Self {
        self.handler.take();
        self
    }

    /// A handler may pass a client's arguments on to a query. So a table that the client has named
    /// is looked up as the client would.
    pub(super) fn requester_of_query(&self, table: &str) -> Requester {
        let mut handler = self.handler.borrow_mut();
        let Some(handler) = handler.as_mut() else { return Requester::Client };
        if has_text(&handler.sent, &table.to_lowercase()) {
            if self.is_private(table) {
                let detail = format!(
                    "the client sent the text {table}, so the handler's query cannot use that table"
                );
                log::warn!("event=private-error detail={detail:?}");
            }
            return Requester::Client;
        }
        if self.is_private(table) && self.handler_source(table).is_ok() {
            handler.hidden_table = Some(table.to_owned());
        }
        Requester::Handler
    }

    /// Runs a query. If it has used a hidden table, only the log gets its error.
    pub(crate) fn query_redacting_errors<T>(&self, query: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = query();
        let hidden_table = self.handler.borrow_mut().as_mut().and_then(|it| it.hidden_table.take());
        match hidden_table {
            Some(table) => self.redacting_errors(&table, || outcome),
            None => outcome,
        }
    }

    fn is_private(&self, table: &str) -> bool {
        self.viewer == Viewer::Anonymous || self.denial_for(table).is_some()
    }
}

/// Says whether a value has this text at any depth, in any letter case.
fn has_text(value: &Value, lower_case: &str) -> bool {
    match value {
        Value::String(text) => text.trim().to_lowercase() == lower_case,
        Value::Array(items) => items.iter().any(|item| has_text(item, lower_case)),
        Value::Object(members) => members.values().any(|member| has_text(member, lower_case)),
        _ => false,
    }
}
