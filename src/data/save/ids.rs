//! Finds a record by its id, and chooses the id of a new record.

use crate::Result;
use crate::data::json::cell::{Cell, JsonKind};
use crate::data::json::decimal::Decimal;
use crate::data::json::into_struct::is_same_name;
use crate::text::quoting::clip;
use std::fmt;

/// One record, where it stands in its file.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// In a table that is keyed by id, the key in front of the record.
    pub key: Option<Cell<'a>>,
    pub record: Cell<'a>,
}

/// An id that no record has, or that too many have. The message names nothing but the id, so a
/// caller may read it even when the table is hidden.
#[derive(Debug)]
pub struct IdError(String);

impl<'a> Entry<'a> {
    /// The record's own id, or else its key.
    pub fn id(self) -> Option<Cell<'a>> {
        own_id(self.record).or(self.key)
    }
}

/// The member `id`, which may also be spelled `Id`, `ID` or `_id`. A null is no id.
pub fn own_id(record: Cell<'_>) -> Option<Cell<'_>> {
    let spelled_otherwise = || Some(record.members().find(|(key, _)| is_same_name(key, "id"))?.1);
    record.member("id").or_else(spelled_otherwise).filter(|id| !id.is_null())
}

/// `7` and `"7"` find an id that is saved as `7`, `7.0` or `"7"`. But `"007"` is another id.
pub fn is_id(saved: Cell, wanted: &str) -> bool {
    if saved.kind() != JsonKind::Number || saved.0 == wanted {
        return !saved.is_null() && saved.plain() == wanted;
    }
    saved.number() == Decimal::parse(wanted)
        && wanted.parse::<i128>().is_ok_and(|number| number.to_string() == wanted)
}

/// The one entry that has this id, with its position.
pub fn find<'a>(entries: impl Iterator<Item = Entry<'a>>, id: Cell) -> Result<(usize, Entry<'a>)> {
    let wanted = checked(id)?.plain();
    let has_it = |entry: &Entry| entry.id().is_some_and(|saved| is_id(saved, &wanted));
    let mut found = entries.enumerate().filter(|(_, entry)| has_it(entry));
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(IdError::about("No record has", id, "Check the id.")),
        _ => Err(IdError::about("Several records have", id, "Give each record an id of its own.")),
    }
}

pub fn refuse_if_taken<'a>(mut entries: impl Iterator<Item = Entry<'a>>, id: Cell) -> Result<()> {
    let wanted = checked(id)?.plain();
    let has_it = |entry: Entry| entry.id().into_iter().chain(entry.key).any(|c| is_id(c, &wanted));
    if entries.any(has_it) {
        let fix = "Choose another id, or leave it out to get the next one.";
        return Err(IdError::about("A record already has", id, fix));
    }
    Ok(())
}

/// One more than the highest id, as JSON. It is in quotes if the other records' ids are.
pub fn next_id<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Result<String> {
    let (mut highest, mut is_quoted) = (0, false);
    for id in entries.filter_map(Entry::id) {
        let text = id.plain();
        let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text);
        let Some(number) = number.or(id.number().and_then(|number| number.scaled(0))) else {
            return Err(
                "its ids are not whole numbers, so there is no next one. Give the record an id"
                    .into(),
            );
        };
        (highest, is_quoted) = (highest.max(number), id.kind() == JsonKind::Text);
    }
    let next = highest.checked_add(1).ok_or("its ids have run out. Give the record an id")?;
    Ok(if is_quoted { format!("\"{next}\"") } else { next.to_string() })
}

fn checked(id: Cell<'_>) -> Result<Cell<'_>> {
    match id.kind() {
        JsonKind::Text | JsonKind::Number => Ok(id),
        _ => Err(format!("an id is a number or a text, and {} is neither", clip(id.0, 80)).into()),
    }
}

impl IdError {
    fn about(subject: &str, id: Cell, fix: &str) -> crate::Error {
        Self(format!("{subject} the id {}. {fix}", clip(id.0, 80))).into()
    }
}

impl fmt::Display for IdError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for IdError {}
