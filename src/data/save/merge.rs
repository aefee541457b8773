//! Writes a handler's changes into a record's own text, and leaves the rest of the text as it is.
//!
//! Three versions of a value meet here. `file` is the value in the file. `before` is that value as
//! the handler's struct writes it, and `after` is what the handler saves. Only a difference between
//! `before` and `after` is a change that the handler made.

use super::compare::{MemberIndex, fingerprint, has_unseen_data, is_same_value};
use super::match_records::match_records;
use super::spacing::{colon_of, refill, replaced, written_like};
use crate::Result;
use crate::data::json::cell::{Cell, JsonKind};
use crate::data::json::file_text::range_in;
use std::borrow::Cow;
use std::collections::HashSet;

/// `save` refuses a list with more items than this, because comparing it would take too much
/// memory.
pub const MAX_COMPARED_ITEMS: usize = 2_000_000;

const CANNOT_KEEP: &str = "a changed list or map has fields that your struct does not name, and \
    they could not be kept. Let the struct name every field, or use data.update on that field";

/// Reads a record into the handler's struct, and writes the struct as JSON again.
pub type RoundTrip<'a> = &'a dyn Fn(Cell) -> Result<String>;

/// The merge of one record.
pub struct Merge<'a> {
    record: Cell<'a>,
    seen: Cell<'a>,
    round_trip: RoundTrip<'a>,
}

impl<'a> Merge<'a> {
    /// The text of the record `file`, with the changes from `before` to `after`.
    pub fn record(
        file: Cell<'a>,
        before: Cell<'a>,
        after: Cell,
        round_trip: RoundTrip<'a>,
    ) -> Result<Cow<'a, str>> {
        Self { record: file, seen: before, round_trip }.value(file, before, after)
    }

    fn value(&self, file: Cell<'a>, before: Cell, after: Cell) -> Result<Cow<'a, str>> {
        if is_same_value(before, after) {
            return Ok(file.0.into());
        }
        let merged = match [file, before, after].map(Cell::kind) {
            [JsonKind::Object, JsonKind::Object, JsonKind::Object] => {
                self.object(file, before, after)?
            }
            [JsonKind::List, JsonKind::List, JsonKind::List] => self.list(file, before, after)?,
            _ => after.0.to_owned(),
        };
        Ok(merged.into())
    }

    fn object(&self, file: Cell<'a>, before: Cell, after: Cell) -> Result<String> {
        let [in_file, in_before, in_after] = [file, before, after].map(MemberIndex::of);
        // These are the changed fields for which the file has no key by that name.
        let mut additions = Vec::new();
        for (key, value) in after.quoted_members() {
            // A key that the file lacks, and that the struct filled with its default, stays out.
            let earlier = in_before.get(&key.plain());
            let is_untouched = earlier.is_some_and(|earlier| earlier.0 == value.0);
            if !is_untouched && in_file.counterpart(&key.plain(), &in_after).is_none() {
                additions.push((key, earlier, value));
            }
        }
        let added_values: HashSet<_> =
            additions.iter().map(|(.., new)| fingerprint(*new)).collect();

        let mut members = Vec::new();
        for (key, value) in file.quoted_members() {
            let name = key.plain();
            let old = in_before.counterpart(&name, &in_file);
            let text = match (old, in_after.counterpart(&name, &in_file)) {
                (Some(old), Some(new)) => self.value(value, old, new)?,
                (None, Some(new)) => new.0.to_owned().into(),
                (Some(old), None) => {
                    // An entry of a map that comes back under another key may have been renamed.
                    if added_values.contains(&fingerprint(old)) && has_unseen_data(value, old) {
                        return Err(CANNOT_KEEP.into());
                    }
                    continue;
                }
                (None, None) => self.unnamed_member(value, &mut additions)?,
            };
            let lead_in = range_in(file.0, key.0).start..range_in(file.0, value.0).start;
            members.push([&file.0[lead_in], &text].concat());
        }
        for (key, _, value) in additions {
            members.push(format!("{}{}{}", key.0, colon_of(file), value.0));
        }
        Ok(refill(file, &members))
    }

    /// A member whose key the struct does not write stays as it is, unless the struct reads it
    /// under a `#[serde(alias)]`. Only then does the struct notice a new value in its place.
    fn unnamed_member(
        &self,
        value: Cell<'a>,
        additions: &mut Vec<(Cell, Option<Cell>, Cell)>,
    ) -> Result<Cow<'a, str>> {
        for (position, &(_, earlier, new)) in additions.iter().enumerate() {
            let Some(earlier) = earlier else { continue };
            let could_be_it = value.is_list_or_object() && value.kind() == earlier.kind()
                || is_same_value(value, earlier);
            if could_be_it && self.struct_notices(value, new.0) == Some(true) {
                additions.remove(position);
                return self.value(value, earlier, new);
            }
        }
        Ok(value.0.into())
    }

    fn list(&self, file: Cell<'a>, before: Cell, after: Cell) -> Result<String> {
        if [file, after].iter().any(|list| list.items().count() > MAX_COMPARED_ITEMS) {
            return Err(too_long());
        }
        let [old, seen, new] = [file, before, after].map(|list| list.items().collect::<Vec<_>>());
        let is_in_file_order =
            old.len() == seen.len() && old.iter().zip(&seen).all(|(a, b)| looks_alike(*a, *b));
        let is_only_extended = seen.iter().zip(&new).all(|(a, b)| a.0 == b.0);
        if !(is_in_file_order && is_only_extended) && self.is_set(file) {
            return merge_set(file, &seen, &new);
        }
        if old.len() != seen.len() {
            // The struct's own code has added or dropped items, so they cannot be told apart.
            if old.iter().any(|item| item.kind() == JsonKind::Object) {
                return Err(CANNOT_KEEP.into());
            }
            return Ok(after.0.to_owned());
        }
        let model = old.last().copied().unwrap_or(Cell::NULL);
        let mut items = Vec::new();
        for (origin, &item) in match_records(&old, &seen, &new)?.into_iter().zip(&new) {
            items.push(match origin {
                Some(origin) => self.value(old[origin], seen[origin], item)?,
                None => written_like(model, item, "").into(),
            });
        }
        Ok(refill(file, &items))
    }

    /// Whether the struct reads this list into a set. A set does not notice a repeated item.
    fn is_set(&self, list: Cell) -> bool {
        let Some(first) = list.items().next() else { return false };
        self.struct_notices(first, &format!("{0},{0}", first.0)) == Some(false)
    }

    /// Whether the struct would be different if the record had `text` in the place of `part`.
    /// It is `None` if the struct could not read that record.
    fn struct_notices(&self, part: Cell, text: &str) -> Option<bool> {
        let seen = (self.round_trip)(Cell(&replaced(self.record.0, part.0, text))).ok()?;
        Some(fingerprint(Cell(&seen)) != fingerprint(self.seen))
    }
}

