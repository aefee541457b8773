//! What a name stands for: a whole file, or one table inside a file.

use super::catalog::Models;
use super::cell::Kind;
use super::census::example;
use super::document::Document;
use super::file::File;
use super::file_text::FileText;
use super::problem::Problem;
use super::store::uri_of;
use super::table::Table;
use crate::quoting::list;
use std::rc::Rc;

#[derive(Clone)]
pub struct Source {
    pub document: Rc<Document>,
    /// `None` for the whole file.
    pub inner: Option<Rc<Table>>,
    pub models: Rc<Models>,
    /// Why this is the last good version and not the file as it is now.
    pub stale: Option<Problem>,
    /// The file has changed, and waits its turn to be reloaded.
    pub is_behind: bool,
}

impl Source {
    /// `None` if the file has no good version.
    pub fn whole(file: &File) -> Option<Self> {
        Some(Self {
            document: file.watched.good.clone()?,
            inner: None,
            models: file.models.clone(),
            stale: file.watched.problem.clone(),
            is_behind: file.is_behind,
        })
    }

    pub fn narrowed_to(&self, table: &Rc<Table>) -> Self {
        Self { inner: Some(table.clone()), ..self.clone() }
    }

    pub fn name(&self) -> &str {
        self.inner.as_ref().map_or(&self.document.name, |table| &table.name)
    }

    pub fn text(&self) -> &Rc<FileText> {
        self.inner.as_ref().map_or(&self.document.text, |table| &table.text)
    }

    pub fn count(&self) -> usize {
        self.inner.as_ref().map_or_else(|| self.document.count(), |table| table.count)
    }

    /// The one table that the name stands for.
    pub fn table(&self) -> Result<&Rc<Table>, String> {
        self.inner.as_ref().or(self.document.own_table()).ok_or_else(|| {
            let (name, tables) = (self.name(), &self.document.listed_tables);
            let names = list(tables.iter().map(|table| &table.name));
            match tables.len() {
                0 => format!(
                    "{name} is not a table, because {}. Read it whole, as {}.",
                    self.flaw(),
                    uri_of(name)
                ),
                1 => format!("{name} is not a table, but it holds one. Ask {names}."),
                _ => format!("{name} holds several tables. Choose one of: {names}."),
            }
        })
    }

    fn flaw(&self) -> String {
        let mut items = (1..).zip(self.text().value().items());
        match items.find(|(_, item)| item.kind() != Kind::Object) {
            Some((number, item)) => {
                format!("item {number} is {}, and not an object", example(item))
            }
            None => "its JSON is not an object or an array of objects".to_owned(),
        }
    }
}
