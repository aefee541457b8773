//! Works out which record of the file each record that `save` was given used to be.
//!
//! A record may have fields that the handler's struct does not name, and they must stay with it.
//! A record is recognised because it is unchanged, or else by its key, which is usually `id`. When
//! its other values say that it is a different record, `save` refuses and does not choose.

use super::compare::{fingerprint, has_unseen_data};
use crate::data::json::cell::{Cell, JsonKind};
use crate::data::json::into_struct::is_same_name;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

const CANNOT_TELL: &str = "its records have fields that your struct does not name, and save cannot \
    tell which record each changed one was. Use data.insert, data.update and data.remove, which \
    take an id. Give the struct an id if it has none, or let it name every field";

/// `before` is each record of `file` as the struct saw it, and `after` is what the handler saves.
/// The result has, for each of `after`, its position in the file, or `None` if it is new.
pub fn match_records(
    file: &[Cell],
    before: &[Cell],
    after: &[Cell],
) -> Result<Vec<Option<usize>>, String> {
    let (origins, is_taken) = (vec![None; after.len()], vec![false; before.len()]);
    let mut matches = Matches { before, after, origins, is_taken };
    matches.pair_by(|record| Some(record.0));
    if matches.unpaired_old().is_empty() {
        return Ok(matches.origins);
    }
    let key = key_field(before);
    if key.is_none() {
        matches.pair_by(|record| Some(fingerprint(record)));
        if has_uncertain_twin(file, &matches) {
            return Err(CANNOT_TELL.to_owned());
        }
    }

    let (changed_old, changed_new) = (matches.unpaired_old(), matches.unpaired_new());
    if let Some(key) = &key {
        matches.pair_by(|record| key_value(record, key));
    }
    let has_unseen =
        |&old: &usize| file[old].is_list_or_object() && has_unseen_data(file[old], before[old]);
    if changed_new.is_empty() || !changed_old.iter().any(has_unseen) {
        // No field can change its owner. Pairing the rest only keeps their digits and key order.
        if let Some(key) = &key {
            matches.pair_by(|record| other_values(record, key));
        }
        if !key.is_some_and(|key| is_same_name(&key, "id")) {
            matches.pair_by(|_| Some(()));
        }
        return Ok(matches.origins);
    }
    match key {
        Some(key) if matches.settle(&key, &changed_old, &changed_new) => Ok(matches.origins),
        _ => Err(CANNOT_TELL.to_owned()),
    }
}

struct Matches<'a> {
    before: &'a [Cell<'a>],
    after: &'a [Cell<'a>],
    /// For each record of `after`, its position in `before`, once that is known.
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Matches<'a> {
    /// Pairs, in order, the unpaired records for which `identity` gives the same value.
    fn pair_by<K: Hash + Eq>(&mut self, identity: impl Fn(Cell<'a>) -> Option<K>) {
        // `first` has the first unpaired record with each value, and `next` leads to the others.
        let (mut first, mut next) = (HashMap::new(), HashMap::new());
        for old in self.unpaired_old().into_iter().rev() {
            if let Some(value) = identity(self.before[old]) {
                next.extend(first.insert(value, old).map(|later| (old, later)));
            }
        }
        for new in self.unpaired_new() {
            let Some(value) = identity(self.after[new]) else { continue };
            let Some(old) = first.remove(&value) else { continue };
            (self.origins[new], self.is_taken[old]) = (Some(old), true);
            first.extend(next.get(&old).map(|&later| (value, later)));
        }
    }

    fn unpaired_old(&self) -> Vec<usize> {
        (0..self.before.len()).filter(|&old| !self.is_taken[old]).collect()
    }

    fn unpaired_new(&self) -> Vec<usize> {
        (0..self.after.len()).filter(|&new| self.origins[new].is_none()).collect()
    }

    /// Pairs the records whose id alone was edited. Then says whether the other values of every
    /// changed record agree with the pairs, which they do not after a renumbering.
    fn settle(&mut self, key: &str, changed_old: &[usize], changed_new: &[usize]) -> bool {
        let (before, after) = (self.before, self.after);
        let (removed, added) = (self.unpaired_old(), self.unpaired_new());
        let keys: HashSet<_> = changed_new.iter().map(|&new| key_value(after[new], key)).collect();
        let has_repeated_key = keys.len() < changed_new.len() && added.len() < changed_new.len();
        let may_be_renamed = !removed.is_empty() && !added.is_empty() && !is_same_name(key, "id");
        if has_repeated_key || may_be_renamed {
            return false;
        }
        let owners = owners_of_unique_values(before, changed_old, key);
        let owner_of = |name: &str, value| *owners.get(&hash_member(name, value))?;
        if !removed.is_empty() {
            self.pair_by(|record| {
                let is_recognisable =
                    record.members().any(|(name, v)| owner_of(&name, v).is_some());
                other_values(record, key).filter(|_| is_recognisable)
            });
        }

        // A record is confirmed when it has kept a text that no other had, such as its name.
        let mut confirmed = HashSet::new();
        for &new in changed_new {
            let mut texts =
                after[new].members().filter(|(_, value)| value.kind() == JsonKind::Text);
            if texts.any(|(name, value)| owner_of(&name, value) == self.origins[new]) {
                confirmed.extend(self.origins[new]);
            }
        }
        let has_same_keys = removed.is_empty() && added.is_empty();
        let old_values: HashSet<_> =
            changed_old.iter().filter_map(|&old| other_values(before[old], key)).collect();
        let mut shifted_records = 0;
        for &new in changed_new {
            let origin = self.origins[new];
            let values = other_values(after[new], key);
            if values == origin.and_then(|old| other_values(before[old], key)) {
                continue;
            }
            if values.is_some_and(|values| old_values.contains(&values)) {
                shifted_records += 1;
            }
            let is_confirmed = origin.is_some_and(|old| confirmed.contains(&old));
            for (name, value) in after[new].members() {
                let Some(owner) = owner_of(&name, value).filter(|&owner| Some(owner) != origin)
                else {
                    continue;
                };
                let is_coincidence = match value.kind() {
                    JsonKind::Number => is_confirmed || has_same_keys || confirmed.contains(&owner),
                    _ => confirmed.contains(&owner) && (is_confirmed || origin.is_none()),
                };
                if !is_coincidence {
                    return false;
                }
            }
        }
        // A shifted record has all the values of another old record. Two flags that trade places
        // are a plain edit, but whole records that do so were sorted and renumbered.
        let has_only_flags = after[changed_new[0]]
            .members()
            .all(|(name, v)| name == key || v.kind() == JsonKind::Boolean);
        shifted_records == 0
            || has_same_keys && (shifted_records < changed_new.len() || has_only_flags)
    }
}

