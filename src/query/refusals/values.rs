//! Refuses values that can be taken in two ways: lists, objects, and numbers that may be versions.

use super::{argument, leaving_out, left_out_by, read_as};
use crate::data::{DecimalMark, FieldKind, JsonKind, JsonSlice, Type, example};
use crate::query::Result;
use crate::query::field::Field;
use crate::text::explanation::{Explanation, explain};
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::{list, quote};
use serde_json::json;
use std::collections::HashMap;

/// Remembers how each value was first spelled. `"3.1"` and `"3.10"` are one price, or two versions.
#[derive(Default)]
pub struct Spellings<'a>(HashMap<usize, JsonSlice<'a>>);

impl<'a> Spellings<'a> {
    /// Fails if this cell spells a number differently from an earlier one. `value` is an index that
    /// cells with equal numbers share.
    pub fn add(&mut self, field: &Field, value: usize, cell: JsonSlice<'a>) -> Result<()> {
        let digits = |cell: JsonSlice<'a>| cell.0.trim_matches(['"', ' ']);
        let has_no_type_hint = field.reading.chosen.is_none() && field.reading.declared.is_none();
        let may_be_version = has_no_type_hint
            && field.reading.kind == FieldKind::Numbers(DecimalMark::Point)
            && cell.kind() == JsonKind::Text
            && digits(cell).parse::<f64>().is_ok_and(f64::is_finite);
        if !may_be_version {
            return Ok(());
        }
        let first = *self.0.entry(value).or_insert(cell);
        if digits(first) == digits(cell) {
            return Ok(());
        }
        let choices = vec![
            explain!(
                "if-numbers",
                "If they are numbers, add {send}.",
                send = read_as(field, "number")
            ),
            explain!(
                "if-codes",
                "If they are codes or versions, add {send}.",
                send = read_as(field, "string")
            ),
        ];
        Err(explain!(
            "two-spellings",
            "{field} has both {one} and {other}, which are one number but two texts. {choices}",
            field = quote(&field.name),
            one = example(first),
            other = example(cell),
            choices,
        ))
    }
}

/// Fails if a field that is grouped or counted has a list of several items in these rows.
pub fn if_lists(field: &Field, rows: &[u32]) -> Result<()> {
    if field.statistics().lists.any() && !field.reading.is_exact() {
        for (_, cell) in field.values_in(rows) {
            if cell.items().nth(1).is_some() {
                return Err(has_lists(field, cell, true));
            }
        }
    }
    Ok(())
}

/// Fails if a condition meets an object that has one of its `values` somewhere inside, or if the
/// field has nothing but objects.
pub fn if_objects(field: &Field, rows: &[u32], values: &[String]) -> Result<()> {
    let types = &field.statistics().types;
    if !types.contains(&Type::Object) || field.reading.skips_invalid() && types.len() > 1 {
        return Ok(());
    }
    let wanted: Vec<_> = values.iter().map(|value| without_case_or_accents(value.trim())).collect();
    let has_one = |(_, cell): &(usize, JsonSlice)| {
        cell.kind() == JsonKind::Object && wanted.iter().any(|text| cell.has_text(text, true))
    };
    if types.len() == 1 || field.values_in(rows).iter().any(has_one) {
        return Err(has_objects(field));
    }
    Ok(())
}

/// With `each`, a value outside the list is repeated for every item. This fails if one of them is
/// twice in the `rows` of a group.
pub fn if_repeated(field: &Field, rows: &[u32]) -> Result<()> {
    let is_twice = |pair: &[u32]| {
        field.own_row(pair[0]) == field.own_row(pair[1])
            && !field.reading.is_missing(field.cell(pair[0]))
    };
    if !field.repeats || field.reading.skips_invalid() || !rows.windows(2).any(is_twice) {
        return Ok(());
    }
    let reading = field
        .reading
        .declared
        .filter(|type_hint| type_hint.includes(Type::String))
        .unwrap_or(Type::Number);
    Err(explain!(
        "repeated-by-each",
        "With 'each', {field} is repeated for every item of a record. To count it once a record, leave 'each' out. \
         To count it once an item, add {send}.",
        field = quote(&field.name),
        send = read_as(field, &reading.to_string()),
    ))
}

pub(super) fn has_lists(field: &Field, list: JsonSlice, may_stay_whole: bool) -> Explanation {
    let whole = explain!(
        "lists-whole",
        "To take each list as one value, add {send}.",
        send = read_as(field, "exact")
    );
    explain!(
        "holds-lists",
        "{field} holds lists, such as {list}. To get a row for each item, add {send}. {whole}",
        field = quote(&field.name),
        list = example(list),
        send = argument("each", json!(field.name)),
        whole = may_stay_whole.then_some(whole),
    )
}

pub(super) fn has_objects(field: &Field) -> Explanation {
    let all = field.statistics().present;
    let mut whole = Vec::new();
    let mut partial = Vec::new();
    for (key, column) in &field.column().members().columns {
        let name = format!("{}.{key}", field.name);
        match column.cells.coded_rows().count() {
            count if count >= all => whole.push(name),
            count => partial.push(format!("{name} ({count}/{all})")),
        }
    }
    let mut choices = Vec::new();
    if !whole.is_empty() {
        choices.push(explain!(
            "use-inner-field",
            "Use a field inside them: {inner}.",
            inner = list(whole)
        ));
    }
    if !partial.is_empty() {
        choices.push(explain!(
            "partial-inner-fields",
            "Only some records have each of these fields, so it leaves out the others: {inner}.",
            inner = list(partial)
        ));
    }
    if field.statistics().types.len() > 1 {
        let chosen = match field.reading.kind {
            FieldKind::Numbers(_) => Type::Number,
            FieldKind::Dates(_) | FieldKind::Clocks => Type::Datetime,
            FieldKind::Text => Type::String,
        };
        let send = read_as(field, &chosen.to_string());
        choices.push(explain!(
            "count-as-missing",
            "To count such values as missing, add {send}.",
            send
        ));
        let left_out = left_out_by(field, chosen)
            .or_else(|| leaving_out(field, |cell| cell.is_list_or_object()));
        if let Some(left_out) = left_out {
            choices.push(left_out);
        }
    }
    explain!(
        "holds-objects",
        "{field} holds objects, which cannot be sorted, added up or compared with a value. {choices}",
        field = quote(&field.name),
        choices,
    )
}
