//! `get`, `insert`, `update` and `remove`: one record at a time, found by its id.
//!
//! A change replaces only that record's stretch of the file's text, so nothing else can change.

use super::ids::{self, Entry, entries_in};
use super::open_table::{Edit, OpenTable};
use super::patch::patched;
use super::spacing::{self, colon_of, refill, replaced, written_like};
use super::whole_table::read_record;
use crate::Result;
use crate::data::json::file_text::range_in;
use crate::data::json::into_struct::is_same_name;
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::data::lookup::Data;
use crate::data::tables::id::{is_id, is_id_key, own_id};
use crate::data::tables::layout::Layout;
use crate::data::tables::source::Source;
use crate::data::tables::table::{KEY_FIELD, Table};
use crate::text::explanation::explain;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::rc::Rc;

impl Data {
    /// Reads the record with this id into a struct of yours. Keys match as in [`load`](Self::load).
    ///
    /// The id is a number or a text. It is the record's `id` field, or its key in a table that is
    /// keyed by id. It is an error if no record has the id, or if several do.
    ///
    /// ```
    /// use mcp_aula::json;
    ///
    /// # let mut server = mcp_aula::Server::new("Library");
    /// #[derive(serde::Deserialize)]
    /// struct Loan {
    ///     book: String,
    /// }
    ///
    /// server.tool("lend_briefly", "Show the four operations", |data, _| {
    ///     let id = data.insert("loans", &json!({ "book": "Niebla", "returned": false }))?;
    ///     let loan: Loan = data.get("loans", &id)?;
    ///     data.update("loans", &id, &json!({ "returned": true }))?;
    ///     data.remove("loans", &id)?;
    ///     Ok(loan.book)
    /// });
    /// ```
    pub fn get<T: DeserializeOwned>(&self, table: &str, id: impl Serialize) -> Result<T> {
        let id = serde_json::to_string(&id)?;
        self.redacting_errors(table, || {
            let found = table_with_ids(&self.read_source(table)?)?;
            let entries = entries_in(&found.layout, found.value());
            let (row, entry) = ids::find(entries, JsonSlice(&id), self.shown_name(table))?;
            read_record(&found, row as u32, entry.record)
        })
    }

    /// Adds a record at the end of a table, and gives its id. A record with no id, or with `None`
    /// for it, gets one more than the highest that the table has ever had. An id that the table
    /// already has is an error.
    ///
    /// If there is no such table, this creates its file in the first data folder.
    pub fn insert(&self, table: &str, record: &impl Serialize) -> Result<Value> {
        let record = object_from(record)?;
        let mut id = String::new();
        self.report_change(table, || {
            if self.lock_for_new_table(table)? {
                id = self.create_table(table, |numbering| {
                    let id = own_id(JsonSlice(&record))
                        .map_or(numbering.next_id(), |id| Ok(id.0.into()))?;
                    ids::refuse_if_taken(std::iter::empty(), JsonSlice(&id), table)?;
                    let record = written_like(
                        JsonSlice::NULL,
                        JsonSlice(&with_id(JsonSlice(&record), &id)),
                        "  ",
                    );
                    Ok((id, format!("[\n  {record}\n]\n")))
                })?;
                return Ok(());
            }
            self.change_table(table, table_with_ids, |open| {
                id = id_for(open, JsonSlice(&record))?;
                let new_id = ids::whole_number(JsonSlice(&id));
                Ok(Edit { new_id, ..addition(open, JsonSlice(&record), JsonSlice(&id))? })
            })
        })?;
        Ok(serde_json::from_str(&id)?)
    }

