//! `load` and `save`: a whole table, as a list of the handler's structs.

use super::compare::fingerprint;
use super::lists::{Lists, Place};
use super::merge::{MAX_COMPARED_ITEMS, too_long};
use super::open_table::{Edit, OpenTable};
use super::round_trip::{is_value, round_trip};
use super::spacing::refill;
use crate::Result;
use crate::data::json::into_struct::{fields_of, is_same_name, read_in_any_case};
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::data::lookup::{Data, Loaded};
use crate::data::tables::document::Document;
use crate::data::tables::layout::Layout;
use crate::data::tables::source::Source;
use crate::data::tables::table::Table;
use crate::text::explanation::explain;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::rc::Rc;

impl Data {
    /// Reads every record of a table into a struct of yours.
    ///
    /// Keys match fields in any letter case and with or without underscores, so `inStock` fills
    /// `in_stock`. Make a field an `Option` if some records lack it. The error for a record that
    /// does not fit names the record and the field.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// #[derive(serde::Deserialize)]
    /// struct Product {
    ///     name: String,
    ///     in_stock: bool,
    /// }
    ///
    /// server.tool("sold_out", "Name the products that are out of stock", |data, _| {
    ///     let products: Vec<Product> = data.load("products")?;
    ///     let names: Vec<_> = products.into_iter().filter(|p| !p.in_stock).map(|p| p.name).collect();
    ///     Ok(names.join(", "))
    /// });
    /// ```
    pub fn load<T: DeserializeOwned>(&self, table: &str) -> Result<Vec<T>> {
        self.redacting_errors(table, || {
            let source = self.read_source(table)?;
            let found = table_for::<T>(&source)?;
            if found.layout == Layout::Single
                && let Some(list) = source.emptied_list()
            {
                let fix = format!("for its empty list, load {}", list.name);
                log::warn!("event=one-record detail={:?}", format!("{table} is one object: {fix}"));
            }
            let mut records = Vec::with_capacity(found.count);
            for (row, record) in found.records().cells.iter() {
                records.push(read_record(&found, row, record)?);
            }
            self.remember_loaded(table, &source, &found);
            Ok(records)
        })
    }

    /// Replaces all the records of a table that exists. To change one record, prefer
    /// [`insert`](Self::insert), [`update`](Self::update) and [`remove`](Self::remove).
    ///
    /// Use it to sort a table, or to change many records in one step. A record that is unchanged
    /// keeps its text, and untouched numbers keep their digits.
    ///
    /// To edit records with `save`, your struct must name every field, or be a `Value`. Otherwise
    /// nothing says whether a changed record is the old one or a new one, and so whose the other
    /// fields are. `save` then writes nothing, and its error shows the `update` call to write.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// #[derive(serde::Deserialize, serde::Serialize)]
    /// struct Product {
    ///     id: i64,
    ///     name: String,
    /// }
    ///
    /// server.tool("tidy", "Sort the products by name", |data, _| {
    ///     let mut products: Vec<Product> = data.load("products")?;
    ///     products.sort_by(|a, b| a.name.cmp(&b.name));
    ///     data.save("products", &products)
    /// });
    /// ```
    pub fn save<T: Serialize + DeserializeOwned>(&self, table: &str, records: &[T]) -> Result<()> {
        let edit = |open: &OpenTable| {
            self.refuse_if_changed_since_load(open)?;
            new_text(open, table, records)
        };
        self.report_change(table, || self.change_table(table, table_for::<T>, edit))?;
        // A second save in this call starts from what the first one wrote.
        let source = self.handler_source(table)?;
        self.remember_loaded(table, &source, &table_for::<T>(&source)?);
        Ok(())
    }

    fn remember_loaded(&self, name: &str, source: &Source, table: &Rc<Table>) {
        let mut loaded = self.loaded.borrow_mut();
        loaded.retain(|other| other.table.name != table.name && other.name != name);
        let file = source.document.name.clone();
        loaded.push(Loaded { name: name.to_owned(), file, table: table.clone() });
    }

    /// Fails if this call has changed the table since it loaded it. Saving the loaded records would
    /// undo that change.
    fn refuse_if_changed_since_load(&self, open: &OpenTable) -> Result<()> {
        let document = &open.source.document;
        for Loaded { name, file, table } in self.loaded.borrow().iter() {
            let is_same_place = |now: &Rc<Table>| now.text.overlaps(&open.table.text);
            let now = if *file == document.name { table_named(document, name) } else { None };
            if (now.as_ref().is_some_and(is_same_place) || table.name == open.table.name)
                && table.value().0 != open.table.value().0
                && now.is_none_or(|now| now.value().0 != table.value().0)
            {
                return Err(explain!(
                    "changed-since-load",
                    "this call has changed it since it was loaded. Load it again"
                )
                .into());
            }
        }
        Ok(())
    }
}

