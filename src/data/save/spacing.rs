//! Writes new JSON with the spacing, and the spelling of keys, that a file already has.

use super::compare::MemberIndex;
use crate::data::json::file_text::range_in;
use crate::data::json::into_struct::plain_name;
use crate::data::json::slice::{JsonKind, JsonSlice};
use std::collections::HashMap;

/// Writes a list or an object with new `items` between its brackets, and keeps the spacing of its
/// old items.
pub fn refill(container: JsonSlice, items: &[impl AsRef<str>]) -> String {
    let text = container.0;
    let inside = &text[1..text.len() - 1];
    let (lead, tail) = if items.is_empty() {
        ("", "")
    } else if !inside.trim().is_empty() {
        (&inside[..inside.len() - inside.trim_start().len()], &inside[inside.trim_end().len()..])
    } else if items.iter().any(|item| item.as_ref().contains('\n')) {
        ("\n  ", "\n")
    } else {
        ("", "")
    };
    let first_separator = format!(",{lead}");
    let mut separator = first_separator.as_str();
    let mut old_items = entries(container);
    let mut previous = old_items.next();
    let mut filled = String::with_capacity(text.len() + text.len() / 8);
    filled.extend([&text[..1], lead]);
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            // Past the old items, the last of their separators is used again.
            if let (Some(first), Some(second)) = (previous, old_items.next()) {
                separator = &text[range_in(text, first).end..range_in(text, second).start];
                previous = Some(second);
            }
            filled.push_str(separator);
        }
        filled.push_str(item.as_ref());
    }
    filled + tail + &text[text.len() - 1..]
}

/// Gives the text of each item of a list, or of each member of an object from its key to its value.
pub fn entries(container: JsonSlice<'_>) -> impl Iterator<Item = &str> {
    let text = container.0;
    let members = container
        .quoted_members()
        .map(move |(key, value)| &text[range_in(text, key.0).start..range_in(text, value.0).end]);
    container.items().map(|item| item.0).chain(members)
}

/// Writes a `new` record with the spacing and the spelling of keys of the `model` record. With no
/// model, it uses `indent`.
pub fn written_like(model: JsonSlice, new: JsonSlice, indent: &str) -> String {
    if new.kind() != JsonKind::Object {
        return new.0.to_owned();
    }
    let in_model = MemberIndex::of(model);
    let in_new = MemberIndex::of(new);
    let mut other_spellings = HashMap::new();
    for (key, value) in model.quoted_members() {
        if in_new.get(&key.plain()).is_none() {
            other_spellings.entry(plain_name(&key.plain())).or_insert((key, value));
        }
    }
    let colon = if model.is_null() && !indent.is_empty() { ": " } else { colon_of(model) };
    let mut members = Vec::new();
    for (key, value) in new.quoted_members() {
        let (key, inner_model) = match in_model.get(&key.plain()) {
            Some(inner_model) => (key, inner_model),
            None => {
                other_spellings.remove(&plain_name(&key.plain())).unwrap_or((key, JsonSlice::NULL))
            }
        };
        members.push(format!("{}{colon}{}", key.0, written_like(inner_model, value, "")));
    }
    if model.kind() == JsonKind::Object {
        refill(model, &members)
    } else if indent.is_empty() {
        format!("{{{}}}", members.join(","))
    } else {
        let separator = format!(",\n{indent}{indent}");
        format!("{{\n{indent}{indent}{}\n{indent}}}", members.join(&separator))
    }
}

/// Gives the text between an object's first key and its value, such as `": "`.
pub fn colon_of(object: JsonSlice<'_>) -> &str {
    match object.quoted_members().next() {
        Some((key, value)) => {
            &object.0[range_in(object.0, key.0).end..range_in(object.0, value.0).start]
        }
        None => ":",
    }
}

/// Gives `text` with `new` in the place of `part`, which is a slice of `text`.
pub fn replaced(text: &str, part: &str, new: &str) -> String {
    let place = range_in(text, part);
    [&text[..place.start], new, &text[place.end..]].concat()
}
