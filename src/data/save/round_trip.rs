//! Shows how a handler's type sees a record, by reading the record and writing it again.

use crate::Result;
use crate::data::json::into_struct::read_in_any_case;
use crate::data::json::slice::{JsonKind, JsonSlice};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::any::type_name;

/// Reads a record into the handler's type, and writes that as JSON again.
pub type RoundTrip<'a> = &'a dyn Fn(JsonSlice) -> Result<String>;

pub fn round_trip<T: Serialize + DeserializeOwned>(record: JsonSlice) -> Result<String> {
    // A `Value` takes many times the memory of its text, and the handler already holds one copy.
    if is_value::<T>() {
        let mut text = String::with_capacity(record.0.len());
        write_as_value_would(record, &mut text)?;
        return Ok(text);
    }
    Ok(serde_json::to_string(&read_in_any_case::<T>(record)?)?)
}

pub fn is_value<T>() -> bool {
    type_name::<T>() == type_name::<Value>()
}

/// A `Value` sorts the keys of an object, keeps the last of two equal keys, and writes each text
/// and number in its own way.
fn write_as_value_would(json: JsonSlice, text: &mut String) -> Result<()> {
    match json.kind() {
        JsonKind::Object => {
            let mut members: Vec<_> = json.members().collect();
            members
                .sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.0.as_ptr().cmp(&a.1.0.as_ptr())));
            members.dedup_by(|a, b| a.0 == b.0);
            text.push('{');
            for (position, (key, value)) in members.into_iter().enumerate() {
                text.push_str(if position == 0 { "" } else { "," });
                text.push_str(&serde_json::to_string(&key)?);
                text.push(':');
                write_as_value_would(value, text)?;
            }
            text.push('}');
        }
        JsonKind::List => {
            text.push('[');
            for (position, item) in json.items().enumerate() {
                text.push_str(if position == 0 { "" } else { "," });
                write_as_value_would(item, text)?;
            }
            text.push(']');
        }
        JsonKind::Text if !json.0.contains('\\') => text.push_str(json.0),
        _ => text.push_str(&json.0.parse::<Value>()?.to_string()),
    }
    Ok(())
}
