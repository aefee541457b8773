//! Groups rows, and works out counts, sums, averages and extremes for each group.

use super::key::Key;
use super::order::Ordered;
use super::sum::Sum;
use super::view::{Field, View};
use crate::Result;
use crate::data::{Cell, Kind};
use crate::json::Json;
use crate::wording::{clip, quote};
use serde::Deserialize;
use std::cmp::Reverse;
use std::collections::HashMap;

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

/// A metric is worked out only when it is shown or sorted by.
pub struct Groups<'a> {
    /// Each group's rows. Groups are in the order of their first rows.
    rows: Vec<Vec<usize>>,
    outputs: Vec<(String, Output<'a>)>,
}

enum Output<'a> {
    Key(Field<'a>),
    Size,
    Metric(Op, Field<'a>),
}

impl<'a> Groups<'a> {
    pub fn new(
        view: &'a View,
        rows: Vec<usize>,
        group_by: &'a [String],
        metrics: &'a [Metric],
    ) -> Result<Self> {
        let keys = view.fields(group_by)?;
        let mut outputs: Vec<_> =
            keys.iter().map(|&key| (key.name.to_owned(), Output::Key(key))).collect();
        for metric in metrics {
            outputs.push((metric.output_name(), metric.resolve(view, &rows)?));
        }
        if metrics.is_empty() {
            outputs.push((Metric::default().output_name(), Output::Size));
        }
        let split_all = |groups: Vec<Vec<usize>>, key: &Field| {
            groups.iter().flat_map(|rows| split(rows, key)).collect()
        };
        let mut rows = keys.iter().fold(vec![rows], split_all);
        rows.sort_by_key(|rows| rows.first().copied());
        Ok(Self { rows, outputs })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn names(&self) -> Vec<String> {
        self.outputs.iter().map(|(name, _)| name.clone()).collect()
    }

    /// One output's JSON, for every group.
    pub fn output(&self, position: usize) -> Result<Vec<String>> {
        self.rows.iter().map(|rows| self.outputs[position].1.of(rows)).collect()
    }

    pub fn record(&self, group: usize) -> Result<Json> {
        self.outputs.iter().try_fold(Json::object(), |record, (name, output)| {
            Ok(record.with_json(name, Json::verbatim(&output.of(&self.rows[group])?)))
        })
    }
}

fn split(rows: &[usize], key: &Field) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of = HashMap::new();
    for &row in rows {
        let group = *group_of.entry(Key::of(key.cell(row))).or_insert(groups.len());
        match groups.get_mut(group) {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }
    groups
}

impl Metric {
    fn output_name(&self) -> String {
        let op = METRICS[self.op as usize];
        match (self.name.as_str(), self.field.as_str()) {
            ("", "") => op.to_owned(),
            ("", field) => format!("{op}_{field}"),
            (name, _) => name.to_owned(),
        }
    }

    /// Checks every row now, so that a bad cell is an error on whichever page its group falls.
    fn resolve<'a>(&'a self, view: &'a View, rows: &[usize]) -> Result<Output<'a>, String> {
        let op = METRICS[self.op as usize];
        let field = match (self.op, self.field.as_str()) {
            (Op::Count, "") => return Ok(Output::Size),
            (_, "") => return Err(format!("The metric '{op}' needs a 'field'.")),
            (_, name) => view.field(name)?,
        };
        let fits = |cell: Cell| match self.op {
            Op::Count => true,
            Op::Sum | Op::Avg => cell.is_null() || cell.number().is_some_and(Sum::can_add),
            Op::Min | Op::Max => !matches!(cell.kind(), Kind::List | Kind::Object),
        };
        match rows.iter().find(|&&row| !fits(field.cell(row))) {
            None => Ok(Output::Metric(self.op, field)),
            Some(&row) => Err(format!(
                "Cannot take the {op} of {}: record {} of {} has {}. \
                 Choose a field of numbers, correct the record, or leave it out with 'where'.",
                quote(field.name),
                row + 1,
                view.table.name,
                clip(&field.cell(row).compact(), 40),
            )),
        }
    }
}

impl Output<'_> {
    /// This output's JSON for one group.
    fn of(&self, rows: &[usize]) -> Result<String> {
        let (op, field) = match self {
            Self::Key(field) => return Ok(field.cell(rows[0]).compact()),
            Self::Size => return Ok(rows.len().to_string()),
            Self::Metric(op, field) => (*op, field),
        };
        let cells = rows.iter().map(|&row| field.cell(row)).filter(|cell| !cell.is_null());
        let json = match op {
            Op::Count => Some(cells.count().to_string()),
            Op::Min => cells.min_by_key(|&cell| Ordered::of(cell)).map(Cell::compact),
            Op::Max => cells.min_by_key(|&cell| Reverse(Ordered::of(cell))).map(Cell::compact),
            Op::Sum => add_up(cells).map(|(sum, _)| sum.to_string()),
            Op::Avg => add_up(cells).map(|(sum, count)| average(&sum, count)).transpose()?,
        };
        Ok(json.unwrap_or_else(|| Cell::NULL.compact()))
    }
}

fn add_up<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Option<(Sum, usize)> {
    let mut sum = Sum::default();
    let count = cells.filter_map(Cell::number).map(|number| sum.add(number)).count();
    (count > 0).then_some((sum, count))
}

fn average(sum: &Sum, count: usize) -> Result<String> {
    let average = serde_json::Number::from_f64(sum.to_string().parse::<f64>()? / count as f64);
    Ok(average.ok_or("These numbers are too large to average. Ask for sum and count.")?.to_string())
}
