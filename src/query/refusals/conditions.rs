//! Refuses a condition whose value does not fit its field, or fits it in two ways.

use super::read_as;
use crate::data::{
    Amount, Decimal, DecimalMark, FieldKind, JsonSlice, Layout, example, is_multiplier,
};
use crate::query::Result;
use crate::query::field::Field;
use crate::query::view::{Role, View};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{list, quote};
use serde_json::json;

/// Builds the error for a comparison such as `price > "cheap"`.
pub fn cannot_compare(view: &View, field: &Field, value: &str) -> Explanation {
    let units = &field.statistics().units;
    let fix = match (&field.field_path.date_part, field.reading.kind) {
        _ if view.find(value).is_ok_and(|other| other.is_some()) => explain!(
            "cannot-compare-fields",
            "These tools cannot compare two fields. Read the records and work it out, or write a tool of your own that does.",
        ),
        (Some((form, _)), _) => explain!("write-as", "Write it as {form}.", form),
        (_, FieldKind::Numbers(_)) if !units.is_empty() => {
            explain!(
                "write-amount",
                "Write a number with one of the field's units: {units}.",
                units = list(units.values())
            )
        }
        (_, FieldKind::Numbers(_)) => {
            explain!("write-number", "Write a number, such as 12 or 19.90.")
        }
        (_, FieldKind::Dates(_)) => explain!(
            "write-date",
            "Write a date, such as 2025-03-01 or 2025-03-01T10:30:00Z. For a year, use the field {year}.",
            year = quote(&format!("{}.year", field.name)),
        ),
        (_, FieldKind::Clocks) => explain!("write-time", "Write a time, such as 9:05."),
        (_, FieldKind::Text) => explain!("write-boolean", "Write true or false."),
    };
    explain!(
        "cannot-compare",
        "Cannot compare the field {field} ({types}) with {value}. {fix}",
        field = quote(&field.name),
        types = field.type_names(),
        value = quote(value),
        fix,
    )
}

pub fn contains_needs_text(field: &Field) -> Explanation {
    explain!(
        "contains-needs-text",
        "The op 'contains' is for texts and lists, and the field {field} holds {types}. Use 'eq'.",
        field = quote(&field.name),
        types = field.type_names(),
    )
}

pub fn item_or_part(field: &Field, part: &str, item: JsonSlice) -> Explanation {
    explain!(
        "item-or-part",
        "No list in {field} has the item {part}, but {item} has it inside. For whole items, use the op 'eq'. \
         To look inside them, add {send}.",
        field = quote(&field.name),
        part = quote(part),
        item = example(item),
        send = read_as(field, "string"),
    )
}

/// Fails if a bound has two readings. In a field with decimal commas, `1.500` is 1500 as the field
/// writes it, and 1.5 as JSON does.
pub fn if_bound_has_two_readings(field: &Field, bound: &str) -> Result<()> {
    let both =
        Decimal::parse(bound.trim()).zip(Decimal::parse_written(bound.trim(), DecimalMark::Comma));
    if field.reading.kind != FieldKind::Numbers(DecimalMark::Comma)
        || field.reading.skips_invalid()
        || both.is_none_or(|(one, other)| one == other)
    {
        return Ok(());
    }
    Err(explain!(
        "bound-has-two-readings",
        "The numbers in {field} have decimal commas, so the point in {value} may mark decimals or thousands. Write {decimals} or {thousands}.",
        field = quote(&field.name),
        value = quote(bound),
        decimals = bound.replace('.', ","),
        thousands = bound.replace('.', ""),
    ))
}

/// Fails if a plain number is compared with amounts such as `"31 millones"`, since it may or may
/// not count millions.
pub fn if_multiplier_is_missing(field: &Field, rows: &[u32], value: &str) -> Result<()> {
    let has_multiplier = |amount: &Amount| is_multiplier(&amount.unit_name);
    let quoted = json!(value).to_string();
    if !matches!(field.reading.kind, FieldKind::Numbers(_))
        || !field.statistics().units.values().any(|unit| is_multiplier(unit))
        || Amount::of(JsonSlice(&quoted)).is_none_or(|amount| !amount.unit.is_empty())
        || Decimal::parse(value.trim()).is_some_and(Decimal::is_zero)
    {
        return Ok(());
    }
    for (_, cell) in field.values_in(rows) {
        if Amount::of(cell).as_ref().is_some_and(has_multiplier) {
            return Err(explain!(
                "needs-multiplier",
                "{field} holds amounts such as {amount}, so it is not clear what {value} counts. Write it in the same way, with its unit.",
                field = quote(&field.name),
                amount = example(cell),
                value = quote(value),
            ));
        }
    }
    Ok(())
}

/// Fails if a condition asks for `false` in a field that is only ever true or missing. Many files
/// write a flag only when it is true.
pub fn if_false_is_never_written(
    field: &Field,
    rows: &[u32],
    value: &str,
    not: bool,
) -> Result<()> {
    let asks_for_false = value.trim().eq_ignore_ascii_case("false")
        && field.reading.chosen.is_none()
        && field.lists.is_none();
    let mut values = field.column().cells.values().skip(1);
    if !asks_for_false
        || values.len() == 0
        || !values.all(|cell| cell.0 == "true")
        || !field.codes(rows).contains(&0)
    {
        return Ok(());
    }
    Err(explain!(
        "false-never-written",
        "{field} is either true or missing, and never false. If missing means false, use the condition {condition}. \
         If it means unknown, add {send}.",
        field = quote(&field.name),
        condition = json!({ "field": field.name, "value": "true", "not": !not }),
        send = read_as(field, "boolean"),
    ))
}

/// With `each`, a condition on another list keeps all of a record's rows or none. That is wrong if
/// the two lists go together position by position, as lists of the same lengths may.
pub fn if_beside_opened_list(view: &View, field: &Field) -> Result<()> {
    if !field.repeats || field.reading.chosen.is_some() {
        return Ok(());
    }
    let Some((_, own)) = field.field_path.lists.first() else { return Ok(()) };
    let owners = &own.items().owners;
    let has_same_lengths =
        |role: &Role| matches!(role, Role::Item { list } if list.items().owners == *owners);
    if !view.parts.iter().any(|part| has_same_lengths(&part.role))
        || owners.windows(2).all(|pair| pair[0] != pair[1])
    {
        return Ok(());
    }
    let source = &view.main().source;
    let table = source.document.listed_tables.iter().find(|table| {
        table.layout == Layout::Columns
            && source.text().contains(&table.text)
            && table.field_names().iter().any(|name| field.path.ends_with(name))
    });
    let fix = match table {
        Some(table) => explain!(
            "use-table",
            "If they go together position by position, query the table {table}, with no 'each'.",
            table = table.name
        ),
        None => explain!(
            "name-positions",
            "If they go together position by position, name one position of each, as in {first}.",
            first = quote(&format!("{}.0", field.name))
        ),
    };
    Err(explain!(
        "lists-side-by-side",
        "{field} is in a list as long as the one that 'each' opens. {fix} If any of its items will do, add {send}.",
        field = quote(&field.name),
        fix,
        send = read_as(field, "object"),
    ))
}
