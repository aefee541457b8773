//! Describes the tables for `describe_data`, so that a model knows what it can query.

use super::deadline::Deadline;
use super::key::Key;
use super::notes::Notes;
use super::order::Ordered;
use super::refusals;
use super::view::View;
use crate::Result;
use crate::data::{
    Column, Data, DecimalMark, FieldKind, FieldPath, JsonSlice, Reading, Source, Type, uri_of,
};
use crate::text::explanation::{Explanation, in_english};
use crate::text::quoting::clip;
use crate::text::timestamp::FirstInDate;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use std::cmp::Reverse;
use std::collections::HashMap;

/// After this many bytes, tables are listed without their fields. After twice as many, they are
/// only counted.
const MAX_BYTES: usize = 60_000;
const MAX_PROBLEMS: usize = 50;
/// A field with this few values has them all listed, since a filter needs their spelling.
const MAX_ALL_VALUES: usize = 20;
const MAX_COMMON_VALUES: usize = 5;
const MAX_TALLIED_TEXTS: usize = 100;
const MAX_VALUE_BYTES: usize = 100;

/// Describes every table in outline. With a name, it describes only the tables of that name, and
/// adds their ranges and common values.
pub fn describe(data: &Data, name: Option<&str>) -> Result<Description> {
    let sources: Vec<Source> = match name.map(|name| data.source(name)).transpose()? {
        Some(file) if file.inner.is_none() && !file.document.listed_tables.is_empty() => {
            data.tables_in(&file)
        }
        Some(source) => vec![source],
        None => data.files().iter().flat_map(|file| data.tables_in(file)).collect(),
    };
    let mut description = Description::default();
    let mut bytes = 0;
    let deadline = Deadline::start();
    for source in &sources {
        if bytes > 2 * MAX_BYTES {
            description.omitted_tables += 1;
            continue;
        }
        let has_fields = bytes < MAX_BYTES && deadline.check().is_ok();
        let (table, notes) = describe_table(data, source, has_fields, name.map(|_| &deadline))?;
        description.explanations.extend(notes);
        bytes += table.get().len();
        description.tables.push(table);
    }
    let mut stale: Vec<_> =
        sources.iter().flat_map(|s| &s.stale).map(ToString::to_string).collect();
    stale.dedup();
    stale.truncate(MAX_PROBLEMS);
    description.stale = stale.join(" ");
    let problems = if name.is_none() { data.problems() } else { Vec::new() };
    for problem in problems.iter().take(MAX_PROBLEMS) {
        description.problems.push(problem.to_string());
        description.explanations.push(problem.in_full());
    }
    if name.is_none()
        && let Some(note) = data.about_spreadsheets()
    {
        description.skipped = Some(note.to_string());
        description.explanations.push(note);
    }
    Ok(description)
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    tables: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "is_zero")]
    omitted_tables: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    stale: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<String>,
    /// The notes, the problems and `skipped` again, in that order, with their codes.
    #[serde(skip)]
    pub explanations: Vec<Explanation>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TableOutline<'a> {
    name: &'a str,
    uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "in_english")]
    notes: Vec<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<FieldOutline<'a>>>,
    #[serde(skip_serializing_if = "is_zero")]
    omitted_fields: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct FieldOutline<'a> {
    name: &'a str,
    r#type: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    types: Vec<Type>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read_as: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    units: Vec<&'a String>,
    /// The list that this field is in, as `each` names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    each: Option<&'a str>,
    missing: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<JsonSlice<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<JsonSlice<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distinct: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    common: Vec<CommonValue<'a>>,
}

#[derive(Serialize)]
struct CommonValue<'a> {
    value: JsonSlice<'a>,
    count: usize,
}

/// Describes one table. If `values` has a deadline, each field's values are described too, until
/// the time is up.
fn describe_table(
    data: &Data,
    source: &Source,
    has_fields: bool,
    values: Option<&Deadline>,
) -> Result<(Box<RawValue>, Vec<Explanation>)> {
    let table = source.table()?;
    let notes = Notes::default();
    let outline = has_fields.then(|| table.outline());
    if has_fields {
        notes.on_table(data, source);
        notes.on_other_tables(data, source);
    }
    let describe_field = |field_path| {
        let field = FieldOutline::of(source, field_path);
        if values.is_some_and(|deadline| deadline.check().is_ok()) {
            field.with_values(&field_path.column, &reading_of(source, field_path))
        } else {
            field
        }
    };
    let described = TableOutline {
        name: &table.name,
        uri: uri_of(&table.name),
        description: data.description(source).map(|text| clip(&text, MAX_BYTES)),
        count: table.count,
        notes: notes.finish(),
        fields: outline.as_ref().map(|outline| outline.fields.iter().map(describe_field).collect()),
        omitted_fields: outline.as_ref().map_or(0, |outline| outline.left_out),
    };
    Ok((to_raw_value(&described)?, described.notes))
}

