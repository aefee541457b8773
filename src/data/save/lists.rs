//! The three versions of a list that is being saved, and the reasons to refuse to save it.
//!
//! The items of a list have no keys, so an edited item looks exactly like one item that is gone and
//! another that has appeared. If the item that is gone has fields that the handler's struct does not
//! name, nothing says whose they are now.

use super::compare::{changed_members, fingerprint, is_same_value};
use super::pairs::Pairs;
use super::round_trip::RoundTrip;
use super::unseen::{RecordVersions, Unseen};
use crate::Result;
use crate::data::json::slice::JsonSlice;
use crate::data::tables::discover::MAX_KEYS_OF_A_RECORD;
use crate::data::tables::id::own_id;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{clip, list, quote};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// A table's records, or a list inside one record. `merge.rs` explains the three versions.
pub struct Lists<'a> {
    pub file: &'a [JsonSlice<'a>],
    pub before: &'a [JsonSlice<'a>],
    pub after: &'a [JsonSlice<'a>],
    pub place: Place<'a>,
}

#[derive(Clone, Copy)]
pub enum Place<'a> {
    Table { name: &'a str, round_trip: RoundTrip<'a> },
    Inside(RecordVersions<'a>),
}

impl<'a> Lists<'a> {
    pub fn record_of(&self, old: usize) -> RecordVersions<'a> {
        match self.place {
            Place::Table { round_trip, .. } => {
                RecordVersions { file: self.file[old], seen: self.before[old], round_trip }
            }
            Place::Inside(record) => record,
        }
    }

    fn unseen_in(&self, old: usize) -> Unseen<'a> {
        self.record_of(old).unseen_in(self.file[old], self.before[old])
    }

    /// Pairs items that have the same value in a field whose values all differ, such as a name.
    pub fn pair_by_shared_values(&self, pairs: &mut Pairs<'a>) {
        let [first, _, ..] = pairs.gone()[..] else { return };
        for (key, _) in self.before[first].members().take(MAX_KEYS_OF_A_RECORD) {
            let value_in = |item: JsonSlice<'a>| item.member(&key).map(|value| value.0);
            let mut values = HashSet::new();
            if pairs.gone().into_iter().all(|old| values.insert(value_in(self.before[old]))) {
                pairs.pair_by(value_in);
            }
        }
    }

    /// Refuses to guess which of several duplicates was removed. Items can be equal as the struct
    /// sees them, and still differ in fields that it does not name.
    pub fn refuse_if_a_duplicate_is_gone(&self, pairs: &Pairs) -> Result<()> {
        let gone = pairs.gone();
        let kept = pairs.origins.iter().flatten();
        if gone.is_empty() || kept.clone().next().is_none() {
            return Ok(());
        }
        let mut gone_by_fingerprint: HashMap<u64, Vec<usize>> = HashMap::new();
        for old in gone {
            gone_by_fingerprint.entry(fingerprint(self.before[old])).or_default().push(old);
        }
        let mut kept_by_fingerprint: HashMap<u64, Vec<usize>> = HashMap::new();
        for &old in kept {
            let hash = fingerprint(self.before[old]);
            if let Some(duplicates) = gone_by_fingerprint.remove(&hash) {
                kept_by_fingerprint.insert(hash, duplicates);
            }
            kept_by_fingerprint.entry(hash).and_modify(|duplicates| duplicates.push(old));
        }
        for duplicates in kept_by_fingerprint.into_values() {
            let first = fingerprint(self.file[duplicates[0]]);
            let mut unseen = duplicates.iter().map(|&old| self.unseen_in(old));
            if duplicates.iter().any(|&old| fingerprint(self.file[old]) != first)
                && unseen.any(|unseen| !unseen.fields.is_empty() || !unseen.rounded.is_empty())
            {
                return Err(explain!(
                    "twins",
                    "several records look the same to your struct, and only some of them \
                            are gone, so nothing says which. Give the struct an id, or let it \
                            name every field"
                )
                .into());
            }
        }
        Ok(())
    }

    pub fn refuse_if_fields_have_no_owner(&self, pairs: &Pairs) -> Result<()> {
        let appeared = pairs.appeared();
        if appeared.is_empty() {
            return Ok(());
        }
        for old in pairs.gone() {
            let fields = self.unseen_in(old).fields;
            if !fields.is_empty() {
                let fields = list(fields.iter().map(|f| quote(f)));
                let fix = self.fix(old, &appeared);
                return Err(explain!(
                    "fields-have-no-owner",
                    "a record has changed or been replaced, and it has fields that your struct \
                     does not name: {fields}. Nothing says whose they are now. {fix}",
                    fields,
                    fix
                )
                .into());
            }
        }
        Ok(())
    }

    /// Says what to write in place of a save that was refused, with the `update` call if one fits.
    fn fix(&self, old: usize, appeared: &[usize]) -> Explanation {
        let (Place::Table { name, .. }, Some(id)) = (self.place, own_id(self.file[old])) else {
            return explain!(
                "add-those-fields",
                "Add those fields to the struct, or change the record as a Value. A record \
                    that has an id can also be changed with data.update and json!"
            );
        };
        let has_that_id =
            |item: &JsonSlice| own_id(*item).is_some_and(|own| is_same_value(own, id));
        let new = appeared.iter().map(|&new| self.after[new]).find(has_that_id);
        let mut changes = Vec::new();
        for (key, _, value) in
            changed_members(self.before[old], new.unwrap_or(self.after[appeared[0]]))
        {
            changes.push(format!("{}: {}", key.0, value.unwrap_or(JsonSlice::NULL).0));
        }
        let id = clip(id.0, 80);
        let changes = clip(&changes.join(", "), 200);
        let call = format!("data.update({name:?}, {id}, &json!({{ {changes} }}))");
        explain!(
            "use-update",
            "To edit the record, write {call}. To \
             replace it, use data.remove and data.insert",
            call
        )
    }

    /// Refuses a save that would round a number with more digits than the struct can hold. `gone`
    /// and `written` are the changed items that had no id in common to pair them by.
    pub fn refuse_if_digits_are_lost<'t>(
        &self,
        gone: &[usize],
        mut written: impl ExactSizeIterator<Item = &'t Cow<'t, str>>,
    ) -> Result<()> {
        if written.len() == 0 {
            return Ok(());
        }
        let mut owners = HashMap::new();
        let mut is_ambiguous = false;
        for &old in gone {
            for (exact, rounded) in self.unseen_in(old).rounded {
                let other = owners.insert(rounded.0, (old, exact.0));
                is_ambiguous |= other.is_some_and(|other| other.0 != old && other.1 != exact.0);
            }
        }
        let is_rounded = |number: JsonSlice| owners.contains_key(number.0);
        if is_ambiguous
            || !owners.is_empty() && written.any(|text| holds(JsonSlice(text), &is_rounded))
        {
            return Err(explain!(
                "digits-lost",
                "a changed record has a number with more digits than your struct holds, \
                        and they would be lost. Change the record with data.update"
            )
            .into());
        }
        Ok(())
    }
}

/// Says whether `is_it` holds for a value, or for any value inside it.
fn holds(value: JsonSlice, is_it: &dyn Fn(JsonSlice) -> bool) -> bool {
    let mut inner = value.items().chain(value.quoted_members().map(|(_, member)| member));
    is_it(value) || inner.any(|inner| holds(inner, is_it))
}
