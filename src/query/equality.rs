//! The ops `eq`, `ne`, `in` and `contains`.

use super::Result;
use super::comparison::{has_form_of_date_part, number_for};
use super::enye::keep_same_spelling;
use super::field::Field;
use super::key::{Key, is_code};
use super::refusals::{self, Spellings};
use super::view::View;
use crate::data::{Amount, Decimal, FieldKind, JsonKind, JsonSlice, Type};
use crate::text::fold_accents::without_case_or_accents;
use std::collections::HashMap;

/// Says for each of the field's codes whether its value equals one of `values`.
pub fn verdicts(view: &View, field: &Field, rows: &[u32], values: &[String]) -> Result<Vec<bool>> {
    refusals::if_objects(field, rows, values)?;
    if let Some(verdicts) = for_plain_numbers(field, values) {
        return Ok(verdicts);
    }
    for value in values {
        refusals::if_multiplier_is_missing(field, rows, value)?;
    }
    let (verdicts, absent) = find(view, field, values)?;
    for (position, value) in absent.into_iter().enumerate() {
        if field.reading.is_ambiguous && value.contains(|c: char| c.is_ascii_digit()) {
            return Err(refusals::ambiguous(field));
        }
        if !could_be_in(field, value) {
            return Err(refusals::cannot_compare(view, field, value));
        }
        if position == 0 {
            view.notes.on_absent_value(field, value);
        }
    }
    Ok(verdicts)
}

/// `whole` is the field that the condition names, and `field` is the items of its lists, if it has any.
pub fn contains(
    view: &View,
    whole: &Field,
    field: &Field,
    rows: &[u32],
    part: &String,
) -> Result<Vec<bool>> {
    let items = std::slice::from_ref(part);
    refusals::if_objects(field, rows, items)?;
    let has_texts =
        |field: &Field| field.statistics().types.iter().any(|&t| Type::String.includes(t));
    let is_text = |cell: JsonSlice| cell.text().is_some() && !whole.reading.has_no_value(cell);
    let has_only_lists =
        whole.statistics().lists.any() && !whole.column().cells.values().any(is_text);
    if !has_only_lists && !has_texts(field) && field.statistics().present > 0 {
        return Err(refusals::contains_needs_text(field));
    }
    let wanted = without_case_or_accents(part);
    let mut matches = Vec::new();
    for (code, cell) in field.column().cells.values().enumerate() {
        view.deadline.spend(cell.0.len())?;
        let is_value = !cell.is_null() && !cell.is_list_or_object();
        if is_value && without_case_or_accents(cell.plain()).contains(&*wanted) {
            matches.push((code, cell));
        }
    }
    keep_same_spelling(&mut matches, part);
    let mut inside = vec![false; field.column().cells.values().len()];
    for (code, _) in matches {
        inside[code] = true;
    }
    let first_inside = inside.iter().position(|&verdict| verdict);
    if !has_only_lists || field.reading.is_chosen_as_text() {
        if first_inside.is_none() {
            view.notes.on_absent_value(field, part);
        }
        return Ok(inside);
    }
    match first_inside {
        Some(code)
            if field.reading.kind == FieldKind::Text && !find(view, field, items)?.1.is_empty() =>
        {
            Err(refusals::item_or_part(field, part, field.column().cells.value(code)))
        }
        _ => verdicts(view, field, rows, items),
    }
}

/// Compares a field of plain numbers as whole numbers, which is quicker. That matters for ids,
/// which seldom repeat and so must all be tested.
fn for_plain_numbers(field: &Field, values: &[String]) -> Option<Vec<bool>> {
    if !field.is_uniform() {
        return None;
    }
    let scaled = field.scaled()?;
    let mut wanted = Vec::new();
    for value in values {
        if let Some(number) = Decimal::parse(value.trim())?.scaled(scaled.places) {
            wanted.push(number);
        }
    }
    wanted.sort_unstable();
    Some(
        scaled
            .by_code()
            .map(|number| number.is_some_and(|n| wanted.binary_search(&n).is_ok()))
            .collect(),
    )
}