/// Reads one record, and names it in the error if it does not fit the struct.
pub fn read_record<T: DeserializeOwned>(table: &Table, row: u32, record: JsonSlice) -> Result<T> {
    let read = match table.layout {
        Layout::Objects | Layout::Single => read_in_any_case(record),
        _ => read_in_any_case(JsonSlice(&table.as_object(row, record))),
    };
    read.map_err(|error| mismatch_error(table, row, error.into()))
}

fn mismatch_error(table: &Table, row: u32, error: crate::Error) -> crate::Error {
    let number = row + 1;
    let name = &table.name;
    explain!(
        "record-does-not-fit",
        "Record {number} of {name}: {error}. Correct the record or the struct.",
        number,
        name,
        error
    )
    .into()
}

/// Checks that the next `load` of a written record would give what the handler saved.
fn check_reads_back<T: Serialize + DeserializeOwned>(
    written: &str,
    wanted: JsonSlice,
) -> Result<()> {
    let read = round_trip::<T>(JsonSlice(written))?;
    if read != wanted.0 && fingerprint(JsonSlice(&read)) != fingerprint(wanted) {
        return Err(explain!(
            "would-not-read-back",
            "the records would not read back as they are. Check the struct's serde attributes"
        )
        .into());
    }
    Ok(())
}

/// `{"version":1,"data":[]}` can be one record, or a table whose last record was removed. It is the
/// table when it does not fit the struct `T`, or when `T` names none of its keys.
fn table_for<T: DeserializeOwned>(source: &Source) -> Result<Rc<Table>> {
    let table = source.table()?;
    if let Some(list) = source.emptied_list() {
        let is_named = |field: &&str| table.value().members().any(|(k, _)| is_same_name(&k, field));
        let names_a_key = fields_of::<T>().is_none_or(|fields| fields.iter().any(is_named));
        if !names_a_key || read_in_any_case::<T>(table.value()).is_err() {
            return Ok(list);
        }
    }
    Ok(table.clone())
}

fn table_named(document: &Document, name: &str) -> Option<Rc<Table>> {
    match crate::data::columns::field_path::after_word(name, &document.name)? {
        Some(path) => document.table_at(path),
        None => document.own_table().cloned(),
    }
}

fn new_text<T: Serialize + DeserializeOwned>(
    open: &OpenTable,
    name: &str,
    records: &[T],
) -> Result<Edit> {
    let table = &open.table;
    match table.layout {
        Layout::Objects => {}
        Layout::Single if records.len() == 1 => {}
        Layout::Single => return Err(open.one_object_only()),
        Layout::Keyed { .. } => {
            return Err(explain!(
                "keyed-needs-ids",
                "its records are keyed by id. Use data.insert, data.update and data.remove"
            )
            .into());
        }
        Layout::Lists(_) | Layout::Columns => {
            return Err(explain!(
                "rows-cannot-be-saved",
                "its records are rows of values. Make them objects"
            )
            .into());
        }
    }
    if table.count.max(records.len()) > MAX_COMPARED_ITEMS {
        return Err(too_long());
    }
    let old: Vec<_> = table.layout.records(table.value()).collect();
    let mut before = String::from("[");
    for (row, record) in (0..).zip(&old) {
        let seen = round_trip::<T>(*record).map_err(|error| mismatch_error(table, row, error))?;
        before.extend([&seen, ","]);
    }
    let before = before + "]";
    let after = serde_json::to_string(records)?;
    let [before, after] = [&before, &after].map(|list| JsonSlice(list).items().collect::<Vec<_>>());
    if after.iter().any(|record| record.kind() != JsonKind::Object) {
        return Err(explain!(
            "records-not-objects",
            "each record must be a struct, or a JSON object"
        )
        .into());
    }

    let place = Place::Table { name, round_trip: &round_trip::<T> };
    let texts = Lists { file: &old, before: &before, after: &after, place }.merge(open.indent())?;
    for (text, record) in texts.iter().zip(after.iter()) {
        // A record that is unchanged is still a slice of the file, and needs no check. Neither
        // does a `Value`, which has no serde attributes that could make it read back differently.
        if let Cow::Owned(text) = text
            && !is_value::<T>()
        {
            check_reads_back::<T>(text, *record)?;
        }
    }

    if open.source.document.is_lines {
        let mut text = open.byte_order_mark().to_owned();
        let ending = open.line_ending();
        for line in &texts {
            text.extend([line, ending]);
        }
        return Ok(open.replace(&open.text, text));
    }
    let value = match table.layout {
        Layout::Single => texts.concat(),
        _ if old.is_empty() => open.with_own_line_ends(refill(table.value(), &texts)),
        _ => refill(table.value(), &texts),
    };
    Ok(open.replace(open.container().0, value))
}
