//! The methods with which a handler reads and changes records.
//!
//! - `by_id` has `get`, `insert`, `update` and `remove`. It uses `ids`, `used_ids` and `patch`.
//! - `whole_table` has `load` and `save`.
//! - `merge` writes what has changed into the file's own text, with `compare`, `pairs` and
//!   `spacing`.
//! - `round_trip` and `unseen` find the fields that a struct does not name, and `lists` refuses to
//!   guess their owner.
//! - `change` has the steps that every change takes. `lock` and `reads` keep processes from
//!   undoing each other's changes, and `draft` replaces the file.

pub mod by_id;
pub mod change;
pub mod compare;
pub mod draft;
pub mod ids;
pub mod lists;
pub mod lock;
pub mod merge;
pub mod pairs;
pub mod patch;
pub mod reads;
pub mod round_trip;
pub mod spacing;
pub mod unseen;
pub mod used_ids;
pub mod whole_table;
