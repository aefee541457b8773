//! Applies the changes that `update` was given to the text of one record.

use super::compare::MemberIndex;
use super::merge::Merge;
use super::whole_table::{check_reads_back, round_trip};
use crate::Result;
use crate::data::json::cell::{Cell, JsonKind};
use crate::data::json::into_struct::fields_of;
use crate::text::quoting::quote;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// `record` is the record as `get` reads it, and `changes` is the handler's `T` as JSON.
pub fn patched<T: Serialize + DeserializeOwned>(record: Cell, changes: Cell) -> Result<String> {
    // A struct shows which fields it names, at every depth, by reading the record.
    if let Some(Ok(before)) = fields_of::<T>().map(|_| round_trip::<T>(record)) {
        let text = Merge::record(record, Cell(&before), changes, &round_trip::<T>)?;
        check_reads_back::<T>(&text, changes)?;
        return Ok(text.into_owned());
    }
    // Anything else, such as `json!`, names just the fields that it holds.
    let before = named_part(record, changes)?;
    Ok(Merge::record(record, Cell(&before), changes, &round_trip::<Value>)?.into_owned())
}

/// The part of `file` that `changes` has a value for.
fn named_part(file: Cell, changes: Cell) -> Result<String> {
    if (file.kind(), changes.kind()) != (JsonKind::Object, JsonKind::Object) {
        refuse_to_drop_keys(file, changes)?;
        // The handler has seen long numbers rounded, so a rounded number is no change.
        return round_trip::<Value>(file);
    }
    let (in_file, in_changes) = (MemberIndex::of(file), MemberIndex::of(changes));
    let mut members = Vec::new();
    for (key, value) in changes.quoted_members() {
        if let Some(old) = in_file.counterpart(&key.plain(), &in_changes) {
            members.push(format!("{}:{}", key.0, named_part(old, value)?));
        }
    }
    Ok(format!("{{{}}}", members.join(",")))
}

/// A list is replaced whole. If no new item has a key that the old ones have, then the handler may
/// never have seen that key.
fn refuse_to_drop_keys(file: Cell, changes: Cell) -> Result<()> {
    let [old_keys, new_keys] = [file, changes].map(keys_within);
    match old_keys.difference(&new_keys).next() {
        Some(key) if !new_keys.is_empty() => Err(format!(
            "the items of a list have the field {}, and the new items do not. Give them that \
             field, or pass a struct that names the list, which keeps the other fields",
            quote(key)
        )
        .into()),
        _ => Ok(()),
    }
}

fn keys_within(value: Cell) -> std::collections::BTreeSet<String> {
    let mut keys = std::collections::BTreeSet::new();
    for item in value.items() {
        keys.extend(keys_within(item));
    }
    for (key, member) in value.members() {
        keys.insert(key.into_owned());
        keys.extend(keys_within(member));
    }
    keys
}
