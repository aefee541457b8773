//! Sorts results and cuts them to a page that fits in a model's context.

use super::order::Ordered;
use crate::json::Json;

pub const DEFAULT_LIMIT: usize = 50;
pub const MAX_LIMIT: usize = 1000;
/// 40 KB, less some room for the counts around the records.
const MAX_RECORD_BYTES: usize = 39_900;

pub struct Page {
    total: usize,
    offset: usize,
    /// Which results the page shows, by their index before any sorting.
    indexes: Vec<usize>,
}

impl Page {
    pub fn new(total: usize, offset: usize, limit: usize) -> Self {
        Self { total, offset, indexes: (offset..total).take(limit).collect() }
    }

    /// Takes one key a result. Ties keep their order, and nulls come last in both directions.
    pub fn sort<'a>(&mut self, keys: impl Iterator<Item = Ordered<'a>>, descending: bool) {
        if self.indexes.is_empty() {
            return;
        }
        let compare = |(i, a): &(usize, Ordered), (j, b): &(usize, Ordered)| {
            let has_null = matches!((a, b), (Ordered::Null, _) | (_, Ordered::Null));
            if descending && !has_null { b.cmp(a) } else { a.cmp(b) }.then(i.cmp(j))
        };
        // What falls after this page is dropped as it comes, and never sorted.
        let end = self.offset + self.indexes.len();
        let mut leaders = Vec::new();
        for key in keys.enumerate() {
            leaders.push(key);
            if leaders.len() == 2 * end + MAX_LIMIT {
                leaders.select_nth_unstable_by(end, compare);
                leaders.truncate(end);
            }
        }
        leaders.sort_unstable_by(compare);
        self.indexes = leaders[self.offset..end].iter().map(|(index, _)| *index).collect();
    }

    /// `{total, offset, count, nextOffset?, records}`
    pub fn fill(self, record_at: impl Fn(usize) -> Json) -> Json {
        let (mut records, mut bytes) = (Vec::new(), 0);
        for index in self.indexes {
            let record = record_at(index);
            bytes += record.size() + ",".len();
            if bytes > MAX_RECORD_BYTES && !records.is_empty() {
                break;
            }
            records.push(record);
        }
        let next = self.offset + records.len();
        Json::object()
            .with("total", &self.total)
            .with("offset", &self.offset)
            .with("count", &records.len())
            .with_some("nextOffset", (next < self.total).then_some(next))
            .with_json("records", Json::array(records))
    }
}
