//! Finds the tables in a file.
//!
//! - A `document` is one parsed file, and `discover` searches it for tables.
//! - A `table` is the records at one place in the file. Its `layout` says how they are written.
//! - A `source` is what a name such as `db.posts` stands for: a whole file, or one table.

pub mod discover;
pub mod document;
pub mod layout;
pub mod source;
pub mod table;
