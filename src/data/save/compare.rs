//! Compares a value in a file with the same value as a handler's struct writes it.

use crate::data::json::into_struct::is_same_name;
use crate::data::json::slice::{JsonKind, JsonSlice};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The members of one object, sorted so that a key is quick to find even among very many.
pub struct MemberIndex<'a> {
    /// Each member's key and value, after the [`hash_of_name`] by which they are sorted.
    members: Vec<(u64, JsonSlice<'a>, JsonSlice<'a>)>,
}

impl<'a> MemberIndex<'a> {
    pub fn of(object: JsonSlice<'a>) -> Self {
        let members = object.quoted_members();
        let mut members: Vec<_> =
            members.map(|(key, value)| (hash_of_name(&key.plain()), key, value)).collect();
        members.sort_unstable_by_key(|(hash, ..)| *hash);
        Self { members }
    }

    pub fn get(&self, key: &str) -> Option<JsonSlice<'a>> {
        self.find(key, |own| own == key)
    }

    /// Finds the value in this object that matches a key of the object `other`. A struct's
    /// `in_stock` matches a file's `inStock`, unless one of the two objects has both keys.
    pub fn counterpart(&self, key: &str, other: JsonSlice) -> Option<JsonSlice<'a>> {
        let is_other_spelling = |own: &str| is_same_name(own, key) && other.member(own).is_none();
        self.get(key).or_else(|| self.find(key, is_other_spelling))
    }

    fn find(&self, key: &str, fits: impl Fn(&str) -> bool) -> Option<JsonSlice<'a>> {
        let wanted = hash_of_name(key);
        let first = self.members.partition_point(|(hash, ..)| *hash < wanted);
        let mut alike = self.members[first..].iter().take_while(|(hash, ..)| *hash == wanted);
        alike.find(|(_, own, _)| fits(&own.plain())).map(|(.., value)| *value)
    }
}

/// Gives the same number for names that differ only in letter case or in underscores.
fn hash_of_name(name: &str) -> u64 {
    let mut hash: u64 = 0;
    for letter in name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase) {
        hash = hash.wrapping_mul(1_000_003).wrapping_add(letter.into());
    }
    hash
}

/// A key in its quotes, its old value and its new value. A value is `None` where the key is absent.
pub type Change<'a> = (JsonSlice<'a>, Option<JsonSlice<'a>>, Option<JsonSlice<'a>>);

/// Lists the members in which two objects differ.
pub fn changed_members<'a>(before: JsonSlice<'a>, after: JsonSlice<'a>) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    // A struct writes the same keys in the same order each time, so this loop usually finds all.
    let mut old = before.quoted_members().peekable();
    let mut new = after.quoted_members().peekable();
    while let (Some(&(key, old_value)), Some(&(new_key, new_value))) = (old.peek(), new.peek())
        && key.0 == new_key.0
    {
        if old_value.0 != new_value.0 {
            changes.push((key, Some(old_value), Some(new_value)));
        }
        old.next();
        new.next();
    }
    let mut unmatched: BTreeMap<&str, JsonSlice> = old.map(|(key, value)| (key.0, value)).collect();
    for (key, new_value) in new {
        let old_value = unmatched.remove(key.0);
        if old_value.is_none_or(|old_value| old_value.0 != new_value.0) {
            changes.push((key, old_value, Some(new_value)));
        }
    }
    changes.extend(unmatched.into_iter().map(|(key, value)| (JsonSlice(key), Some(value), None)));
    changes
}

/// Says whether two texts or numbers are equal, however they are spelled: `19.90` equals `19.9`.
pub fn is_same_value(first: JsonSlice, second: JsonSlice) -> bool {
    match (first.kind(), second.kind()) {
        _ if first.0 == second.0 => true,
        (JsonKind::Number, JsonKind::Number) => first.number() == second.number(),
        (JsonKind::Text, JsonKind::Text) => first.text() == second.text(),
        _ => false,
    }
}

/// Hashes a value, and ignores the order of keys and of list items. A `HashMap` or a `HashSet` is
/// written in a different order each time, although nothing in it has changed.
pub fn fingerprint(value: JsonSlice) -> u64 {
    let mut sum: u64 = 0;
    for item in value.items() {
        sum = sum.wrapping_add(fingerprint(item));
    }
    for (key, member) in value.members() {
        sum = sum.wrapping_add(member_fingerprint(&key, member));
    }
    let mut hasher = DefaultHasher::new();
    (value.kind() as u8, sum).hash(&mut hasher);
    if let Some(number) = value.number() {
        for term in number.terms() {
            term.hash(&mut hasher);
        }
    } else if !value.is_list_or_object() {
        value.plain().hash(&mut hasher);
    }
    hasher.finish()
}

/// Gives the same number for texts that have the same bytes in any order.
pub fn hash_of_bytes(value: JsonSlice) -> u64 {
    value.0.bytes().map(|byte| u64::from(byte).pow(5)).fold(0, u64::wrapping_add)
}

fn member_fingerprint(key: &str, value: JsonSlice) -> u64 {
    let mut hasher = DefaultHasher::new();
    (key, fingerprint(value)).hash(&mut hasher);
    hasher.finish()
}
