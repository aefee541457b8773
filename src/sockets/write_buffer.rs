//! Puts a response's head and body side by side, so that one write can send both.
//!
//! A class reads the same file again and again. So the file's text stays in the buffer, and the
//! next reply only writes its own few bytes before and after that text.

use crate::text::reply_bytes::{ReplyBytes, SharedJson};
use std::rc::Rc;

#[derive(Default)]
pub struct WriteBuffer {
    bytes: Vec<u8>,
    /// The shared text that is in `bytes`, and the position where it starts.
    text: Option<SharedJson>,
    text_start: usize,
}

impl WriteBuffer {
    pub fn join(&mut self, head: &[u8], body: &ReplyBytes) -> &[u8] {
        let [before, text, after] = body.slices();
        let front = [head, before].concat();
        let has_text = match (&self.text, body.shared_text()) {
            (Some(kept), Some(wanted)) => Rc::ptr_eq(kept, wanted),
            _ => false,
        };
        if !has_text || front.len() > self.text_start {
            self.text = body.shared_text().cloned();
            self.text_start = front.len();
            self.bytes.clear();
            self.bytes.resize(front.len(), 0);
            self.bytes.extend(text);
        }
        let start = self.text_start - front.len();
        self.bytes[start..self.text_start].copy_from_slice(&front);
        self.bytes.truncate(self.text_start + text.len());
        self.bytes.extend(after);
        &self.bytes[start..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_reply_has_a_byte_of_an_earlier_one() {
        let shared = |text| Rc::new(serde_json::value::to_raw_value(text).unwrap());
        let mut replies = vec![ReplyBytes::default(), b"a plain reply".to_vec().into()];
        for text in [shared("one"), shared("two"), shared("a longer one")] {
            for (id, last) in [(1, 1), (2, 1000), (1000, 3)] {
                replies.push(ReplyBytes::sharing(&(id, &**text, last), &text));
            }
        }
        let mut buffer = WriteBuffer::default();
        for first in &replies {
            for second in &replies {
                for (head, body) in [("head 1", first), ("head 2", second), ("3", second)] {
                    let expected = [head.as_bytes(), &body.whole()].concat();
                    assert_eq!(buffer.join(head.as_bytes(), body), expected);
                }
            }
        }
    }
}
