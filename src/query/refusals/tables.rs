//! Refuses a question about a table whose records may not be the ones that the caller means.

use super::{argument, read_as};
use crate::data::{Cell, Data, Layout, MAX_KEYS_OF_A_RECORD};
use crate::query::Result;
use crate::query::notes::larger_tables;
use crate::query::view::View;
use crate::text::explanation::explain;
use crate::text::quoting::{clip, list};
use serde_json::{Value, json};

/// Fails if a count would give 1 for an object that only holds the real records.
pub fn if_only_a_wrapper(data: &Data, view: &View) -> Result<()> {
    let (source, table) = (&view.main().source, &view.main().table);
    let (name, tables) = (&table.name, larger_tables(data, source));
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

/// Fails if the rows include a first row that is all words, above a row that is not.
pub fn if_headings_are_counted(view: &View, rows: &[u32]) -> Result<()> {
    let table = &view.main().table;
    let has_first_row = rows.first().is_some_and(|&row| view.main().own_row(row) == 0);
    if table.layout != Layout::Lists(Vec::new()) || !has_first_row || view.chosen_for("0").is_some()
    {
        return Ok(());
    }
    let is_word =
        |cell: Cell| cell.text().is_some_and(|text| text.starts_with(char::is_alphabetic));
    let [first, second] = [0, 1].map(|row| table.records().cells.cell(row));
    let Some(heading) =
        first.items().next().filter(|_| first.items().all(is_word) && !second.items().all(is_word))
    else {
        return Ok(());
    };
    Err(explain!(
        "headings-or-record",
        "The first row of {table} looks like headings: {row}. If it is, add {send}. If it is a record, add {other}.",
        table = table.name,
        row = clip(&first.compact(), 400),
        send = argument("where", json!([{ "field": "0", "op": "ne", "value": heading.plain() }])),
        other = read_as(&view.field("0")?, "object"),
    ))
}

/// A form leaves an unused argument blank, and PowerShell does the same to one that it has lost.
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
