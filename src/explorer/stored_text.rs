//! Keeps the start of a text as its difference from an earlier one. A class's messages and headers
//! are mostly alike, so two thousand of them take little room.

use std::rc::Rc;

pub const MAX_KEPT_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct StoredText {
    base: Rc<[u8]>,
    /// The bytes between the base's first `same_start` bytes and its last `same_end` bytes.
    middle: Box<[u8]>,
    same_start: u16,
    same_end: u16,
    /// The size of the whole text, even if only its start is kept.
    pub size: u32,
}

impl StoredText {
    /// Stores a text as its difference from `latest`, and makes it the new `latest`. A repeated
    /// text takes no more memory.
    pub fn after(latest: &mut Rc<Self>, whole: &[u8]) -> Rc<Self> {
        Self::start_after(latest, (whole, whole.len()))
    }

    /// Stores a text like [`after`](Self::after), given only its start and its whole size.
    pub fn start_after(latest: &mut Rc<Self>, (start, size): (&[u8], usize)) -> Rc<Self> {
        let packed =
            Self::new(&start[..start.len().min(MAX_KEPT_BYTES)], size as u32, &latest.base);
        let outline =
            |text: &Self| (Rc::as_ptr(&text.base), text.same_start, text.same_end, text.size);
        if outline(&packed) != outline(latest) || packed.middle != latest.middle {
            *latest = Rc::new(packed);
        }
        latest.clone()
    }

    /// Stores the part of a text that differs from `base`. If more than half differs, the text
    /// becomes a new base.
    fn new(text: &[u8], size: u32, base: &Rc<[u8]>) -> Self {
        // Comparing in blocks is many times quicker than byte by byte, and loses little.
        let blocks = text.chunks_exact(32).zip(base.chunks_exact(32));
        let same_start = if *text == **base {
            text.len()
        } else {
            blocks.take_while(|(a, b)| a == b).count() * 32
        };
        let blocks = text[same_start..].rchunks_exact(32).zip(base[same_start..].rchunks_exact(32));
        let same_end = blocks.take_while(|(a, b)| a == b).count() * 32;
        let middle = &text[same_start..text.len() - same_end];
        if middle.len() > text.len() / 2 {
            return Self {
                base: text.into(),
                middle: Box::default(),
                same_start: text.len() as u16,
                same_end: 0,
                size,
            };
        }
        Self {
            base: base.clone(),
            middle: middle.into(),
            same_start: same_start as u16,
            same_end: same_end as u16,
            size,
        }
    }

    pub fn text(&self) -> String {
        let start = &self.base[..self.same_start.into()];
        let end = &self.base[self.base.len() - usize::from(self.same_end)..];
        String::from_utf8_lossy(&[start, &self.middle, end].concat()).into_owned()
    }

    pub fn kept_bytes(&self) -> usize {
        MAX_KEPT_BYTES.min(self.size as usize)
    }

    pub fn is_cut(&self) -> bool {
        self.size as usize > MAX_KEPT_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_comes_back_as_it_went_in() {
        let mut latest = Rc::default();
        let long = "x".repeat(200);
        let texts = [
            long.clone(),
            format!("{long}1{long}"),
            format!("{long}22{long}"),
            format!("{long}22{long}"),
            format!("{long}23{long}"),
            long[..70].to_owned(),
            String::new(),
        ];
        let packed = texts.clone().map(|text| StoredText::after(&mut latest, text.as_bytes()));
        assert!(packed[2].middle.len() < 70 && Rc::ptr_eq(&packed[2], &packed[3]));
        assert_eq!(packed.map(|packed| packed.text()), texts);
    }
}
