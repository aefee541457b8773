//! What a name stands for: a whole file, or one table inside a file.

use super::declared_types::DeclaredTypes;
use super::document::{Document, uri_of};
use super::id::has_id;
use super::layout::Layout;
use super::table::Table;
use crate::data::columns::field_path::after_word;
use crate::data::columns::statistics::example;
use crate::data::json::file_text::FileText;
use crate::data::json::problem::Problem;
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::list;
use std::rc::Rc;

#[derive(Clone)]
pub struct Source {
    pub document: Rc<Document>,
    /// The table inside the file. It is `None` if the name stands for the whole file.
    pub inner: Option<Rc<Table>>,
    pub declared_types: Rc<DeclaredTypes>,
    /// If the file is broken, this says why. The source then has the last version that loaded.
    pub stale: Option<Problem>,
    /// This is true when the file has changed on the disk and has not been reloaded yet.
    pub is_behind: bool,
}

impl Source {
    pub fn narrowed_to(&self, table: &Rc<Table>) -> Self {
        Self { inner: Some(table.clone()), ..self.clone() }
    }

    /// Gives this whole file if `name` is the file's name, or else the table by that name inside
    /// it.
    pub fn named(self, name: &str) -> Option<Self> {
        match after_word(name, &self.document.name)? {
            Some(path) => Some(self.narrowed_to(&self.document.table_at(path)?)),
            None => Some(self),
        }
    }

    /// Finds the empty list in a file such as `{"version":1,"data":[]}`. That file is read as one
    /// record, but it may be a table whose last record was removed.
    pub fn emptied_list(&self) -> Option<Rc<Table>> {
        let record = self.table().ok().filter(|table| table.layout == Layout::Single)?.value();
        let is_empty_list =
            |value: JsonSlice| value.kind() == JsonKind::List && value.items().next().is_none();
        let mut lists = record.members().filter(|(_, value)| is_empty_list(*value));
        match (lists.next(), lists.next()) {
            (Some((key, _)), None) if !has_id(record) => self.document.table_at(&key),
            _ => None,
        }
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

    /// Gives the one table that the name stands for, or an error if there is none or several.
    pub fn table(&self) -> Result<&Rc<Table>, Explanation> {
        self.inner.as_ref().or(self.document.own_table()).ok_or_else(|| self.why_not_a_table())
    }

    /// A file such as `{"k1":{…},"k2":{…}}` is one record, and also has a table of its members. An
    /// id is looked up in that table.
    pub fn with_ids(&self) -> Self {
        let is_one_record = self
            .table()
            .is_ok_and(|table| table.layout == Layout::Single && !has_id(table.value()));
        if is_one_record && let Some(table) = self.document.table_at("*") {
            return self.narrowed_to(&table);
        }
        self.clone()
    }

    fn why_not_a_table(&self) -> Explanation {
        let name = self.name();
        let uri = uri_of(self.name());
        let listed = &self.document.listed_tables;
        let tables = list(listed.iter().map(|table| &table.name));
        let mut items = (1_usize..).zip(self.text().value().items());
        match (listed.len(), items.find(|(_, item)| item.kind() != JsonKind::Object)) {
            (0, Some((number, item))) => explain!(
                "item-not-object",
                "{name} is not a table, because item {number} is {item}, and not an object. Read it whole, as {uri}.",
                name,
                number,
                item = example(item),
                uri,
            ),
            (0, None) => explain!(
                "not-a-table",
                "{name} is not a table, because its JSON is not an object or an array of objects. Read it whole, as {uri}.",
                name,
                uri,
            ),
            (1, _) => explain!(
                "holds-one-table",
                "{name} is not a table, but it holds one. Use the table {tables}.",
                name,
                tables
            ),
            _ => explain!(
                "holds-several-tables",
                "{name} holds several tables. Choose one of: {tables}.",
                name,
                tables
            ),
        }
    }
}
