//! A loaded file's text, or a part of it. This is what `resources/read` returns.

use super::slice::JsonSlice;
use crate::text::reply_bytes::SharedJson;
use serde_json::value::{RawValue, to_raw_value};
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

/// For a text larger than this, the escaped copy is not cached. It is freed when no reply uses it.
const MAX_CACHED_ESCAPED_BYTES: usize = 8 << 20;

pub struct FileText {
    pub whole: Rc<String>,
    pub range: Range<usize>,
    escaped: RefCell<Weak<Box<RawValue>>>,
    cached: OnceCell<SharedJson>,
}

impl FileText {
    pub fn new(text: String) -> Rc<Self> {
        Self::within(0..text.len(), Rc::new(text))
    }

    /// Makes a `FileText` for a slice of this one, without copying it.
    pub fn part(&self, slice: &str) -> Rc<Self> {
        Self::within(range_in(&self.whole, slice), self.whole.clone())
    }

    pub fn as_str(&self) -> &str {
        &self.whole[self.range.clone()]
    }

    /// Gives the JSON value in this text, without the white space around it.
    pub fn value(&self) -> JsonSlice<'_> {
        JsonSlice(self.as_str().trim_ascii())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.range.start < other.range.end && other.range.start < self.range.end
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.range.start <= other.range.start && other.range.end <= self.range.end
    }

    /// Gives the text as one JSON string, with its quotes escaped. The first read builds that
    /// string, and later reads share it.
    pub fn escaped(&self) -> SharedJson {
        let known = self.escaped.borrow().upgrade();
        known.unwrap_or_else(|| {
            let escaped =
                Rc::new(to_raw_value(self.as_str()).expect("any text can be a JSON string"));
            self.escaped.replace(Rc::downgrade(&escaped));
            if self.range.len() <= MAX_CACHED_ESCAPED_BYTES {
                self.cached.get_or_init(|| escaped.clone());
            }
            escaped
        })
    }

    fn within(range: Range<usize>, whole: Rc<String>) -> Rc<Self> {
        Rc::new(Self { whole, range, escaped: RefCell::default(), cached: OnceCell::new() })
    }
}

/// Gives the position at which a slice starts in the text that it was cut from.
pub fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

pub fn range_in(text: &str, slice: &str) -> Range<usize> {
    offset_in(text, slice)..offset_in(text, slice) + slice.len()
}
