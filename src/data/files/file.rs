//! One data file as the server holds it.

use super::catalog::Catalogs;
use super::watched::Watched;
use crate::data::disk::hash::hash_of;
use crate::data::tables::declared_types::DeclaredTypes;
use crate::data::tables::document::Document;
use crate::data::tables::source::Source;
use std::path::PathBuf;
use std::rc::Rc;

/// A smaller file is reloaded as soon as it changes. A larger one may have to wait.
const LARGE_FILE_BYTES: u64 = 256 << 10;

pub struct File {
    pub watched: Watched<Rc<Document>>,
    pub declared_types: Rc<DeclaredTypes>,
    pub origin: Origin,
    /// This is true when the file has changed on the disk and has not been reloaded yet.
    pub is_behind: bool,
    /// The file with the changes of the call that is running. Only that call can see them.
    pub unsaved: Option<Unsaved>,
}

pub struct Unsaved {
    pub document: Rc<Document>,
    pub byte_order_mark: &'static str,
    /// The original lines, if the file is JSON Lines. For any other file, `document` has the text.
    pub lines: Option<String>,
    /// The file's path after following links. A table in memory has none.
    pub real_path: Option<PathBuf>,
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
        Self { watched, declared_types, origin, is_behind: false, unsaved: None }
    }

    /// Gives `None` if the file has never loaded successfully.
    pub fn source(&self) -> Option<Source> {
        let unsaved = self.unsaved.as_ref().map(|unsaved| &unsaved.document);
        Some(Source {
            document: unsaved.or(self.watched.good.as_ref())?.clone(),
            inner: None,
            declared_types: self.declared_types.clone(),
            stale: self.watched.problem.clone(),
            is_behind: self.is_behind,
        })
    }

    /// Makes the unsaved text the file's current version. The caller has just written it, so it
    /// need not be read again.
    pub fn accept_unsaved(&mut self) {
        let Some(unsaved) = self.unsaved.take() else { return };
        self.watched.note_written(hash_of(&unsaved.pieces().map(str::as_bytes)));
        self.watched.accept(Ok(unsaved.document));
        self.is_behind = false;
    }

    /// Reloads the file if it has changed, and says whether it had.
    pub fn refresh(&mut self) -> bool {
        self.is_behind = false;
        self.origin == Origin::Disk
            && self.unsaved.is_none()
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

impl Unsaved {
    /// Gives the whole text of the file, in two pieces.
    pub fn pieces(&self) -> [&str; 2] {
        [self.byte_order_mark, self.lines.as_deref().unwrap_or(self.document.text.as_str())]
    }
}
