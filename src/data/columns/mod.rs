//! Stores a table one field at a time, so that a query reads only the fields that it names.
//!
//! - A `column` has one field of every record. `members` splits records into columns.
//! - `dictionary` stores each different value once, and `whole_numbers` prepares numbers for sums.
//! - `field_path` follows a name such as `address.city` to its column.
//! - `statistics` counts the kinds of values, and `read_as` decides if they are numbers or dates.
//! - `placeholders` recognises texts such as `n/a`, which stand for no value.

pub mod column;
pub mod dictionary;
pub mod field_path;
pub mod members;
pub mod placeholders;
pub mod read_as;
pub mod statistics;
pub mod whole_numbers;
