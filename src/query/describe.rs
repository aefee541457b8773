//! What the tables hold, told to a model that has seen none of them.

use super::key::Key;
use super::order::Ordered;
use crate::Result;
use crate::data::{Cell, Column, Data, Source, Table, Type, uri_of};
use crate::json::Json;
use std::cmp::Reverse;
use std::collections::HashMap;

const MAX_FIELDS: usize = 200;
/// A field with this few values has them all listed, since a filter needs their spelling.
const MAX_ALL_VALUES: usize = 20;
const MAX_COMMON_VALUES: usize = 5;
const MAX_TALLIED_TEXTS: usize = 100;
const MAX_VALUE_BYTES: usize = 100;

/// Every table in outline, or one with its ranges and common values.
pub fn describe(data: &Data, name: Option<&str>) -> Result<Json> {
    let sources: Vec<Source> = match name.map(|name| data.source(name)).transpose()? {
        Some(source) if source.tables.len() < 2 => vec![source],
        Some(file) => data.sources().filter(|table| table.path == file.path).collect(),
        None => data.sources().collect(),
    };
    let tables = sources.iter().map(|source| describe_table(data, source, name.is_some()));
    let mut stale: Vec<_> = sources.iter().filter_map(|s| Some(s.stale?.to_string())).collect();
    stale.dedup();
    let problems: Vec<_> = data.problems().iter().map(ToString::to_string).collect();
    Ok(Json::object()
        .with_json("tables", Json::array(tables.collect::<Result<Vec<_>>>()?))
        .with_some("stale", (!stale.is_empty()).then(|| stale.join(" ")))
        .with_some("problems", (name.is_none() && !problems.is_empty()).then_some(problems)))
}

fn describe_table(data: &Data, source: &Source, in_detail: bool) -> Result<Json> {
    let table = source.table()?;
    let fields =
        table.columns().take(MAX_FIELDS).map(|column| describe_field(table, column, in_detail));
    let omitted = table.columns().skip(MAX_FIELDS).count();
    Ok(Json::object()
        .with("name", &table.name)
        .with("uri", &uri_of(&table.name))
        .with_some("description", data.description(source))
        .with("count", &table.count())
        .with_json("fields", Json::array(fields))
        .with_some("omittedFields", (omitted > 0).then_some(omitted)))
}

fn describe_field(table: &Table, column: Column, in_detail: bool) -> Json {
    let types = column.types();
    let named = Json::object().with("name", column.name);
    let field = match &types[..] {
        [] => named.with("type", "null"),
        [only] => named.with("type", only),
        several => named.with("type", "mixed").with("types", several),
    };
    let field = field.with("missing", &(table.count() - column.values().count()));
    match types[..] {
        _ if !in_detail => field,
        [] | [Type::Array] | [Type::Object] => field,
        [Type::Number | Type::Datetime] => with_range(field, column),
        [Type::Integer] => with_common_values(with_range(field, column), column, 0),
        _ => with_common_values(field, column, MAX_COMMON_VALUES),
    }
}

fn with_range(field: Json, column: Column) -> Json {
    let cells = || column.distinct_values();
    let min = cells().min_by_key(|&cell| Ordered::of(cell)).unwrap_or(Cell::NULL);
    let max = cells().max_by_key(|&cell| Ordered::of(cell)).unwrap_or(Cell::NULL);
    field.with_json("min", min.into()).with_json("max", max.into())
}

/// Lists all the values of a field that repeats a few, and `otherwise` many of any other field.
fn with_common_values(field: Json, column: Column, otherwise: usize) -> Json {
    let mut by_text = column.tally();
    by_text.retain(|(cell, _)| !cell.is_null());
    by_text.sort_by_key(|&(_, count)| Reverse(count));
    let is_whole = by_text.len() <= MAX_TALLIED_TEXTS;
    // `1` and `1.0` are two texts and one value.
    let (mut common, mut position_of) = (Vec::new(), HashMap::new());
    for (cell, count) in by_text.into_iter().take(MAX_TALLIED_TEXTS) {
        let position = *position_of.entry(Key::of(cell)).or_insert_with(|| {
            common.push((cell, 0));
            common.len() - 1
        });
        common[position].1 += count;
    }
    common.sort_by_key(|&(_, count)| Reverse(count));
    let field = field.with_some("distinct", is_whole.then_some(common.len()));
    let repeats_a_few =
        common.len() <= MAX_ALL_VALUES && common.iter().any(|&(_, count)| count > 1);
    common.retain(|(cell, _)| cell.0.len() <= MAX_VALUE_BYTES);
    common.truncate(if repeats_a_few { MAX_ALL_VALUES } else { otherwise });
    if common.is_empty() {
        return field;
    }
    let entries = common
        .into_iter()
        .map(|(cell, count)| Json::object().with_json("value", cell.into()).with("count", &count));
    field.with_json("common", Json::array(entries))
}
