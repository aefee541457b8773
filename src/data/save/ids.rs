//! Finds a record by its id, and chooses the id of a new record.

use crate::Result;
use crate::data::errors::PublicError;
use crate::data::json::file_text::range_in;
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::data::tables::document::Document;
use crate::data::tables::id::{is_id, own_id};
use crate::data::tables::layout::{Layout, keyed_records};
use crate::data::tables::table::Table;
use crate::text::explanation::explain;
use crate::text::quoting::clip;

/// One record, where it stands in its file.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// In a table that is keyed by id, the key in front of the record.
    pub key: Option<JsonSlice<'a>>,
    pub record: JsonSlice<'a>,
}

impl<'a> Entry<'a> {
    /// Gives the record's own id, or else its key.
    pub fn id(self) -> Option<JsonSlice<'a>> {
        own_id(self.record).or(self.key)
    }
}

pub fn entries_in<'a>(
    layout: &Layout,
    table: JsonSlice<'a>,
) -> Box<dyn Iterator<Item = Entry<'a>> + 'a> {
    if layout.is_keyed() {
        Box::new(keyed_records(table).map(|(key, record)| Entry { key: Some(key), record }))
    } else {
        Box::new(layout.records(table).map(|record| Entry { key: None, record }))
    }
}

/// Finds the one entry that has this id, and its position. `table` is the name to use in an error.
pub fn find<'a>(
    entries: impl Iterator<Item = Entry<'a>>,
    id: JsonSlice,
    table: &str,
) -> Result<(usize, Entry<'a>)> {
    let wanted = checked(id)?.plain();
    let has_it = |entry: &Entry| entry.id().is_some_and(|saved| is_id(saved, &wanted));
    let mut found = entries.enumerate().filter(|(_, entry)| has_it(entry));
    let id = clip(id.0, 80);
    let message = match (found.next(), found.next()) {
        (Some(only), None) => return Ok(only),
        (None, _) => {
            explain!("no-such-id", "No record has the id {id} in {table}. Check the id.", id, table)
        }
        _ => explain!(
            "id-repeated",
            "Several records have the id {id} in {table}. Give each an id of its own.",
            id,
            table
        ),
    };
    Err(PublicError(message).into())
}

pub fn refuse_if_taken<'a>(
    mut entries: impl Iterator<Item = Entry<'a>>,
    id: JsonSlice,
    table: &str,
) -> Result<()> {
    let wanted = checked(id)?.plain();
    let has_it = |entry: Entry| entry.id().into_iter().chain(entry.key).any(|c| is_id(c, &wanted));
    if entries.any(has_it) {
        let id = clip(id.0, 80);
        return Err(PublicError(explain!(
            "id-taken",
            "A record already has the id {id} in {table}. Choose another id, or leave it out to \
             get the next one.",
            id,
            table
        ))
        .into());
    }
    Ok(())
}

/// What `insert` needs to know about a table's ids to choose the next one.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    pub highest: i64,
    is_quoted: bool,
    has_other_ids: bool,
}

impl Numbering {
    pub fn of<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Self {
        let mut numbering = Self::default();
        for id in entries.filter_map(Entry::id) {
            match whole_number(id) {
                Some(number) => numbering.highest = numbering.highest.max(number),
                None => numbering.has_other_ids = true,
            }
            numbering.is_quoted = id.kind() == JsonKind::Text;
        }
        numbering
    }

    /// Gives one more than the highest id, as JSON. It is in quotes if the other records' ids are.
    pub fn next_id(self) -> Result<String> {
        if self.has_other_ids {
            return Err(explain!(
                "no-next-id",
                "its ids are not whole numbers, so there is no next one. Give the record an id"
            )
            .into());
        }
        let next = self.highest.checked_add(1).ok_or_else(|| {
            explain!("ids-run-out", "its ids have run out. Give the record an id")
        })?;
        Ok(if self.is_quoted { format!("\"{next}\"") } else { next.to_string() })
    }
}

pub fn whole_number(id: JsonSlice) -> Option<i64> {
    match id.text() {
        Some(text) => text.parse::<i64>().ok().filter(|number| number.to_string() == text),
        None => id.0.parse().ok().or_else(|| id.number()?.scaled(0)),
    }
}

fn checked(id: JsonSlice<'_>) -> Result<JsonSlice<'_>> {
    match id.kind() {
        JsonKind::Text | JsonKind::Number => Ok(id),
        _ => Err(explain!(
            "not-an-id",
            "an id is a number or a text, and {id} is neither",
            id = clip(id.0, 80)
        )
        .into()),
    }
}

/// Gives a table's key in the id file. One table may have several names, such as `db` and
/// `db.users`, so the key is made from the table's place in its file.
pub fn key_of(document: &Document, table: &Table) -> String {
    let text = document.text.as_str();
    let place = range_in(&table.text.whole, table.value().0);
    let mut key = document.name.to_lowercase();
    let mut outer = document.text.value();
    let holds_table = |value: JsonSlice| range_in(text, value.0).contains(&place.start);
    while range_in(text, outer.0) != place {
        let items = outer.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
        let mut steps = outer.members().chain(items);
        let Some((step, inner)) = steps.find(|(_, inner)| holds_table(*inner)) else { break };
        key = format!("{key}.{step}");
        outer = inner;
    }
    key
}
