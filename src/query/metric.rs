//! Counts, sums, averages and extremes of a group of rows.

use super::Result;
use super::field::Field;
use super::groups::{Groups, Values};
use super::order::Ordered;
use super::refusals::{self, Use};
use super::sum::Sum;
use super::view::View;
use crate::data::{Decimal, JsonSlice, Meaning, Reading, example};
use crate::text::explanation::explain;
use crate::text::quoting::quote;
use serde::Deserialize;

/// The names of the metrics, in the order of the variants of [`MetricOp`].
pub const METRICS: [&str; 6] = ["count", "sum", "avg", "min", "max", "distinct"];

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum MetricOp {
    #[default]
    Count,
    Sum,
    Avg,
    Min,
    Max,
    Distinct,
}

/// A metric as the caller wrote it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metric {
    op: MetricOp,
    field: String,
    #[serde(rename = "as")]
    name: String,
}

/// A metric whose field has been checked. It can be computed for any group of rows.
pub struct Measure<'a> {
    view: &'a View,
    op: MetricOp,
    field: Option<Field<'a>>,
    /// For `distinct`, this has a number for each code. Codes with the same value share one.
    value_numbers: Vec<u32>,
    /// For a sum or an average of whole numbers, this has each group's total and its count.
    totals: Vec<(i128, usize)>,
}

impl Metric {
    pub fn output_name(&self) -> String {
        match (self.name.as_str(), self.field.as_str()) {
            ("", "") => self.op_name().to_owned(),
            ("", field) => format!("{}_{field}", self.op_name()),
            (name, _) => name.to_owned(),
        }
    }

    pub fn counts_records(&self) -> bool {
        self.op == MetricOp::Count && self.field.is_empty()
    }

    pub fn prepare<'a>(
        &self,
        view: &'a View,
        rows: &[u32],
        group_by: &[String],
    ) -> Result<Measure<'a>> {
        let mut measure = Measure {
            view,
            op: self.op,
            field: None,
            value_numbers: Vec::new(),
            totals: Vec::new(),
        };
        if self.counts_records() {
            return Ok(measure);
        }
        if self.field.is_empty() {
            return Err(explain!(
                "metric-needs-field",
                "The metric '{op}' needs a 'field'.",
                op = self.op_name()
            ));
        }
        let mut field = view.field(&self.field)?.single_valued()?;
        let is_by_unit =
            group_by.iter().any(|name| name.eq_ignore_ascii_case(&format!("{}.unit", self.field)));
        match self.op {
            MetricOp::Count => {
                refusals::if_lists(&field, rows)?;
                view.notes.on_placeholders(&field, rows);
            }
            MetricOp::Distinct => {
                measure.value_numbers =
                    Values::of(view, &field, rows, &field.codes(rows))?.number_of_code;
            }
            MetricOp::Sum | MetricOp::Avg => {
                refusals::resolve_order(view, &mut field, rows, Use::Sum { is_by_unit })?;
                if !is_by_unit {
                    view.notes.on_unit(&field);
                }
            }
            MetricOp::Min | MetricOp::Max => {
                refusals::resolve_order(view, &mut field, rows, Use::Extreme { is_by_unit })?
            }
        }
        Ok(Measure { field: Some(field), ..measure })
    }

    fn op_name(&self) -> &'static str {
        METRICS[self.op as usize]
    }
}