/// Gives the notes that `--check` prints for a table: about its shape, and about ambiguous values.
pub fn notes_for_check(data: &Data, source: &Source) -> Vec<Explanation> {
    let Ok(view) = View::of(source.clone()) else { return Vec::new() };
    view.notes.on_table(data, source);
    view.notes.on_other_tables(data, source);
    for field_path in view.main().table.outline().fields {
        if reading_of(source, &field_path).is_ambiguous
            && let Ok(field) = view.field(&field_path.name)
        {
            view.notes.add(refusals::ambiguous(&field));
        }
    }
    view.notes.finish()
}

fn reading_of(source: &Source, field_path: &FieldPath) -> Reading {
    let declared = source.declared_types.declared(source.name(), &field_path.name);
    let table = source.table().expect("only a table has fields");
    table.reading(&field_path.column, declared, None)
}

impl<'a> FieldOutline<'a> {
    fn of(source: &Source, field_path: &'a FieldPath) -> Self {
        let statistics = field_path.column.statistics();
        let reading = reading_of(source, field_path);
        let (r#type, types) = match &statistics.covering_types()[..] {
            [] => ("null".to_owned(), Vec::new()),
            [only] => (only.to_string(), Vec::new()),
            several => ("mixed".to_owned(), several.to_vec()),
        };
        let read_as = match reading.kind {
            _ if !statistics.types.contains(&Type::String) => None,
            FieldKind::Dates(_) if reading.is_ambiguous => {
                Some("ambiguous: date-day-first or date-month-first")
            }
            _ if reading.is_ambiguous => Some("ambiguous: decimal-point or decimal-comma"),
            FieldKind::Numbers(_)
                if !statistics.quoted_numbers.any() && !statistics.amounts.any() =>
            {
                Some("number")
            }
            FieldKind::Numbers(DecimalMark::Point) => Some("decimal-point"),
            FieldKind::Numbers(DecimalMark::Comma) => Some("decimal-comma"),
            FieldKind::Dates(FirstInDate::Year) | FieldKind::Clocks => Some("datetime"),
            FieldKind::Dates(FirstInDate::Day) => Some("date-day-first"),
            FieldKind::Dates(FirstInDate::Month) => Some("date-month-first"),
            FieldKind::Text => None,
        };
        let is_numeric = matches!(reading.kind, FieldKind::Numbers(_));
        let units = if is_numeric { statistics.units.values().collect() } else { Vec::new() };
        let list = field_path.lists.last();
        let rows = list.map_or(source.count(), |(_, list)| list.items().owners.len());
        let mut missing = rows - statistics.present;
        if statistics.placeholders.any() || statistics.lists.any() {
            let tally =
                field_path.column.cells.tally().filter(|(cell, _)| reading.has_no_value(*cell));
            missing += tally.map(|(_, count)| count).sum::<usize>();
        }
        let each = list.map(|(name, _)| name.as_str());
        Self {
            name: &field_path.name,
            r#type,
            types,
            read_as,
            units,
            each,
            missing,
            ..Self::default()
        }
    }

    fn with_values(mut self, column: &'a Column, reading: &Reading) -> Self {
        if reading.kind != FieldKind::Text && !reading.is_ambiguous && !reading.has_several_units {
            let placed =
                column.cells.values().map(|cell| (Ordered::of(reading.meaning(cell)), cell));
            let placed = placed.filter(|(place, _)| !place.is_missing());
            self.min = placed.clone().min_by(|a, b| a.0.cmp(&b.0)).map(|(_, cell)| cell);
            self.max = placed.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, cell)| cell);
        }
        match column.statistics().covering_types()[..] {
            [] | [Type::Array | Type::Object | Type::Number | Type::Datetime] => self,
            [Type::Integer] => self.with_common_values(column, reading, 0),
            _ => self.with_common_values(column, reading, MAX_COMMON_VALUES),
        }
    }

    /// Lists all the values of a field that repeats a few, and `otherwise` many of any other field.
    fn with_common_values(
        mut self,
        column: &'a Column,
        reading: &Reading,
        otherwise: usize,
    ) -> Self {
        let mut by_text: Vec<_> = column.cells.tally().collect();
        by_text.sort_by_key(|&(_, count)| Reverse(count));
        let is_whole = by_text.len() <= MAX_TALLIED_TEXTS;
        // `"Lima"` and `"LIMA"` are two texts and one value.
        let mut common = Vec::new();
        let mut position_of = HashMap::new();
        for (value, count) in by_text.into_iter().take(MAX_TALLIED_TEXTS) {
            let position = *position_of.entry(Key::of(value, reading)).or_insert_with(|| {
                common.push(CommonValue { value, count: 0 });
                common.len() - 1
            });
            common[position].count += count;
        }
        common.sort_by_key(|common| Reverse(common.count));
        let present = common.iter().filter(|common| !reading.is_missing(common.value));
        self.distinct = is_whole.then_some(present.count());
        let repeats_a_few = common.len() <= MAX_ALL_VALUES && common.iter().any(|c| c.count > 1);
        common.retain(|common| common.value.0.len() <= MAX_VALUE_BYTES);
        common.truncate(if repeats_a_few { MAX_ALL_VALUES } else { otherwise });
        Self { common, ..self }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
