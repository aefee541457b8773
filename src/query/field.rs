//! A field that a query names: looked up once, and then read row by row.

use super::deadline::Deadline;
use crate::data::{Cell, Column, FieldPath, Meaning, Reading, Scaled, Statistics, Type};
use crate::text::quoting::{list, quote};
use serde_json::json;
use std::rc::Rc;

/// The row number for a record that a join did not find. No real table has this many rows.
pub const NO_ROW: u32 = u32::MAX;

#[derive(Clone)]
pub struct Field<'a> {
    /// The field's name, as the caller typed it.
    pub name: String,
    pub route: FieldPath,
    pub reading: Reading,
    /// The table and the field under which the catalog knows it, and its type there.
    pub table: &'a str,
    pub path: String,
    pub declared: Option<Type>,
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
        &self.route.column
    }

    pub fn statistics(&self) -> &Statistics {
        self.column().statistics()
    }

    #[inline]
    pub fn own_row(&self, row: u32) -> u32 {
        self.rows.map_or(row, |rows| rows[row as usize])
    }

    /// Rows with the same code have the same cell.
    #[inline]
    pub fn code(&self, row: u32) -> usize {
        self.route.column.cells.code(self.own_row(row))
    }

    pub fn cell(&self, row: u32) -> Cell<'_> {
        self.column().cells.value(self.code(row))
    }

    pub fn meaning(&self, row: u32) -> Meaning<'_> {
        self.reading.meaning(self.cell(row))
    }

    /// Gives the field's numbers as whole numbers, if it holds numbers and they all fit in an
    /// `i64`.
    pub fn scaled(&self) -> Option<&Scaled> {
        let Reading::Numbers(mark) = self.reading else { return None };
        self.column().scaled(mark)
    }

    /// A row's value. Through a list, that is a list of the items' values.
    pub fn json(&self, row: u32) -> String {
        if self.lists.is_none() {
            return self.cell(row).0.to_owned();
        }
        let mut items = self.own_row(row)..self.own_row(row).saturating_add(1);
        for (_, list) in &self.route.lists {
            let first_of = |row| list.items().owners.partition_point(|&owner| owner < row) as u32;
            items = first_of(items.start)..first_of(items.end);
        }
        let values: Vec<_> = items.map(|item| self.column().cells.cell(item).0).collect();
        format!("[{}]", values.join(","))
    }

    /// Caches `work_out`, so that it runs once for each different value. The function that it
    /// returns takes a value's code.
    pub fn once_for_each_value<'f, T: Copy>(
        &'f self,
        deadline: &'f Deadline,
        mut work_out: impl FnMut(Cell<'f>) -> T,
    ) -> impl FnMut(usize) -> Result<T, String> {
        let mut known = vec![None; self.column().cells.values().len()];
        move |code| match known[code] {
            Some(result) => Ok(result),
            None => {
                let cell = self.column().cells.value(code);
                deadline.spend(cell.0.len() + 20)?;
                Ok(*known[code].insert(work_out(cell)))
            }
        }
    }

    /// Fails if the field is inside a list. Grouping, sorting, joining and metrics need one value
    /// for each row.
    pub fn single_valued(self) -> Result<Self, String> {
        let Some((_, list)) = &self.lists else { return Ok(self) };
        Err(format!(
            r#"{} is inside a list, so one record can have several values for it. Add "each":{} to get a row for each item."#,
            quote(&self.name),
            json!(list),
        ))
    }

    /// Fails if we cannot tell how the field's numbers or dates are written.
    pub fn refuse_ambiguous(&self) -> Result<(), String> {
        if self.reading == Reading::Ambiguous {
            return Err(why_ambiguous(self.table, &self.path, self.statistics()));
        }
        Ok(())
    }

    pub fn catalog_entry(&self, declared: Type) -> String {
        catalog_entry(self.table, &self.path, declared)
    }

    /// Lists the field's types for a message, such as `integer, string`.
    pub fn type_names(&self) -> String {
        list(self.statistics().covering_types().iter().map(Type::to_string))
    }
}

pub fn why_ambiguous(table: &str, path: &str, statistics: &Statistics) -> String {
    let Statistics { days_first, months_first, sure_points, sure_commas, .. } = statistics;
    let name = quote(path);
    if statistics.currencies.len() > 1 {
        let signs = list(&statistics.currencies);
        return format!(
            "The amounts in {name} have different currency signs: {signs}. Save each currency in a field of its own."
        );
    }
    if statistics.other_dates.cells > statistics.quoted_numbers.cells {
        let doubt = if days_first.any() {
            format!("it has both {} and {}", days_first.example, months_first.example)
        } else {
            format!("in {}, either number may be the day", statistics.other_dates.example)
        };
        let entry = catalog_entry(table, path, Type::DateDayFirst);
        return format!(
            "The dates in {name} are ambiguous: {doubt}. If the day is first, write {entry} in \
             _catalog.json. If the month is, write date-month-first there."
        );
    }
    let doubt = if sure_points.any() {
        format!("it has both {} and {}", sure_points.example, sure_commas.example)
    } else {
        format!("the comma in {} may mark decimals or thousands", statistics.unsure_commas.example)
    };
    let entry = catalog_entry(table, path, Type::DecimalComma);
    format!(
        "The numbers in {name} are ambiguous: {doubt}. If a comma marks the decimals, write {entry} in \
         _catalog.json. If a point does, write decimal-point there."
    )
}

fn catalog_entry(table: &str, path: &str, declared: Type) -> String {
    json!({ table: { "fields": { path: declared } } }).to_string()
}
