//! Writes a handler's changes into the file's own text, and leaves the rest of the text as it is.
//!
//! Three versions of a value meet here. `file` is the value in the file. `before` is that value as
//! the handler's struct writes it, and `after` is what the handler saves. Only a difference between
//! `before` and `after` is a change that the handler made.

use super::compare::{MemberIndex, changed_members, fingerprint, hash_of_bytes, is_same_value};
use super::lists::{Lists, Place};
use super::pairs::Pairs;
use super::spacing::{colon_of, entries, refill, replaced, written_like};
use super::unseen::RecordVersions;
use crate::Result;
use crate::data::json::file_text::offset_in;
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::data::tables::id::own_id;
use crate::text::explanation::explain;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// `save` refuses a list with more items than this, because comparing it would take too much
/// memory.
pub const MAX_COMPARED_ITEMS: usize = 2_000_000;

/// Gives the text of `file`, which is a part of `record`, with the changes from `before` to `after`.
pub fn merge<'a>(
    record: RecordVersions,
    file: JsonSlice<'a>,
    before: JsonSlice,
    after: JsonSlice,
) -> Result<Cow<'a, str>> {
    if is_same_value(before, after) {
        return Ok(file.0.into());
    }
    let merged = match [file, before, after].map(JsonSlice::kind) {
        [JsonKind::Object, JsonKind::Object, JsonKind::Object] => {
            merge_object(record, file, before, after)?
        }
        [JsonKind::List, JsonKind::List, JsonKind::List] => {
            merge_list(record, file, before, after)?
        }
        _ => after.0.to_owned(),
    };
    Ok(merged.into())
}

fn merge_object(
    record: RecordVersions,
    file: JsonSlice,
    before: JsonSlice,
    after: JsonSlice,
) -> Result<String> {
    let changes = changed_members(before, after);
    let in_file = MemberIndex::of(file);
    // The new text of each changed value, by the place where it starts. `None` removes the member.
    let mut edits = HashMap::new();
    let mut additions = Vec::new();
    for (key, old, new) in changes {
        let value = in_file.counterpart(&key.plain(), after).or_else(|| {
            let old = old?;
            let others = file.members().filter(|(key, _)| before.member(key).is_none());
            others.map(|(_, value)| value).find(|value| record.is_alias(*value, old))
        });
        let text = match (value, old, new) {
            (Some(value), Some(old), Some(new)) => Some(merge(record, value, old, new)?),
            (Some(_), None, Some(new)) => Some(new.0.into()),
            (None, _, Some(new)) => {
                additions.push([key.0, colon_of(file), new.0].concat().into());
                continue;
            }
            (_, _, None) => None,
        };
        if let Some(value) = value {
            edits.insert(offset_in(file.0, value.0), text);
        }
    }
    drop(in_file);

    let mut members: Vec<Cow<str>> = Vec::with_capacity(entries(file).count() + additions.len());
    for ((_, value), member) in file.quoted_members().zip(entries(file)) {
        match edits.get(&offset_in(file.0, value.0)) {
            Some(Some(text)) => members.push(replaced(member, value.0, text).into()),
            Some(None) => {}
            None => members.push(member.into()),
        }
    }
    members.append(&mut additions);
    Ok(refill(file, &members))
}

fn merge_list(
    record: RecordVersions,
    file: JsonSlice,
    before: JsonSlice,
    after: JsonSlice,
) -> Result<String> {
    if [file, after].iter().any(|list| list.items().count() > MAX_COMPARED_ITEMS) {
        return Err(too_long());
    }
    let [old, seen, new] = [file, before, after].map(|list| list.items().collect::<Vec<_>>());
    let is_set = record.is_set(file);
    if is_set || old.len() != seen.len() {
        // The struct has its own order or number of items, so positions mean nothing here.
        return merge_by_value(file, &seen, &new, is_set);
    }
    let lists = Lists { file: &old, before: &seen, after: &new, place: Place::Inside(record) };
    Ok(refill(file, &lists.merge("")?))
}