impl Measure<'_> {
    /// Adds up all the groups in one pass, if this is a sum or an average. It fails if `each` would
    /// make it use one record's value twice.
    pub fn add_up(&mut self, groups: &Groups) -> Result<()> {
        let Some(field) = &self.field else { return Ok(()) };
        if !self.is_sum() {
            return Ok(());
        }
        if field.repeats {
            for group in 0..groups.count() {
                refusals::if_repeated(field, groups.members(group))?;
            }
        }
        let Some(number_of) = field.number_finder() else { return Ok(()) };
        let mut totals = vec![(0, 0); groups.count()];
        for (&row, &group) in groups.rows.iter().zip(&groups.group_of_row) {
            if let Some(number) = number_of(row) {
                let (total, count) = &mut totals[group as usize];
                *total += i128::from(number);
                *count += 1;
            }
        }
        self.totals = totals;
        Ok(())
    }

    /// Computes the result for one group, as JSON.
    pub fn of(&self, groups: &Groups, group: usize) -> Result<String> {
        let Some(field) = &self.field else { return Ok(groups.size(group).to_string()) };
        let rows = if self.totals.is_empty() { groups.members(group) } else { &[] };
        self.view.deadline.spend(rows.len() + 50)?;
        let present =
            || rows.iter().copied().filter(|&row| !field.reading.is_missing(field.cell(row)));
        match self.op {
            MetricOp::Count => Ok(present().count().to_string()),
            MetricOp::Distinct => {
                let mut values: Vec<_> =
                    present().map(|row| self.value_numbers[field.code(row)]).collect();
                values.sort_unstable();
                values.dedup();
                Ok(values.len().to_string())
            }
            MetricOp::Min | MetricOp::Max => Ok(self.extreme(field, rows)?.0.to_owned()),
            MetricOp::Sum | MetricOp::Avg => match self.sum(field, group, rows)? {
                (_, 0) => Ok(JsonSlice::NULL.0.to_owned()),
                (sum, _) if self.op == MetricOp::Sum => Ok(sum.to_string()),
                (sum, count) => {
                    let sum: f64 = sum.to_string().parse().expect("a sum is a number");
                    let average = serde_json::Number::from_f64(sum / count as f64);
                    let too_large = || {
                        explain!(
                            "too-large-to-average",
                            "These numbers are too large to average. Ask for sum and count."
                        )
                    };
                    Ok(average.ok_or_else(too_large)?.to_string())
                }
            },
        }
    }

    /// A minimum or a maximum sorts as its field does. Any other result is a number, and gives `None`.
    pub fn reading(&self) -> Option<&Reading> {
        if !matches!(self.op, MetricOp::Min | MetricOp::Max) {
            return None;
        }
        self.field.as_ref().map(|field| &field.reading)
    }

    fn is_sum(&self) -> bool {
        matches!(self.op, MetricOp::Sum | MetricOp::Avg)
    }

    fn sum(&self, field: &Field, group: usize, rows: &[u32]) -> Result<(Sum, usize)> {
        let mut sum = Sum::default();
        let mut count = 0;
        if let Some((scaled, (total, count))) = field.scaled().zip(self.totals.get(group)) {
            if let Some(total) = Decimal::parse(&format!("{total}e-{}", scaled.places)) {
                sum.add(total);
            }
            return Ok((sum, *count));
        }
        for &row in rows {
            self.view.deadline.spend(field.cell(row).0.len())?;
            if let Meaning::Number(number) = field.reading.meaning(field.cell(row)) {
                sum.add(number).ok_or_else(|| {
                    explain!(
                        "too-many-digits",
                        "Cannot add up {field}: {value} has too many digits. Correct the record, or leave it out with 'where'.",
                        field = quote(&field.name),
                        value = example(field.cell(row)),
                    )
                })?;
                count += 1;
            }
        }
        Ok((sum, count))
    }

    /// Finds the smallest or the largest value. If several are equal, it gives the first.
    fn extreme<'f>(&self, field: &'f Field, rows: &[u32]) -> Result<JsonSlice<'f>> {
        let sort_key_of = Ordered::by(field);
        let mut best = None;
        for &row in rows {
            let place = sort_key_of(row);
            self.view.deadline.spend(place.work())?;
            let beats = |(other, _): &(Ordered, u32)| {
                if self.op == MetricOp::Min { place < *other } else { place > *other }
            };
            if !place.is_missing() && best.as_ref().is_none_or(beats) {
                best = Some((place, row));
            }
        }
        Ok(best.map_or(JsonSlice::NULL, |(_, row)| field.cell(row)))
    }
}
