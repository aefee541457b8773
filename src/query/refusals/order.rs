//! Decides whether a field has one order in the rows that a query uses.

use super::figures::{ambiguous, invalid_value};
use super::{Use, argument, leaving_out, text_order, values};
use crate::data::{Amount, FieldKind, JsonKind, JsonSlice, Meaning, Reading, Type, example};
use crate::query::Result;
use crate::query::field::Field;
use crate::query::view::View;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use serde_json::json;
use std::collections::HashMap;

const MAX_OFFERED_UNITS: usize = 3;

/// Fails unless the field's values in these rows can be ordered in only one way. It then completes
/// the field's reading for those rows.
pub fn resolve_order(view: &View, field: &mut Field, rows: &[u32], purpose: Use) -> Result<()> {
    if field.is_uniform() {
        return Ok(());
    }
    let before = field.clone();
    let mut cells: Vec<_> = before.values_in(rows).into_iter().map(|(_, cell)| cell).collect();
    let has_only_placeholders = cells.iter().all(|cell| before.reading.has_no_value(*cell));
    if has_only_placeholders && let Some(&cell) = cells.first() {
        view.notes.add(explain!("no-values", "No record has a number or any other value in {field}, but only placeholders such as {value}.", field = quote(&field.name), value = example(cell)));
    }
    cells.retain(|cell| !before.reading.has_no_value(*cell));
    if let Some(&cell) = cells.iter().find(|cell| cell.is_list_or_object()) {
        match cell.kind() {
            JsonKind::List if !field.reading.skips_invalid() => {
                return Err(values::has_lists(field, cell, false));
            }
            JsonKind::Object if !field.reading.skips_invalid() => {
                return Err(values::has_objects(field));
            }
            _ => view.notes.on_counted_as_missing(field, cell),
        }
        cells.retain(|cell| !cell.is_list_or_object());
    }
    // A field of mixed values may have only numbers in these rows.
    let is_number =
        |cell: &JsonSlice| Amount::of(*cell).is_some_and(|amount| amount.unit.is_empty());
    let has_no_type_hint = field.reading.chosen.is_none() && field.reading.declared.is_none();
    if field.reading.kind == FieldKind::Text
        && has_no_type_hint
        && !cells.is_empty()
        && cells.iter().all(is_number)
    {
        field.reading = Reading::of(field.statistics(), Some(Type::Number), None);
    }
    if field.reading.kind == FieldKind::Text {
        return text_order::check(field, &cells, purpose);
    }
    if field.reading.is_ambiguous {
        return Err(ambiguous(field));
    }
    let is_by_unit =
        matches!(purpose, Use::Sum { is_by_unit: true } | Use::Extreme { is_by_unit: true });
    if field.reading.has_several_units && !is_by_unit {
        choose_unit(field, &cells, purpose)?;
    }
    for &cell in &cells {
        view.deadline.spend(cell.0.len() + 20)?;
        match field.reading.meaning(cell) {
            Meaning::Invalid => return Err(invalid_value(field, cell)),
            Meaning::Missing => {
                view.notes.on_counted_as_missing(field, cell);
                break;
            }
            Meaning::Time(_) if matches!(purpose, Use::Sum { .. }) => {
                return Err(text_order::not_numbers(field, cell));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Chooses the unit of the condition's value, or else the commonest one. It fails if some row has
/// another.
fn choose_unit(field: &mut Field, cells: &[JsonSlice], purpose: Use) -> Result<()> {
    let mut units: HashMap<_, (usize, usize)> = HashMap::new();
    for (position, &cell) in cells.iter().enumerate() {
        // A plain zero is the same in any unit.
        if let Some(amount) = Amount::of(cell)
            && !matches!(cell.0, "0" | r#""0""#)
        {
            units.entry(amount.unit).or_insert((0, position)).0 += 1;
        }
    }
    let mut units: Vec<_> = units.into_iter().collect();
    units.sort_by_key(|(_, (count, first))| (std::cmp::Reverse(*count), *first));
    let Some((commonest, _)) = units.first() else { return Ok(()) };
    let asked = if let Use::Comparison { unit, .. } = purpose { unit } else { "" };
    let unit = if asked.is_empty() { commonest } else { asked };
    field.reading.unit = Some(unit.to_owned());
    let Some((_, (_, other))) = units.iter().find(|(other, _)| other != unit) else {
        return Ok(());
    };
    // The field does not have the asked unit. `cannot_compare` reports that later, and lists the
    // field's units.
    if !asked.is_empty() && !field.statistics().units.contains_key(asked) {
        return Ok(());
    }

    let mut choices = Vec::new();
    if asked.is_empty() {
        for (unit, _) in units.iter().take(MAX_OFFERED_UNITS) {
            choices.extend(for_one_unit(field, unit));
        }
    } else {
        choices = for_one_unit(field, asked);
    }
    Err(explain!(
        "different-units",
        "The amounts in {field} have different units, which these tools cannot convert: {value} is not in {unit}. {choices}",
        field = quote(&field.name),
        value = example(cells[*other]),
        unit = quote(name_of(field, unit)),
        choices,
    ))
}

fn for_one_unit(field: &Field, unit: &str) -> Vec<Explanation> {
    let name = name_of(field, unit);
    let send =
        argument("where", json!([{ "field": format!("{}.unit", field.name), "value": name }]));
    let choice = match &field.lists {
        None => {
            explain!("for-one-unit", "For those in {unit}, add {send}.", unit = quote(name), send)
        }
        Some((_, list)) => explain!(
            "for-items-in-unit",
            "For a row for each item in {unit}, add {send}.",
            unit = quote(name),
            send = format!("{},{send}", argument("each", json!(list)))
        ),
    };
    let is_other = |cell: JsonSlice| Amount::of(cell).is_none_or(|amount| amount.unit != unit);
    [choice].into_iter().chain(leaving_out(field, is_other)).collect()
}

fn name_of<'a>(field: &'a Field, unit: &'a str) -> &'a str {
    field.statistics().units.get(unit).map_or(unit, String::as_str)
}
