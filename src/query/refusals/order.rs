//! Decides whether a field has one order in the rows that a query uses.

use super::{Use, argument, read_as, text_order, values};
use crate::data::{Amount, Cell, FieldKind, JsonKind, Meaning, ReadAs, Reading, Type, example};
use crate::query::Result;
use crate::query::field::Field;
use crate::query::view::View;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use serde_json::json;
use std::collections::HashMap;

/// Fails unless the field's values in these rows can be ordered in only one way. It then completes
/// the field's reading for those rows.
pub fn settle_order(view: &View, field: &mut Field, rows: &[u32], purpose: Use) -> Result<()> {
    if field.is_tidy() {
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
            JsonKind::List if !field.reading.skips_strays() => {
                return Err(values::has_lists(field, cell, false));
            }
            JsonKind::Object if !field.reading.skips_strays() => {
                return Err(values::has_objects(field));
            }
            _ => view.notes.on_counted_as_missing(field, cell),
        }
        cells.retain(|cell| !cell.is_list_or_object());
    }
    // A field of mixed values may have only numbers in these rows.
    let is_number = |cell: &Cell| Amount::of(*cell).is_some_and(|amount| amount.unit.is_empty());
    let is_untold = field.reading.chosen.is_none() && field.reading.declared.is_none();
    if field.reading.kind == FieldKind::Text
        && is_untold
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
            Meaning::Stray => return Err(stray(field, cell, matches!(purpose, Use::Sum { .. }))),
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

/// Checks a field of which a query wants the year, the month or the day.
pub fn as_dates(mut field: Field) -> Result<Field> {
    if !matches!(field.reading.kind, FieldKind::Dates(_)) {
        let chosen = field.reading.chosen.map(|_| ReadAs::Type(Type::Datetime));
        field.reading = Reading::of(field.statistics(), Some(Type::Datetime), chosen);
    }
    if field.reading.is_ambiguous {
        return Err(ambiguous(&field));
    }
    let is_stray = |cell: &Cell| matches!(field.reading.meaning(*cell), Meaning::Stray);
    if !field.is_tidy()
        && !field.reading.skips_strays()
        && let Some(cell) = field.column().cells.values().find(is_stray)
    {
        return Err(stray(&field, cell, true));
    }
    Ok(field)
}

/// The error for numbers whose decimal mark, or dates whose day, could be either one.
pub fn ambiguous(field: &Field) -> Explanation {
    let (statistics, name) = (field.statistics(), quote(&field.name));
    let (cause, mut choices, first_type) = if matches!(field.reading.kind, FieldKind::Dates(_)) {
        let (days, months, short) =
            (&statistics.days_first, &statistics.months_first, &statistics.short_years);
        let cause = if days.any() && months.any() {
            explain!(
                "dates-in-both-orders",
                "The dates in {name} are ambiguous: it has both {one} and {other}.",
                name,
                one = days.example,
                other = months.example
            )
        } else if short.any() {
            explain!(
                "short-years",
                "The dates in {name} are ambiguous: {date} has no century. Either choice reads it as 1969 to 2068.",
                name,
                date = short.example
            )
        } else {
            explain!(
                "day-or-month",
                "The dates in {name} are ambiguous: in {date}, either number may be the day.",
                name,
                date = statistics.other_dates.example
            )
        };
        let choices = vec![
            explain!(
                "if-day-first",
                "If the day is first, add {send}.",
                send = read_as(field, "date-day-first")
            ),
            explain!(
                "if-month-first",
                "If the month is first, add {send}.",
                send = read_as(field, "date-month-first")
            ),
        ];
        (cause, choices, Type::DateDayFirst)
    } else {
        let (points, commas) = (&statistics.sure_points, &statistics.sure_commas);
        let unsure = if statistics.unsure_commas.any() {
            &statistics.unsure_commas
        } else {
            &statistics.unsure_points
        };
        let cause = if points.any() {
            explain!(
                "both-decimal-marks",
                "The numbers in {name} are ambiguous: it has both {one} and {other}.",
                name,
                one = points.example,
                other = commas.example
            )
        } else {
            explain!(
                "decimals-or-thousands",
                "The numbers in {name} are ambiguous: the mark in {number} may be for decimals or for thousands.",
                name,
                number = unsure.example
            )
        };
        let choices = vec![
            explain!(
                "if-decimal-comma",
                "If a comma marks decimals and a point thousands, add {send}.",
                send = read_as(field, "decimal-comma")
            ),
            explain!(
                "if-decimal-point",
                "If a point marks decimals and a comma thousands, add {send}.",
                send = read_as(field, "decimal-point")
            ),
        ];
        (cause, choices, Type::DecimalComma)
    };
    if statistics.words.any() {
        choices.push(explain!(
            "then-missing",
            "Values such as {value} will then count as missing.",
            value = statistics.words.example
        ));
    }
    let entry = json!({ field.table: { "fields": { &field.path: first_type } } });
    choices.push(explain!(
        "or-in-catalog",
        "An entry such as {entry} in _catalog.json settles it for every query.",
        entry
    ));
    cause.followed_by(choices)
}

