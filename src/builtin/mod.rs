//! The three `tools` and two `prompts` that come with the server. They are registered through the
//! public API, just as a student's are. `chart/` is the page of `aggregate_records`.

mod chart;
mod prompts;
mod tools;

use crate::Server;

const INSTRUCTIONS: &str = "\
This server offers JSON files as tables, which these three tools read. Call describe_data first, to learn the tables \
and their fields; call it with a table to see the values that you can filter by. Then use \
query_records to find records, and aggregate_records for counts, totals, averages and rankings. \
Let the tools do the arithmetic: sums are exact and cover every record, while a page of records \
does not. A question with two readings is refused: choose one, and send what the error gives for it. When a field holds another table's id, add a join to use that table's fields. Each \
table is also a resource, mcp://<table>, but a whole table can be large.";

/// Adds the query tools, the prompts and the instructions that the `mcp-aula` command has.
///
/// ```no_run
/// let mut server = mcp_aula::Server::new("Shop");
/// mcp_aula::add_builtins(&mut server);
/// server.run();
/// ```
pub fn add_builtins(server: &mut Server) {
    server.instructions(INSTRUCTIONS);
    tools::register(server);
    prompts::register(server);
}
