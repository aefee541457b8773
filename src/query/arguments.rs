//! The arguments of a question, declared once for the tools' schemas and for their validation.
//!
//! A model knows a tool only by these descriptions, so they are written for a model to read.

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
    let fields = r#"The fields to return, such as "title" or "authors.name". Default: all."#;
    let fields = Arg::text("fields", fields).list(MAX_FIELDS).optional();
    [selection(), vec![fields], paging("The field to sort by. Nulls come last.")].concat()
}

pub fn for_groups() -> Vec<Arg> {
    let group_by = r#"The fields to group by. A date also has parts: "created.year", "created.month", "created.day". Leave it out for one record that covers all matches."#;
    let group_by = Arg::text("groupBy", group_by).list(MAX_GROUP_FIELDS).optional();
    let sort = r#"A groupBy field or a metric's name, such as "count" or "sum_amount"."#;
    [selection(), vec![group_by, metrics()], paging(sort)].concat()
}

fn selection() -> Vec<Arg> {
    let each = r#"A list inside the records, such as "items" or "tags", to get a row for each item. Then "items.qty" is one value. Needed to sum, group or sort by what is in a list."#;
    let search =
        "Keep the records that have this text in any text field, ignoring case and accents.";
    vec![
        Arg::text("table", "The name of a table, from describe_data."),
        Arg::text("each", each).optional(),
        joins(),
        conditions(),
        Arg::text("search", search).optional(),
        read_as(),
    ]
}

fn paging(sort: &str) -> Vec<Arg> {
    let limit =
        format!("The most records to return. Default {DEFAULT_LIMIT}. A page also ends at 40 KB.");
    vec![
        Arg::text("sort", sort).optional(),
        Arg::boolean("descending", "With sort: true puts the largest first.").optional(),
        Arg::integer("limit", &limit).range(1, MAX_LIMIT as i64).optional(),
        Arg::integer("offset", "How many records to skip. Default 0.").at_least(0).optional(),
    ]
}

fn joins() -> Arg {
    let members = [
        Arg::text("table", "The table to look in."),
        Arg::text("on", r#"The field that holds the other table's key, such as "authorId"."#),
        Arg::text(
            "to",
            r#"The unique field of that table that it equals. Default "id", or else "_key"."#,
        )
        .optional(),
        Arg::text("as", "The name to nest the record under. Default: that table's name.")
            .optional(),
    ];
    let description = r#"For each record, look up one record of another table, or null. Then name its fields as "authors.name", in any argument or a later join."#;
    Arg::object("join", description, members).list(MAX_JOINS).optional()
}

fn conditions() -> Arg {
    let op = "Default eq. contains finds a part of a text or an item of a list. \
              in takes values. missing and present take no value: null, a blank, [] and \
              placeholders such as n/a are missing.";
    let value = r#"Read as the field's type: "Lima", "19.90", "true" or "2025-03-01"."#;
    let members = [
        Arg::text(
            "field",
            r#"A field, or a path: "address.city", "created.year", "score.0" for a list's first item, or "items.qty", which holds if it does for any item."#,
        ),
        Arg::text("op", op).one_of(&OPERATORS).optional(),
        Arg::text("value", value).optional(),
        Arg::text("values", "For the op in: the values to accept.").list(MAX_VALUES).optional(),
        Arg::boolean(
            "not",
            "True keeps exactly the records that the condition leaves out, nulls included.",
        )
        .optional(),
    ];
    let description = "Conditions that must all hold. Text ignores case and accents.";
    Arg::object("where", description, members).list(MAX_CONDITIONS as u32).optional()
}

fn read_as() -> Arg {
    let about = "With a type of number or date, any other value counts as missing. string is plain \
                 text order. exact keeps every spelling apart.";
    let members = [
        Arg::text("field", "The field to read in this way."),
        Arg::text("as", about).one_of(&READINGS),
    ];
    let description = "How to read a field that has two readings. An error says when it is needed.";
    Arg::object("readAs", description, members).list(MAX_FIELDS).optional()
}

fn metrics() -> Arg {
    let members = [
        Arg::text("op", "Default count. distinct counts the different values of a field. These tools do not compute anything else, such as a median, but a tool of your own can.")
            .one_of(&METRICS)
            .optional(),
        Arg::text("field", "The field to work on. Without one, count counts the records.")
            .optional(),
        Arg::text("as", r#"The name in the result. Default op_field, such as "sum_amount"."#)
            .optional(),
    ];
    let description = "What to work out for each group. Default: its count.";
    Arg::object("metrics", description, members).list(MAX_METRICS).optional()
}
