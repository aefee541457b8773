//! Sorts rows into groups.

use super::Result;
use super::field::Field;
use super::key::Key;
use super::refusals::{self, Spellings};
use super::view::View;
use crate::data::JsonSlice;
use crate::text::explanation::explain;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::Hash;

const MAX_GROUPS: usize = 1_000_000;

/// The groups, in the order of their first rows.
pub struct Groups<'a> {
    pub rows: Vec<u32>,
    /// The group of each of the `rows`.
    pub group_of_row: Vec<u32>,
    sizes: Vec<usize>,
    /// For each field after the first, and each group that it makes: the group that was split, and
    /// the value that the field has in this part of it.
    splits: Vec<Vec<(u32, u32)>>,
    /// The rows of each group. Counts and most sums do not need these, so they are listed on demand.
    members: OnceCell<Vec<Vec<u32>>>,
    keys: Vec<Values<'a>>,
}

/// The different values of one field in some rows. They are numbered from 0.
pub struct Values<'a> {
    /// Codes with the same value, such as those of `"Lima"` and `"LIMA"`, have the same number.
    pub number_of_code: Vec<u32>,
    /// The commonest spelling of each value.
    spellings: Vec<JsonSlice<'a>>,
    /// How many rows have each value.
    sizes: Vec<usize>,
}

impl<'a> Groups<'a> {
    /// Groups the rows by these fields. With no fields there is one group, even if there are no
    /// rows.
    pub fn new(view: &View, rows: Vec<u32>, fields: &'a [Field]) -> Result<Self> {
        let mut group_of_row = Vec::new();
        let mut keys = Vec::new();
        let mut sizes = vec![rows.len()];
        let mut splits = Vec::new();
        for field in fields {
            let mut codes = field.codes(&rows);
            let values = Values::of(view, field, &rows, &codes)?;
            for code in &mut codes {
                *code = values.number_of_code[*code as usize];
            }
            sizes = values.sizes.clone();
            if !keys.is_empty() {
                let mut number = numbering();
                let mut parts = Vec::new();
                sizes.clear();
                for (own, &earlier) in codes.iter_mut().zip(&group_of_row) {
                    view.deadline.spend(10)?;
                    let part = (earlier, *own);
                    *own = number(part)?;
                    if *own as usize == parts.len() {
                        parts.push(part);
                        sizes.push(0);
                    }
                    sizes[*own as usize] += 1;
                }
                splits.push(parts);
            }
            group_of_row = codes;
            keys.push(values);
        }
        group_of_row.resize(rows.len(), 0);
        Ok(Self { rows, group_of_row, sizes, splits, members: OnceCell::new(), keys })
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    pub fn size(&self, group: usize) -> usize {
        self.sizes[group]
    }

    pub fn members(&self, group: usize) -> &[u32] {
        let members = self.members.get_or_init(|| {
            let mut members: Vec<_> =
                self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
            for (&row, &group) in self.rows.iter().zip(&self.group_of_row) {
                members[group as usize].push(row);
            }
            members
        });
        &members[group]
    }

    /// Gives a group's value for the field at this position in `groupBy`.
    pub fn label(&self, group: usize, position: usize) -> JsonSlice<'a> {
        let mut number = group;
        for parts in self.splits[position..].iter().rev() {
            number = parts[number].0 as usize;
        }
        if position > 0 {
            number = self.splits[position - 1][number].1 as usize;
        }
        self.keys[position].spellings[number]
    }
}

impl<'a> Values<'a> {
    /// Numbers the different values of a field. `codes` has the code of each of the `rows`.
    pub fn of(view: &View, field: &'a Field, rows: &[u32], codes: &[u32]) -> Result<Self> {
        refusals::if_lists(field, rows)?;
        view.notes.on_placeholders(field, rows);
        let cells = &field.column().cells;
        let mut counts = vec![0_u32; cells.values().len()];
        let mut used = Vec::new();
        for &code in codes {
            if counts[code as usize] == 0 {
                used.push(code as usize);
            }
            counts[code as usize] += 1;
        }

        let mut number = numbering();
        let mut seen = Spellings::default();
        let mut values = Self {
            number_of_code: vec![0; counts.len()],
            spellings: Vec::new(),
            sizes: Vec::new(),
        };
        let mut highest_counts = Vec::new();
        for code in used {
            let cell = cells.value(code);
            view.deadline.spend(cell.0.len() + 20)?;
            let is_missing = !field.reading.is_exact() && field.reading.is_missing(cell);
            let value =
                number(Key::of(if is_missing { JsonSlice::NULL } else { cell }, &field.reading))?
                    as usize;
            values.number_of_code[code] = value as u32;
            values.sizes.resize(values.sizes.len().max(value + 1), 0);
            values.sizes[value] += counts[code] as usize;
            seen.add(field, value, cell)?;
            if value == values.spellings.len() {
                let is_empty = is_missing && (cell.is_blank() || cell.is_list_or_object());
                values.spellings.push(if is_empty { JsonSlice::NULL } else { cell });
                highest_counts.push(counts[code]);
            } else if is_missing {
                // One placeholder, such as `n/a`, labels its group. If several are mixed in the
                // group, its label is null.
                values.spellings[value] = JsonSlice::NULL;
            } else if counts[code] > highest_counts[value] {
                values.spellings[value] = cell;
                highest_counts[value] = counts[code];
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
