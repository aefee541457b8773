//! Sorts results and cuts them to a page that fits in a model's context.

use super::deadline::Deadline;
use super::order::Ordered;
use crate::data::Cell;
use serde::Serialize;
use serde_json::value::RawValue;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

pub const DEFAULT_LIMIT: usize = 50;
pub const MAX_LIMIT: usize = 1000;
/// A page holds at most 40 KB. This leaves some room for the counts around the records.
const MAX_RECORD_BYTES: usize = 39_900;
/// Sorting holds every result up to the end of the page.
const MAX_SORTED: usize = 2_000_000;

/// What `query_records` and `aggregate_records` give.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct QueryResult {
    total: usize,
    offset: usize,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    records: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
}

pub struct Page {
    total: usize,
    offset: usize,
    /// Which results the page shows, by their index before any sorting.
    indexes: Vec<usize>,
}

/// A result in the order asked for. Ties keep their order, and nulls come last in both directions.
#[derive(PartialEq, Eq)]
struct Ranked<'a> {
    key: Ordered<'a>,
    index: usize,
    descending: bool,
}

impl Page {
    pub fn new(total: usize, offset: usize, limit: usize) -> Self {
        Self { total, offset, indexes: (offset..total).take(limit).collect() }
    }

    pub fn sort<'a>(
        &mut self,
        key_of: impl Fn(usize) -> Ordered<'a>,
        descending: bool,
        deadline: &Deadline,
    ) -> Result<(), String> {
        let Some(end) = self.indexes.last().map(|last| last + 1) else { return Ok(()) };
        if end > MAX_SORTED {
            return Err(format!(
                "A sorted page must end by {MAX_SORTED}. Sort the other way, or add a condition."
            ));
        }
        // The heap holds the best results so far, with the worst of them on top. A result that is
        // worse than that one is never sorted.
        let mut leaders = BinaryHeap::with_capacity(end);
        for index in 0..self.total {
            let result = Ranked { key: key_of(index), index, descending };
            deadline.spend(result.key.work())?;
            if leaders.len() < end {
                leaders.push(result);
            } else if leaders.peek().is_some_and(|last| result < *last) {
                leaders.pop();
                leaders.push(result);
            }
        }
        for index in self.indexes.iter_mut().rev() {
            *index = leaders.pop().expect("the page is among the leaders").index;
        }
        Ok(())
    }

    pub fn fill(
        self,
        record_at: impl Fn(usize) -> Result<String, String>,
    ) -> Result<QueryResult, String> {
        let (mut records, mut bytes) = (Vec::new(), 0);
        for index in self.indexes {
            let record = Cell(&record_at(index)?).compact();
            bytes += record.len() + ",".len();
            if bytes > MAX_RECORD_BYTES && !records.is_empty() {
                break;
            }
            records.push(RawValue::from_string(record).map_err(|error| error.to_string())?);
        }
        let (total, offset, count) = (self.total, self.offset, records.len());
        let next_offset = Some(offset + count).filter(|&next| next < total);
        Ok(QueryResult {
            total,
            offset,
            count,
            next_offset,
            notes: Vec::new(),
            records,
            stale: None,
        })
    }
}

impl Ord for Ranked<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let is_reversed = self.descending && !self.key.has_no_place() && !other.key.has_no_place();
        let by_key = self.key.cmp(&other.key);
        if is_reversed { by_key.reverse() } else { by_key }.then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Ranked<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
