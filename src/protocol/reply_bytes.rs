//! The bytes of a finished reply.
//!
//! The reply to a read is mostly the text of a file, which can be many megabytes. That text is not
//! copied into each reply. All the replies share one copy, and it is sent between their own bytes.

use serde_json::value::RawValue;
use std::borrow::Cow;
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
    /// Takes a reply that has `"text":""`, and puts `text` in the place of that empty string.
    pub fn with_text(mut reply: Vec<u8>, text: SharedJson) -> Self {
        // Inside a JSON string these quotes would be escaped, so only the real member can match.
        let empty = br#""text":"""#;
        let start = reply.windows(empty.len()).position(|bytes| bytes == empty);
        let end = start.expect("the reply has an empty text") + empty.len();
        reply.drain(end - 2..end);
        Self { own: Rc::new(reply), shared: Some((end - 2, text)) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_text_takes_the_place_of_the_empty_one() {
        let with =
            |text: &str| serde_json::json!({ "id": r#""text":"""#, "text": text }).to_string();
        let text = Rc::new(serde_json::value::to_raw_value("año").unwrap());
        let (reply, json) =
            (ReplyBytes::with_text(with("").into(), text), with("año").into_bytes());
        assert_eq!((&*reply.whole(), &*reply.start(9)), (&json[..], &json[..9]));
        for (offset, byte) in json.iter().enumerate() {
            assert_eq!(reply.piece_from(offset)[0], *byte);
        }
        assert!(reply.piece_from(json.len()).is_empty());
    }
}
