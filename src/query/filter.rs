//! Conditions on fields. The tools' `where`, filtered URIs and the lesson's `country` all end here.

use super::comparison::{Comparison, Op};
use super::field::Field;
use super::notes::advice_on_epoch;
use super::view::View;
use crate::data::{Reading, Type};
use crate::text::quoting::quote;
use crate::text::timestamp::Timestamp;
use serde::Deserialize;
use std::slice;

pub const MAX_CONDITIONS: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    field: String,
    op: Op,
    value: Option<String>,
    values: Vec<String>,
    /// With this, the condition keeps exactly the rows that it would otherwise leave out.
    not: bool,
}

/// The rows that meet every condition.
pub fn matching_rows(view: &View, conditions: &[Condition]) -> Result<Vec<u32>, String> {
    if conditions.len() > MAX_CONDITIONS {
        return Err(format!("The request has too many filters. Send at most {MAX_CONDITIONS}."));
    }
    let (mut rows, mut earlier_fields) = (view.all_rows(), Vec::new());
    // An `ne` goes last, so that its note counts only the rows that the other conditions keep.
    let mut conditions: Vec<_> = conditions.iter().collect();
    conditions.sort_by_key(|condition| condition.op == Op::Ne);
    for condition in conditions {
        let (field, op, values) =
            (view.field(&condition.field)?, condition.op, condition.values()?);
        view.notes.on_unopened_list(&view.main().source, &field);
        for value in values {
            refuse_impossible(&field, op, value).map_err(|error| view.notes.added_to(error))?;
        }
        view.notes.on_condition(&field, op, values, &earlier_fields);
        view.notes.on_false(&field, op, values, &rows);
        let mut unequal = (op == Op::Ne && !condition.not && may_differ_from_not(view, &field))
            .then(|| rows.clone());
        keep_matches(view, &mut rows, &field, op, values, !condition.not)?;
        if let Some(unequal) = &mut unequal {
            keep_matches(view, unequal, &field, Op::Eq, values, false)?;
            view.notes.on_unequal(&field, &values[0], &rows, unequal);
        }
        view.notes.on_absent_value(&field, op, values, &view.deadline)?;
        earlier_fields.push(field);
    }
    Ok(rows)
}

/// Says whether `ne` could give other rows than `eq` with `not`, which needs a list or a gap.
fn may_differ_from_not(view: &View, field: &Field) -> bool {
    let statistics = field.statistics();
    field.lists.is_some()
        || field.rows.is_some()
        || statistics.present < view.count
        || statistics.blanks.any()
}

/// Keeps the rows whose verdict is the `wanted` one.
fn keep_matches(
    view: &View,
    rows: &mut Vec<u32>,
    field: &Field,
    op: Op,
    values: &[String],
    wanted: bool,
) -> Result<(), String> {
    let comparison = comparison(field, op, values);
    let mut holds = field.once_for_each_value(&view.deadline, |cell| {
        if comparison.is_near_miss(cell) {
            view.notes.on_near_miss(field, cell, values);
        }
        comparison.holds(cell)
    });
    if field.lists.is_some() {
        // A path through a list holds if it holds for any item. With no item, the field is missing.
        let mut verdicts: Vec<Option<bool>> = Vec::new();
        let (_, innermost) = field.route.lists.last().expect("it is inside a list");
        for item in 0..innermost.items().owners.len() as u32 {
            view.deadline.spend(1)?;
            let owner = field.route.owner_of(item) as usize;
            verdicts.resize(owner + 1, None);
            verdicts[owner] = verdicts[owner].max(Some(holds(field.column().cells.code(item))?));
        }
        let verdict = |row| verdicts.get(field.own_row(row) as usize).copied().flatten();
        return keep(rows, wanted, |row| Ok(verdict(row).unwrap_or(op == Op::Missing)));
    }
    // Amounts seldom repeat, so it is quicker to compare each one than to cache the results.
    let scaled = op.is_about_order().then(|| field.scaled()).flatten();
    match scaled.and_then(|s| Some((s, comparison.numbers.first()?.scaled(s.places)?))) {
        Some((scaled, bound)) => keep(rows, wanted, |row| {
            Ok(scaled.get(field.code(row)).is_some_and(|number| op.accepts(number.cmp(&bound))))
        }),
        None => keep(rows, wanted, |row| holds(field.code(row))),
    }
}

/// `retain` without a branch on the verdict, which the processor could only guess.
fn keep(
    rows: &mut Vec<u32>,
    wanted: bool,
    mut holds: impl FnMut(u32) -> Result<bool, String>,
) -> Result<(), String> {
    let mut kept = 0;
    for index in 0..rows.len() {
        rows[kept] = rows[index];
        kept += usize::from(holds(rows[index])? == wanted);
    }
    rows.truncate(kept);
    Ok(())
}

