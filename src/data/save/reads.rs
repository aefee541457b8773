//! Remembers the tables that a call has read, so that it cannot save a decision that rests on data
//! which has changed since. Otherwise two processes could both see a book as free, and both lend it.

use crate::data::errors::PublicError;
use crate::data::tables::source::Source;
use crate::text::explanation::explain;
use std::rc::Rc;

/// One table, as a call first saw it.
pub struct Read {
    /// The name that the handler asked for.
    pub name: String,
    /// This is `None` if there was no table by that name.
    pub seen: Option<Source>,
    /// This is true once a change has been refused because of this read.
    pub is_outdated: bool,
}

#[derive(Default)]
pub struct Reads {
    pub tables: Vec<Read>,
    /// How many commits of several files the store had seen at the first read.
    pub commits_seen: Option<u64>,
}

impl Reads {
    /// Remembers a table as the call first read it. After a change has been refused, the next read
    /// replaces that one, so that the handler can start over.
    pub fn note(&mut self, name: &str, seen: Option<Source>) {
        self.tables.retain(|read| !(read.is_outdated && read.name == name));
        if self.tables.iter().all(|read| read.name != name) {
            self.tables.push(Read { name: name.to_owned(), seen, is_outdated: false });
        }
    }
}

impl Read {
    pub fn is_same_as(&self, now: Option<&Source>) -> bool {
        match (&self.seen, now) {
            (Some(seen), Some(now)) => {
                Rc::ptr_eq(&seen.document, &now.document)
                    || seen.text().as_str() == now.text().as_str()
            }
            (None, None) => true,
            _ => false,
        }
    }
}

pub fn changed_meanwhile(table: &str) -> crate::Error {
    PublicError(explain!(
        "changed-meanwhile",
        "Somebody else changed {table} after this call had read it. Try again.",
        table
    ))
    .into()
}
