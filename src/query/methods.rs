//! The queries as methods of [`Data`], for the built-in tools and for anyone's.

use super::arguments;
use super::describe::describe;
use super::page::QueryResult;
use super::refusals;
use super::run::Query;
use crate::Result;
use crate::api::{Arg, Args, Content};
use crate::data::Data;
use serde_json::Value;

impl Data {
    /// Gives the same result as `describe_data`: every table in outline, or one with its values.
    pub fn describe(&self, table: Option<&str>) -> Result<Content> {
        let description = self.query_redacting_errors(|| describe(self, table))?;
        Ok(Content::json(&description)?.with_notes(description.explanations))
    }

    /// Gives the same result as `query_records` for these arguments. Return it, or
    /// [`parse`](Content::parse) it.
    ///
    /// ```
    /// # use mcp_aula::json;
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server.tool("cheapest", "The three cheapest products", |data, _| {
    ///     data.query(&json!({ "table": "products", "sort": "price", "limit": 3 }))
    /// });
    /// ```
    pub fn query(&self, arguments: &Value) -> Result<Content> {
        let query = parse_query(&Arg::for_query(), arguments)?;
        as_content(self.query_redacting_errors(|| query.records(self))?)
    }

    /// Runs a query for the tables of our web page. Unlike `query`, its search also looks in numbers.
    pub(crate) fn browse(&self, arguments: &Value) -> Result<Content> {
        let mut query = parse_query(&Arg::for_query(), arguments)?;
        query.is_for_explorer = true;
        as_content(query.records(self)?)
    }

    /// Gives the same result as `aggregate_records` for these arguments.
    pub fn aggregate(&self, arguments: &Value) -> Result<Content> {
        let query = parse_query(&Arg::for_aggregate(), arguments)?;
        as_content(self.query_redacting_errors(|| query.groups(self))?)
    }
}

impl Arg {
    /// The arguments of [`Data::query`], for a tool that passes them all on.
    pub fn for_query() -> Vec<Self> {
        arguments::for_records()
    }

    /// The arguments of [`Data::aggregate`], for a tool that passes them all on.
    pub fn for_aggregate() -> Vec<Self> {
        arguments::for_groups()
    }
}

fn parse_query(declared: &[Arg], arguments: &Value) -> Result<Query> {
    refusals::if_flattened(arguments)?;
    Args::check(declared, arguments)?.parse()
}

fn as_content(answer: QueryResult) -> Result<Content> {
    Ok(Content::json(&answer)?.with_notes(answer.notes))
}
