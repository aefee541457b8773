//! Splits a column of objects into one column for each key.

use super::dictionary::{Cells, CellsBuilder};
use crate::data::json::slice::JsonSlice;
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::BuildHasher;

/// Each column takes memory, so only this many keys get one in advance. Any other key gets one when
/// a query names it.
const MAX_INDEXED_KEYS: usize = 1000;

/// Gives a column for each `wanted` key, and the number of keys that were over the limit. If there
/// are `headings`, the rows are lists, and the headings name their positions.
pub fn split(
    rows: &Cells,
    headings: Option<&[String]>,
    wanted: impl Fn(&str) -> bool,
) -> (Vec<(String, Cells)>, usize) {
    let mut keys: Vec<(Cow<str>, CellsBuilder)> = Vec::new();
    let mut position_of = HashMap::new();
    let mut left_out = Vec::new();
    for (row, cell) in rows.iter() {
        // Records mostly have their keys in the same order, which saves looking each one up.
        let mut position = 0;
        for (key, value) in members_of(cell, headings).filter(|(key, _)| wanted(key)) {
            if keys.get(position).is_none_or(|(expected, _)| *expected != key) {
                position = position_of.get(&key).copied().unwrap_or(keys.len());
            }
            if position == MAX_INDEXED_KEYS {
                left_out.push(position_of.hasher().hash_one(&key));
                continue;
            }
            if position == keys.len() {
                position_of.insert(key.clone(), position);
                keys.push((key, rows.builder()));
            }
            keys[position].1.push(row, value);
            position += 1;
        }
    }
    left_out.sort_unstable();
    left_out.dedup();
    (merge_spellings(keys), left_out.len())
}

/// Gives an object's members. With `headings`, it gives a list's items under those names.
pub fn members_of<'a>(
    cell: JsonSlice<'a>,
    headings: Option<&'a [String]>,
) -> impl Iterator<Item = (Cow<'a, str>, JsonSlice<'a>)> {
    let named_items = headings.into_iter().flat_map(move |headings| {
        let name = |index: usize| headings.get(index).map_or(index.to_string().into(), Cow::from);
        cell.items().enumerate().map(move |(index, item)| (name(index), item))
    });
    cell.members().chain(named_items)
}

/// Merges keys that differ only in letter case, such as `country` and `Country`, so that a filter
/// misses no records. If one record has both keys, they stay two fields.
fn merge_spellings(keys: Vec<(Cow<str>, CellsBuilder)>) -> Vec<(String, Cells)> {
    let mut merged: Vec<(Cow<str>, CellsBuilder)> = Vec::new();
    let mut first_spellings = HashMap::new();
    for (key, cells) in keys {
        let first = *first_spellings.entry(key.to_lowercase()).or_insert(merged.len());
        match merged.get_mut(first) {
            Some((_, first)) if !first.shares_a_row(&cells) => *first = first.merged(&cells),
            _ => merged.push((key, cells)),
        }
    }
    merged.into_iter().map(|(key, cells)| (key.into_owned(), cells.finish())).collect()
}