pub fn too_long() -> crate::Error {
    let fix = "Change it with data.insert, data.update and data.remove, or split the file";
    format!("it has a list of over {MAX_COMPARED_ITEMS} items, which is too long to compare. {fix}")
        .into()
}

/// A set has no order, so the file's items stay where they are and new ones go last.
fn merge_set(file: Cell, before: &[Cell], after: &[Cell]) -> Result<String> {
    let [seen, wanted] = [before, after]
        .map(|items| items.iter().map(|item| fingerprint(*item)).collect::<HashSet<_>>());
    let mut items = Vec::new();
    for item in file.items() {
        let print = fingerprint(item);
        if !seen.contains(&print) && !seen.is_subset(&wanted) {
            return Err(CANNOT_KEEP.into());
        }
        if wanted.contains(&print) || !seen.contains(&print) {
            items.push(item.0);
        }
    }
    let added = after.iter().filter(|item| !seen.contains(&fingerprint(**item)));
    items.extend(added.map(|item| item.0));
    Ok(refill(file, &items))
}

/// Whether an item of the file has the same texts and numbers as the struct's item at its position.
fn looks_alike(file: Cell, seen: Cell) -> bool {
    if file.kind() != JsonKind::Object {
        return fingerprint(file) == fingerprint(seen);
    }
    let in_struct = MemberIndex::of(seen);
    file.members().all(|(key, value)| {
        value.is_list_or_object() || in_struct.get(&key).is_none_or(|own| is_same_value(value, own))
    })
}
