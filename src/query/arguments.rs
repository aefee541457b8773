//! The arguments of a question, declared once for the tools' schemas and for their validation.
//!
//! A model knows a tool only by these descriptions, so they are written for a model to read. A small
//! model has little room, so a name that explains itself has none. Errors explain the rest when it matters.

use super::filter::MAX_CONDITIONS;
use super::metric::METRICS;
use super::op::OPERATORS;
use super::page::{DEFAULT_LIMIT, MAX_LIMIT};
use crate::api::Arg;

const MAX_JOINS: u32 = 8;
const MAX_VALUES: u32 = 100;
const MAX_FIELDS: u32 = 100;
const MAX_GROUP_FIELDS: u32 = 8;
const MAX_METRICS: u32 = 20;
/// The types of the catalog, and `exact`.
#[rustfmt::skip]
const READINGS: [&str; 12] = [
    "number", "decimal-point", "decimal-comma", "datetime", "date-day-first", "date-month-first",
    "string", "exact", "integer", "boolean", "array", "object",
];

pub fn for_records() -> Vec<Arg> {
    let mut args = selection();
    args.push(Arg::text("fields", "Default: all.").list(MAX_FIELDS).optional());
    args.extend(paging("A field."));
    args
}

pub fn for_groups() -> Vec<Arg> {
    let mut args = selection();
    args.push(Arg::text("groupBy", "Omit it for one total.").list(MAX_GROUP_FIELDS).optional());
    args.push(metrics());
    args.extend(paging("A groupBy field, or a metric's name."));
    args
}

fn selection() -> Vec<Arg> {
    vec![
        Arg::text("table", ""),
        Arg::text("each", "A list field, to get a row per item.").optional(),
        joins(),
        conditions(),
        Arg::text("search", "Part of a stored text. For a condition, use where.").optional(),
        read_as(),
    ]
}

fn paging(sort: &str) -> Vec<Arg> {
    vec![
        Arg::text("sort", sort).optional(),
        Arg::boolean("descending", "").optional(),
        Arg::integer("limit", &format!("Default {DEFAULT_LIMIT}."))
            .range(1, MAX_LIMIT as i64)
            .optional(),
        Arg::integer("offset", "").at_least(0).optional(),
    ]
}

fn joins() -> Arg {
    let members = [
        Arg::text("table", ""),
        Arg::text("on", ""),
        Arg::text("to", "").optional(),
        Arg::text("as", "").optional(),
    ];
    let description = "Adds the record of table whose field to (default id) equals on.";
    Arg::object("join", description, members).list(MAX_JOINS).optional()
}

fn conditions() -> Arg {
    let members = [
        Arg::text("field", ""),
        Arg::text("op", "").one_of(&OPERATORS).optional(),
        Arg::text("value", "").optional(),
        Arg::text("values", "").list(MAX_VALUES).optional(),
        Arg::boolean("not", "").optional(),
    ];
    let description = "Conditions that must all hold. Default op: eq. in takes values; missing and present take none.";
    Arg::object("where", description, members).list(MAX_CONDITIONS as u32).optional()
}

fn read_as() -> Arg {
    let members = [Arg::text("field", ""), Arg::text("as", "").one_of(&READINGS)];
    Arg::object("readAs", "Only if an error asks for it.", members).list(MAX_FIELDS).optional()
}

fn metrics() -> Arg {
    let members = [
        Arg::text("op", "These tools do not compute anything else, but a tool of your own can.")
            .one_of(&METRICS)
            .optional(),
        Arg::text("field", "").optional(),
        Arg::text("as", "").optional(),
    ];
    let description = "Default: count. Each is named op_field.";
    Arg::object("metrics", description, members).list(MAX_METRICS).optional()
}