    /// Changes the fields that `changes` names in the record with this id, and no others.
    ///
    /// `changes` is a `json!` object or a struct. An object inside it also changes only the fields
    /// that it names. `update` never removes a key, so to empty a field, set it to null.
    pub fn update<T: Serialize + DeserializeOwned>(
        &self,
        table: &str,
        id: impl Serialize,
        changes: &T,
    ) -> Result<()> {
        let id = serde_json::to_string(&id)?;
        let changes = object_from(changes)?;
        let edit = |open: &OpenTable| {
            let (row, entry) = ids::find(open.entries(), JsonSlice(&id), &open.shown_name)?;
            let new = match entry.key {
                Some(key) if open.table.keys().is_some() => {
                    patched_under_key::<T>(entry.record, key, JsonSlice(&changes))?
                }
                _ => patched::<T>(entry.record, JsonSlice(&changes))?,
            };
            let new_id = Entry { record: JsonSlice(&new), ..entry }.id().unwrap_or(JsonSlice::NULL);
            if !is_id(new_id, &JsonSlice(&id).plain()) {
                if entry.key.is_some() {
                    return Err(key_is_fixed());
                }
                let others = open.entries().enumerate().filter(|(other, _)| *other != row);
                ids::refuse_if_taken(others.map(|(_, entry)| entry), new_id, &open.shown_name)?;
            }
            Ok(open.replace(entry.record.0, new))
        };
        self.report_change(table, || self.change_table(table, table_with_ids, edit))
    }

    /// Removes the record with this id.
    pub fn remove(&self, table: &str, id: impl Serialize) -> Result<()> {
        let id = serde_json::to_string(&id)?;
        let edit = |open: &OpenTable| {
            let (_, entry) = ids::find(open.entries(), JsonSlice(&id), &open.shown_name)?;
            removal(open, entry)
        };
        self.report_change(table, || self.change_table(table, table_with_ids, edit))
    }
}

fn key_is_fixed() -> crate::Error {
    explain!("key-is-fixed", "update cannot change the id of a record that is keyed by it. Use data.insert and data.remove").into()
}

/// Chooses the table in which ids are looked up. For a file that is one object with no id, that is
/// its empty list or its keyed records, if it has those.
fn table_with_ids(source: &Source) -> Result<Rc<Table>> {
    let table = source.table()?;
    if matches!(table.layout, Layout::Lists(_) | Layout::Columns) {
        return Err(explain!(
            "rows-have-no-ids",
            "its records are rows of values, which have no ids. Make them objects"
        )
        .into());
    }
    if table.layout == Layout::Single
        && own_id(table.value()).is_none()
        && let Some(inner) = source.emptied_list().or(source.document.table_at("*"))
    {
        return Ok(inner);
    }
    Ok(table.clone())
}

fn object_from(value: &impl Serialize) -> Result<String> {
    let json = JsonSlice(serde_json::to_string(value)?.trim()).compact();
    if JsonSlice(&json).kind() != JsonKind::Object {
        return Err(explain!(
            "record-not-object",
            "A record must be a struct or a JSON object. Nothing was changed."
        )
        .into());
    }
    Ok(json)
}

/// Chooses the id of a new record, and gives it as JSON.
fn id_for(open: &OpenTable, record: JsonSlice) -> Result<String> {
    let key = given_key(open, record);
    for given in own_id(record).into_iter().chain(key) {
        ids::refuse_if_taken(open.entries(), given, &open.shown_name)?;
    }
    match own_id(record).or(key) {
        Some(given) => Ok(given.0.to_owned()),
        None => open.numbering.next_id(),
    }
}

/// Finds the key that a handler gave for a new record of a keyed table. `get` calls that field
/// `_key`, and a struct may call it `key`.
fn given_key<'a>(open: &OpenTable, record: JsonSlice<'a>) -> Option<JsonSlice<'a>> {
    if !open.table.layout.is_keyed() {
        return None;
    }
    let model = open.entries().next().map_or(JsonSlice::NULL, |entry| entry.record);
    let is_key = |name: &str| is_same_name(name, KEY_FIELD) && model.member(name).is_none();
    let key = record.members().find(|(name, value)| is_key(name) && !value.is_null());
    key.map(|(_, value)| value)
}

/// Gives the record's text with this id in it. A record that had no id gets it as its first member.
fn with_id(record: JsonSlice, id: &str) -> String {
    if own_id(record).is_some() {
        return record.0.to_owned();
    }
    match record.members().find(|(name, _)| is_id_key(name)) {
        Some((_, null)) => replaced(record.0, null.0, id),
        None => with_first_member(record, &format!("\"id\":{id}")),
    }
}

fn with_first_member(object: JsonSlice, member: &str) -> String {
    let comma = if object.members().next().is_some() { "," } else { "" };
    format!("{{{member}{comma}{}", &object.0[1..])
}

