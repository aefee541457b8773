//! Sorts rows into groups.

use super::Result;
use super::field::Field;
use super::key::Key;
use super::refusals::{self, Spellings};
use super::view::View;
use crate::data::Cell;
use crate::text::explanation::explain;
use std::collections::HashMap;
use std::hash::Hash;

const MAX_GROUPS: usize = 1_000_000;

/// The groups, in the order of their first rows.
pub struct Groups<'a> {
    /// The rows of the first group, then those of the second, and so on.
    rows: Vec<u32>,
    /// Where each group starts in `rows`, and where the last ends.
    starts: Vec<usize>,
    keys: Vec<(&'a Field<'a>, Values<'a>)>,
}

/// The different values of one field in some rows. They are numbered from 0.
pub struct Values<'a> {
    /// Codes with the same value, such as those of `"Lima"` and `"LIMA"`, have the same number.
    pub number_of_code: Vec<u32>,
    /// The commonest spelling of each value.
    spellings: Vec<Cell<'a>>,
}

impl<'a> Groups<'a> {
    /// With no fields there is one group, even of no rows.
    pub fn new(view: &View, rows: Vec<u32>, fields: &'a [Field]) -> Result<Self> {
        let (mut groups, mut keys) = (Vec::new(), Vec::new());
        for field in fields {
            let mut codes = field.codes(&rows);
            let values = Values::of(view, field, &rows, &codes)?;
            for code in &mut codes {
                *code = values.number_of_code[*code as usize];
            }
            if !keys.is_empty() {
                let mut number = numbering();
                for (own, &earlier) in codes.iter_mut().zip(&groups) {
                    view.deadline.spend(10)?;
                    *own = number((earlier, *own))?;
                }
            }
            groups = codes;
            keys.push((field, values));
        }
        if keys.is_empty() {
            return Ok(Self { starts: vec![0, rows.len()], rows, keys });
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
        Ok(Self { rows: grouped, starts, keys })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn rows(&self, group: usize) -> &[u32] {
        &self.rows[self.starts[group]..self.starts[group + 1]]
    }

    /// Gives a group's value for the field at this position in `groupBy`.
    pub fn label(&self, group: usize, position: usize) -> Cell<'a> {
        let (field, values) = &self.keys[position];
        values.spellings[values.number_of_code[field.code(self.rows(group)[0])] as usize]
    }
}

impl<'a> Values<'a> {
    /// `codes` has the code of each of the `rows`.
    pub fn of(view: &View, field: &'a Field, rows: &[u32], codes: &[u32]) -> Result<Self> {
        refusals::if_lists(field, rows)?;
        view.notes.on_placeholders(field, rows);
        let cells = &field.column().cells;
        let (mut counts, mut used) = (vec![0_u32; cells.values().len()], Vec::new());
        for &code in codes {
            if counts[code as usize] == 0 {
                used.push(code as usize);
            }
            counts[code as usize] += 1;
        }

        let (mut number, mut seen) = (numbering(), Spellings::default());
        let mut values = Self { number_of_code: vec![0; counts.len()], spellings: Vec::new() };
        let mut highest_counts = Vec::new();
        for code in used {
            let cell = cells.value(code);
            view.deadline.spend(cell.0.len() + 20)?;
            let is_missing = !field.reading.is_exact() && field.reading.is_missing(cell);
            let value = number(Key::of(if is_missing { Cell::NULL } else { cell }, &field.reading))?
                as usize;
            values.number_of_code[code] = value as u32;
            seen.add(field, value, cell)?;
            if value == values.spellings.len() {
                let is_empty = is_missing && (cell.is_blank() || cell.is_list_or_object());
                values.spellings.push(if is_empty { Cell::NULL } else { cell });
                highest_counts.push(counts[code]);
            } else if is_missing {
                // A lone placeholder keeps its name. Several ways of having no value are all null.
                values.spellings[value] = Cell::NULL;
            } else if counts[code] > highest_counts[value] {
                (values.spellings[value], highest_counts[value]) = (cell, counts[code]);
            }
        }
        view.notes.on_accents(field, &values.spellings);
        Ok(values)
    }
}

/// Gives 0 to the first value, 1 to the next that differs, and so on.
fn numbering<T: Hash + Eq>() -> impl FnMut(T) -> Result<u32> {
    let mut numbers = HashMap::new();
    move |value| {
        let next = numbers.len() as u32;
        let number = *numbers.entry(value).or_insert(next);
        if numbers.len() > MAX_GROUPS {
            return Err(explain!(
                "too-many-groups",
                "There are more than {most} different values. Add a condition, or choose another field.",
                most = MAX_GROUPS,
            ));
        }
        Ok(number)
    }
}
