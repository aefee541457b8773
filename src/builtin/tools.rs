//! `describe_data`, `query_records` and `aggregate_records`.
//!
//! A model knows a tool only by these descriptions, so they are written for a model to read.

use super::chart;
use crate::{Arg, Server};

const DESCRIBE: &str = "\
List the tables, with their record counts and their fields' names and types. Call this first. \
With a table, also get each field's range or common values, so that you can filter by real values. \
A table deep in a file is named by its path, such as shop.result.rows, and records keyed by id have \
that id as _key. A field's readAs says that its text is read as numbers or dates, and its each \
names the list that it is inside.";

const QUERY: &str = r#"Find records in a table: filter, search, join other tables, choose fields, sort and page. For counts, totals or rankings of groups, use aggregate_records.
Example, the three dearest books before 2000, with their authors' names:
{"table":"books","join":[{"table":"authors","on":"authorId"}],"where":[{"field":"year","op":"lt","value":"2000"}],"fields":["title","price","authors.name"],"sort":"price","descending":true,"limit":3}
The result's total counts every match. If it has nextOffset, pass that as offset for the next page."#;

const AGGREGATE: &str = r#"Count, count distinct values, sum, average, or find the minimum or maximum, for a whole table or for each group. Use it for "how many", "total by" and "top five". Start from the table that holds the numbers, and join the table that holds the labels.
Example, the five cities with the most paid fines, by amount:
{"table":"fines","join":[{"table":"readers","on":"readerId"}],"where":[{"field":"state","value":"paid"}],"groupBy":["readers.city"],"metrics":[{"op":"count"},{"op":"sum","field":"amount"}],"sort":"sum_amount","descending":true,"limit":5}
gives records like {"readers.city":"Lima","count":4,"sum_amount":17.5}. Sums are exact, and nulls are skipped. Numbers in quotes or with a unit count as numbers. For what is inside a list, add each."#;

pub fn register(server: &mut Server) {
    let table = "One table to describe in detail. Leave it out to list them all.";
    server
        .tool("describe_data", DESCRIBE, |data, args| {
            data.for_client().describe(args.text("table").ok().filter(|name| !name.is_empty()))
        })
        .arg(Arg::text("table", table).optional())
        .read_only()
        .open_world(false);
    server
        .tool("query_records", QUERY, |data, args| data.for_client().query(args.as_sent()))
        .args(Arg::for_query())
        .read_only()
        .open_world(false);
    server
        .tool("aggregate_records", AGGREGATE, |data, args| {
            data.for_client().aggregate(args.as_sent())
        })
        .args(Arg::for_aggregate())
        .app(&chart::page())
        .read_only()
        .open_world(false);
}
