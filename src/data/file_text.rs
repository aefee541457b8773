//! A stretch of a loaded file: what a whole read returns.

use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// A second copy of a text larger than this would cost more than escaping it for each read.
const MAX_KEPT_ESCAPED_BYTES: usize = 8 << 20;

pub struct FileText {
    pub whole: Rc<String>,
    pub range: Range<usize>,
    escaped: OnceCell<Box<RawValue>>,
}

impl FileText {
    pub fn new(text: String) -> Rc<Self> {
        Rc::new(Self { range: 0..text.len(), whole: Rc::new(text), escaped: OnceCell::new() })
    }

    /// For a slice of this text.
    pub fn part(&self, slice: &str) -> Rc<Self> {
        let range = range_in(&self.whole, slice);
        Rc::new(Self { whole: self.whole.clone(), range, escaped: OnceCell::new() })
    }

    pub fn as_str(&self) -> &str {
        &self.whole[self.range.clone()]
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.range.start < other.range.end && other.range.start < self.range.end
    }
}

/// As one JSON string. The first read escapes it, and later ones copy the result.
impl Serialize for FileText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.range.len() > MAX_KEPT_ESCAPED_BYTES {
            return serializer.serialize_str(self.as_str());
        }
        let escape = || to_raw_value(self.as_str()).expect("any text can be a JSON string");
        self.escaped.get_or_init(escape).serialize(serializer)
    }
}

/// Where a slice starts in the text that it was cut from.
pub fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

pub fn range_in(text: &str, slice: &str) -> Range<usize> {
    offset_in(text, slice)..offset_in(text, slice) + slice.len()
}
