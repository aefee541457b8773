//! A table together with the tables joined to it, and the fields that can be named in it.

use super::key::Key;
use crate::Result;
use crate::data::{Cell, Column, Data, Kind, Problem, Table};
use crate::json::Json;
use crate::wording::{clip, list, quote};
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Join {
    table: String,
    on: String,
    to: String,
    #[serde(rename = "as")]
    name: String,
}

pub struct View<'a> {
    pub table: &'a Table,
    pub joined: Vec<Joined<'a>>,
    problems: Vec<&'a Problem>,
}

pub struct Joined<'a> {
    name: String,
    pub table: &'a Table,
    /// For each row of the main table, the row that it found in this one.
    pub rows: Vec<Option<u32>>,
}

/// A field, looked up once and then read by the main table's row.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// As the caller typed it.
    pub name: &'a str,
    pub column: Column<'a>,
    joined_rows: Option<&'a [Option<u32>]>,
}

impl<'a> View<'a> {
    pub fn of(table: &'a Table) -> Self {
        Self { table, joined: Vec::new(), problems: Vec::new() }
    }

    pub fn open(data: &'a Data, table: &str, joins: &[Join]) -> Result<Self> {
        let source = data.source(table)?;
        let mut view = Self::of(source.table()?);
        view.problems.extend(source.stale);
        for join in joins {
            let source = data.source(&join.table)?;
            view.joined.push(view.look_up(source.table()?, join)?);
            view.problems.extend(source.stale.filter(|stale| !view.problems.contains(stale)));
        }
        Ok(view)
    }

    pub fn field<'f>(&'f self, name: &'f str) -> Result<Field<'f>, String> {
        let is_own = self.table.spellings(name).any(|column| column.name == name);
        let routes = self.joined.iter().filter_map(|joined| Some((joined, joined.path_in(name)?)));
        let best = routes.max_by_key(|(joined, _)| joined.name.len());
        let Some((joined, path)) = best.filter(|_| !is_own) else {
            let column = self.table.column(name).map_err(|error| error + &self.joined_fields())?;
            return Ok(Field { name, column, joined_rows: None });
        };
        let column = path.map_or(Ok(joined.table.records()), |path| joined.table.column(path))?;
        Ok(Field { name, column, joined_rows: Some(&joined.rows) })
    }

    pub fn fields<'f>(&'f self, names: &'f [String]) -> Result<Vec<Field<'f>>, String> {
        names.iter().map(|name| self.field(name)).collect()
    }

    /// The chosen fields of a row, or with none chosen, all of it and what it joined.
    pub fn record(&self, row: usize, fields: &[Field]) -> Json {
        let add = |record: Json, field: Field| record.with_json(field.name, field.cell(row).into());
        if !fields.is_empty() {
            return fields.iter().copied().fold(Json::object(), add);
        }
        let whole_records = self.joined.iter().map(|joined| Field {
            name: &joined.name,
            column: joined.table.records(),
            joined_rows: Some(&joined.rows),
        });
        whole_records.fold(self.table.records().cell(row).into(), add)
    }

    /// Why some of the data is a last good version.
    pub fn stale(&self) -> Option<String> {
        let reasons: Vec<_> = self.problems.iter().map(|problem| problem.to_string()).collect();
        (!reasons.is_empty()).then(|| reasons.join(" "))
    }

    fn look_up(&self, table: &'a Table, join: &Join) -> Result<Joined<'a>, String> {
        let name = if join.name.is_empty() { &join.table } else { &join.name };
        let was_joined = self.joined.iter().any(|joined| joined.path_in(name) == Some(None));
        if was_joined || self.table.spellings(name).next().is_some() {
            return Err(format!("{} is a field already. Give the join another 'as'.", quote(name)));
        }
        let on = self.field(&join.on)?;
        let to = table.column(if join.to.is_empty() { "id" } else { &join.to })?;
        refuse_unlike_keys(on, to)?;
        let mut row_of = HashMap::with_capacity(table.count());
        for (row, cell) in to.values() {
            if row_of.insert(Key::of(cell), row as u32).is_some() {
                return Err(format!(
                    "Cannot join to {} of {}: the value {} is repeated, and a join finds one record. \
                     Set 'to' to a unique field, or start from {1} and join the other way.",
                    quote(to.name),
                    table.name,
                    clip(&cell.compact(), 40),
                ));
            }
        }
        let rows =
            (0..self.table.count()).map(on.judge(|cell| row_of.get(&Key::of(cell)).copied()));
        Ok(Joined { name: name.clone(), table, rows: rows.collect() })
    }

    fn joined_fields(&self) -> String {
        if self.joined.is_empty() {
            return String::new();
        }
        let names = self.joined.iter().flat_map(|joined| {
            joined.table.columns().map(|column| format!("{}.{}", joined.name, column.name))
        });
        format!(" The joined fields are: {}.", list(names))
    }
}

impl Joined<'_> {
    /// For the join `customers`: `customers.country` has the path `country`, `customers` has no
    /// path, and any other name is not in this join at all.
    fn path_in<'n>(&self, name: &'n str) -> Option<Option<&'n str>> {
        let (start, rest) = name.split_at_checked(self.name.len())?;
        let path = if rest.is_empty() { None } else { Some(rest.strip_prefix('.')?) };
        (start.to_lowercase() == self.name.to_lowercase()).then_some(path)
    }
}

impl<'a> Field<'a> {
    pub fn cell(&self, row: usize) -> Cell<'a> {
        self.own_row(row).map_or(Cell::NULL, |row| self.column.cell(row))
    }

    /// Turns a function of a cell into a function of a row, which calls it once for each text.
    pub fn judge<T: Copy>(self, mut verdict: impl FnMut(Cell<'a>) -> T) -> impl FnMut(usize) -> T {
        let mut verdicts = Vec::new();
        move |row| {
            let code = self.own_row(row).map_or(0, |row| self.column.code(row));
            if verdicts.len() <= code {
                verdicts.resize(code + 1, None);
            }
            *verdicts[code].get_or_insert_with(|| verdict(self.cell(row)))
        }
    }

    fn own_row(&self, row: usize) -> Option<usize> {
        self.joined_rows.map_or(Some(row), |rows| rows[row].map(|row| row as usize))
    }
}

/// `1` never equals `"1"`, so such a join would find nothing, and say nothing.
fn refuse_unlike_keys(on: Field, to: Column) -> Result<(), String> {
    let mut to_kinds: BTreeSet<Kind> = BTreeSet::new();
    to_kinds.extend(to.distinct_values().map(Cell::kind));
    let mut on_kinds = on.column.distinct_values().map(Cell::kind).peekable();
    if to_kinds.is_empty() || on_kinds.peek().is_none() || on_kinds.any(|k| to_kinds.contains(&k)) {
        return Ok(());
    }
    Err(format!(
        "Cannot join {} ({}) to {} ({}): they have no type in common. \
         Choose 'on' and 'to' fields of the same type.",
        quote(on.name),
        on.column.type_names(),
        quote(to.name),
        to.type_names(),
    ))
}
