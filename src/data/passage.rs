//! A stretch of a loaded file: what a whole read returns.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub struct Passage {
    file_text: Rc<String>,
    range: Range<usize>,
    quoted: OnceCell<Rc<String>>,
}

impl Passage {
    pub fn whole(file_text: String) -> Self {
        Self { range: 0..file_text.len(), file_text: Rc::new(file_text), quoted: OnceCell::new() }
    }

    /// The passage for a slice of this one's text.
    pub fn part(&self, slice: &str) -> Self {
        let start = self.range.start + offset_in(self.text(), slice);
        let range = start..start + slice.len();
        Self { file_text: self.file_text.clone(), range, quoted: OnceCell::new() }
    }

    pub fn text(&self) -> &str {
        &self.file_text[self.range.clone()]
    }

    /// The text as one JSON string. The first read escapes it, and later ones share the result.
    pub fn quoted(&self) -> Rc<String> {
        let quote = || Rc::new(serde_json::to_string(self.text()).expect("any text is JSON"));
        self.quoted.get_or_init(quote).clone()
    }
}

/// Where a slice starts in the text that it was cut from.
pub fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}
