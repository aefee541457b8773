//! Runs one query, from its arguments to its result.
//!
//! It passes row numbers from step to step, and only the page's records become text.

use super::filter::{Condition, matching_rows};
use super::groups::Groups;
use super::join::Join;
use super::metric::Metric;
use super::order::Ordered;
use super::page::{DEFAULT_LIMIT, Page, QueryResult};
use super::refusals::{self, Use};
use super::view::{Choice, View, advice_if_computed};
use super::{Result, search};
use crate::data::{Data, JsonSlice, Meaning};
use crate::text::explanation::explain;
use crate::text::quoting::{list, quote};
use serde::Deserialize;
use serde_json::json;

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
    read_as: Vec<Choice>,
    /// The explorer shows a table as its file has it, and its search box also finds numbers.
    #[serde(skip)]
    pub is_for_explorer: bool,
}

impl Query {
    pub fn records(&self, data: &Data) -> crate::Result<QueryResult> {
        let (view, rows) = self.select(data)?;
        refuse_repeats(&self.fields)?;
        let fields: Vec<_> =
            self.fields.iter().map(|name| view.field(name)).collect::<Result<_>>()?;
        let mut page = self.page(rows.len())?;
        if !self.sort.is_empty() {
            let mut field = view.field(&self.sort)?.single_valued()?;
            refusals::resolve_order(&view, &mut field, &rows, Use::Sort)?;
            if let Some(number_of) = field.number_finder() {
                page.sort_numbers(|index| number_of(rows[index]), self.descending)?;
            } else {
                let sort_key_of = Ordered::by(&field);
                page.sort(|index| sort_key_of(rows[index]), self.descending, &view.deadline)?;
            }
        }
        let answer = page.fill(|index| {
            view.deadline.check()?;
            Ok(view.record(rows[index], &fields))
        })?;
        Ok(with_notes(answer, &view))
    }

    pub fn groups(&self, data: &Data) -> crate::Result<QueryResult> {
        let (view, rows) = self.select(data)?;
        let metrics =
            if self.metrics.is_empty() { &[Metric::default()] } else { &self.metrics[..] };
        let is_plain = self.each.is_empty() && self.group_by.is_empty();
        if is_plain && metrics.iter().all(Metric::counts_records) {
            if self.conditions.is_empty() {
                refusals::if_only_a_wrapper(data, &view)?;
            }
            for condition in &self.conditions {
                refusals::if_one_record_is_counted(&view, &view.field(&condition.field)?)?;
            }
        }
        let keys = self.group_by.iter().map(|name| view.field(name)?.single_valued());
        let mut keys: Vec<_> = keys.collect::<Result<_>>()?;
        refusals::if_totals_are_counted(&view, &rows, &keys)?;
        let measures = metrics.iter().map(|metric| metric.prepare(&view, &rows, &self.group_by));
        let mut measures: Vec<_> = measures.collect::<Result<_>>()?;
        let names: Vec<_> =
            self.group_by.iter().cloned().chain(metrics.iter().map(Metric::output_name)).collect();
        refuse_repeats(&names)?;
        let sort =
            if self.sort.is_empty() { None } else { Some(position_of_sort(&names, &self.sort)?) };
        if let Some(key) = sort.and_then(|position| keys.get_mut(position)) {
            refusals::resolve_order(&view, key, &rows, Use::Sort)?;
        }

        let groups = Groups::new(&view, rows, &keys)?;
        for measure in &mut measures {
            measure.add_up(&groups)?;
        }
        // This gives a group's value for one of the `names`, which is a key or a metric.
        let value = |group: usize, position: usize| match position.checked_sub(keys.len()) {
            None => Ok(groups.label(group, position).0.to_owned()),
            Some(metric) => measures[metric].of(&groups, group),
        };
        let mut page = self.page(groups.count())?;
        if let Some(position) = sort {
            let reading = match keys.get(position) {
                Some(key) => Some(&key.reading),
                None => measures[position - keys.len()].reading(),
            };
            let values = (0..groups.count()).map(|group| value(group, position));
            let values: Vec<_> = values.collect::<Result<_>>()?;
            let meaning = |cell| match reading {
                Some(reading) => reading.meaning(cell),
                None => JsonSlice::number(cell).map_or(Meaning::Missing, Meaning::Number),
            };
            page.sort(
                |group| Ordered::of(meaning(JsonSlice(&values[group]))),
                self.descending,
                &view.deadline,
            )?;
        }
        let answer = page.fill(|group| {
            let member =
                |(position, name)| Ok(format!("{}:{}", json!(name), value(group, position)?));
            let members: Vec<_> = names.iter().enumerate().map(member).collect::<Result<_>>()?;
            Ok(format!("{{{}}}", members.join(",")))
        })?;
        Ok(with_notes(answer.with_records_first(), &view))
    }

    fn select(&self, data: &Data) -> crate::Result<(View, Vec<u32>)> {
        let source = data.source(&self.table)?;
        let mut view = View::of(source.clone())?;
        view.read_as = self.read_as.clone();
        view.notes.on_table(data, &source);
        if self.each.is_empty() {
            view.notes.on_other_tables(data, &source);
        } else {
            view.unnest(&self.each)?;
        }
        for join in &self.join {
            let source = data.source(&join.table)?;
            let source = if join.to.is_empty() { source.with_ids() } else { source };
            view.notes.on_table(data, &source);
            join.add_to(&mut view, source)?;
        }
        for choice in &self.read_as {
            view.field(&choice.field)?;
        }
        let rows =
            search::keep_matches(&view, view.all_rows(), &self.search, self.is_for_explorer)?;
        let rows = matching_rows(&view, rows, &self.conditions)?;
        if !self.is_for_explorer {
            refusals::if_headings_are_counted(&view, &rows)?;
        }
        Ok((view, rows))
    }

    fn page(&self, total: usize) -> Result<Page> {
        if self.descending && self.sort.is_empty() {
            return Err(explain!(
                "descending-needs-sort",
                "'descending' needs 'sort'. Name the field to sort by."
            ));
        }
        Ok(Page::new(total, self.offset, self.limit.unwrap_or(DEFAULT_LIMIT)))
    }
}

/// Adds the notes to a result. If a file is broken and its last good version was used, it also adds
/// the reason.
fn with_notes(mut answer: QueryResult, view: &View) -> QueryResult {
    let mut reasons: Vec<_> =
        view.parts.iter().flat_map(|part| &part.source.stale).map(ToString::to_string).collect();
    reasons.dedup();
    answer.stale = (!reasons.is_empty()).then(|| reasons.join(" "));
    answer.notes = view.notes.finish();
    answer
}

fn refuse_repeats(names: &[String]) -> Result<()> {
    match names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
        Some((_, name)) => Err(explain!(
            "name-twice",
            "The result would have {name} twice. Remove one, or rename a metric with 'as'.",
            name = quote(name),
        )),
        None => Ok(()),
    }
}

fn position_of_sort(names: &[String], sort: &str) -> Result<usize> {
    let positions = 0..names.len();
    let similar: Vec<_> =
        positions.filter(|&i| names[i].to_lowercase() == sort.to_lowercase()).collect();
    match (names.iter().position(|name| name == sort), &similar[..]) {
        (Some(position), _) | (None, &[position]) => Ok(position),
        _ => Err(explain!(
            "cannot-sort-groups",
            "Cannot sort groups by {sort}. Sort by one of: {names}. {advice}",
            sort = quote(sort),
            names = list(names),
            advice = advice_if_computed(sort),
        )),
    }
}
