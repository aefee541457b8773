//! Pairs the items that a handler saves with the items that it loaded.

use crate::data::json::slice::JsonSlice;
use std::collections::HashMap;
use std::hash::Hash;

pub struct Pairs<'a> {
    before: &'a [JsonSlice<'a>],
    after: &'a [JsonSlice<'a>],
    /// For each item of `after`, its position in `before`, once it has been paired.
    pub origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairs<'a> {
    pub fn new(before: &'a [JsonSlice<'a>], after: &'a [JsonSlice<'a>]) -> Self {
        Self {
            before,
            after,
            origins: vec![None; after.len()],
            is_taken: vec![false; before.len()],
        }
    }

    /// Pairs, in order, the unpaired items for which `identity` gives the same value.
    pub fn pair_by<K: Hash + Eq>(&mut self, identity: impl Fn(JsonSlice<'a>) -> Option<K>) {
        let gone = self.gone();
        let appeared = self.appeared();
        if gone.is_empty() || appeared.is_empty() {
            return;
        }
        // `first` has the first unpaired item with each value, and `next` leads to the others.
        let mut first = HashMap::new();
        let mut next = HashMap::new();
        for old in gone.into_iter().rev() {
            if let Some(value) = identity(self.before[old])
                && let Some(later) = first.insert(value, old)
            {
                next.insert(old, later);
            }
        }
        for new in appeared {
            let Some(value) = identity(self.after[new]) else { continue };
            let Some(old) = first.remove(&value) else { continue };
            self.origins[new] = Some(old);
            self.is_taken[old] = true;
            if let Some(&later) = next.get(&old) {
                first.insert(value, later);
            }
        }
    }

    pub fn unpair(&mut self, new: usize) {
        if let Some(old) = self.origins[new].take() {
            self.is_taken[old] = false;
        }
    }

    /// Gives the positions in `before` that have no pair.
    pub fn gone(&self) -> Vec<usize> {
        (0..self.before.len()).filter(|&old| !self.is_taken[old]).collect()
    }

    /// Gives the positions in `after` that have no pair.
    pub fn appeared(&self) -> Vec<usize> {
        (0..self.after.len()).filter(|&new| self.origins[new].is_none()).collect()
    }
}