/// Gives the record without the members for which `is_unwanted` holds.
fn without(record: JsonSlice, is_unwanted: impl Fn(&str, JsonSlice) -> bool) -> String {
    let members = record.members().zip(spacing::entries(record));
    let kept = members.filter(|((name, value), _)| !is_unwanted(name, *value));
    refill(record, &kept.map(|(_, text)| text).collect::<Vec<_>>())
}

/// Applies changes to a record of a keyed table. They may include its `_key`, as a struct from
/// `get` does, but that is not written into the record.
fn patched_under_key<T: Serialize + DeserializeOwned>(
    record: JsonSlice,
    key: JsonSlice,
    changes: JsonSlice,
) -> Result<String> {
    let member = format!("\"{KEY_FIELD}\":{}", key.0);
    let new = patched::<T>(JsonSlice(&with_first_member(record, &member)), changes)?;
    if JsonSlice(&new).member(KEY_FIELD).is_none_or(|now| now.plain() != key.plain()) {
        return Err(key_is_fixed());
    }
    let members: Vec<_> = spacing::entries(JsonSlice(&new)).skip(1).collect();
    Ok(refill(record, &members))
}

/// Builds the edit that adds a record after the last one.
fn addition(open: &OpenTable, record: JsonSlice, id: JsonSlice) -> Result<Edit> {
    let model = open.entries().last().map_or(JsonSlice::NULL, |entry| entry.record);
    if open.source.document.is_lines {
        let line = written_like(model, JsonSlice(&with_id(record, id.0)), "");
        let text = open.text.as_str();
        let ending = open.line_ending();
        let is_at_line_start = text == open.byte_order_mark() || text.ends_with(['\n', '\r']);
        let added = [if is_at_line_start { "" } else { ending }, &line, ending].concat();
        return Ok(open.replace(&text[text.len()..], added));
    }
    let container = open.container();
    let entry = match open.table.layout {
        Layout::Objects => written_like(model, JsonSlice(&with_id(record, id.0)), open.indent()),
        Layout::Keyed { .. } => {
            let key = given_key(open, record);
            let is_key = |value: JsonSlice| key.is_some_and(|key| std::ptr::eq(key.0, value.0));
            let mut record =
                without(record, |name, value| is_key(value) || is_id_key(name) && value.is_null());
            if own_id(model).is_some() {
                record = with_id(JsonSlice(&record), id.0);
            }
            let record = written_like(model, JsonSlice(&record), "");
            format!("{}{}{record}", json!(key.unwrap_or(id).plain()), colon_of(container))
        }
        _ => return Err(open.one_object_only()),
    };
    // The new entry is separated from the last one as the second is from the first.
    let mut entries = spacing::entries(container);
    let Some(first) = entries.next() else {
        return Ok(open.replace(container.0, open.with_own_line_ends(refill(container, &[entry]))));
    };
    let first_place = range_in(container.0, first);
    let second = entries.next();
    let separator = match second {
        Some(second) => {
            container.0[first_place.end..range_in(container.0, second).start].to_owned()
        }
        None => format!(",{}", &container.0[1..first_place.start]),
    };
    let last = entries.last().or(second).unwrap_or(first);
    Ok(open.replace(&last[last.len()..], separator + &entry))
}

/// Builds the edit that removes one record, and the comma or the line break that goes with it.
fn removal(open: &OpenTable, entry: Entry) -> Result<Edit> {
    let text = &open.text;
    let start = range_in(text, entry.key.unwrap_or(entry.record).0).start;
    let before = &text[..start];
    let after = &text[range_in(text, entry.record.0).end..];
    let (kept_before, kept_after) = if open.source.document.is_lines {
        let after = after.trim_start_matches([' ', '\t']);
        let after = after.strip_prefix('\r').unwrap_or(after);
        (before.trim_end_matches([' ', '\t']), after.strip_prefix('\n').unwrap_or(after))
    } else if open.table.layout == Layout::Single {
        return Err(open.one_object_only());
    } else if let Some(later_entries) = after.trim_start().strip_prefix(',') {
        (before, later_entries.trim_start())
    } else if let Some(earlier_entries) = before.trim_end().strip_suffix(',') {
        (earlier_entries.trim_end(), after)
    } else {
        (before.trim_end(), after.trim_start())
    };
    Ok(open.replace(&text[kept_before.len()..text.len() - kept_after.len()], String::new()))
}
