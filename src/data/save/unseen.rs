//! Finds what a file holds and a handler's struct does not see: the fields that the struct does not
//! name, and the digits that its numbers round away.

use super::compare::{MemberIndex, fingerprint, is_same_value};
use super::round_trip::RoundTrip;
use super::spacing::replaced;
use crate::data::json::slice::{JsonKind, JsonSlice};
use std::cell::LazyCell;
use std::collections::BTreeSet;

/// One record, as the file has it and as the handler's struct writes it.
#[derive(Clone, Copy)]
pub struct RecordVersions<'a> {
    pub file: JsonSlice<'a>,
    pub seen: JsonSlice<'a>,
    pub round_trip: RoundTrip<'a>,
}

#[derive(Default)]
pub struct Unseen<'a> {
    pub fields: BTreeSet<String>,
    /// Each rounded number, as the file has it and as the struct writes it.
    pub rounded: Vec<(JsonSlice<'a>, JsonSlice<'a>)>,
}

impl<'a> RecordVersions<'a> {
    /// Finds the fields and digits of `file` that the struct does not see. `file` is a part of this
    /// record, and `seen` is that part as the struct writes it.
    pub fn unseen_in(&self, file: JsonSlice<'a>, seen: JsonSlice<'a>) -> Unseen<'a> {
        let mut unseen = Unseen::default();
        self.find_unseen(file, seen, &mut unseen);
        unseen
    }

    fn find_unseen(&self, file: JsonSlice<'a>, seen: JsonSlice<'a>, unseen: &mut Unseen<'a>) {
        match (file.kind(), seen.kind()) {
            _ if file.0 == seen.0 => {}
            (JsonKind::Object, JsonKind::Object) => self.find_in_object(file, seen, unseen),
            (JsonKind::List, JsonKind::List) if fingerprint(file) != fingerprint(seen) => {
                for (in_file, in_struct) in file.items().zip(seen.items()) {
                    self.find_unseen(in_file, in_struct, unseen);
                }
            }
            (JsonKind::Number, JsonKind::Number) if !is_same_value(file, seen) => {
                unseen.rounded.push((file, seen));
            }
            _ => {}
        }
    }

    fn find_in_object(&self, file: JsonSlice<'a>, seen: JsonSlice<'a>, unseen: &mut Unseen<'a>) {
        // Most structs have the file's keys in the file's order, and then need no index.
        let mut in_order = seen.members();
        let in_struct = LazyCell::new(|| MemberIndex::of(seen));
        for (key, value) in file.members() {
            let next = in_order.next().filter(|(own, _)| *own == key).map(|(_, written)| written);
            let written = next.or_else(|| in_struct.counterpart(&key, file)).or_else(|| {
                let added = seen.members().filter(|(key, _)| file.member(key).is_none());
                added.map(|(_, written)| written).find(|written| self.is_alias(value, *written))
            });
            // With `skip_serializing_if`, a struct reads an empty value and does not write it.
            let is_empty = || ["null", "[]", "{}", "\"\"", "false", "0"].contains(&value.0);
            match written {
                Some(written) => self.find_unseen(value, written, unseen),
                None if is_empty() && self.reads(value) => {}
                None => {
                    unseen.fields.insert(key.into_owned());
                }
            }
        }
    }

    /// Says whether the struct could have written `value` under another key, as `written`. That
    /// happens with `#[serde(alias)]`.
    pub fn is_alias(&self, value: JsonSlice, written: JsonSlice) -> bool {
        let is_alike = value.is_list_or_object() && value.kind() == written.kind();
        (is_alike || is_same_value(value, written)) && self.reads(value)
    }

    /// Says whether the struct reads this list into a set. A set does not notice a repeated item.
    pub fn is_set(&self, list: JsonSlice) -> bool {
        let Some(first) = list.items().next() else { return false };
        !self.notices(first, &format!("{0},{0}", first.0))
    }

    /// Says whether the struct reads this part of the record. We put a value of an unlikely shape
    /// there, and see whether the result changes.
    fn reads(&self, part: JsonSlice) -> bool {
        self.notices(part, "[[{}]]")
    }

    /// Says whether the struct would fail or differ if the record had `text` in place of `part`.
    fn notices(&self, part: JsonSlice, text: &str) -> bool {
        match (self.round_trip)(JsonSlice(&replaced(self.file.0, part.0, text))) {
            Ok(seen) => fingerprint(JsonSlice(&seen)) != fingerprint(self.seen),
            Err(_) => true,
        }
    }
}
