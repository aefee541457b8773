//! Compares a value in a file with the same value as a handler's struct writes it.

use crate::data::json::cell::{Cell, JsonKind};
use crate::data::json::into_struct::{is_same_name, plain_name};
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Searching an object with up to this many members is quicker than building an index for it.
const FEW_MEMBERS: usize = 16;

/// The members of one object, ready to be looked up by key.
pub struct MemberIndex<'a> {
    members: Vec<(Cow<'a, str>, Cell<'a>)>,
    /// For a large object: the positions in `members` of the keys with each [`plain_name`].
    positions: HashMap<String, Vec<usize>>,
}

impl<'a> MemberIndex<'a> {
    pub fn of(object: Cell<'a>) -> Self {
        let members: Vec<_> = object.members().collect();
        let mut positions: HashMap<String, Vec<usize>> = HashMap::new();
        if members.len() > FEW_MEMBERS {
            for (position, (key, _)) in members.iter().enumerate() {
                positions.entry(plain_name(key)).or_default().push(position);
            }
        }
        Self { members, positions }
    }

    pub fn get(&self, key: &str) -> Option<Cell<'a>> {
        self.find(key, |own| own == key)
    }

    /// The value that stands here for a key of `other`. A struct's `in_stock` stands for a file's
    /// `inStock`, unless the file has an `in_stock` too.
    pub fn counterpart(&self, key: &str, other: &Self) -> Option<Cell<'a>> {
        let is_other_spelling = |own: &str| is_same_name(own, key) && other.get(own).is_none();
        self.get(key).or_else(|| self.find(key, is_other_spelling))
    }

    fn find(&self, key: &str, fits: impl Fn(&str) -> bool) -> Option<Cell<'a>> {
        let found = if self.positions.is_empty() {
            self.members.iter().find(|(own, _)| fits(own))
        } else {
            let positions = self.positions.get(&plain_name(key))?;
            positions.iter().map(|&position| &self.members[position]).find(|(own, _)| fits(own))
        };
        found.map(|(_, value)| *value)
    }
}

/// Whether two texts or numbers are equal, however they are spelled: `19.90` equals `19.9`.
pub fn is_same_value(first: Cell, second: Cell) -> bool {
    match (first.kind(), second.kind()) {
        _ if first.0 == second.0 => true,
        (JsonKind::Number, JsonKind::Number) => first.number() == second.number(),
        (JsonKind::Text, JsonKind::Text) => first.text() == second.text(),
        _ => false,
    }
}

/// Whether the file's value holds something that the struct did not see: a field that the struct
/// does not name, or digits that its number type rounded away.
pub fn has_unseen_data(file: Cell, seen: Cell) -> bool {
    match (file.kind(), seen.kind()) {
        _ if file.0 == seen.0 => false,
        (JsonKind::Object, JsonKind::Object) => {
            let (in_file, in_struct) = (MemberIndex::of(file), MemberIndex::of(seen));
            file.members().any(|(key, value)| match in_struct.counterpart(&key, &in_file) {
                Some(seen) => has_unseen_data(value, seen),
                None => true,
            })
        }
        (JsonKind::List, JsonKind::List) => {
            fingerprint(file) != fingerprint(seen)
                && file.items().zip(seen.items()).any(|(file, seen)| has_unseen_data(file, seen))
        }
        _ => !is_same_value(file, seen),
    }
}

/// A hash of a value that ignores the order of keys and of list items. A `HashMap` or a `HashSet`
/// is written in a different order each time, although nothing in it has changed.
pub fn fingerprint(value: Cell) -> u64 {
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

fn member_fingerprint(key: &str, value: Cell) -> u64 {
    let mut hasher = DefaultHasher::new();
    (key, fingerprint(value)).hash(&mut hasher);
    hasher.finish()
}
