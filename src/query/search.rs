//! Looks for a text in every text value of a record, nested and joined ones included.

use super::fold;
use super::view::View;
use crate::data::{Cell, Kind, Table};

pub fn keep_matches(view: &View, mut rows: Vec<usize>, text: &str) -> Vec<usize> {
    if text.is_empty() {
        return rows;
    }
    let text = fold(text);
    let mut hits = hits_in(view.table, &text);
    for joined in &view.joined {
        let joined_hits = hits_in(joined.table, &text);
        for (hit, joined_row) in hits.iter_mut().zip(&joined.rows) {
            *hit |= joined_row.is_some_and(|row| joined_hits[row as usize]);
        }
    }
    rows.retain(|&row| hits[row]);
    rows
}

fn hits_in(table: &Table, text: &str) -> Vec<bool> {
    let mut hits = vec![false; table.count()];
    for (row, cell) in table.columns().flat_map(|column| column.values()) {
        // An object's members come by as columns of their own.
        hits[row] = hits[row] || (cell.kind() != Kind::Object && holds(cell, text));
    }
    hits
}

fn holds(cell: Cell, text: &str) -> bool {
    match cell.kind() {
        Kind::Text => fold(cell.plain()).contains(text),
        Kind::List => cell.items().into_iter().any(|item| holds(item, text)),
        Kind::Object => cell.members().into_iter().any(|(_, value)| holds(value, text)),
        _ => false,
    }
}
