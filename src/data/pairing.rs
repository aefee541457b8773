//! Works out which record of the file each saved record was, after edits, removals and sorting.
//!
//! It matters because a record may have fields that the handler's struct does not name, and those
//! must stay with it. Where that cannot be known, the save is refused.

use super::cell::{Cell, Kind};
use super::typed::is_same_name;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

const CANNOT_TELL: &str = "its records have fields that your struct does not name, and nothing tells \
    which record was changed. Give the struct an id that each record has, or all of the fields";

/// For each of `after`, its position in the file, or `None` if it is new.
pub fn pair_up(
    file: &[Cell],
    before: &[Cell],
    after: &[Cell],
) -> Result<Vec<Option<usize>>, String> {
    let mut pairs = Pairs { olds: vec![None; after.len()], is_taken: vec![false; before.len()] };
    pairs.add(before, after, |record| Some(record.0));
    let has_unnamed = |old: usize| has_unnamed_fields(file[old], before[old]);
    // Of two that look the same to the struct, one is gone or changed, and it could be either.
    let mut kept = HashMap::new();
    kept.extend(pairs.olds.iter().flatten().map(|&old| (before[old].0, old)));
    let has_twin = |old: usize| {
        kept.get(before[old].0).is_some_and(|&twin| {
            file[twin].0 != file[old].0 && (has_unnamed(old) || has_unnamed(twin))
        })
    };
    if pairs.left_over().any(has_twin) {
        return Err(CANNOT_TELL.to_owned());
    }

    // Without an id, any field whose values all differ tells the records apart as well.
    let names: Vec<_> = before
        .first()
        .into_iter()
        .flat_map(|first| first.members())
        .map(|(name, _)| name)
        .collect();
    let is_key = |name: &str| {
        let values: HashSet<_> =
            before.iter().filter_map(|record| value_of(*record, name)).collect();
        values.len() == before.len()
    };
    if pairs.is_open() {
        let id = names.iter().find(|name| is_same_name(name, "id") && is_key(name));
        if let Some(id) = id {
            pairs.add(before, after, |record| value_of(record, id));
            // What is left was removed and added, unless the id itself is all that changed.
            pairs.add(before, after, |record| {
                let others: Vec<_> = record
                    .members()
                    .filter(|(name, _)| name != id)
                    .map(|(_, value)| value.0)
                    .collect();
                (!others.is_empty()).then_some(others)
            });
            return Ok(pairs.olds);
        }
        for name in names.iter().filter(|name| is_key(name)) {
            pairs.add(before, after, |record| value_of(record, name));
        }
    }
    if pairs.is_open() && pairs.left_over().any(has_unnamed) {
        return Err(CANNOT_TELL.to_owned());
    }
    // Nothing can be lost now. Pairing the rest in order keeps their digits and their key order.
    pairs.add(before, after, |_| Some(()));
    Ok(pairs.olds)
}

/// The member of `object` for a key of `other`: the same key, or the same but for case and underscores.
pub fn member_like<'a>(object: Cell<'a>, key: &str, other: Cell) -> Option<Cell<'a>> {
    let is_alike = |own: &str| is_same_name(own, key) && other.member(own).is_none();
    object.member(key).or_else(|| Some(object.members().find(|(own, _)| is_alike(own))?.1))
}

struct Pairs {
    olds: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs {
    /// Pairs, in order, those that are still free and have the same `key`.
    fn add<'a, K: Hash + Eq>(
        &mut self,
        before: &[Cell<'a>],
        after: &[Cell<'a>],
        key: impl Fn(Cell<'a>) -> Option<K>,
    ) {
        let mut free: HashMap<K, Vec<usize>> = HashMap::new();
        for old in self.left_over().rev() {
            key(before[old]).into_iter().for_each(|key| free.entry(key).or_default().push(old));
        }
        for (old, &record) in self.olds.iter_mut().zip(after).filter(|(old, _)| old.is_none()) {
            *old = key(record).and_then(|key| free.get_mut(&key)?.pop());
            old.iter().for_each(|&old| self.is_taken[old] = true);
        }
    }

    fn left_over(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.is_taken.len()).filter(|&old| !self.is_taken[old])
    }

    /// Whether both sides have records that are still free.
    fn is_open(&self) -> bool {
        self.left_over().next().is_some() && self.olds.contains(&None)
    }
}

/// Only a text or a number can tell one record from another.
fn value_of<'a>(record: Cell<'a>, name: &str) -> Option<&'a str> {
    record
        .member(name)
        .filter(|value| matches!(value.kind(), Kind::Text | Kind::Number))
        .map(|value| value.0)
}

fn has_unnamed_fields(file: Cell, seen: Cell) -> bool {
    file.members().any(|(key, value)| {
        member_like(seen, &key, file).is_none_or(|seen| has_unnamed_fields(value, seen))
    }) || file.items().zip(seen.items()).any(|(file, seen)| has_unnamed_fields(file, seen))
}
