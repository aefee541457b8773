//! Looks for a text in every text value of a row, nested and joined ones included.

use super::view::{Part, Role, View};
use crate::data::{Cell, JsonKind};
use crate::text::fold_accents::without_case_or_accents;

pub fn keep_matches(view: &View, rows: Vec<u32>, text: &str) -> Result<Vec<u32>, String> {
    if text.is_empty() {
        return Ok(rows);
    }
    let text = without_case_or_accents(text);
    let tables = view.parts.iter().filter(|part| !matches!(part.role, Role::Item { .. }));
    let hits = tables.map(|part| Ok((part, hits_in(view, part, &text)?)));
    let hits: Vec<_> = hits.collect::<Result<_, String>>()?;
    let mut kept = Vec::new();
    for row in rows {
        let is_hit =
            |(part, hits): &(&Part, Vec<bool>)| hits.get(part.own_row(row) as usize) == Some(&true);
        let mut is_match = hits.iter().any(is_hit);
        // With `each`, the text may have been in another item of the list.
        if is_match && view.main().rows.is_some() {
            let record = view.record(row, &[]);
            view.deadline.spend(view.main().cell(row).0.len() + record.len())?;
            is_match = holds(Cell(&record), &text);
        }
        kept.extend(is_match.then_some(row));
    }
    view.notes.on_search(&text, kept.len());
    Ok(kept)
}

/// Whether each record of a table has the text.
fn hits_in(view: &View, part: &Part, text: &str) -> Result<Vec<bool>, String> {
    let (records, mut hits) = (part.table.records(), vec![false; part.table.count]);
    // Column by column, a value that repeats is read once.
    let columns: Vec<_> = match records.members() {
        members if members.left_out > 0 => vec![records],
        members => members.columns.iter().map(|(_, column)| column).collect(),
    };
    for column in columns.into_iter().chain(part.table.keys()) {
        let judge = |cell: Cell| view.deadline.spend(cell.0.len()).map(|()| holds(cell, text));
        let verdicts: Vec<_> = column.cells.values().map(judge).collect::<Result<_, _>>()?;
        for (row, code) in column.cells.coded_rows() {
            hits[row as usize] |= verdicts[code];
        }
    }
    Ok(hits)
}

fn holds(cell: Cell, text: &str) -> bool {
    match cell.kind() {
        JsonKind::Text => without_case_or_accents(cell.plain()).contains(text),
        JsonKind::List => cell.items().any(|item| holds(item, text)),
        JsonKind::Object => cell.quoted_members().any(|(_, value)| holds(value, text)),
        _ => false,
    }
}
