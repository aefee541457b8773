//! Sorts rows into groups.

use super::field::Field;
use super::key::Key;
use super::view::View;
use std::collections::HashMap;
use std::hash::Hash;

const MAX_GROUPS: usize = 1_000_000;

/// The groups, in the order of their first rows.
pub struct Groups {
    /// The rows of the first group, then those of the second, and so on.
    rows: Vec<u32>,
    /// Where each group starts in `rows`, and where the last ends.
    starts: Vec<usize>,
}

impl Groups {
    /// With no keys there is one group, even of no rows.
    pub fn new(view: &View, rows: Vec<u32>, keys: &[Field]) -> Result<Self, String> {
        let Some((first, others)) = keys.split_first() else {
            return Ok(Self { starts: vec![0, rows.len()], rows });
        };
        let mut groups = group_of_each_row(view, &rows, first)?;
        for key in others {
            let mut number = numbering();
            for (group, other) in groups.iter_mut().zip(group_of_each_row(view, &rows, key)?) {
                view.deadline.spend(10)?;
                *group = within_limit(number((*group, other)))?;
            }
        }
        let mut starts = vec![0; groups.iter().max().map_or(1, |&last| last as usize + 2)];
        for &group in groups.iter() {
            starts[group as usize + 1] += 1;
        }
        for group in 1..starts.len() {
            starts[group] += starts[group - 1];
        }
        let (mut next, mut grouped) = (starts.clone(), vec![0; rows.len()]);
        for (row, group) in rows.into_iter().zip(groups) {
            grouped[next[group as usize]] = row;
            next[group as usize] += 1;
        }
        Ok(Self { rows: grouped, starts })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn rows(&self, group: usize) -> &[u32] {
        &self.rows[self.starts[group]..self.starts[group + 1]]
    }
}

/// A number for each row, the same for rows whose cells are the same value.
pub fn group_of_each_row(view: &View, rows: &[u32], key: &Field) -> Result<Vec<u32>, String> {
    let (mut number, mut firsts) = (numbering(), Vec::new());
    let mut group_of = key.once_for_each_value(&view.deadline, |cell| {
        let group = number(Key::of(cell));
        if group as usize == firsts.len() {
            firsts.push(cell);
        }
        group
    });
    let mut groups = Vec::with_capacity(rows.len());
    for &row in rows {
        groups.push(within_limit(group_of(key.code(row))?)?);
    }
    drop(group_of);
    view.notes.on_different_values(key, &firsts, &view.deadline)?;
    Ok(groups)
}

/// Gives 0 to the first value, 1 to the next that differs, and so on.
fn numbering<T: Hash + Eq>() -> impl FnMut(T) -> u32 {
    let mut numbers = HashMap::new();
    move |value| {
        let next = numbers.len() as u32;
        *numbers.entry(value).or_insert(next)
    }
}

#[inline]
fn within_limit(group: u32) -> Result<u32, String> {
    if (group as usize) < MAX_GROUPS {
        Ok(group)
    } else {
        Err(format!(
            "There are more than {MAX_GROUPS} different values. Add a condition, or choose another field."
        ))
    }
}
