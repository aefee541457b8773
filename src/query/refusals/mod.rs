//! Refuses a question that has two readings. Each error names the cause, and then gives one sentence
//! for each reading, with the arguments to send for it.
//!
//! - `order` is about sorting, comparing and adding up a field. It uses `figures` for numbers and
//!   dates, and `text_order` for texts that look like those.
//! - `conditions` is about a condition's value, `values` about lists, objects and spellings, and
//!   `tables` about a table as a whole.

mod conditions;
pub mod figures;
mod order;
mod tables;
mod text_order;
mod values;

pub use conditions::*;
pub use figures::ambiguous;
pub use order::settle_order;
pub use tables::*;
pub use values::*;

use super::field::Field;
use serde_json::{Value, json};

/// What a query does with a field. `is_by_unit` means that each group has one unit.
#[derive(Clone, Copy, PartialEq)]
pub enum Use<'a> {
    Sort,
    Comparison { bound: &'a str, unit: &'a str },
    Extreme { is_by_unit: bool },
    Sum { is_by_unit: bool },
}

/// Writes one argument as it stands in a call, such as `"each":"items"`.
fn argument(name: &str, value: Value) -> String {
    format!("{}:{value}", json!(name))
}

fn read_as(field: &Field, reading: &str) -> String {
    format!(r#""readAs":[{{"field":{},"as":"{reading}"}}]"#, json!(field.name))
}
