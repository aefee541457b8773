//! Looks for a text in every text value of a row, nested and joined ones included.

use super::Result;
use super::enye::keep_same_spelling;
use super::view::{Part, Role, View};
use crate::data::{Decimal, JsonSlice};
use crate::text::explanation::explain;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::quote;

pub fn keep_matches(
    view: &View,
    rows: Vec<u32>,
    text: &str,
    reads_any_value: bool,
) -> Result<Vec<u32>> {
    if text.is_empty() {
        return Ok(rows);
    }
    let search =
        TextSearch { as_typed: text, text: &without_case_or_accents(text), reads_any_value };
    let tables = view.parts.iter().filter(|part| !matches!(part.role, Role::Item { .. }));
    let hits = tables.map(|part| Ok((part, hits_in(view, part, &search)?)));
    let hits: Vec<_> = hits.collect::<Result<_>>()?;
    let mut kept = Vec::new();
    for row in rows {
        let is_hit =
            |(part, hits): &(&Part, Vec<bool>)| hits.get(part.own_row(row) as usize) == Some(&true);
        let mut is_match = hits.iter().any(is_hit);
        // With `each`, the text may have been in another item of the list.
        if is_match && view.main().rows.is_some() {
            let record = view.record(row, &[]);
            view.deadline.spend(view.main().cell(row).0.len() + record.len())?;
            is_match = holds(JsonSlice(&record), &search);
        }
        if is_match {
            kept.push(row);
        }
    }
    let is_number = Decimal::parse(text.trim()).is_some();
    if kept.is_empty()
        && is_number
        && !reads_any_value
        && !keep_matches(view, view.all_rows(), text, true)?.is_empty()
    {
        return Err(explain!(
            "search-for-number",
            "'search' looks only at texts, and {text} appears only in numbers. Name the field in 'where'.",
            text = quote(text),
        ));
    }
    Ok(kept)
}

/// Says for each record of a table whether it has the text.
fn hits_in(view: &View, part: &Part, search: &TextSearch) -> Result<Vec<bool>> {
    let records = part.table.records();
    let mut hits = vec![false; part.table.count];
    // We search column by column, so that a value that repeats is read only once.
    let columns: Vec<_> = match records.members() {
        members if members.left_out > 0 => vec![records],
        members => members.columns.iter().map(|(_, column)| column).collect(),
    };
    for column in columns.into_iter().chain(part.table.keys()) {
        let mut matches = Vec::new();
        for (code, cell) in column.cells.values().enumerate() {
            view.deadline.spend(cell.0.len())?;
            if holds(cell, search) {
                matches.push((code, cell));
            }
        }
        keep_same_spelling(&mut matches, search.as_typed);
        let mut verdicts = vec![false; column.cells.values().len()];
        for (code, _) in matches {
            verdicts[code] = true;
        }
        for (row, code) in column.cells.coded_rows() {
            hits[row as usize] |= verdicts[code];
        }
    }
    Ok(hits)
}

fn holds(cell: JsonSlice, search: &TextSearch) -> bool {
    cell.has_text(search.text, search.reads_any_value)
}

struct TextSearch<'a> {
    as_typed: &'a str,
    /// This is the same text, with no capitals or accents.
    text: &'a str,
    /// The explorer searches all that a person sees, so also numbers, `true` and `false`.
    reads_any_value: bool,
}
