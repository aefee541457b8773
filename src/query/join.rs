//! Gives each row the one record of another table that its key names.

use super::field::{Field, NO_ROW};
use super::key::Key;
use super::view::{Part, Role, View};
use crate::data::{Cell, JsonKind, KEY_FIELD, Source, example};
use crate::text::quoting::quote;
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};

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
    let mut row_of = HashMap::new();
    for (row, cell) in to.column().cells.iter() {
        view.deadline.spend(cell.0.len() + 20)?;
        if row_of.insert(Key::of(cell), row).is_some() {
            return Err(format!(
                "Cannot join to {} of {}: the value {} is repeated, and a join finds one record. \
                 Set 'to' to a unique field, or start from {1} and join the other way.",
                quote(&to.name),
                to.table,
                example(cell),
            ));
        }
    }
    let mut row_for = on.once_for_each_value(&view.deadline, |cell| {
        let is_bare_key = is_to_keys && cell.kind() == JsonKind::Number;
        let row = row_of.get(&if is_bare_key { Key::Text(cell.plain()) } else { Key::of(cell) });
        if row.is_none() && !cell.is_null() && !cell.is_blank() {
            view.notes.on_unmatched_key(on, to, cell);
        }
        row.copied().unwrap_or(NO_ROW)
    });
    (0..view.count as u32).map(|row| row_for(on.code(row))).collect()
}

/// `1` never equals `"1"`, so such a join would find nothing, and say nothing.
fn refuse_unlike_keys(on: &Field, to: &Field) -> Result<(), String> {
    let [on_kinds, to_kinds] = [on, to].map(|field| {
        let mut kinds = BTreeSet::new();
        kinds.extend(field.column().cells.values().skip(1).map(Cell::kind));
        kinds
    });
    if on_kinds.is_empty() || to_kinds.is_empty() || !on_kinds.is_disjoint(&to_kinds) {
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
