//! Refuses a question about a table whose records may not be the ones that the caller means.

use super::{argument, read_as};
use crate::data::{Cell, Data, Layout, MAX_KEYS_OF_A_RECORD, Source};
use crate::query::Result;
use crate::query::view::View;
use crate::text::explanation::{Explanation, explain};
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

/// Names the other tables of a file that are more likely to be its real records, each with its count.
pub fn larger_tables(data: &Data, source: &Source) -> Vec<String> {
    let Some(table) = source.table().ok().filter(|table| table.layout != Layout::Columns) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for other in data.tables_in(source).iter().filter(|other| other.name() != table.name) {
        let is_inside = table.text.contains(other.text());
        let is_same_as_rows = other.text().range == table.text.range
            && other.table().is_ok_and(|other| other.layout == Layout::Columns);
        let is_larger = other.count() > table.count;
        let is_likelier = if is_inside {
            table.count == 1 || table.layout != Layout::Objects && is_larger
        } else {
            table.name == source.document.name && is_larger
        };
        if is_same_as_rows || is_likelier {
            names.push(format!("{} ({})", other.name(), other.count()));
        }
    }
    // Looking for an empty list reads every key, which is slow in an object that has millions.
    if table.layout == Layout::Single && table.records().members().left_out == 0 {
        names.extend(source.emptied_list().map(|list| format!("{} (0)", list.name)));
    }
    names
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

/// Says that the tools have no formulas, if an unknown name looks like one.
pub fn advice_if_computed(name: &str) -> Option<Explanation> {
    let last = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let functions = ["weekday", "week", "quarter", "hour", "decade", "length", "median"];
    let is_formula = functions.iter().any(|word| last.starts_with(word))
        || name.contains(['-', '+', '*', '/', '(']);
    is_formula.then(|| {
        explain!(
            "not-computed",
            "These tools do not compute new values, such as a difference, a weekday or a median. \
         Read the records and work it out, or write a tool of your own that does.",
        )
    })
}
