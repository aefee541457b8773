//! The errors for a field of numbers or dates that is ambiguous, or has a value of another kind.

use super::{read_as, text_order};
use crate::data::{Cell, FieldKind, Meaning, ReadAs, Reading, Type, example};
use crate::query::Result;
use crate::query::field::Field;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use serde_json::json;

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

/// The error for a value that is neither a placeholder nor of its field's kind.
pub fn stray(field: &Field, cell: Cell, needs_figures: bool) -> Explanation {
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
