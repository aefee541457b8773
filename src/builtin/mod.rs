//! The three `tools` and two `prompts` that come with the server. They are registered through the
//! public API, just as a student's are. `chart/` is the page of `aggregate_records`.

mod chart;
mod prompts;
mod tools;

use crate::Server;

const INSTRUCTIONS: &str = "\
Answer from the tools, and let them do the arithmetic. Text ignores case and accents. \
A field may be a path: OBJECT.KEY, LIST.0, DATE.year, DATE.month or JOINED_TABLE.FIELD.";

/// Adds the query tools, the prompts and the instructions that the `mcp-aula` command has.
///
/// ```no_run
/// let mut server = mcp_aula::Server::new("Shop");
/// mcp_aula::add_builtins(&mut server);
/// server.run();
/// ```
pub fn add_builtins(server: &mut Server) {
    server.instructions(INSTRUCTIONS);
    server.lists_tables_in_instructions = true;
    tools::register(server);
    prompts::register(server);
}
