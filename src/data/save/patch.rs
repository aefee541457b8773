//! Applies the changes that `update` was given to the text of one record.

use super::compare::MemberIndex;
use super::merge::merge;
use super::round_trip::{RoundTrip, round_trip};
use super::unseen::RecordVersions;
use crate::Result;
use crate::data::json::into_struct::fields_of;
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::text::explanation::explain;
use crate::text::quoting::quote;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Gives the record's text with the changes applied. `file` is the record as `get` reads it, and
/// `changes` is the handler's `T` as JSON.
pub fn patched<T: Serialize + DeserializeOwned>(
    file: JsonSlice,
    changes: JsonSlice,
) -> Result<String> {
    // Reading the record into the struct and writing it back shows which fields the struct names,
    // at every depth.
    if fields_of::<T>().is_some()
        && let Ok(seen) = round_trip::<T>(file)
    {
        let before = named_part(JsonSlice(&seen), changes, &|value, _| Ok(value.0.to_owned()))?;
        let text = patch(file, JsonSlice(&seen), JsonSlice(&before), changes, &round_trip::<T>)?;
        if let Err(error) = round_trip::<T>(JsonSlice(&text)) {
            return Err(explain!(
                "old-keys-do-not-fit",
                "update never removes a key, and with the old keys the record no longer fits your \
                 struct: {error}. Set that field to null first, with json!",
                error
            )
            .into());
        }
        return Ok(text);
    }
    // Any other type, such as a `json!` value, has no fixed fields. So we compare the changes with
    // the whole of each old value.
    let before = named_part(file, changes, &|value, new| {
        refuse_to_drop_keys(value, new)?;
        round_trip::<Value>(value)
    })?;
    patch(file, file, JsonSlice(&before), changes, &|record| Ok(record.0.to_owned()))
}

fn patch(
    file: JsonSlice,
    seen: JsonSlice,
    before: JsonSlice,
    after: JsonSlice,
    round_trip: RoundTrip,
) -> Result<String> {
    Ok(merge(RecordVersions { file, seen, round_trip }, file, before, after)?.into_owned())
}

/// Gives the part of `old` that `changes` has a value for. The merge cannot remove a key that is
/// not in this part. `write` gives the text for each old value that a new one replaces.
fn named_part(
    old: JsonSlice,
    changes: JsonSlice,
    write: &dyn Fn(JsonSlice, JsonSlice) -> Result<String>,
) -> Result<String> {
    if (old.kind(), changes.kind()) != (JsonKind::Object, JsonKind::Object) {
        return write(old, changes);
    }
    let in_old = MemberIndex::of(old);
    let mut members = String::new();
    for (key, new) in changes.quoted_members() {
        if let Some(value) = in_old.counterpart(&key.plain(), changes) {
            members.extend([key.0, ":", &named_part(value, new, write)?, ","]);
        }
    }
    Ok(format!("{{{}}}", members.trim_end_matches(',')))
}

/// A list is replaced whole. If no new item has a key that the old ones have, then the handler may
/// never have seen that key.
fn refuse_to_drop_keys(file: JsonSlice, changes: JsonSlice) -> Result<()> {
    let [old_keys, new_keys] = [file, changes].map(keys_within);
    match old_keys.difference(&new_keys).next() {
        Some(key) if !new_keys.is_empty() => Err(explain!(
            "items-lose-field",
            "the items of a list have the field {field}, and the new items do not. Give them that \
             field, or set the list to [] first",
            field = quote(key)
        )
        .into()),
        _ => Ok(()),
    }
}

fn keys_within(value: JsonSlice) -> std::collections::BTreeSet<String> {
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
