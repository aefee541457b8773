//! JSON text on its way out.
//!
//! A `serde_json::Value` would turn `19.90` into `19.9`, and would copy a whole data file into
//! every reply. [`Json`] keeps text as it is, and only points to the large parts.

use serde::Serialize;
use std::rc::Rc;

/// Most replies fit in this many bytes, apart from what they share.
const ROOM_TO_GROW: usize = 512;

#[derive(Clone)]
pub struct Json {
    own: Vec<u8>,
    /// Ready-made JSON, each with the offset in `own` at which it belongs.
    shared: Vec<(usize, Rc<String>)>,
}

impl Json {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let mut json = Self::verbatim("");
        json.push_value(value);
        json
    }

    /// `{}`, ready for [`with`](Self::with).
    pub fn object() -> Self {
        Self::verbatim("{}")
    }

    pub fn array(items: impl IntoIterator<Item = Self>) -> Self {
        let mut array = Self::verbatim("[]");
        for item in items {
            array.reopen();
            array.push_json(item);
            array.own.push(b']');
        }
        array
    }

    /// Text that is JSON already.
    pub fn verbatim(json: &str) -> Self {
        let mut own = Vec::with_capacity(json.len().max(ROOM_TO_GROW));
        own.extend(json.as_bytes());
        Self { own, shared: Vec::new() }
    }

    /// Text that is JSON already, and too large to copy.
    pub fn shared(json: Rc<String>) -> Self {
        Self { own: Vec::new(), shared: vec![(0, json)] }
    }

    /// This object, with one more member.
    pub fn with(self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.with_member(key, |object| object.push_value(value))
    }

    /// This object, with one more member if there is a value for it.
    pub fn with_some(self, key: &str, value: Option<impl Serialize>) -> Self {
        match value {
            Some(value) => self.with(key, &value),
            None => self,
        }
    }

    pub fn with_json(self, key: &str, value: Self) -> Self {
        self.with_member(key, |object| object.push_json(value))
    }

    /// The length of the text, in bytes.
    pub fn size(&self) -> usize {
        self.own.len() + self.shared.iter().map(|(_, json)| json.len()).sum::<usize>()
    }

    /// The text, in the order in which to write it.
    pub fn pieces(&self) -> Vec<&[u8]> {
        let (mut pieces, mut written) = (Vec::with_capacity(2 * self.shared.len() + 1), 0);
        for (offset, json) in &self.shared {
            pieces.extend([&self.own[written..*offset], json.as_bytes()]);
            written = *offset;
        }
        pieces.push(&self.own[written..]);
        pieces
    }

    pub fn text(&self) -> String {
        String::from_utf8(self.pieces().concat()).expect("every piece is UTF-8")
    }

    fn with_member(mut self, key: &str, push_value: impl FnOnce(&mut Self)) -> Self {
        self.reopen();
        self.push_value(key);
        self.own.push(b':');
        push_value(&mut self);
        self.own.push(b'}');
        self
    }

    /// Takes back the closing bracket, so that one more item can follow.
    fn reopen(&mut self) {
        self.own.pop();
        if self.own.len() > 1 || !self.shared.is_empty() {
            self.own.push(b',');
        }
    }

    fn push_value(&mut self, value: &(impl Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.own, value).expect("the server's own types are JSON");
    }

    fn push_json(&mut self, mut json: Self) {
        json.shared.iter_mut().for_each(|(offset, _)| *offset += self.own.len());
        self.own.extend(json.own);
        match self.shared.is_empty() {
            true => self.shared = json.shared,
            false => self.shared.extend(json.shared),
        }
    }
}
