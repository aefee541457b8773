//! Recognises the members with which a web API says that a response is one page of more.

use crate::data::json::slice::JsonSlice;
use std::ops::Range;

/// These keys match in any letter case, and with or without `_`.
const TOTAL_KEYS: &str = "total count totalCount totalResults totalItems totalRecords \
    totalElements numFound nbHits nhits numberMatched";
const NEXT_KEYS: &str = "next nextPage nextPageToken nextCursor hasMore exceededTransferLimit";
const API_KEYS: &str =
    "page pages perPage pageSize limit offset skip start next data results hits records rows";
/// An object under one of these keys describes the tables beside it.
const ABOUT_KEYS: &str = "meta metadata info paging pagination page links resultset";

pub struct PageSign {
    /// The total applies to the tables inside this range of the file.
    pub range: Range<usize>,
    /// How many records there are in all. A link to the next page counts as any number.
    pub total: usize,
    pub key: String,
}

/// Gives the total that a member states.
pub fn stated_total(key: &str, value: JsonSlice) -> Option<usize> {
    if is_one_of(TOTAL_KEYS, key) {
        return value.member("value").unwrap_or(value).plain().parse().ok();
    }
    let is_set = || value.0 == "true" || value.text().is_some_and(|text| !text.is_empty());
    (is_one_of(NEXT_KEYS, key) && is_set()).then_some(usize::MAX)
}

/// Says whether a key named `total` may be a sum of money, as in an invoice. It counts records only
/// if the object has another key that an API would send.
pub fn may_be_an_amount(key: &str, object: JsonSlice) -> bool {
    key.eq_ignore_ascii_case("total")
        && !object.members().any(|(other, _)| is_one_of(API_KEYS, &other))
}

pub fn describes_its_neighbours(key: &str) -> bool {
    is_one_of(ABOUT_KEYS, key)
}

fn is_one_of(names: &str, key: &str) -> bool {
    let letters = || key.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase());
    names
        .split_ascii_whitespace()
        .any(|name| name.bytes().map(|byte| byte.to_ascii_lowercase()).eq(letters()))
}
