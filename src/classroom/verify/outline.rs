//! Reads another server's message with little memory.
//!
//! A `Value` of small records takes some thirty times the size of its text. So the checks read a
//! message as a `JsonSlice`, which is its text, or else as an outline, which leaves out most of its bulk.

use crate::data::{JsonKind, JsonSlice};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::fmt;

/// An outline has at most this many values, so that of any ordinary message is the whole message.
const MAX_VALUES: usize = 20_000;
/// An outline that is full still keeps this many members of the envelope, and of the result.
const MAX_OUTER_MEMBERS: usize = 100;

/// Checks that a text is JSON, and not nested too deeply.
pub fn checked(text: &str) -> serde_json::Result<JsonSlice<'_>> {
    serde_json::from_str::<Valid>(text).map(|_| JsonSlice(text.trim()))
}

/// Gives the outline of a message, which is null if the message is not JSON.
pub fn outline_of(bytes: &[u8]) -> Value {
    let message = std::str::from_utf8(bytes).ok().and_then(|text| checked(text).ok());
    message.map(outline).unwrap_or_default()
}

pub fn outline(value: JsonSlice) -> Value {
    build(value, 0, &mut { MAX_VALUES })
}

/// Gives all of a value. serde_json's own reader would take the key `$serde_json::private::RawValue`
/// as an instruction.
pub fn in_full(value: JsonSlice) -> Value {
    build(value, 0, &mut { usize::MAX })
}

fn build(value: JsonSlice, depth: usize, room: &mut usize) -> Value {
    *room = room.saturating_sub(1);
    match value.kind() {
        JsonKind::List => {
            let mut items = Vec::new();
            for item in value.items() {
                if *room == 0 {
                    break;
                }
                items.push(build(item, depth + 1, room));
            }
            items.into()
        }
        JsonKind::Object => {
            let mut members = Map::new();
            for (key, member) in value.members() {
                if *room == 0 && (depth > 1 || members.len() > MAX_OUTER_MEMBERS) {
                    break;
                }
                members.insert(key.into_owned(), build(member, depth + 1, room));
            }
            members.into()
        }
        _ => serde_json::from_str(value.0).unwrap_or_default(),
    }
}

/// Any JSON value, of which nothing is kept. serde's own `IgnoredAny` would check neither the depth
/// nor the escapes.
struct Valid;

impl<'de> Deserialize<'de> for Valid {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Valid {
    type Value = Self;

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        while members.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}