fn comparison<'a>(field: &Field, op: Op, values: &'a [String]) -> Comparison<'a> {
    Comparison::new(op, values, field.reading, field.statistics().quoted_numbers.any())
}

impl Condition {
    pub fn equals(field: &str, value: &str) -> Self {
        Self { field: field.to_owned(), value: Some(value.to_owned()), ..Self::default() }
    }

    fn values(&self) -> Result<&[String], String> {
        // Forms and models fill in an empty text for what they do not use.
        let has_value = self.value.as_ref().is_some_and(|value| !value.is_empty());
        let has_values = !self.values.is_empty();
        let needs = match self.op {
            Op::Missing | Op::Present if !has_value && !has_values => return Ok(&[]),
            Op::Missing | Op::Present => "no 'value' or 'values'",
            Op::In if has_values && !has_value => return Ok(&self.values),
            Op::In => "a list in 'values', and no 'value'",
            _ if self.value.is_some() && !has_values => return Ok(self.value.as_slice()),
            _ => "one 'value'. For a list of 'values' use the op 'in', and for null use 'missing'",
        };
        Err(format!("The condition on the field {} takes {needs}.", quote(&self.field)))
    }
}

/// Refuses a comparison such as `price > "cheap"`. It could match nothing, and the empty result
/// would look like a true answer.
fn refuse_impossible(field: &Field, op: Op, value: &String) -> Result<(), String> {
    if op.is_about_order()
        || field.statistics().other_dates.any() && Timestamp::parse(value).is_some()
    {
        field.refuse_ambiguous()?;
    }
    let wanted = comparison(field, op, slice::from_ref(value));
    let is_number_or_time = !wanted.numbers.is_empty() || !wanted.times.is_empty();
    let statistics = field.statistics();
    // `contains` on a list asks whether an item equals the value.
    let is_about_items = op == Op::Contains && statistics.lists.any();
    let has_text = statistics.types.contains(&Type::String);
    let types = if is_about_items {
        &field.column().items().column.statistics().types
    } else {
        &statistics.types
    };
    let can_meet = |found: &Type| match found {
        Type::String | Type::Datetime if op == Op::Contains && !is_about_items => true,
        _ if op == Op::Contains && !is_about_items => false,
        Type::String if op.is_about_order() => match field.reading {
            Reading::Numbers(_) => !wanted.numbers.is_empty(),
            Reading::Times(_) => !wanted.times.is_empty(),
            reading => reading == Reading::AsWritten,
        },
        // In a field of dates, a value with digits in it is probably a date in a form that we do
        // not read.
        Type::String => {
            !field.reading.is_times()
                || is_number_or_time
                || statistics.words.cells > statistics.other_dates.cells
                || !value.contains(|c: char| c.is_ascii_digit())
        }
        Type::Integer | Type::Number => !wanted.numbers.is_empty(),
        Type::Datetime => !wanted.times.is_empty(),
        Type::Boolean => !wanted.booleans.is_empty(),
        _ => false,
    };
    let fix = match (&field.route.date_part, types.first()) {
        (Some((form, _)), _) if op != Op::Contains && !has_form(value.trim(), form) => {
            &format!("Write it as {form}")
        }
        (_, None) => return Ok(()),
        _ if types.iter().any(can_meet) || op == Op::Contains && has_text => return Ok(()),
        _ if is_about_items => {
            "Give a value of the same type as the list's items, or a path into them"
        }
        _ if op == Op::Contains => "The op 'contains' is for text and lists: use 'eq'",
        _ if field.reading.is_times() => "Write a date, such as 2025-03-01 or 2025-03-01T10:30:00Z",
        (_, Some(Type::Integer | Type::Number | Type::String)) => &advice_on_epoch(field, value)
            .unwrap_or("Write a number, such as 12 or 19.90".to_owned()),
        (_, Some(Type::Boolean)) => "Write true or false",
        _ => "Use the op 'contains' for a list, or a dotted path into an object",
    };
    let (name, types, value) = (quote(&field.name), field.type_names(), quote(value));
    Err(format!("Cannot compare the field {name} ({types}) with {value}. {fix}."))
}

/// Whether a text has its digits and its dashes where an example has them.
fn has_form(text: &str, example: &str) -> bool {
    text.chars().map(|c| c.is_ascii_digit()).eq(example.chars().map(|c| c.is_ascii_digit()))
}
