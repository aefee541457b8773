//! The methods with which a handler reads and changes records.
//!
//! - `by_id` has `get`, `insert`, `update` and `remove`. It uses `ids` and `patch`.
//! - `whole_table` has `load` and `save`.
//! - `merge` writes what has changed into the file's own text, with `compare`, `pairs` and
//!   `spacing`.
//! - `round_trip` and `unseen` find the fields that a struct does not name, and `lists` refuses to
//!   guess their owner.
//! - `change` has the steps that every change takes on an `open_table`, in memory. `writable` checks
//!   that the file is safe to write over, and `new_table` creates a table.
//! - `transaction` writes a call's `unwritten` changes when it ends, and `reads` keeps it from
//!   undoing those of another process.

pub mod by_id;
pub mod change;
pub mod compare;
pub mod ids;
pub mod lists;
pub mod merge;
pub mod new_table;
pub mod open_table;
pub mod pairs;
pub mod patch;
pub mod reads;
pub mod round_trip;
pub mod spacing;
pub mod transaction;
pub mod unseen;
pub mod unwritten;
pub mod whole_table;
pub mod writable;
