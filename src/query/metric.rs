//! Counts, sums, averages and extremes, for all groups in one pass over the rows.

use super::order::Ordered;
use super::sum::Sum;
use super::view::View;
use crate::data::{Cell, Kind};
use crate::wording::{clip, quote};
use serde::Deserialize;
use std::cmp::Ordering;

/// In the order of [`Op`].
pub const METRICS: [&str; 5] = ["count", "sum", "avg", "min", "max"];

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Op {
    #[default]
    Count,
    Sum,
    Avg,
    Min,
    Max,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metric {
    op: Op,
    field: String,
    #[serde(rename = "as")]
    name: String,
}

/// What one group has seen so far.
#[derive(Clone, Default)]
struct Tally<'a> {
    count: usize,
    sum: Sum,
    extreme: Option<Cell<'a>>,
}

impl Metric {
    pub fn output_name(&self) -> String {
        match (self.name.as_str(), self.field.as_str()) {
            ("", "") => self.op_name().to_owned(),
            ("", field) => format!("{}_{field}", self.op_name()),
            (name, _) => name.to_owned(),
        }
    }

    /// The metric's JSON for each group. `members` gives each row with its group.
    pub fn work_out(
        &self,
        view: &View,
        members: impl Iterator<Item = (usize, usize)>,
        group_count: usize,
    ) -> Result<Vec<String>, String> {
        let mut tallies = vec![Tally::default(); group_count];
        match (self.op, self.field.as_str()) {
            (Op::Count, "") => members.for_each(|(_, group)| tallies[group].count += 1),
            (_, "") => return Err(format!("The metric '{}' needs a 'field'.", self.op_name())),
            (op, name) => {
                let field = view.field(name)?;
                for (row, group) in members {
                    let cell = field.cell(row);
                    tallies[group].add(op, cell).ok_or_else(|| self.misfit(view, row, cell))?;
                }
            }
        }
        tallies.into_iter().map(|tally| tally.finish(self.op)).collect()
    }

    fn op_name(&self) -> &'static str {
        METRICS[self.op as usize]
    }

    fn misfit(&self, view: &View, row: usize, cell: Cell) -> String {
        format!(
            "Cannot take the {} of {}: record {} of {} has {}. \
             Choose a field of numbers, correct the record, or leave it out with 'where'.",
            self.op_name(),
            quote(&self.field),
            row + 1,
            view.table.name,
            clip(&cell.compact(), 40),
        )
    }
}

impl<'a> Tally<'a> {
    /// `None` for a cell that the metric cannot take.
    fn add(&mut self, op: Op, cell: Cell<'a>) -> Option<()> {
        match (op, cell.kind()) {
            (_, Kind::Null) => return Some(()),
            (Op::Count, _) => {}
            (Op::Sum | Op::Avg, _) => self.sum.add(cell.number()?)?,
            (Op::Min | Op::Max, Kind::List | Kind::Object) => return None,
            (Op::Min | Op::Max, _) => {
                let best = self.extreme.get_or_insert(cell);
                let better = if op == Op::Min { Ordering::Less } else { Ordering::Greater };
                if Ordered::of(cell).cmp(&Ordered::of(*best)) == better {
                    *best = cell;
                }
            }
        }
        self.count += 1;
        Some(())
    }

    fn finish(self, op: Op) -> Result<String, String> {
        Ok(match op {
            Op::Count => self.count.to_string(),
            Op::Sum if self.count > 0 => self.sum.to_string(),
            Op::Avg if self.count > 0 => {
                let sum: f64 = self.sum.to_string().parse().expect("a sum is a number");
                let average = serde_json::Number::from_f64(sum / self.count as f64);
                average
                    .ok_or("These numbers are too large to average. Ask for sum and count.")?
                    .to_string()
            }
            _ => self.extreme.unwrap_or(Cell::NULL).compact(),
        })
    }
}
