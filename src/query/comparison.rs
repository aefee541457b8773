//! The ops that are about order: `lt`, `lte`, `gt` and `gte`.

use super::Result;
use super::field::Field;
use super::op::Op;
use super::refusals::{self, Use};
use super::view::View;
use crate::data::{Amount, Decimal, DecimalMark, FieldKind, JsonSlice, Meaning, Type, is_currency};
use crate::text::fold_accents::without_case_or_accents;
use std::cmp::Ordering;

/// Says for each of the field's codes whether its value is on the right side of `bound`.
pub fn verdicts(
    view: &View,
    field: &mut Field,
    rows: &[u32],
    op: Op,
    bound: &str,
) -> Result<Vec<bool>> {
    let quoted = serde_json::json!(bound).to_string();
    let amount = Amount::of(JsonSlice(&quoted));
    let unit = amount.as_ref().map_or("", |amount| &amount.unit);
    refusals::resolve_order(view, field, rows, Use::Comparison { bound, unit })?;

    let reading = &field.reading;
    let statistics = field.statistics();
    let number = amount.as_ref().and_then(|amount| number_for(field, amount));
    let time = reading.time_in(bound);
    let text = without_case_or_accents(bound.trim());
    let can_compare = match reading.kind {
        FieldKind::Numbers(_) => number.is_some(),
        FieldKind::Dates(_) | FieldKind::Clocks => time.is_some(),
        FieldKind::Text => {
            !statistics.types.iter().eq([&Type::Boolean]) || text.parse::<bool>().is_ok()
        }
    };
    if !can_compare || !has_form_of_date_part(field, bound) {
        return Err(refusals::cannot_compare(view, field, bound));
    }
    refusals::if_bound_has_two_readings(field, bound)?;
    refusals::if_multiplier_is_missing(field, rows, bound)?;

    // Amounts seldom repeat, so nearly every row must be tested. Comparing whole numbers makes that
    // quick.
    if let Some(scaled) = field.scaled()
        && let Some(bound) = number.and_then(|number| number.scaled(scaled.places))
    {
        let accepted = match op {
            Op::Lt => i64::MIN..=bound - 1,
            Op::Lte => i64::MIN..=bound,
            Op::Gt => bound + 1..=i64::MAX,
            _ => bound..=i64::MAX,
        };
        return Ok(scaled
            .by_code()
            .map(|number| number.is_some_and(|n| accepted.contains(&n)))
            .collect());
    }
    let mut verdicts = vec![false; field.column().cells.values().len()];
    for (code, cell) in field.values_in(rows) {
        view.deadline.spend(cell.0.len() + 20)?;
        let order = match reading.meaning(cell) {
            Meaning::Missing | Meaning::Invalid => None,
            _ if reading.kind == FieldKind::Text => {
                Some(without_case_or_accents(cell.plain().trim()).cmp(&text))
            }
            Meaning::Number(own) => number.map(|number| own.cmp(&number)),
            Meaning::Time(own) => time.map(|time| own.compare(time)),
            Meaning::Text(_) => None,
        };
        verdicts[code] = order.is_some_and(|order| accepts(op, order));
    }
    Ok(verdicts)
}

/// Reads a condition's value as a number of this field. It gives `None` if the field does not have
/// the value's unit.
pub fn number_for<'a>(field: &Field, amount: &Amount<'a>) -> Option<Decimal<'a>> {
    let statistics = field.statistics();
    let is_written = statistics.quoted_numbers.any() || statistics.amounts.any();
    let is_price = statistics.units.is_empty() && is_currency(&amount.unit_name);
    if !(amount.unit.is_empty() || statistics.units.contains_key(&*amount.unit) || is_price) {
        return None;
    }
    match (amount.number(DecimalMark::Point), amount.number(DecimalMark::Comma)) {
        // `1,500` has two readings, and only the field's own way of writing can choose one.
        (Some(one), Some(other)) if one != other => match field.reading.kind {
            FieldKind::Numbers(DecimalMark::Comma) => Some(other),
            _ if is_written || !amount.has_mark(',') => Some(one),
            _ => None,
        },
        (one, other) => one.or(other),
    }
}

/// Says whether a value fits the part of a date that the field names: `2025` for a year, or
/// `2025-03` for a month. Any other form would match nothing.
pub fn has_form_of_date_part(field: &Field, value: &str) -> bool {
    let digits = |text: &str| text.chars().map(|c| c.is_ascii_digit()).collect::<Vec<_>>();
    field
        .field_path
        .date_part
        .as_ref()
        .is_none_or(|(example, _)| digits(value.trim()) == digits(example))
}

fn accepts(op: Op, order: Ordering) -> bool {
    match order {
        Ordering::Less => matches!(op, Op::Lt | Op::Lte),
        Ordering::Equal => matches!(op, Op::Lte | Op::Gte),
        Ordering::Greater => matches!(op, Op::Gt | Op::Gte),
    }
}
