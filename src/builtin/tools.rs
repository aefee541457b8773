//! `describe_data`, `query_records` and `aggregate_records`.
//!
//! The descriptions are all that a model sees, so they are written for one.

use crate::json::Json;
use crate::query::{self, DEFAULT_LIMIT, MAX_CONDITIONS, MAX_LIMIT, METRICS, OPERATORS, Query};
use crate::{Arg, Content, Result, Server, Tool};
use serde_json::value::RawValue;

const MAX_JOINS: u32 = 8;
const MAX_VALUES: u32 = 100;
const MAX_FIELDS: u32 = 100;
const MAX_GROUP_FIELDS: u32 = 8;
const MAX_METRICS: u32 = 20;

const DESCRIBE: &str = "\
List the tables, with their record counts and their fields' names and types. Call this first. \
With a table, also get each field's range or common values, so that you can filter by real values.";

const QUERY: &str = r#"Find records in a table: filter, search, join other tables, choose fields, sort and page. For counts, totals or rankings of groups, use aggregate_records.
Example, the three dearest books before 2000, with their authors' names:
{"table":"books","join":[{"table":"authors","on":"authorId"}],"where":[{"field":"year","op":"lt","value":"2000"}],"fields":["title","price","authors.name"],"sort":"price","descending":true,"limit":3}
The result's total counts every match. If it has nextOffset, pass that as offset for the next page."#;

const AGGREGATE: &str = r#"Count, sum, average, or find the minimum or maximum, for a whole table or for each group. Use it for "how many", "total by" and "top five". Start from the table that holds the numbers, and join the table that holds the labels.
Example, the five cities with the most paid fines, by amount:
{"table":"fines","join":[{"table":"readers","on":"readerId"}],"where":[{"field":"state","value":"paid"}],"groupBy":["readers.city"],"metrics":[{"op":"count"},{"op":"sum","field":"amount"}],"sort":"sum_amount","descending":true,"limit":5}
gives records like {"readers.city":"Lima","count":4,"sum_amount":17.5}. Sums are exact, and nulls are skipped."#;

pub fn register(server: &mut Server) {
    server
        .tool("describe_data", DESCRIBE, |data, args| {
            content(query::describe(data, args.text("table").ok().filter(|name| !name.is_empty()))?)
        })
        .arg(
            Arg::text("table", "One table to describe in detail. Leave it out to list them all.")
                .optional(),
        )
        .read_only();

    let tool = server
        .tool("query_records", QUERY, |data, args| content(args.parse::<Query>()?.records(data)?));
    declare_selection(tool);
    let fields = r#"The fields to return, such as "title" or "authors.name". Default: all."#;
    tool.arg(Arg::text("fields", fields).list(MAX_FIELDS).optional());
    declare_paging(tool, "The field to sort by. Nulls come last.");

    let tool = server.tool("aggregate_records", AGGREGATE, |data, args| {
        content(args.parse::<Query>()?.aggregate(data)?)
    });
    declare_selection(tool);
    let group_by = "The fields to group by. Leave it out for one record that covers all matches.";
    tool.arg(Arg::text("groupBy", group_by).list(MAX_GROUP_FIELDS).optional()).arg(metrics());
    declare_paging(tool, r#"A groupBy field or a metric's name, such as "count" or "sum_amount"."#);
}

/// Through `RawValue`, so that numbers keep their digits.
fn content(result: Json) -> Result<Content> {
    Content::json(&RawValue::from_string(result.text())?)
}

fn declare_selection(tool: &mut Tool) {
    let search =
        "Keep the records that have this text in any text field, ignoring case and accents.";
    tool.read_only()
        .text_arg("table", "The name of a table, from describe_data.")
        .arg(joins())
        .arg(conditions())
        .arg(Arg::text("search", search).optional());
}

fn declare_paging(tool: &mut Tool, sort: &str) {
    let limit =
        format!("The most records to return. Default {DEFAULT_LIMIT}. A page also ends at 40 KB.");
    tool.arg(Arg::text("sort", sort).optional())
        .arg(Arg::boolean("descending", "With sort: true puts the largest first.").optional())
        .arg(Arg::integer("limit", &limit).range(1, MAX_LIMIT as i64).optional())
        .arg(Arg::integer("offset", "How many records to skip. Default 0.").at_least(0).optional());
}

fn joins() -> Arg {
    let members = [
        Arg::text("table", "The table to look in."),
        Arg::text("on", r#"The field that holds the other table's key, such as "authorId"."#),
        Arg::text("to", r#"The unique field of that table that it equals. Default "id"."#)
            .optional(),
        Arg::text("as", "The name to nest the record under. Default: that table's name.")
            .optional(),
    ];
    let description = r#"For each record, look up one record of another table, or null. Then name its fields as "authors.name", in any argument or a later join."#;
    Arg::object("join", description, members).list(MAX_JOINS).optional()
}

fn conditions() -> Arg {
    let op = "Default eq. contains finds a part of a text or an item of a list. \
              in takes values. missing and present take no value, and test for null.";
    let value = r#"Read as the field's type: "Lima", "19.90", "true" or "2025-03-01"."#;
    let members = [
        Arg::text("field", r#"A field, or a dotted path such as "address.city"."#),
        Arg::text("op", op).one_of(&OPERATORS).optional(),
        Arg::text("value", value).optional(),
        Arg::text("values", "For the op in: the values to accept.").list(MAX_VALUES).optional(),
    ];
    let description = "Conditions that must all hold. Text ignores case and accents.";
    Arg::object("where", description, members).list(MAX_CONDITIONS as u32).optional()
}

fn metrics() -> Arg {
    let members = [
        Arg::text("op", "Default count.").one_of(&METRICS).optional(),
        Arg::text("field", "The field to work on. Without one, count counts the records.")
            .optional(),
        Arg::text("as", r#"The name in the result. Default op_field, such as "sum_amount"."#)
            .optional(),
    ];
    let description = "What to work out for each group. Default: its count.";
    Arg::object("metrics", description, members).list(MAX_METRICS).optional()
}
