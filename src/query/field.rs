//! A field that a query names: looked up once, and then read row by row.

use super::Result;
use crate::data::{Column, FieldKind, FieldPath, JsonSlice, Reading, Scaled, Statistics, Type};
use crate::text::explanation::explain;
use crate::text::quoting::{List, list, quote};
use serde_json::json;
use std::rc::Rc;

/// The row number for a record that a join did not find. No real table has this many rows.
pub const NO_ROW: u32 = u32::MAX;

#[derive(Clone)]
pub struct Field<'a> {
    /// The field's name, as the caller typed it.
    pub name: String,
    pub field_path: FieldPath,
    pub reading: Reading,
    /// `table` and `path` are the names under which the catalog knows this field.
    pub table: &'a str,
    pub path: String,
    /// If the field is inside lists, these are the names of the outermost list and the innermost.
    pub lists: Option<(String, String)>,
    /// This is true if `each` repeats the field's value for every item of a list.
    pub repeats: bool,
    /// For each row of the query, this has the matching row of the field's table. It is `None` if
    /// the two are the same.
    pub rows: Option<&'a [u32]>,
}

impl Field<'_> {
    pub fn column(&self) -> &Rc<Column> {
        &self.field_path.column
    }

    pub fn statistics(&self) -> &Statistics {
        self.column().statistics()
    }

    #[inline]
    pub fn own_row(&self, row: u32) -> u32 {
        self.rows.map_or(row, |rows| rows[row as usize])
    }

    /// Gives the code of this row's value. Rows with the same code have the same value.
    pub fn code(&self, row: u32) -> usize {
        self.code_finder()(row)
    }

    pub fn cell(&self, row: u32) -> JsonSlice<'_> {
        self.column().cells.value(self.code(row))
    }

    /// Gives a function that works as [`code`](Self::code) does, and is quicker in a long loop.
    pub fn code_finder(&self) -> impl Fn(u32) -> usize {
        let own_rows = self.rows;
        let code_of = self.column().cells.code_finder();
        move |row| code_of(own_rows.map_or(row, |rows| rows[row as usize]))
    }

    /// Gives the code of each of these rows. The field must not be inside a list.
    pub fn codes(&self, rows: &[u32]) -> Vec<u32> {
        let code_of = self.code_finder();
        rows.iter().map(|&row| code_of(row) as u32).collect()
    }

    /// Gives each different value that these rows have, with its code. Null is left out.
    pub fn values_in(&self, rows: &[u32]) -> Vec<(usize, JsonSlice<'_>)> {
        let cells = &self.column().cells;
        let mut is_used = vec![false; cells.values().len()];
        if self.lists.is_none() {
            for code in self.codes(rows) {
                is_used[code as usize] = true;
            }
        } else {
            let mut owners: Vec<_> = rows.iter().map(|&row| self.own_row(row)).collect();
            owners.sort_unstable();
            for (item, code) in cells.coded_rows() {
                is_used[code] |= owners.binary_search(&self.field_path.owner_of(item)).is_ok();
            }
        }
        cells.values().enumerate().skip(1).filter(|(code, _)| is_used[*code]).collect()
    }

    /// Says whether every value is a JSON number, or every value a date with one reading. Nothing
    /// about such a field has to be checked.
    pub fn is_uniform(&self) -> bool {
        let statistics = self.statistics();
        match self.reading.kind {
            FieldKind::Numbers(_) => statistics.numbers.cells == statistics.present,
            FieldKind::Dates(_) => statistics.times.cells == statistics.present,
            _ => false,
        }
    }

    /// Gives the field's numbers as whole numbers, if they have one unit and all fit in an `i64`.
    pub fn scaled(&self) -> Option<&Scaled> {
        match self.reading.kind {
            FieldKind::Numbers(mark) if !self.reading.has_several_units => {
                self.column().scaled(mark)
            }
            _ => None,
        }
    }

    /// Gives a function from a row to its whole number, if the field can be [`scaled`](Self::scaled).
    pub fn number_finder(&self) -> Option<impl Fn(u32) -> Option<i64>> {
        let own_rows = self.rows;
        let number_of = self.scaled()?.number_finder(&self.column().cells);
        Some(move |row| number_of(own_rows.map_or(row, |rows| rows[row as usize])))
    }

    /// Gives a row's value as JSON. For a field inside a list, it gives a list of the items'
    /// values.
    pub fn json(&self, row: u32) -> String {
        if self.lists.is_none() {
            return self.cell(row).0.to_owned();
        }
        let mut items = self.own_row(row)..self.own_row(row).saturating_add(1);
        for (_, list) in &self.field_path.lists {
            let first_of = |row| list.items().owners.partition_point(|&owner| owner < row) as u32;
            items = first_of(items.start)..first_of(items.end);
        }
        let values: Vec<_> = items.map(|item| self.column().cells.cell(item).0).collect();
        format!("[{}]", values.join(","))
    }

    /// Fails if the field is inside a list. Grouping, sorting, joining and metrics need one value
    /// for each row.
    pub fn single_valued(self) -> Result<Self> {
        let Some((_, list)) = &self.lists else { return Ok(self) };
        Err(explain!(
            "inside-list",
            "{field} is inside a list, so one record can have several values for it. Add {send} to get a row for each item.",
            field = quote(&self.name),
            send = format!(r#""each":{}"#, json!(list)),
        ))
    }

    /// Lists the field's types for a message, such as `integer, string`.
    pub fn type_names(&self) -> List {
        list(self.statistics().covering_types().iter().map(Type::to_string))
    }
}
