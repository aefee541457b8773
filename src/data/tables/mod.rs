//! Finds the tables in a file.
//!
//! - A `document` is one parsed file, and `discover` searches it for tables.
//! - A `table` is the records at one place in the file. Its `layout` says how they are written.
//! - `declared_types` checks a table against the catalog.
//! - `id` says which member of a record is its id.
//! - `side_by_side` makes records out of a file that is written column by column.
//! - `paging` notices when a file says that its table is one page of more.
//! - A `source` is what a name such as `db.posts` stands for: a whole file, or one table.

pub mod declared_types;
pub mod discover;
pub mod document;
pub mod id;
pub mod layout;
pub mod paging;
pub mod side_by_side;
pub mod source;
pub mod table;
