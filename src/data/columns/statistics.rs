//! Counts what a column holds, so that `reading` can decide what it is.

use super::dictionary::Cells;
use super::whole_numbers::number_in;
use crate::data::json::cell::{Cell, JsonKind, Type};
use crate::data::json::decimal::DecimalMark::{Comma, Point};
use crate::text::quoting::clip;
use std::collections::BTreeSet;

/// What publishers write for a value that they do not have.
const NO_VALUE_MARKS: [&str; 16] = [
    "n/a",
    "na",
    "n.a.",
    "#n/a",
    "n/d",
    "nd",
    "n.d.",
    "s/d",
    "nan",
    "null",
    "none",
    "unknown",
    "desconocido",
    "sin datos",
    "sin dato",
    "no disponible",
];

#[derive(Default)]
pub struct Statistics {
    pub present: usize,
    pub types: BTreeSet<Type>,
    pub numbers: Share,
    /// Texts that are a number, with either decimal mark. The next four are among them.
    pub quoted_numbers: Share,
    /// `"9.5"`
    pub sure_points: Share,
    /// `"9,5"`
    pub sure_commas: Share,
    /// `"1.279"`
    pub unsure_points: Share,
    /// `"1,279"`
    pub unsure_commas: Share,
    pub times: Share,
    pub blanks: Share,
    /// `"n/a"`, `"-"`
    pub marks: Share,
    /// Any other text.
    pub words: Share,
    pub lists: Share,
    pub has_objects_in_lists: bool,
}

/// Some of a column's cells.
#[derive(Default)]
pub struct Share {
    pub cells: usize,
    pub different: usize,
    /// The first of them, as JSON, and short enough for a message.
    pub example: String,
}

impl Statistics {
    pub fn of(cells: &Cells) -> Self {
        let mut statistics = Self::default();
        for (cell, count) in cells.tally() {
            let data_type = cell.data_type().expect("a tally has no null");
            statistics.present += count;
            statistics.types.insert(data_type);
            match cell.kind() {
                JsonKind::Number => statistics.numbers.add(cell, count),
                JsonKind::Text if data_type == Type::Datetime => statistics.times.add(cell, count),
                JsonKind::Text => statistics.add_text(cell, count),
                JsonKind::List => {
                    statistics.lists.add(cell, count);
                    statistics.has_objects_in_lists |= cell.0.contains('{');
                }
                _ => {}
            }
        }
        statistics
    }

    /// The fewest types that cover every value.
    pub fn covering_types(&self) -> Vec<Type> {
        let is_covered = |narrow| self.types.iter().any(|&t| t != narrow && t.includes(narrow));
        self.types.iter().copied().filter(|&found| !is_covered(found)).collect()
    }

    fn add_text(&mut self, cell: Cell, count: usize) {
        let share = match (number_in(cell, Point), number_in(cell, Comma)) {
            (None, None) if cell.is_blank() => return self.blanks.add(cell, count),
            (None, None) if is_mark(&cell.plain()) => return self.marks.add(cell, count),
            (None, None) => return self.words.add(cell, count),
            (Some(_), None) => Some(&mut self.sure_points),
            (None, Some(_)) => Some(&mut self.sure_commas),
            (with_point, with_comma) if with_point == with_comma => None,
            _ if cell.0.contains(',') => Some(&mut self.unsure_commas),
            _ => Some(&mut self.unsure_points),
        };
        share.into_iter().chain([&mut self.quoted_numbers]).for_each(|s| s.add(cell, count));
    }
}

impl Share {
    pub fn any(&self) -> bool {
        self.cells > 0
    }

    fn add(&mut self, cell: Cell, count: usize) {
        if !self.any() {
            self.example = example(cell);
        }
        self.cells += count;
        self.different += 1;
    }
}

/// A cell, for a message.
pub fn example(cell: Cell) -> String {
    clip(&Cell(&clip(cell.0, 400)).compact(), 40)
}

fn is_mark(text: &str) -> bool {
    let text = text.trim();
    text.chars().all(|c| matches!(c, '-' | '–' | '—' | '.' | '?' | '*' | '_'))
        || NO_VALUE_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}