/// The field that tells the records apart: `id`, or else the first that is named like an id, or
/// else the first text, or else the first number. Its values must all be different.
fn key_field(records: &[Cell]) -> Option<String> {
    let mut fields: Vec<_> = records.first()?.members().collect();
    fields.sort_by_key(|(name, value)| {
        let ends_in_id = ["_id", "Id", "ID"].iter().any(|ending| name.ends_with(ending));
        (!is_same_name(name, "id"), !ends_in_id, value.kind() != JsonKind::Text)
    });
    for (name, _) in fields {
        let mut seen = HashSet::new();
        if records.iter().all(|record| key_value(*record, &name).is_some_and(|v| seen.insert(v))) {
            return Some(name.into_owned());
        }
    }
    None
}

fn key_value<'a>(record: Cell<'a>, key: &str) -> Option<&'a str> {
    record.member(key).filter(|value| is_text_or_number(*value)).map(|value| value.0)
}

/// A hash of everything in a record but its key. It is `None` if the record has nothing else.
fn other_values(record: Cell, key: &str) -> Option<u64> {
    let others = record.members().filter(|(name, _)| name != key);
    others.map(|(name, value)| hash_member(&name, value)).reduce(u64::wrapping_add)
}

/// For each text and number in the `changed` records: which record has it in that field, or `None`
/// if several records have it.
fn owners_of_unique_values(
    records: &[Cell],
    changed: &[usize],
    key: &str,
) -> HashMap<u64, Option<usize>> {
    let mut owners = HashMap::new();
    for &old in changed {
        for (name, value) in records[old].members() {
            if name != key && is_text_or_number(value) {
                owners.insert(hash_member(&name, value), Some(old));
            }
        }
    }
    for (old, record) in records.iter().enumerate() {
        for (name, value) in record.members().filter(|(name, _)| name != key) {
            if let Some(owner) = owners.get_mut(&hash_member(&name, value)) {
                owner.take_if(|owner| *owner != old);
            }
        }
    }
    owners
}

/// Twins are records that look the same to the struct. If one of them was changed or removed, and
/// they differ in what the struct did not see, nothing says which one it was.
fn has_uncertain_twin(file: &[Cell], matches: &Matches) -> bool {
    let before = matches.before;
    let mut kept = HashMap::new();
    for &old in matches.origins.iter().flatten() {
        kept.insert(fingerprint(before[old]), old);
    }
    matches.unpaired_old().into_iter().any(|old| {
        kept.get(&fingerprint(before[old])).is_some_and(|&twin| {
            fingerprint(file[twin]) != fingerprint(file[old])
                && (has_unseen_data(file[old], before[old])
                    || has_unseen_data(file[twin], before[twin]))
        })
    })
}

fn is_text_or_number(value: Cell) -> bool {
    matches!(value.kind(), JsonKind::Text | JsonKind::Number)
}

/// serde wrote both lists, so equal texts and numbers are spelled alike.
fn hash_member(name: &str, value: Cell) -> u64 {
    let mut hasher = DefaultHasher::new();
    if value.is_list_or_object() {
        (name, fingerprint(value)).hash(&mut hasher);
    } else {
        (name, value.0).hash(&mut hasher);
    }
    hasher.finish()
}
