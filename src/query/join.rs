//! Gives each row the one record of another table that its key names.

use super::Result;
use super::field::{Field, NO_ROW};
use super::key::Key;
use super::view::{Part, Role, View};
use crate::data::{JsonKind, JsonSlice, Scaled, Source, Type, example};
use crate::text::explanation::explain;
use crate::text::fold_accents::without_case;
use crate::text::quoting::quote;
use serde::Deserialize;
use std::collections::HashMap;
use std::hash::Hash;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Join {
    pub table: String,
    on: String,
    pub to: String,
    #[serde(rename = "as")]
    name: String,
}

impl Join {
    pub fn add_to(&self, view: &mut View, source: Source) -> Result<()> {
        let name = if self.name.is_empty() { &self.table } else { &self.name };
        let is_part = view.parts[1..].iter().any(|p| p.name.to_lowercase() == name.to_lowercase());
        if is_part
            || !view.main().table.field_path(name).is_ok_and(|r| r.is_none_or(|r| !r.is_plain()))
        {
            return Err(explain!(
                "join-name-taken",
                "There is already a field named {name}. Give the join another name with 'as'.",
                name = quote(name),
            ));
        }
        let other = View::of(source.clone())?;
        let table = other.main().table.clone();
        let to =
            other.field(&if self.to.is_empty() { table.id_field() } else { self.to.clone() })?;
        let rows = rows_found(view, &view.field(&self.on)?.single_valued()?, &to.single_valued()?)?;
        view.parts.push(Part {
            name: name.clone(),
            role: Role::Joined,
            source,
            table,
            rows: Some(rows),
        });
        Ok(())
    }
}

fn rows_found(view: &View, on: &Field, to: &Field) -> Result<Vec<u32>> {
    let ours = &on.column().cells;
    let theirs = &to.column().cells;
    if on.statistics().lists.any()
        && let Some(list) = ours.values().find(|cell| cell.items().next().is_some())
        && !to.statistics().lists.any()
    {
        return Err(explain!(
            "join-on-list",
            "Cannot join on {field}, which holds lists such as {list}. Add {send} to join each item.",
            field = quote(&on.name),
            list = example(list),
            send = format!(r#""each":{}"#, serde_json::json!(on.name)),
        ));
    }
    let mut row_for_code = match (whole_numbers(on), whole_numbers(to)) {
        // Most ids are whole numbers. Those are already parsed, and lie together in memory.
        (Some(ours), Some(theirs)) => {
            match_codes(view, on, to, |code| ours.get(code), |code| theirs.get(code))?
        }
        _ => match_codes(
            view,
            on,
            to,
            |code| Key::exact(ours.value(code)),
            |code| Key::exact(theirs.value(code)),
        )?,
    };
    if row_for_code[1..].contains(&NO_ROW) {
        match_other_spellings(view, on, to, &mut row_for_code)?;
    }
    let code_of = on.code_finder();
    Ok((0..view.count as u32).map(|row| row_for_code[code_of(row)]).collect())
}

/// For each different value of `on`, this finds the row of `to` that has the same key.
fn match_codes<K: Hash + Eq>(
    view: &View,
    on: &Field,
    to: &Field,
    our_key: impl Fn(usize) -> K,
    their_key: impl Fn(usize) -> K,
) -> Result<Vec<u32>> {
    let ours = &on.column().cells;
    let theirs = &to.column().cells;
    let mut row_of = HashMap::with_capacity(theirs.values().len());
    for (row, code) in theirs.coded_rows() {
        view.deadline.spend(100)?;
        if row_of.insert(their_key(code), row).is_some() {
            return Err(explain!(
                "join-key-repeated",
                "Cannot join to {field} of {table}: the value {value} is repeated, and a join finds one record. \
                 Set 'to' to a unique field, or start from {table} and join the other way.",
                field = quote(&to.name),
                table = to.table,
                value = example(theirs.value(code)),
            ));
        }
    }
    let mut rows = Vec::new();
    for code in 0..ours.values().len() {
        view.deadline.spend(100)?;
        rows.push(row_of.get(&our_key(code)).copied().unwrap_or(NO_ROW));
    }
    Ok(rows)
}

/// Tries again for each key that found no record. It now matches if exactly one key differs from it
/// only in letter case, outer spaces or quotes.
fn match_other_spellings(
    view: &View,
    on: &Field,
    to: &Field,
    row_for_code: &mut [u32],
) -> Result<()> {
    // If either field has numbers, leading zeros are ignored, so that 8001 matches "08001".
    let has_numbers = on.statistics().numbers.any() || to.statistics().numbers.any();
    let loose = |cell: JsonSlice| {
        let text = without_case(cell.plain().trim()).into_owned();
        if has_numbers && let Ok(number) = text.parse::<i128>() {
            return number.to_string();
        }
        text
    };
    let mut row_of = HashMap::new();
    for (row, cell) in to.column().cells.iter() {
        view.deadline.spend(100)?;
        row_of.entry(loose(cell)).and_modify(|row| *row = NO_ROW).or_insert(row);
    }
    let mut unmatched = None;
    for (code, cell) in on.values_in(&view.all_rows()) {
        view.deadline.spend(100)?;
        if row_for_code[code] == NO_ROW && !on.reading.has_no_value(cell) {
            if !on.reading.is_exact() && cell.kind() != JsonKind::Object {
                row_for_code[code] = row_of.get(&loose(cell)).copied().unwrap_or(NO_ROW);
            }
            if unmatched.is_none() && row_for_code[code] == NO_ROW {
                unmatched = Some(cell);
            }
        }
    }
    let is_alike = |ours: &Type| {
        to.statistics().types.iter().any(|theirs| ours.includes(*theirs) || theirs.includes(*ours))
    };
    let Some(key) = unmatched else { return Ok(()) };
    // A join that can find nothing is a mistake, and its nulls would look like a true answer.
    if row_for_code.iter().all(|&row| row == NO_ROW)
        && !row_of.is_empty()
        && !on.statistics().types.iter().any(is_alike)
    {
        return Err(explain!(
            "join-unlike-keys",
            "Cannot join {on} ({on_types}) to {to} ({to_types}): they have no value in common. \
             Choose 'on' and 'to' fields that hold the same keys.",
            on = quote(&on.name),
            on_types = on.type_names(),
            to = quote(&to.name),
            to_types = to.type_names(),
        ));
    }
    view.notes.on_unmatched_key(on, to, key);
    Ok(())
}

fn whole_numbers<'a>(field: &'a Field) -> Option<&'a Scaled> {
    let has_only_integers = field.statistics().types.iter().eq([&Type::Integer]);
    if has_only_integers { field.scaled() } else { None }
}
