//! Questions about tables: join, filter, group, sort, and cut to a page. Nothing here knows of MCP.
//!
//! A query passes row numbers from step to step, and only the page's records become text.

mod aggregate;
mod describe;
mod filter;
mod fold;
mod key;
mod metric;
mod order;
mod page;
mod search;
mod sum;
mod view;

pub use describe::describe;
pub use filter::{Condition, MAX_CONDITIONS, OPERATORS};
pub use fold::fold;
pub use metric::METRICS;
pub use page::{DEFAULT_LIMIT, MAX_LIMIT};

use crate::Result;
use crate::data::{Data, Table};
use crate::json::Json;
use crate::wording::{list, quote};
use aggregate::Groups;
use metric::Metric;
use order::Ordered;
use page::Page;
use serde::Deserialize;
use view::{Join, View};

/// The arguments of `query_records` and `aggregate_records`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Query {
    table: String,
    join: Vec<Join>,
    #[serde(rename = "where")]
    conditions: Vec<Condition>,
    search: String,
    fields: Vec<String>,
    group_by: Vec<String>,
    metrics: Vec<Metric>,
    sort: String,
    descending: bool,
    limit: Option<usize>,
    offset: usize,
}

impl Query {
    pub fn records(&self, data: &Data) -> Result<Json> {
        let (view, rows) = self.select(data)?;
        refuse_repeats(&self.fields)?;
        let fields = view.fields(&self.fields)?;
        let mut page = self.page(rows.len())?;
        if !self.sort.is_empty() {
            let field = view.field(&self.sort)?;
            page.sort(rows.iter().map(|&row| Ordered::of(field.cell(row))), self.descending);
        }
        let result = page.fill(|index| view.record(rows[index], &fields));
        Ok(result.with_some("stale", view.stale()))
    }

    pub fn aggregate(&self, data: &Data) -> Result<Json> {
        let (view, rows) = self.select(data)?;
        let groups = Groups::new(&view, &rows, &self.group_by, &self.metrics)?;
        let names = groups.names();
        refuse_repeats(&names)?;
        let mut page = self.page(groups.count())?;
        if !self.sort.is_empty() {
            let output = position_of_sort(&names, &self.sort)?;
            let keys = (0..groups.count()).map(|group| Ordered::of(groups.cell(group, output)));
            page.sort(keys, self.descending);
        }
        let result = page.fill(|group| groups.record(group));
        Ok(result.with_some("stale", view.stale()))
    }

    fn select<'a>(&self, data: &'a Data) -> Result<(View<'a>, Vec<usize>)> {
        let view = View::open(data, &self.table, &self.join)?;
        let rows = filter::rows(&view, &self.conditions)?;
        let rows = search::keep_matches(&view, rows, &self.search);
        Ok((view, rows))
    }

    fn page(&self, total: usize) -> Result<Page> {
        if self.descending && self.sort.is_empty() {
            return Err("'descending' needs 'sort'. Name the field to sort by.".into());
        }
        Ok(Page::new(total, self.offset, self.limit.unwrap_or(DEFAULT_LIMIT)))
    }
}

/// The rows of one table that meet every condition.
pub fn matching_rows(table: &Table, conditions: &[Condition]) -> Result<Vec<usize>, String> {
    filter::rows(&View::of(table), conditions)
}

fn refuse_repeats(names: &[String]) -> Result<(), String> {
    match names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
        Some((_, name)) => Err(format!(
            "The result would have {} twice. Remove one, or rename a metric with 'as'.",
            quote(name)
        )),
        None => Ok(()),
    }
}

fn position_of_sort(names: &[String], sort: &str) -> Result<usize, String> {
    let positions = 0..names.len();
    let similar: Vec<_> =
        positions.filter(|&i| names[i].to_lowercase() == sort.to_lowercase()).collect();
    match (names.iter().position(|name| name == sort), &similar[..]) {
        (Some(position), _) | (None, &[position]) => Ok(position),
        _ => {
            Err(format!("Cannot sort groups by {}. Sort by one of: {}.", quote(sort), list(names)))
        }
    }
}
