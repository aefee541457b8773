//! Recognises records such as `{"region":"Total","people":900}`, which add up the others.

use crate::data::columns::column::Column;
use crate::data::json::decimal::DecimalMark;
use std::rc::Rc;

const WORDS: [&str; 6] = ["total", "totales", "totals", "subtotal", "suma", "sum"];
const MAX_LABEL_BYTES: usize = 40;
const MAX_LABELS: usize = 20;

/// The records that have one label in one field.
pub struct Totals {
    pub field: String,
    pub column: Rc<Column>,
    /// The label's code in that column.
    pub code: usize,
}

/// Finds the texts that start or end with a word such as `Total`.
pub fn labels_in(columns: &[(String, Rc<Column>)]) -> Vec<Totals> {
    let is_total = |word: &str| WORDS.iter().any(|total| total.eq_ignore_ascii_case(word));
    let mut labels = Vec::new();
    for (field, column) in columns {
        for (code, cell) in column.cells.values().enumerate() {
            if cell.0.len() > MAX_LABEL_BYTES || !cell.0.starts_with('"') {
                continue;
            }
            let mut words = cell.0.split(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty());
            let is_label =
                words.next().is_some_and(is_total) || words.next_back().is_some_and(is_total);
            if is_label && labels.len() < MAX_LABELS {
                labels.push(Totals { field: field.clone(), column: column.clone(), code });
            }
        }
    }
    labels
}

impl Totals {
    /// Says whether these records hold the sum of all the others in a column of `numbers`.
    pub fn add_up(&self, numbers: &Column) -> bool {
        for mark in [DecimalMark::Point, DecimalMark::Comma] {
            let Some(scaled) = numbers.scaled(mark) else { continue };
            let (mut total, mut others) = (0_i128, 0_i128);
            let (mut total_count, mut other_count) = (0, 0);
            for (row, code) in numbers.cells.coded_rows() {
                let Some(number) = scaled.get(code) else { continue };
                if self.column.cells.code(row) == self.code {
                    total += i128::from(number);
                    total_count += 1;
                } else {
                    others += i128::from(number);
                    other_count += 1;
                }
            }
            // Publishers round each figure, so a total may be off by a hundredth of itself.
            let is_sum = total != 0 && (total - others).abs() * 100 <= total.abs();
            if is_sum && other_count > total_count {
                return true;
            }
        }
        false
    }
}
