//! The queries behind the built-in tools. Nothing here knows about MCP.
//!
//! A question with one sensible reading is answered by it. One with two is refused, and the error
//! gives the arguments to send for each. A note only states a fact about a right answer.
//!
//! - Start at `run`, which takes a query through its steps: `join`, `search`, `filter`, `groups`,
//!   `metric`, `order` and `page`.
//! - `equality` and `comparison` test the values of a condition, as its `op` asks. `key` and `enye`
//!   say which values are the same, and `sum` adds them exactly.
//! - `view` holds the rows, and finds each `field` that the query names.
//! - `refusals/` finds the questions that have two readings, and `notes` has the facts.
//! - `describe` outlines the tables, `brief` only names them, and `deadline` stops a query that takes too long.
//! - `methods` and `arguments` offer all this to handlers.

mod arguments;
mod brief;
mod comparison;
mod deadline;
mod describe;
mod enye;
mod equality;
mod field;
mod filter;
mod groups;
mod join;
mod key;
mod methods;
mod metric;
mod notes;
mod op;
mod order;
mod page;
mod refusals;
mod run;
mod search;
mod sum;
mod view;

pub use brief::tables_in_brief;
pub use describe::notes_for_check;
pub use filter::{Condition, matching_rows};
pub use notes::Notes;
pub use view::View;

type Result<T, E = crate::text::explanation::Explanation> = std::result::Result<T, E>;
