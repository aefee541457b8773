//! Questions about tables: join, filter, group, sort, and cut to a page. Nothing here knows of MCP.
//!
//! Start at `question`. `view` finds the fields that it names, and `notes` writes every note.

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
mod question;
mod search;
mod sum;
mod suspicion;
mod view;

pub use describe::notes_for_check;
pub use filter::{Condition, matching_rows};
pub use notes::Notes;
pub use view::View;
