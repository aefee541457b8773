//! The errors for a field of numbers or dates that is ambiguous, or has a value of another kind.

use super::{left_out_by, read_as};
use crate::data::{FieldKind, JsonSlice, Meaning, ReadAs, Reading, Type, example};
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
    let is_invalid = |cell: &JsonSlice| matches!(field.reading.meaning(*cell), Meaning::Invalid);
    if !field.is_uniform()
        && !field.reading.skips_invalid()
        && let Some(cell) = field.column().cells.values().find(is_invalid)
    {
        return Err(invalid_value(&field, cell));
    }
    Ok(field)
}

/// Builds the error for numbers whose decimal mark is unclear, or for dates in which the day and
/// the month could be swapped.
pub fn ambiguous(field: &Field) -> Explanation {
    let (cause, types) = match field.reading.kind {
        FieldKind::Dates(_) => {
            (ambiguity_of_dates(field), [Type::DateDayFirst, Type::DateMonthFirst])
        }
        _ => (ambiguity_of_numbers(field), [Type::DecimalComma, Type::DecimalPoint]),
    };
    let mut choices = Vec::new();
    for chosen in types {
        let send = read_as(field, &chosen.to_string());
        choices.push(match chosen {
            Type::DateDayFirst => {
                explain!("if-day-first", "If the day is first, add {send}.", send)
            }
            Type::DateMonthFirst => {
                explain!("if-month-first", "If the month is first, add {send}.", send)
            }
            Type::DecimalComma => explain!(
                "if-decimal-comma",
                "If a comma marks decimals and a point thousands, add {send}.",
                send
            ),
            _ => explain!(
                "if-decimal-point",
                "If a point marks decimals and a comma thousands, add {send}.",
                send
            ),
        });
        if let Some(left_out) = left_out_by(field, chosen) {
            choices.push(left_out);
        }
    }
    let every_value_fits = choices.len() == types.len();
    let entry = json!({ field.table: { "fields": { &field.path: types[0] } } });
    choices.push(if every_value_fits {
        explain!(
            "or-in-catalog",
            "An entry such as {entry} in _catalog.json settles it for every query.",
            entry
        )
    } else {
        explain!("or-correct-file", "To use every record, write all the file's values in one way.")
    });
    cause.followed_by(choices)
}

fn ambiguity_of_dates(field: &Field) -> Explanation {
    let statistics = field.statistics();
    let name = quote(&field.name);
    if statistics.days_first.any() && statistics.months_first.any() {
        return explain!(
            "dates-in-both-orders",
            "The dates in {name} are ambiguous: it has both {one} and {other}.",
            name,
            one = statistics.days_first.example,
            other = statistics.months_first.example
        );
    }
    if statistics.short_years.any() {
        return explain!(
            "short-years",
            "The dates in {name} are ambiguous: {date} has no century. Either choice reads it as 1969 to 2068.",
            name,
            date = statistics.short_years.example
        );
    }
    explain!(
        "day-or-month",
        "The dates in {name} are ambiguous: in {date}, either number may be the day.",
        name,
        date = statistics.other_dates.example
    )
}

fn ambiguity_of_numbers(field: &Field) -> Explanation {
    let statistics = field.statistics();
    let name = quote(&field.name);
    if statistics.sure_points.any() && statistics.sure_commas.any() {
        return explain!(
            "both-decimal-marks",
            "The numbers in {name} are ambiguous: it has both {one} and {other}.",
            name,
            one = statistics.sure_points.example,
            other = statistics.sure_commas.example
        );
    }
    let doubts_commas = statistics.unsure_commas.any() && !statistics.explains_commas;
    let unsure = if doubts_commas { &statistics.unsure_commas } else { &statistics.unsure_points };
    explain!(
        "decimals-or-thousands",
        "The numbers in {name} are ambiguous: the mark in {number} may be for decimals or for thousands.",
        name,
        number = unsure.example
    )
}

/// Builds the error for a value that is neither a placeholder nor of its field's kind.
pub fn invalid_value(field: &Field, cell: JsonSlice) -> Explanation {
    let name = quote(&field.name);
    let value = example(cell);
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
    let reading = field
        .reading
        .declared
        .filter(|type_hint| type_hint.includes(Type::String) && *type_hint != Type::String);
    let chosen = reading.unwrap_or(usual);
    let send = read_as(field, &chosen.to_string());
    let choice = explain!("count-as-missing", "To count such values as missing, add {send}.", send);
    cause.followed_by([choice].into_iter().chain(left_out_by(field, chosen)))
}