/// Chooses the unit of the condition's value, or else the commonest one. It fails if some row has
/// another, unless the query has asked for just the numbers.
fn choose_unit(field: &mut Field, cells: &[Cell], purpose: Use) -> Result<()> {
    let mut units: HashMap<_, (usize, usize)> = HashMap::new();
    for (position, &cell) in cells.iter().enumerate() {
        if let Some(amount) = Amount::of(cell).filter(|_| !matches!(cell.0, "0" | r#""0""#)) {
            units.entry(amount.unit).or_insert((0, position)).0 += 1;
        }
    }
    let mut units: Vec<_> = units.into_iter().collect();
    units.sort_by_key(|(_, (count, first))| (std::cmp::Reverse(*count), *first));
    let asked = if let Use::Comparison { unit, .. } = purpose { unit } else { "" };
    let Some(commonest) = units.first().map(|(unit, _)| &**unit) else { return Ok(()) };
    let unit = if asked.is_empty() { commonest } else { asked };
    field.reading.unit = Some(unit.to_owned());
    let other = units.iter().find(|(other, _)| other != unit);
    let wants_numbers =
        matches!(field.reading.chosen, Some(ReadAs::Type(Type::Number | Type::Integer)));
    let Some((_, (_, position))) = other.filter(|_| !wants_numbers) else { return Ok(()) };

    let offered = if asked.is_empty() {
        units.iter().take(3).map(|(unit, _)| &**unit).collect()
    } else {
        vec![asked]
    };
    let each =
        field.lists.as_ref().map_or(String::new(), |(_, list)| argument("each", json!(list)) + ",");
    let mut choices = Vec::new();
    for unit in offered {
        let send = each.clone()
            + &argument(
                "where",
                json!([{ "field": format!("{}.unit", field.name), "value": unit }]),
            );
        choices.push(explain!(
            "for-one-unit",
            "For those in {unit}, add {send}.",
            unit = quote(unit),
            send
        ));
    }
    if !matches!(purpose, Use::Sum { .. }) {
        choices.push(text_order::as_text(field));
    }
    Err(explain!(
        "different-units",
        "The amounts in {field} have different units: {value} is not in {unit}. {choices}",
        field = quote(&field.name),
        value = example(cells[*position]),
        unit = quote(unit),
        choices,
    ))
}

/// The error for a value that is neither a placeholder nor of its field's kind.
fn stray(field: &Field, cell: Cell, needs_figures: bool) -> Explanation {
    let (name, value) = (quote(&field.name), example(cell));
    let (cause, usual) = match field.reading.kind {
        FieldKind::Numbers(_) => (
            explain!(
                "not-a-number",
                "{name} holds numbers, but also {value}, which is not one.",
                name,
                value
            ),
            Type::Number,
        ),
        _ => (
            explain!(
                "not-a-date",
                "{name} holds dates or times, but also {value}, which is not one in the same form.",
                name,
                value
            ),
            Type::Datetime,
        ),
    };
    // A choice in the query replaces the catalog's, so it must repeat the decimal mark or the order.
    let reading =
        field.reading.declared.filter(|told| told.includes(Type::String) && *told != Type::String);
    let send = read_as(field, &reading.unwrap_or(usual).to_string());
    let leave_out =
        explain!("count-as-missing", "To count such values as missing, add {send}.", send);
    cause.followed_by(
        [leave_out].into_iter().chain((!needs_figures).then(|| text_order::as_text(field))),
    )
}
