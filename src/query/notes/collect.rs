//! Holds the notes of one query.

use std::cell::RefCell;

#[derive(Default)]
pub struct Notes(RefCell<Vec<Note>>);

struct Note {
    /// A field gets one note on each topic.
    topic: (&'static str, String),
    text: String,
}

impl Notes {
    pub fn finish(&self) -> Vec<String> {
        self.0.borrow().iter().map(|note| note.text.clone()).collect()
    }

    /// Appends the notes to an error, since they often explain it.
    pub fn added_to(&self, error: String) -> String {
        [vec![error], self.finish()].concat().join(" ")
    }

    pub(super) fn has(&self, kind: &'static str, about: &str) -> bool {
        self.0.borrow().iter().any(|note| note.topic.0 == kind && note.topic.1 == about)
    }

    pub(super) fn add(&self, kind: &'static str, about: &str, text: impl FnOnce() -> String) {
        if !self.has(kind, about) {
            self.0.borrow_mut().push(Note { topic: (kind, about.to_owned()), text: text() });
        }
    }
}