/// Merges a list by the values of its items, and ignores their positions. For a set, the file's
/// items stay where they are and new ones go last.
fn merge_by_value(
    file: JsonSlice,
    before: &[JsonSlice],
    after: &[JsonSlice],
    is_set: bool,
) -> Result<String> {
    let [seen, wanted] = [before, after]
        .map(|items| items.iter().map(|item| fingerprint(*item)).collect::<HashSet<_>>());
    let mut items = Vec::new();
    for item in file.items() {
        let print = fingerprint(item);
        if !seen.contains(&print)
            && item.is_list_or_object()
            && !(is_set && seen.is_subset(&wanted))
        {
            return Err(explain!(
                "list-not-read-whole",
                "a changed list has items that your struct does not read whole. Let the \
                        struct name every field, and keep the items in a Vec"
            )
            .into());
        }
        if wanted.contains(&print) || !seen.contains(&print) {
            items.push(item.0);
        }
    }
    items.extend(
        after.iter().filter(|item| !seen.contains(&fingerprint(**item))).map(|item| item.0),
    );
    Ok(if is_set { refill(file, &items) } else { serde_json::to_string(after)? })
}

impl<'a> Lists<'a> {
    /// Gives the text of each item of `after`. `indent` is for the first item of an empty list.
    pub fn merge(&self, indent: &str) -> Result<Vec<Cow<'a, str>>> {
        let mut pairs = self.pair_unchanged()?;
        self.refuse_if_a_duplicate_is_gone(&pairs)?;
        self.refuse_if_fields_have_no_owner(&pairs)?;

        // The struct names every field of the items that are left, so each is saved with exactly
        // the handler's values. Pairing them only keeps their digits and the order of their keys.
        pairs.pair_by(|item| own_id(item).map(|id| id.0));
        let gone = pairs.gone();
        let appeared = pairs.appeared();
        self.pair_by_shared_values(&mut pairs);
        pairs.pair_by(|_| Some(()));

        let model = self.file.last().copied().unwrap_or(JsonSlice::NULL);
        let mut texts = Vec::with_capacity(self.after.len());
        for (new, origin) in pairs.origins.into_iter().enumerate() {
            texts.push(match origin {
                Some(old) => self.merge_item(old, new)?,
                None => written_like(model, self.after[new], indent).into(),
            });
        }
        self.refuse_if_digits_are_lost(&gone, appeared.iter().map(|&new| &texts[new]))?;
        Ok(texts)
    }

    fn merge_item(&self, old: usize, new: usize) -> Result<Cow<'a, str>> {
        merge(self.record_of(old), self.file[old], self.before[old], self.after[new])
    }

    fn pair_unchanged(&self) -> Result<Pairs<'a>> {
        let mut pairs = Pairs::new(self.before, self.after);
        pairs.pair_by(|item| Some(item.0));
        // A HashMap or a HashSet is written in another order each time, though nothing has changed.
        // Such an item still has the same bytes, so only those items need the slower comparison.
        let unsure = pairs.appeared();
        let old_bytes: HashSet<_> =
            pairs.gone().iter().map(|&old| hash_of_bytes(self.before[old])).collect();
        let mut same_bytes: HashSet<_> =
            unsure.iter().map(|&new| hash_of_bytes(self.after[new])).collect();
        same_bytes.retain(|hash| old_bytes.contains(hash));
        pairs.pair_by(|item| same_bytes.contains(&hash_of_bytes(item)).then(|| fingerprint(item)));
        for new in unsure {
            let Some(old) = pairs.origins[new] else { continue };
            if !self.merge_item(old, new).is_ok_and(|text| text == self.file[old].0) {
                pairs.unpair(new);
            }
        }
        Ok(pairs)
    }
}

pub fn too_long() -> crate::Error {
    explain!("list-too-long", "it has a list of over {max_compared_items} items, which is too long to compare. Change it with data.insert, data.update and data.remove, or split the file", max_compared_items = MAX_COMPARED_ITEMS)
        .into()
}
