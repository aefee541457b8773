//! The methods with which a handler reads and changes records.
//!
//! - `by_id` has `get`, `insert`, `update` and `remove`. It uses `ids` and `patch`.
//! - `whole_table` has `load` and `save`. It uses `match_records` to recognise each record.
//! - `merge` writes the changed fields into a record's text, with `compare` and `spacing`.
//! - `change` has the steps that every change takes, and `draft` replaces the file.

pub mod by_id;
pub mod change;
pub mod compare;
pub mod draft;
pub mod ids;
pub mod match_records;
pub mod merge;
pub mod patch;
pub mod spacing;
pub mod whole_table;
