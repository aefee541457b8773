//! Runs one query, from its arguments to its result.
//!
//! It passes row numbers from step to step, and only the page's records become text.

use super::field::Field;
use super::filter::{Condition, matching_rows};
use super::groups::Groups;
use super::join::Join;
use super::metric::Metric;
use super::notes::advice_if_computed;
use super::order::Ordered;
use super::page::{DEFAULT_LIMIT, Page, QueryResult};
use super::search;
use super::view::View;
use crate::Result;
use crate::data::{Cell, Data};
use crate::text::quoting::{list, quote};
use serde::Deserialize;
use serde_json::{Value, json};

/// The arguments of `query_records` and `aggregate_records`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Query {
    table: String,
    each: String,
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
    /// The arguments before they were checked, for the notes.
    #[serde(skip)]
    pub as_sent: Value,
    #[serde(skip)]
    pub searches_any_value: bool,
}

impl Query {
    pub fn records(&self, data: &Data) -> Result<QueryResult> {
        let (view, rows) = self.select(data)?;
        refuse_repeats(&self.fields)?;
        let fields: Vec<_> =
            self.fields.iter().map(|name| view.field(name)).collect::<Result<_, _>>()?;
        let mut page = self.page(rows.len())?;
        if !self.sort.is_empty() {
            let field = view.field(&self.sort)?.single_valued()?;
            prepare_to_sort(&view, &field)?;
            let place_of = Ordered::by(&field);
            page.sort(|index| place_of(rows[index]), self.descending, &view.deadline)?;
        }
        let answer = page.fill(|index| {
            view.deadline.check()?;
            Ok(view.record(rows[index], &fields))
        })?;
        Ok(with_remarks(answer, &view))
    }

    pub fn groups(&self, data: &Data) -> Result<QueryResult> {
        let (view, rows) = self.select(data)?;
        let keys = self.group_by.iter().map(|name| view.field(name)?.single_valued());
        let keys: Vec<_> = keys.collect::<Result<_, _>>()?;
        let metrics =
            if self.metrics.is_empty() { &[Metric::default()] } else { &self.metrics[..] };
        let measures = metrics.iter().map(|metric| metric.prepare(&view, &rows));
        let measures: Vec<_> = measures.collect::<Result<_, _>>()?;
        let names: Vec<_> =
            self.group_by.iter().cloned().chain(metrics.iter().map(Metric::output_name)).collect();
        refuse_repeats(&names)?;

        let groups = Groups::new(&view, rows, &keys)?;
        // A group's value for the name at this position: a key, or a metric.
        let value = |group: usize, position: usize| match keys.get(position) {
            Some(key) => Ok(key.cell(groups.rows(group)[0]).0.to_owned()),
            None => measures[position - keys.len()].of(groups.rows(group)),
        };
        let mut page = self.page(groups.count())?;
        if !self.sort.is_empty() {
            let position = position_of_sort(&names, &self.sort)?;
            let reading = match keys.get(position) {
                Some(key) => prepare_to_sort(&view, key).map(|()| key.reading)?,
                None => measures[position - keys.len()].reading(),
            };
            let values = (0..groups.count()).map(|group| value(group, position));
            let values: Vec<_> = values.collect::<Result<_, _>>()?;
            let place_of = |group: usize| Ordered::of(reading.meaning(Cell(&values[group])));
            page.sort(place_of, self.descending, &view.deadline)?;
        }
        let answer = page.fill(|group| {
            let member =
                |(position, name)| Ok(format!("{}:{}", json!(name), value(group, position)?));
            let members: Vec<_> =
                names.iter().enumerate().map(member).collect::<Result<_, String>>()?;
            Ok(format!("{{{}}}", members.join(",")))
        })?;
        Ok(with_remarks(answer, &view))
    }

    fn select(&self, data: &Data) -> Result<(View, Vec<u32>)> {
        let source = data.source(&self.table)?;
        let mut view = View::of(source.clone())?;
        view.notes.on_arguments(&self.as_sent);
        if self.each.is_empty() {
            view.notes.on_table(data, &source);
        } else {
            view.notes.on_file(&source);
            view.unfold(&self.each)?;
        }
        for join in &self.join {
            let source = data.source(&join.table)?;
            view.notes.on_table(data, &source);
            join.add_to(&mut view, source)?;
        }
        let rows = matching_rows(&view, &self.conditions)?;
        let rows = search::keep_matches(&view, rows, &self.search, self.searches_any_value)?;
        Ok((view, rows))
    }

    fn page(&self, total: usize) -> Result<Page> {
        if self.descending && self.sort.is_empty() {
            return Err("'descending' needs 'sort'. Name the field to sort by.".into());
        }
        Ok(Page::new(total, self.offset, self.limit.unwrap_or(DEFAULT_LIMIT)))
    }
}

fn prepare_to_sort(view: &View, field: &Field) -> Result<(), String> {
    view.notes.on_order(field);
    field.refuse_ambiguous()
}

/// Adds the notes, and why some of the data is a last good version.
fn with_remarks(mut answer: QueryResult, view: &View) -> QueryResult {
    let mut reasons: Vec<_> =
        view.parts.iter().flat_map(|part| &part.source.stale).map(ToString::to_string).collect();
    reasons.dedup();
    answer.stale = (!reasons.is_empty()).then(|| reasons.join(" "));
    answer.notes = view.notes.finish();
    answer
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
            let (choices, advice) = (list(names), advice_if_computed(sort));
            Err(format!(
                "Cannot sort groups by {}. Sort by one of: {choices}.{advice}",
                quote(sort)
            ))
        }
    }
}
