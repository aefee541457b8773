//! Takes the messages out of a `text/event-stream`.

use std::mem;

#[derive(Default)]
pub struct Events {
    /// The `data` of the event that is being read.
    data: Vec<u8>,
    is_other_kind: bool,
    /// We have already searched this many bytes of the stream for a line break.
    searched: usize,
}

impl Events {
    /// Takes whole lines off the front of `stream`, until they make a message.
    pub fn next(&mut self, stream: &mut Vec<u8>) -> Option<Vec<u8>> {
        while let Some(length) = stream[self.searched..].iter().position(|&byte| byte == b'\n') {
            let line: Vec<_> = stream.drain(..=mem::take(&mut self.searched) + length).collect();
            if let Some(data) = line.strip_prefix(b"data:") {
                self.data.extend(data);
            } else if let Some(kind) = line.strip_prefix(b"event:") {
                self.is_other_kind = kind.trim_ascii() != b"message";
            } else if line.trim_ascii().is_empty() {
                let data = mem::take(&mut self.data);
                if !mem::take(&mut self.is_other_kind) && !data.trim_ascii().is_empty() {
                    return Some(data.trim_ascii().to_vec());
                }
            }
        }
        self.searched = stream.len();
        None
    }
}
