//! Reads JSON without copying it. A value is a slice of its file's text, so its digits and the order
//! of its keys stay as they were written.
//!
//! - `syntax` checks a file once, when it is loaded. `json_lines` does that for one value a line.
//! - `problem` describes what is wrong with a file, and where.
//! - `file_text` holds the text, a `slice` is one value in it, and `split` finds where each value ends.
//! - `amount` splits a number from its `unit`. `decimal` compares numbers exactly.
//! - `into_struct` reads a record into a handler's struct, with the help of `map_key`.

pub mod amount;
pub mod decimal;
pub mod file_text;
pub mod into_struct;
pub mod json_lines;
pub mod map_key;
pub mod problem;
pub mod slice;
pub mod split;
pub mod syntax;
pub mod unit;
