//! Gives each row the one record of another table that its key names.

use super::field::{Field, NO_ROW};
use super::key::Key;
use super::view::{Part, Role, View};
use crate::data::{JsonKind, KEY_FIELD, Scaled, Source, Type, example};
use crate::text::quoting::quote;
use serde::Deserialize;
use std::collections::HashMap;
use std::hash::Hash;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Join {
    pub table: String,
    on: String,
    to: String,
    #[serde(rename = "as")]
    name: String,
}

impl Join {
    pub fn add_to(&self, view: &mut View, source: Source) -> Result<(), String> {
        let name = if self.name.is_empty() { &self.table } else { &self.name };
        let is_part = view.parts[1..].iter().any(|p| p.name.to_lowercase() == name.to_lowercase());
        if is_part || !view.main().table.route(name).is_ok_and(|r| r.is_none_or(|r| !r.is_plain()))
        {
            return Err(format!(
                "There is already a field named {}. Give the join another name with 'as'.",
                quote(name)
            ));
        }
        let other = View::of(source.clone())?;
        let table = other.main().table.clone();
        let to = other.field(if self.to.is_empty() { table.id_field() } else { &self.to })?;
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

fn rows_found(view: &View, on: &Field, to: &Field) -> Result<Vec<u32>, String> {
    // JSON puts every key in quotes, so there the number 7 has to find "7".
    let is_to_keys = to.path == KEY_FIELD && to.statistics().numbers.cells == 0;
    if !is_to_keys {
        refuse_unlike_keys(on, to)?;
    }
    let row_for_code = match (whole_numbers(on), whole_numbers(to)) {
        // Most ids are whole numbers. Those are already parsed, and lie together in memory.
        (Some(ours), Some(theirs)) => {
            match_codes(view, on, to, |code| ours.get(code), |code| theirs.get(code))?
        }
        _ => {
            let our_key = |code| match on.column().cells.value(code) {
                cell if is_to_keys && cell.kind() == JsonKind::Number => Key::Text(cell.plain()),
                cell => Key::of(cell),
            };
            match_codes(view, on, to, our_key, |code| Key::of(to.column().cells.value(code)))?
        }
    };
    let rows: Vec<_> = (0..view.count as u32).map(|row| row_for_code[on.code(row)]).collect();
    if row_for_code[1..].contains(&NO_ROW) {
        let mut unmatched =
            (0..).zip(&rows).filter(|(_, found)| **found == NO_ROW).map(|(row, _)| on.cell(row));
        if let Some(key) = unmatched.find(|cell| !cell.is_null() && !cell.is_blank()) {
            view.notes.on_unmatched_key(on, to, key);
        }
    }
    Ok(rows)
}

/// For each different value of `on`, this finds the row of `to` that has the same key.
fn match_codes<K: Hash + Eq>(
    view: &View,
    on: &Field,
    to: &Field,
    our_key: impl Fn(usize) -> K,
    their_key: impl Fn(usize) -> K,
) -> Result<Vec<u32>, String> {
    let (ours, theirs) = (&on.column().cells, &to.column().cells);
    let mut row_of = HashMap::with_capacity(theirs.values().len());
    for (row, code) in theirs.coded_rows() {
        view.deadline.spend(100)?;
        if row_of.insert(their_key(code), row).is_some() {
            return Err(format!(
                "Cannot join to {} of {}: the value {} is repeated, and a join finds one record. \
                 Set 'to' to a unique field, or start from {1} and join the other way.",
                quote(&to.name),
                to.table,
                example(theirs.value(code)),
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

fn whole_numbers<'a>(field: &'a Field) -> Option<&'a Scaled> {
    let has_only_integers = field.statistics().types.iter().eq([&Type::Integer]);
    field.scaled().filter(|_| has_only_integers)
}

/// `1` never equals `"1"`, so such a join would find nothing, and say nothing.
fn refuse_unlike_keys(on: &Field, to: &Field) -> Result<(), String> {
    let is_alike = |ours: &Type| {
        to.statistics().types.iter().any(|theirs| ours.includes(*theirs) || theirs.includes(*ours))
    };
    if on.statistics().present == 0
        || to.statistics().present == 0
        || on.statistics().types.iter().any(is_alike)
    {
        return Ok(());
    }
    let fix = if on.statistics().lists.any() {
        format!(r#"Add "each":{} to join each item"#, serde_json::json!(on.name))
    } else {
        "Choose 'on' and 'to' fields of the same type".to_owned()
    };
    Err(format!(
        "Cannot join {} ({}) to {} ({}): they have no type in common. {fix}.",
        quote(&on.name),
        on.type_names(),
        quote(&to.name),
        to.type_names(),
    ))
}
