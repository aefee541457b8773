//! `describe_data`, `query_records` and `aggregate_records`.
//!
//! A model knows a tool only by these descriptions, so they are written for a model to read. Their
//! examples name no table, because a small model would ask for it as if it were real.

use super::chart;
use crate::{Arg, Server};

const DESCRIBE: &str =
    "List the tables and their fields. With a table, also get its fields' values.";

const QUERY: &str = r#"Find records, or rank them by a field. The result's total counts all matches. Examples:
{"table":"TABLE","where":[{"field":"FIELD","op":"eq","value":"VALUE"}]}
{"table":"TABLE","sort":"FIELD","descending":true,"limit":1}"#;

const AGGREGATE: &str = r#"Count, sum, average, min or max, for a table or for each group. Use it for "how many". Examples:
{"table":"TABLE","where":[{"field":"FIELD","op":"lt","value":"VALUE"}]}
{"table":"TABLE","metrics":[{"op":"sum","field":"FIELD"}]}"#;

pub fn register(server: &mut Server) {
    server
        .tool("describe_data", DESCRIBE, |data, args| {
            data.for_client().describe(args.text("table").ok().filter(|name| !name.is_empty()))
        })
        .arg(Arg::text("table", "").optional())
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
