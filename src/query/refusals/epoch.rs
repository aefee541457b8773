//! Refuses to compare a year or a date with numbers that count time from 1970.

use super::read_as;
use crate::data::{Decimal, FieldKind, Type};
use crate::query::Result;
use crate::query::field::Field;
use crate::query::op::Op;
use crate::text::explanation::explain;
use crate::text::quoting::quote;
use crate::text::timestamp::Timestamp;
use serde_json::{Value, json};

const SECONDS_A_DAY: f64 = 86_400.0;
const WORDS_FOR_TIME: [&str; 9] =
    ["time", "date", "fecha", "hora", "created", "updated", "epoch", "_at", "_ts"];

/// Fails if a year or a date is compared with a field that counts time from 1970. The error gives
/// the numbers to send instead.
pub fn if_year_meets_epoch(field: &Field, op: Op, values: &[String], not: bool) -> Result<()> {
    if field.reading.chosen.is_some() || !matches!(field.reading.kind, FieldKind::Numbers(_)) {
        return Ok(());
    }
    let first_date = values.iter().find_map(|value| Some((value, seconds_in(value)?)));
    let Some((value, (start, end))) = first_date else { return Ok(()) };
    let Some(factor) = epoch_factor(field) else { return Ok(()) };
    let first = (start * 1000.0).round() * factor as f64 / 1000.0;
    let next = (end * 1000.0).round() * factor as f64 / 1000.0;

    let bounds = match op {
        Op::In | Op::Contains => Vec::new(),
        _ if first == next => vec![(op, first)],
        Op::Gte => vec![(Op::Gte, first)],
        Op::Gt => vec![(Op::Gte, next)],
        Op::Lt => vec![(Op::Lt, first)],
        Op::Lte => vec![(Op::Lt, next)],
        _ if not == (op == Op::Ne) => vec![(Op::Gte, first), (Op::Lt, next)],
        // All conditions must hold, so no call can ask for what is before a day or after it.
        _ => Vec::new(),
    };
    let mut conditions = Vec::new();
    for &(op, bound) in &bounds {
        let mut condition = json!({ "field": field.name, "op": op, "value": bound.to_string() });
        if not && bounds.len() == 1 {
            condition["not"] = json!(true);
        }
        conditions.push(condition);
    }
    let mut choices = Vec::new();
    if !conditions.is_empty() {
        choices.push(explain!(
            "replace-condition",
            "In place of that condition, use {conditions}.",
            conditions = Value::from(conditions)
        ));
    }
    if Decimal::parse(value.trim()).is_some() {
        choices.push(explain!(
            "if-plain-numbers",
            "If they are plain numbers, add {send}.",
            send = read_as(field, "number")
        ));
    }
    Err(explain!(
        "year-meets-epoch",
        "The values of {field} look like times, counted from 1970 in units of {step} s. In those, {value} starts at {first} and ends at {next}, in UTC. {choices}",
        field = quote(&field.name),
        step = 1.0 / factor as f64,
        value = quote(value),
        first,
        next,
        choices,
    ))
}

/// Gives the seconds since 1970 at which a year or a date starts and ends. A moment has no length.
fn seconds_in(value: &str) -> Option<(f64, f64)> {
    let start_of = |date: &str| {
        let (seconds, nanos) = Timestamp::parse(date)?.instant();
        Some(seconds as f64 + f64::from(nanos) / 1e9)
    };
    if let Ok(year @ 1900..=2100) = value.trim().parse::<u16>() {
        return start_of(&format!("{year}-01-01")).zip(start_of(&format!("{}-01-01", year + 1)));
    }
    let start = start_of(value)?;
    Some((start, if value.contains(':') { start } else { start + SECONDS_A_DAY }))
}

/// Gives 1 if a field's numbers look like seconds since 1970, and 1000 if like milliseconds. Large
/// numbers are not enough: either the name says so, or they all fall within a few decades.
fn epoch_factor(field: &Field) -> Option<i64> {
    let numbers = field
        .column()
        .cells
        .values()
        .take(1000)
        .filter_map(|cell| cell.plain().parse::<f64>().ok());
    let mut sizes: Vec<_> = numbers.map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    let (factor, decades) = match *sizes.get(sizes.len() / 2)? {
        1e8..5e9 => (1, 1.5e9..2.2e9),
        1e10..5e12 => (1000, 3e11..2.2e12),
        _ => return None,
    };
    let name = field.name.to_lowercase();
    let has_name =
        WORDS_FOR_TIME.iter().any(|word| name.contains(word)) || name == "ts" || name == "at";
    let has_fractions = field.statistics().types.contains(&Type::Number);
    (has_name || !has_fractions && sizes.iter().all(|size| decades.contains(size)))
        .then_some(factor)
}
