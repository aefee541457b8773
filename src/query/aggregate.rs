//! Sorts rows into groups, and makes one record of each group.

use super::key::Key;
use super::metric::Metric;
use super::view::{Field, View};
use crate::data::Cell;
use crate::json::Json;
use std::collections::HashMap;
use std::hash::Hash;

pub struct Groups<'a> {
    keys: Vec<Field<'a>>,
    /// Each metric's name, and its JSON for each group.
    metrics: Vec<(String, Vec<String>)>,
    /// Groups are in the order of their first rows.
    first_rows: Vec<usize>,
}

impl<'a> Groups<'a> {
    pub fn new(
        view: &'a View,
        rows: &[usize],
        group_by: &'a [String],
        metrics: &[Metric],
    ) -> Result<Self, String> {
        let keys = view.fields(group_by)?;
        let groups = keys.iter().map(|&key| groups_by(key, rows)).reduce(groups_by_both);
        let groups = groups.unwrap_or_else(|| vec![0; rows.len()]);
        // With no keys there is one group, even of no rows.
        let mut first_rows = if keys.is_empty() { vec![0] } else { Vec::new() };
        for (&row, &group) in rows.iter().zip(&groups) {
            if group == first_rows.len() {
                first_rows.push(row);
            }
        }
        let work_out = |metric: &Metric| {
            let members = rows.iter().copied().zip(groups.iter().copied());
            Ok((metric.output_name(), metric.work_out(view, members, first_rows.len())?))
        };
        let metrics = if metrics.is_empty() { &[Metric::default()] } else { metrics };
        Ok(Self {
            keys,
            metrics: metrics.iter().map(work_out).collect::<Result<_, String>>()?,
            first_rows,
        })
    }

    pub fn count(&self) -> usize {
        self.first_rows.len()
    }

    /// The fields of a group's record: the keys, then the metrics.
    pub fn names(&self) -> Vec<String> {
        let keys = self.keys.iter().map(|key| key.name.to_owned());
        keys.chain(self.metrics.iter().map(|(name, _)| name.clone())).collect()
    }

    /// `position` is in [`names`](Self::names).
    pub fn cell(&self, group: usize, position: usize) -> Cell<'_> {
        match self.keys.get(position) {
            Some(key) => key.cell(self.first_rows[group]),
            None => Cell(&self.metrics[position - self.keys.len()].1[group]),
        }
    }

    pub fn record(&self, group: usize) -> Json {
        self.names().iter().enumerate().fold(Json::object(), |record, (position, name)| {
            record.with_json(name, self.cell(group, position).into())
        })
    }
}

/// Each row's group.
fn groups_by(key: Field, rows: &[usize]) -> Vec<usize> {
    let mut number = numbering();
    rows.iter().copied().map(key.judge(|cell| number(Key::of(cell)))).collect()
}

fn groups_by_both(first: Vec<usize>, second: Vec<usize>) -> Vec<usize> {
    first.into_iter().zip(second).map(numbering()).collect()
}

/// Gives 0 to the first value, 1 to the next that differs, and so on.
fn numbering<T: Hash + Eq>() -> impl FnMut(T) -> usize {
    let mut numbers = HashMap::new();
    move |value| {
        let next = numbers.len();
        *numbers.entry(value).or_insert(next)
    }
}