/// Says of each different cell of the field whether it equals one of the values. It also gives the
/// values that no cell equals.
fn find<'v>(
    view: &View,
    field: &Field,
    values: &'v [String],
) -> Result<(Vec<bool>, Vec<&'v String>)> {
    let reading = &field.reading;
    let cells = &field.column().cells;
    let is_literal = reading.is_exact() || reading.is_chosen_as_text();
    let quoted: Vec<_> = values.iter().map(|value| serde_json::json!(value).to_string()).collect();
    let mut positions_of = HashMap::<Key, Vec<usize>>::new();
    let mut times = Vec::new();
    for (position, (value, quoted)) in values.iter().zip(&quoted).enumerate() {
        if !is_literal
            && !reading.is_ambiguous
            && let Some(time) = reading.time_in(value)
        {
            times.push((position, time));
        }
        positions_of.entry(key_for(field, JsonSlice(quoted))).or_default().push(position);
    }

    let mut matches_of = vec![Vec::new(); values.len()];
    let mut spellings = Spellings::default();
    let wants_numbers = reading.is_chosen_as_text()
        || positions_of.keys().any(|key| matches!(key, Key::Number(..)));
    for (code, cell) in cells.values().enumerate().skip(1) {
        if cell.kind() == JsonKind::Number && !wants_numbers {
            continue;
        }
        view.deadline.spend(cell.0.len() + 20 + times.len())?;
        let mut positions =
            positions_of.get(&Key::for_condition(cell, reading)).cloned().unwrap_or_default();
        // A date with no time equals every moment of that day.
        if !times.is_empty()
            && let Some(own) = reading.time_in(&cell.plain())
        {
            positions.extend(
                times
                    .iter()
                    .filter(|(_, time)| own.compare(*time).is_eq())
                    .map(|(position, _)| position),
            );
        }
        for position in positions {
            spellings.add(field, position, cell)?;
            matches_of[position].push((code, cell));
        }
    }

    let mut verdicts = vec![false; cells.values().len()];
    let mut absent = Vec::new();
    for (value, mut matches) in values.iter().zip(matches_of) {
        keep_same_spelling(&mut matches, value);
        for &(code, _) in &matches {
            verdicts[code] = true;
        }
        if !matches.is_empty() {
            continue;
        }
        // No value matched as it is spelled, so we compare as numbers: 7 then finds "07".
        let number = Decimal::parse(value.trim());
        let mut is_found = false;
        let may_differ = is_code(value.trim())
            || reading.kind == FieldKind::Text
            || reading.is_exact()
            || field.statistics().has_codes;
        if number.is_some() && may_differ && !reading.is_ambiguous {
            for (code, cell) in cells.values().enumerate() {
                view.deadline.spend(20)?;
                let is_text =
                    cell.text().is_some() && (is_literal || reading.declared == Some(Type::String));
                if !is_text && Decimal::parse(&cell.plain()) == number {
                    verdicts[code] = true;
                    is_found = true;
                }
            }
        }
        if !is_found {
            absent.push(value);
        }
    }
    Ok((verdicts, absent))
}

fn key_for<'a>(field: &Field, value: JsonSlice<'a>) -> Key<'a> {
    let key = Key::for_condition(value, &field.reading);
    let is_about_numbers = matches!(field.reading.kind, FieldKind::Numbers(_))
        && !field.reading.is_ambiguous
        && !field.reading.is_exact()
        && !is_code(&value.plain());
    if !is_about_numbers {
        return key;
    }
    let Some(amount) = Amount::of(value) else { return key };
    match number_for(field, &amount) {
        Some(number) if field.reading.has_several_units => Key::Number(number, amount.unit),
        Some(number) => Key::plain_number(number),
        None => Key::Text(value.plain()),
    }
}

/// Says whether the field could hold this value at all. `cheap` could never equal a price, and an
/// empty result would hide that mistake.
fn could_be_in(field: &Field, value: &str) -> bool {
    let statistics = field.statistics();
    let quoted = serde_json::json!(value).to_string();
    let is_placeholder =
        statistics.placeholders.any() && field.reading.has_no_value(JsonSlice(&quoted));
    has_form_of_date_part(field, value)
        && match field.reading.kind {
            _ if is_placeholder || statistics.present == 0 => true,
            FieldKind::Numbers(_) => {
                let amount = Amount::of(JsonSlice(&quoted));
                let fits = |amount: &Amount| {
                    !(field.reading.has_several_units && amount.unit.is_empty())
                        || statistics.has_plain_numbers
                };
                amount.filter(fits).and_then(|amount| number_for(field, &amount)).is_some()
                    || statistics.words.any()
            }
            FieldKind::Dates(_) | FieldKind::Clocks => field.reading.time_in(value).is_some(),
            FieldKind::Text => {
                statistics.types.iter().any(|&t| t != Type::Boolean)
                    || value.trim().to_lowercase().parse::<bool>().is_ok()
            }
        }
}
