//! One data file as the server holds it.

use super::catalog::Catalogs;
use super::watched::Watched;
use crate::data::tables::declared_types::DeclaredTypes;
use crate::data::tables::document::Document;
use crate::data::tables::source::Source;
use std::rc::Rc;

/// A smaller file is reloaded as soon as it changes. A larger one may have to wait.
const LARGE_FILE_BYTES: u64 = 256 << 10;

pub struct File {
    pub watched: Watched<Rc<Document>>,
    pub declared_types: Rc<DeclaredTypes>,
    pub origin: Origin,
    /// This is true when the file has changed on the disk and has not been reloaded yet.
    pub is_behind: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Disk,
    Program,
    Sample,
}

impl File {
    /// `key` is the file's name in lower case.
    pub fn new(
        watched: Watched<Rc<Document>>,
        catalogs: &Catalogs,
        key: &str,
        origin: Origin,
    ) -> Self {
        let declared_types = Rc::new(catalogs.declared_types(&watched.path, key));
        Self { watched, declared_types, origin, is_behind: false }
    }

    /// Gives `None` if the file has never loaded successfully.
    pub fn source(&self) -> Option<Source> {
        Some(Source {
            document: self.watched.good.clone()?,
            inner: None,
            declared_types: self.declared_types.clone(),
            stale: self.watched.problem.clone(),
            is_behind: self.is_behind,
        })
    }

    pub fn accept_saved(&mut self, document: Rc<Document>, hash: u64) {
        self.watched.accept(Ok(document));
        self.watched.note_written(hash);
        self.is_behind = false;
    }

    /// Reloads the file if it has changed, and says whether it had.
    pub fn refresh(&mut self) -> bool {
        self.is_behind = false;
        self.origin == Origin::Disk
            && self.watched.refresh(|path, bytes| {
                Document::parse(path, bytes, &self.declared_types)
                    .inspect(|document| document.index())
            })
    }

    pub fn is_large(&self) -> bool {
        self.watched.size() >= LARGE_FILE_BYTES
    }

    /// Applies a changed catalog. If the declared types are different, the file is loaded again to
    /// check them.
    pub fn apply(&mut self, catalogs: &Catalogs, key: &str) {
        let declared_types = catalogs.declared_types(&self.watched.path, key);
        if declared_types != *self.declared_types {
            self.declared_types = Rc::new(declared_types);
            self.watched.invalidate();
        }
    }
}
