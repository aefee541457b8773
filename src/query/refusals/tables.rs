//! Refuses a question about a table whose records may not be the ones that the caller means.

use super::{argument, read_as};
use crate::data::{
    Data, FieldKind, JsonSlice, Layout, MAX_KEYS_OF_A_RECORD, Meaning, ReadAs, Table, Type,
};
use crate::query::Result;
use crate::query::field::Field;
use crate::query::notes::larger_tables;
use crate::query::view::View;
use crate::text::explanation::explain;
use crate::text::quoting::{clip, list};
use serde_json::{Value, json};

/// Fails if a count would give 1 for an object that only holds the real records.
pub fn if_only_a_wrapper(data: &Data, view: &View) -> Result<()> {
    let source = &view.main().source;
    let table = &view.main().table;
    let name = &table.name;
    let tables = larger_tables(data, source);
    let is_record = table.layout == Layout::Single;
    let fix = if !tables.is_empty()
        && (table.count == 1 || matches!(table.layout, Layout::Lists(_)))
    {
        explain!(
            "count-inner-table",
            "To count what it holds, use one of the tables {tables}.",
            tables = list(tables)
        )
    } else if !is_record {
        return Ok(());
    } else if let Some(field) =
        table.outline().fields.iter().find(|field| field.column.statistics().lists.any())
    {
        explain!(
            "count-items",
            "To count the items of its list, add {send}.",
            send = argument("each", json!(field.name))
        )
    } else if table.value().members().nth(2 * MAX_KEYS_OF_A_RECORD).is_some() {
        explain!(
            "keys-are-fields",
            "Each of its keys is a field, and describe_data lists them. To query them, save the file as a list of records."
        )
    } else {
        return Ok(());
    };
    Err(explain!(
        "only-a-wrapper",
        "{name} only holds other data, and its own records number {count}. {fix}",
        name,
        count = table.count,
        fix,
    ))
}

/// Fails if the rows include a first record that is all words, above records that are not.
pub fn if_headings_are_counted(view: &View, rows: &[u32]) -> Result<()> {
    let table = &view.main().table;
    if rows.first().is_none_or(|&row| view.main().own_row(row) != 0) {
        return Ok(());
    }
    let Some((name, heading)) = a_heading_of(table) else { return Ok(()) };
    // A choice of `number` is about the field's values, and does not say what the first record is.
    let chosen = view.chosen_for(&name);
    if chosen.is_some() && (name == "0" || chosen == Some(ReadAs::Type(Type::Object))) {
        return Ok(());
    }
    Err(explain!(
        "headings-or-record",
        "The first row of {table} looks like headings: {row}. If it is, add {send}. If it is a record, add {other}.",
        table = table.name,
        row = clip(&table.records().cells.cell(0).compact(), 400),
        send = argument("where", json!([{ "field": name, "op": "ne", "value": heading.plain() }])),
        other = read_as(&view.field(&name)?, "object"),
    ))
}

/// If a table's first record looks like headings, this gives a field and its heading.
fn a_heading_of(table: &Table) -> Option<(String, JsonSlice<'_>)> {
    let is_word =
        |cell: JsonSlice| cell.text().is_some_and(|text| text.starts_with(char::is_alphabetic));
    let [first, second] = [0, 1].map(|row| table.records().cells.cell(row));
    if table.layout == Layout::Lists(Vec::new()) {
        let has_headings = first.items().all(is_word) && !second.items().all(is_word);
        return if has_headings { Some(("0".to_owned(), first.items().next()?)) } else { None };
    }
    if table.layout != Layout::Objects
        || first.members().nth(1).is_none()
        || !first.members().all(|(_, value)| is_word(value) || value.is_null() || value.is_blank())
    {
        return None;
    }
    // A heading is the only word in a column of numbers or dates.
    for (name, column) in &table.records().members().columns {
        let heading = column.cells.cell(0);
        if is_word(heading) && !is_word(column.cells.cell(1)) {
            let reading = table.reading(column, None, None);
            if reading.kind != FieldKind::Text
                && column.statistics().words.cells == 1
                && matches!(reading.meaning(heading), Meaning::Invalid)
            {
                return Some((name.clone(), heading));
            }
        }
    }
    None
}

/// Fails if a query counts with a condition inside a list, in a table of one record. The condition
/// keeps or drops that whole record, so the count would be 0 or 1.
pub fn if_one_record_is_counted(view: &View, field: &Field) -> Result<()> {
    if view.count != 1 {
        return Ok(());
    }
    let Some((_, list)) = &field.lists else { return Ok(()) };
    Err(explain!(
        "only-one-record",
        "{table} has one record, so this count would be 0 or 1. To count the items of its list, add {send}.",
        table = view.main().table.name,
        send = argument("each", json!(list)),
    ))
}

/// Fails if a list argument came as an empty text. A form sends that for an unused argument, but
/// PowerShell also sends it for a list that is nested too deep.
pub fn if_flattened(arguments: &Value) -> Result<()> {
    for name in ["where", "join", "metrics", "readAs"] {
        if arguments[name].as_str().is_some_and(|text| text.trim().is_empty()) {
            return Err(explain!(
                "blank-list",
                "'{name}' came as an empty text. If you meant none, leave it out. In PowerShell, add -Depth 10 to ConvertTo-Json.",
                name,
            ));
        }
    }
    Ok(())
}
