//! Sorts results and cuts them to a page that fits in a model's context.

use super::Result;
use super::deadline::Deadline;
use super::order::Ordered;
use crate::data::JsonSlice;
use crate::text::explanation::{Explanation, explain, in_english};
use serde::Serialize;
use serde_json::value::RawValue;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

pub const DEFAULT_LIMIT: usize = 50;
pub const MAX_LIMIT: usize = 1000;
/// A page holds at most 40 KB. This leaves some room for the counts around the records.
const MAX_RECORD_BYTES: usize = 39_900;
/// Sorting keeps every result up to the end of the page in memory, so the page must end by this
/// position.
const MAX_SORTED: usize = 2_000_000;

/// What `query_records` and `aggregate_records` give.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct QueryResult {
    /// An aggregate's records come first, or a small model takes `"total":1` for the answer.
    #[serde(rename = "records", skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Box<RawValue>>>,
    total: usize,
    offset: usize,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "in_english")]
    pub notes: Vec<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    records: Option<Vec<Box<RawValue>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
}

pub struct Page {
    total: usize,
    offset: usize,
    /// Which results the page shows, by their index before any sorting.
    indexes: Vec<usize>,
}

/// A value in the direction asked for. Missing values come last in both directions.
#[derive(PartialEq, Eq)]
struct Ranked<'a> {
    key: Ordered<'a>,
    descending: bool,
}

impl QueryResult {
    pub fn with_records_first(mut self) -> Self {
        self.groups = self.records.take();
        self
    }
}

impl Page {
    pub fn new(total: usize, offset: usize, limit: usize) -> Self {
        Self { total, offset, indexes: (offset..total).take(limit).collect() }
    }

    /// Sorts the results by their values. Ties keep their order.
    pub fn sort<'a>(
        &mut self,
        value_of: impl Fn(usize) -> Ordered<'a>,
        descending: bool,
        deadline: &Deadline,
    ) -> Result<()> {
        self.sort_by_key(|index| {
            let key = value_of(index);
            deadline.spend(key.work())?;
            Ok(Ranked { key, descending })
        })
    }

    /// Sorts like [`sort`](Self::sort), but only whole numbers, and several times quicker.
    pub fn sort_numbers(
        &mut self,
        number_of: impl Fn(usize) -> Option<i64>,
        descending: bool,
    ) -> Result<()> {
        let sign = if descending { -1 } else { 1 };
        self.sort_by_key(|index| Ok(number_of(index).map_or(i64::MAX, |number| sign * number)))
    }

    fn sort_by_key<K: Ord>(&mut self, key_of: impl Fn(usize) -> Result<K>) -> Result<()> {
        let Some(end) = self.indexes.last().map(|last| last + 1) else { return Ok(()) };
        if end > MAX_SORTED {
            return Err(explain!(
                "page-too-far",
                "A sorted page must end by {most}. Sort the other way, or add a condition.",
                most = MAX_SORTED,
            ));
        }
        // The heap holds the best results so far, with the worst of them on top. A result that is
        // worse than that one is never sorted.
        let mut best = BinaryHeap::with_capacity(end);
        for index in 0..self.total {
            let key = key_of(index)?;
            if best.len() < end {
                best.push((key, index));
            } else if best.peek().is_some_and(|(last, _)| key < *last) {
                best.pop();
                best.push((key, index));
            }
        }
        for index in self.indexes.iter_mut().rev() {
            *index = best.pop().expect("the page is among the leaders").1;
        }
        Ok(())
    }

    pub fn fill(self, record_at: impl Fn(usize) -> Result<String>) -> Result<QueryResult> {
        let mut records = Vec::new();
        let mut bytes = 0;
        for index in self.indexes {
            let record = JsonSlice(&record_at(index)?).compact();
            bytes += record.len() + ",".len();
            if bytes > MAX_RECORD_BYTES && !records.is_empty() {
                break;
            }
            records.push(RawValue::from_string(record).expect("a record is made of checked JSON"));
        }
        let total = self.total;
        let offset = self.offset;
        let count = records.len();
        let next_offset = Some(offset + count).filter(|&next| next < total);
        Ok(QueryResult {
            total,
            offset,
            count,
            next_offset,
            notes: Vec::new(),
            groups: None,
            records: Some(records),
            stale: None,
        })
    }
}

impl Ord for Ranked<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let is_reversed = self.descending && !self.key.is_missing() && !other.key.is_missing();
        let by_key = self.key.cmp(&other.key);
        if is_reversed { by_key.reverse() } else { by_key }
    }
}

impl PartialOrd for Ranked<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
