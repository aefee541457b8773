//! Counts, sums, averages and extremes of a group of rows.

use super::field::Field;
use super::groups::group_of_each_row;
use super::order::Ordered;
use super::sum::Sum;
use super::view::View;
use crate::data::{Cell, Decimal, Meaning, Reading, Type, example, is_mostly_numbers};
use crate::text::quoting::quote;
use serde::Deserialize;

/// In the order of [`MetricOp`].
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
    /// For `distinct`, this has a number for each code. Codes with equal values, such as `1` and
    /// `1.0`, get the same number.
    value_numbers: Vec<u32>,
}

impl Metric {
    pub fn output_name(&self) -> String {
        match (self.name.as_str(), self.field.as_str()) {
            ("", "") => self.op_name().to_owned(),
            ("", field) => format!("{}_{field}", self.op_name()),
            (name, _) => name.to_owned(),
        }
    }

    pub fn prepare<'a>(&self, view: &'a View, rows: &[u32]) -> Result<Measure<'a>, String> {
        let mut measure = Measure { view, op: self.op, field: None, value_numbers: Vec::new() };
        match (self.op, self.field.as_str()) {
            (MetricOp::Count, "") => return Ok(measure),
            (_, "") => return Err(format!("The metric '{}' needs a 'field'.", self.op_name())),
            _ => {}
        }
        let field = view.field(&self.field)?.single_valued()?;
        match self.op {
            MetricOp::Count => view.notes.on_count(&field),
            MetricOp::Distinct => {
                view.notes.on_count(&field);
                measure.value_numbers = vec![0; field.column().cells.values().len()];
                for (&row, number) in rows.iter().zip(group_of_each_row(view, rows, &field)?) {
                    measure.value_numbers[field.code(row)] = number;
                }
            }
            MetricOp::Sum | MetricOp::Avg => view.notes.on_sum(&field),
            MetricOp::Min | MetricOp::Max => view.notes.on_order(&field),
        }
        if !matches!(self.op, MetricOp::Count | MetricOp::Distinct) {
            field.refuse_ambiguous()?;
            self.refuse_misfits(view, &field, rows)?;
        }
        Ok(Measure { field: Some(field), ..measure })
    }

    fn op_name(&self) -> &'static str {
        METRICS[self.op as usize]
    }

    fn refuse_misfits(&self, view: &View, field: &Field, rows: &[u32]) -> Result<(), String> {
        let (statistics, is_sum) =
            (field.statistics(), matches!(self.op, MetricOp::Sum | MetricOp::Avg));
        let numbers =
            statistics.numbers.cells + statistics.quoted_numbers.cells + statistics.blanks.cells;
        if numbers == statistics.present
            && field.declared.is_none_or(|t| t == Type::Number || t == Type::Integer)
            && field.scaled().is_some()
        {
            return Ok(());
        }
        let mut fits =
            field.once_for_each_value(&view.deadline, |cell| match field.reading.meaning(cell) {
                Meaning::Missing => true,
                Meaning::Number(number) => !is_sum || Sum::default().add(number).is_some(),
                meaning => !is_sum && !matches!(meaning, Meaning::ListOrObject),
            });
        for &row in rows {
            if !fits(field.code(row))? {
                let (op, name, cell) = (self.op_name(), quote(&self.field), field.cell(row));
                let (number, table) = (view.main().own_row(row) + 1, &view.main().table.name);
                let (value, fix) = (example(cell), fix_for(field, cell));
                return Err(format!(
                    "Cannot take the {op} of {name}: record {number} of {table} has {value}. {fix}."
                ));
            }
        }
        Ok(())
    }
}

fn fix_for(field: &Field, misfit: Cell) -> String {
    let (name, statistics) = (serde_json::json!(field.name), field.statistics());
    match field.reading {
        _ if misfit.0.starts_with('[') => {
            format!(r#"Add "each":{name} to get a row for each item"#)
        }
        Reading::Numbers(_) if misfit.text().is_some() && misfit.0.len() < 40 => format!(
            r#"Correct the record, or leave it out with "where":[{{"field":{name},"op":"ne","value":{}}}]"#,
            misfit.0
        ),
        _ if statistics.currencies.len() > 1 => {
            "Its amounts have different currency signs. Save each currency in a field of its own"
                .to_owned()
        }
        Reading::AsWritten if is_mostly_numbers(statistics) => format!(
            "The catalog says that it is a string: write {} there, or decimal-comma",
            field.catalog_entry(Type::DecimalPoint)
        ),
        _ => {
            "Choose a field of numbers, correct the record, or leave it out with 'where'".to_owned()
        }
    }
}

impl Measure<'_> {
    /// The result for one group, as JSON.
    pub fn of(&self, rows: &[u32]) -> Result<String, String> {
        let Some(field) = &self.field else { return Ok(rows.len().to_string()) };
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
            MetricOp::Sum | MetricOp::Avg => match self.sum(field, rows)? {
                (_, 0) => Ok(Cell::NULL.0.to_owned()),
                (sum, _) if self.op == MetricOp::Sum => Ok(sum.to_string()),
                (sum, count) => {
                    let sum: f64 = sum.to_string().parse().expect("a sum is a number");
                    let average = serde_json::Number::from_f64(sum / count as f64);
                    let fault = "These numbers are too large to average. Ask for sum and count.";
                    Ok(average.ok_or(fault)?.to_string())
                }
            },
        }
    }

    /// Says how its results are sorted. A minimum or maximum sorts as its field does, and any other
    /// result as a number.
    pub fn reading(&self) -> Reading {
        let field =
            self.field.as_ref().filter(|_| matches!(self.op, MetricOp::Min | MetricOp::Max));
        field.map_or(Reading::AsWritten, |field| field.reading)
    }

    fn sum(&self, field: &Field, rows: &[u32]) -> Result<(Sum, usize), String> {
        let (mut sum, mut count) = (Sum::default(), 0);
        if let Some(scaled) = field.scaled() {
            let mut total = 0;
            for number in rows.iter().filter_map(|&row| scaled.get(field.code(row))) {
                (total, count) = (total + i128::from(number), count + 1);
            }
            Decimal::parse(&format!("{total}e-{}", scaled.places)).and_then(|total| sum.add(total));
            return Ok((sum, count));
        }
        for &row in rows {
            self.view.deadline.spend(field.cell(row).0.len())?;
            if let Meaning::Number(number) = field.meaning(row) {
                sum.add(number);
                count += 1;
            }
        }
        Ok((sum, count))
    }

    /// Finds the smallest or the largest value. If several are equal, it gives the first.
    fn extreme<'f>(&self, field: &'f Field, rows: &[u32]) -> Result<Cell<'f>, String> {
        let (place_of, mut best) = (Ordered::by(field), None);
        for &row in rows {
            let place = place_of(row);
            self.view.deadline.spend(place.work())?;
            let beats = |(other, _): &(Ordered, u32)| {
                if self.op == MetricOp::Min { place < *other } else { place > *other }
            };
            if !place.has_no_place() && best.as_ref().is_none_or(beats) {
                best = Some((place, row));
            }
        }
        Ok(best.map_or(Cell::NULL, |(_, row)| field.cell(row)))
    }
}
