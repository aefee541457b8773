//! The bytes of a finished reply.
//!
//! The reply to a read is mostly the text of a file, which can be many megabytes. That text is not
//! copied into each reply. All the replies share one copy, and it is sent between their own bytes.

use serde::Serialize;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::io::{self, Write};
use std::rc::Rc;

/// A JSON value that several replies can share.
pub type SharedJson = Rc<Box<RawValue>>;

#[derive(Clone, Default)]
pub struct ReplyBytes {
    own: Rc<Vec<u8>>,
    /// The shared text, and the position in `own` where it belongs.
    shared: Option<(usize, SharedJson)>,
}

impl ReplyBytes {
    /// Writes a `message` that has `text` in it as JSON, and does not copy that text.
    pub fn sharing(message: &impl Serialize, text: &SharedJson) -> Self {
        let mut writer = Writer { own: Vec::with_capacity(512), text: text.get(), place: None };
        serde_json::to_writer(&mut writer, message).expect("the server's own types are JSON");
        Self { own: Rc::new(writer.own), shared: writer.place.map(|place| (place, text.clone())) }
    }

    pub fn shared_text(&self) -> Option<&SharedJson> {
        self.shared.as_ref().map(|(_, text)| text)
    }

    pub fn slices(&self) -> [&[u8]; 3] {
        match &self.shared {
            Some((place, text)) => {
                [&self.own[..*place], text.get().as_bytes(), &self.own[*place..]]
            }
            None => [&self.own, &[], &[]],
        }
    }

    pub fn len(&self) -> usize {
        self.slices().iter().map(|slice| slice.len()).sum()
    }

    pub fn whole(&self) -> Cow<'_, [u8]> {
        self.start(self.len())
    }

    /// Gives at most this many of the first bytes, in one slice.
    pub fn start(&self, most: usize) -> Cow<'_, [u8]> {
        if self.shared.is_none() {
            return self.own[..most.min(self.own.len())].into();
        }
        let mut start = Vec::new();
        self.copy_start(most, &mut start);
        start.into()
    }

    /// Adds the first bytes to a buffer, and gives how many they were.
    pub fn copy_start(&self, most: usize, buffer: &mut Vec<u8>) -> usize {
        let count = most.min(self.len());
        buffer.reserve(count);
        let end = buffer.len() + count;
        for slice in self.slices() {
            buffer.extend(&slice[..slice.len().min(end - buffer.len())]);
        }
        count
    }

    /// Gives the bytes from `offset` to the end of the slice that holds them. Past the last byte,
    /// it gives none.
    pub fn piece_from(&self, mut offset: usize) -> &[u8] {
        for slice in self.slices() {
            if offset < slice.len() {
                return &slice[offset..];
            }
            offset -= slice.len();
        }
        &[]
    }
}

impl From<Vec<u8>> for ReplyBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { own: Rc::new(bytes), shared: None }
    }
}

/// Collects what serde_json writes, but only notes the place where it writes the shared text.
struct Writer<'a> {
    own: Vec<u8>,
    text: &'a str,
    place: Option<usize>,
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.place.is_none() && std::ptr::eq(bytes, self.text.as_bytes()) {
            self.place = Some(self.own.len());
        } else {
            self.own.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_text_is_in_its_place_and_is_not_copied() {
        let text = Rc::new(serde_json::value::to_raw_value("año").unwrap());
        let reply = ReplyBytes::sharing(&("año", &**text, 1), &text);
        let json = r#"["año","año",1]"#.as_bytes();
        assert!(std::ptr::eq(reply.slices()[1], text.get().as_bytes()));
        assert_eq!((&*reply.whole(), &*reply.start(9)), (json, &json[..9]));
        for (offset, byte) in json.iter().enumerate() {
            assert_eq!(reply.piece_from(offset)[0], *byte);
        }
        assert!(reply.piece_from(json.len()).is_empty());
    }
}
