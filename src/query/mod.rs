//! The queries behind the built-in tools. Nothing here knows about MCP.
//!
//! - Start at `run`, which takes a query through its steps: `join`, `filter`, `search`, `groups`,
//!   `metric`, `order` and `page`. `comparison`, `key` and `sum` do the work on single values.
//! - `view` holds the rows, and finds each `field` that the query names.
//! - `notes/` warns when an answer may not be what was meant.
//! - `describe` outlines the tables, and `deadline` stops a query that takes too long.
//! - `methods` and `arguments` offer all this to handlers.

mod arguments;
mod comparison;
mod deadline;
mod describe;
mod field;
mod filter;
mod groups;
mod join;
mod key;
mod methods;
mod metric;
mod notes;
mod order;
mod page;
mod run;
mod search;
mod sum;
mod view;

pub use describe::notes_for_check;
pub use filter::{Condition, matching_rows};
pub use notes::Notes;
pub use view::View;
