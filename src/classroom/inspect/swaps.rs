//! Swaps an id or a progress token that a stdio server already has in use, and swaps it back.
//!
//! All of a process's replies come on one stdout, so only their ids say whose they are. A swap
//! changes those few bytes of a message, and no others.

use crate::classroom::verify::outline::outline_of;
use crate::data::{JsonKind, JsonSlice};
use serde_json::Value;
use std::ops::Range;

pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

/// A request's id or its progress token, as the server knows it.
#[derive(Clone, Default)]
pub struct Tag {
    pub value: Value,
    /// Tags with the same key collide, since some servers take `1`, `1.0` and `"1"` for one id.
    pub key: Option<String>,
    /// What the client wrote, if we have swapped it.
    original: Option<String>,
}

/// The parts of a message's text that must be replaced, in order.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Tag {
    pub fn of(value: &Value) -> Self {
        let number = value.as_f64().map(|number| number.to_string());
        let key = number.or(value.as_str().map(str::to_owned));
        Self { value: value.clone(), key, original: None }
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.key.is_some() && self.key == other.key
    }

    /// Makes the tag that stands in for what the client wrote. A number stays a number, and fits in
    /// 32 bits, because a student's server may take nothing else.
    pub fn in_place_of(original: JsonSlice, count: u32) -> Self {
        let value = match original.kind() {
            JsonKind::Number => Value::from(1_000_000_000 + count % 1_000_000_000),
            _ => Value::from(format!("swapped-{count}")),
        };
        Self { original: Some(original.0.to_owned()), ..Self::of(&value) }
    }

    pub fn is_swapped(&self) -> bool {
        self.original.is_some()
    }
}

impl Edits {
    /// `part` must be a slice of `text`.
    pub fn replace(&mut self, text: &str, part: JsonSlice, new: String) {
        let start = part.0.as_ptr() as usize - text.as_ptr() as usize;
        let place = self.0.partition_point(|(range, _)| range.start < start);
        self.0.insert(place, (start..start + part.0.len(), new));
    }

    /// Puts back what the client wrote, wherever a message of the server's names its request.
    /// `message` must be a slice of `text`.
    pub fn swap_back(&mut self, text: &str, message: JsonSlice, id: &Tag, token: &Tag) {
        for (tag, path) in [
            (id, &["id"][..]),
            (id, &["result", "_meta", SUBSCRIPTION]),
            (id, &["params", "_meta", SUBSCRIPTION]),
            (id, &["params", "requestId"]),
            (token, &["params", "progressToken"]),
        ] {
            if let Some(original) = &tag.original
                && let Some(part) = part_at(message, path)
                && tag.key.as_deref() == Some(part.0.trim_matches('"'))
            {
                // A server that turns a number into text still shows that mistake.
                let quote =
                    if part.0.starts_with('"') && tag.value.is_number() { "\"" } else { "" };
                self.replace(text, part, format!("{quote}{original}{quote}"));
            }
        }
    }

    /// Changes the text in place, so that a large reply is not copied.
    pub fn apply(self, text: &mut String) {
        for (range, new) in self.0.into_iter().rev() {
            text.reserve_exact(new.len().saturating_sub(range.len()));
            text.replace_range(range, &new);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn part_at<'a>(value: JsonSlice<'a>, path: &[&str]) -> Option<JsonSlice<'a>> {
    path.iter().try_fold(value, |value, key| value.member(key))
}

/// Reads the id and the method of JSON that we cannot parse, as when it is nested too deeply or has
/// half an emoji. The other side may be able to, so its id still counts.
pub fn envelope_of(message: JsonSlice) -> Value {
    let mut envelope = Value::Null;
    for key in ["id", "method"] {
        if let Some(part) = message.member(key) {
            envelope[key] = outline_of(part.0.as_bytes());
        }
    }
    envelope
}
