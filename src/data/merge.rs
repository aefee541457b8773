//! Writes a handler's changes into a file's own text, and leaves the rest as it is.
//!
//! Three versions of a value meet here: the file's, the handler's struct's view of it *before*, and
//! that struct *after*. Only what differs between the last two is the handler's doing.

use super::cell::{Cell, Kind};
use super::file_text::range_in;
use super::pairing::{member_like, pair_up};
use super::typed::is_same_name;

/// The text for each of `after`, given the file's records and the struct's view of them.
pub fn merge_items(
    file: &[Cell],
    before: &[Cell],
    after: &[Cell],
    indent: &str,
) -> Result<Vec<String>, String> {
    let model = file.last().copied().unwrap_or(Cell::NULL);
    let merged =
        pair_up(file, before, after)?.into_iter().zip(after).map(|(old, &after)| match old {
            Some(old) => merge(file[old], before[old], after),
            None => Ok(like(model, after, indent)),
        });
    merged.collect()
}

/// Other items between a list's or an object's own brackets, spaced as its own are.
pub fn refill(container: Cell, items: &[String]) -> String {
    let text = container.0;
    let (inside, close) = (&text[1..text.len() - 1], &text[text.len() - 1..]);
    let lead = &inside[..inside.len() - inside.trim_start().len()];
    let (lead, tail) = match inside.trim().is_empty() {
        true if items.iter().any(|item| item.contains('\n')) => ("\n  ", "\n"),
        _ if items.is_empty() || inside.trim().is_empty() => ("", ""),
        _ => (lead, &inside[inside.trim_end().len()..]),
    };
    let mut starts = container.items().chain(container.quoted_members().map(|(key, _)| key));
    let gap = starts.nth(1).map_or(lead, |second| {
        let earlier = &text[..range_in(text, second.0).start];
        &earlier[earlier.trim_end().len()..]
    });
    format!("{}{lead}{}{tail}{close}", &text[..1], items.join(&format!(",{gap}")))
}

pub fn merge(file: Cell, before: Cell, after: Cell) -> Result<String, String> {
    match [file, before, after].map(Cell::kind) {
        _ if before.0 == after.0 => Ok(file.0.to_owned()),
        [Kind::Object, Kind::Object, Kind::Object] => merge_members(file, before, after),
        [Kind::List, Kind::List, Kind::List] if file.items().count() == before.items().count() => {
            let [old, before, after] =
                [file, before, after].map(|list| list.items().collect::<Vec<_>>());
            Ok(refill(file, &merge_items(&old, &before, &after, "")?))
        }
        _ => Ok(after.0.to_owned()),
    }
}

fn merge_members(file: Cell, before: Cell, after: Cell) -> Result<String, String> {
    let mut members = Vec::new();
    for (key, value) in file.quoted_members() {
        let name = key.plain();
        let text = match (member_like(before, &name, file), member_like(after, &name, file)) {
            (Some(before), Some(after)) => merge(value, before, after)?,
            (None, Some(after)) => after.0.to_owned(),
            (Some(_), None) => continue,
            // The struct does not name it.
            (None, None) => value.0.to_owned(),
        };
        members.push(lead_in(file, key, value).to_owned() + &text);
    }
    for (key, value) in after.quoted_members() {
        // A key that the file lacks, and that the struct filled with its default, stays out.
        let is_untouched = before.member(&key.plain()).is_some_and(|earlier| earlier.0 == value.0);
        if member_like(file, &key.plain(), after).is_none() && !is_untouched {
            members.push(format!("{}{}{}", key.0, colon_of(file), value.0));
        }
    }
    Ok(refill(file, &members))
}

/// A new record, with the spacing and the spelling of keys that an old one has.
fn like(model: Cell, new: Cell, indent: &str) -> String {
    if new.kind() != Kind::Object {
        return new.0.to_owned();
    }
    let members = new.quoted_members().map(|(key, value)| {
        let is_its_own = |(old, _): &(Cell, Cell)| old.0 == key.0;
        let is_alike = |(old, _): &(Cell, Cell)| {
            is_same_name(&old.plain(), &key.plain()) && new.member(&old.plain()).is_none()
        };
        let old = model
            .quoted_members()
            .find(is_its_own)
            .or_else(|| model.quoted_members().find(is_alike));
        let (key, inner_model) = old.unwrap_or((key, Cell::NULL));
        let colon = if model.is_null() && !indent.is_empty() { ": " } else { colon_of(model) };
        format!("{}{colon}{}", key.0, like(inner_model, value, ""))
    });
    let members: Vec<_> = members.collect();
    match model.kind() {
        Kind::Object => refill(model, &members),
        _ if indent.is_empty() => format!("{{{}}}", members.join(",")),
        _ => format!(
            "{{\n{indent}{indent}{}\n{indent}}}",
            members.join(&format!(",\n{indent}{indent}"))
        ),
    }
}

/// A member's text up to its value.
fn lead_in<'a>(object: Cell<'a>, key: Cell, value: Cell) -> &'a str {
    &object.0[range_in(object.0, key.0).start..range_in(object.0, value.0).start]
}

fn colon_of(object: Cell<'_>) -> &str {
    let first = object.quoted_members().next();
    first.map_or(":", |(key, value)| &lead_in(object, key, value)[key.0.len()..])
}
