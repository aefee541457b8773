//! A reply's bytes. A large file's text is not copied into them: every reply shares the one copy.

use serde::Serialize;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::rc::Rc;
use std::{io, ptr};

/// Below this, copying is the cheaper way.
const MIN_SHARED_BYTES: usize = 32 << 10;

/// In a box, since moving it into the `Rc` would copy it.
pub type SharedJson = Rc<Box<RawValue>>;

#[derive(Clone, Default)]
pub struct ReplyBytes {
    own: Rc<Vec<u8>>,
    /// With the place in `own` where it belongs.
    shared: Option<(usize, SharedJson)>,
}

/// Takes serde's output, and knows the shared text when it comes by.
struct Collector<'a> {
    own: Vec<u8>,
    shared: &'a [u8],
    place: Option<usize>,
}

impl ReplyBytes {
    /// The JSON of a value that has `shared` somewhere in it.
    pub fn of(value: &impl Serialize, shared: SharedJson) -> Self {
        let own = Vec::with_capacity(1000);
        let mut collector = Collector { own, shared: shared.get().as_bytes(), place: None };
        serde_json::to_writer(&mut collector, value).expect("the server's own types are JSON");
        let Collector { own, place, .. } = collector;
        Self { own: Rc::new(own), shared: place.map(|place| (place, shared)) }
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

    /// The first bytes, in one piece.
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

    /// From a byte to the end of its piece. Past the last byte, it is empty.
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

impl io::Write for Collector<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() >= MIN_SHARED_BYTES && ptr::eq(bytes, self.shared) && self.place.is_none() {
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
    fn the_pieces_are_the_json_and_a_large_text_is_not_copied() {
        for size in [10, MIN_SHARED_BYTES] {
            let text = Rc::new(serde_json::value::to_raw_value(&"x".repeat(size)).unwrap());
            let value = (1, &*text, &*text, 2);
            let (pieces, json) =
                (ReplyBytes::of(&value, text.clone()), serde_json::to_vec(&value).unwrap());
            assert_eq!(pieces.shared.is_some(), size == MIN_SHARED_BYTES);
            assert_eq!((&*pieces.whole(), &*pieces.start(9)), (&json[..], &json[..9]));
            for offset in [0, 2, 3, 4, json.len() - 1] {
                assert_eq!(pieces.piece_from(offset)[0], json[offset]);
            }
            assert!(pieces.piece_from(json.len()).is_empty());
        }
    }
}
