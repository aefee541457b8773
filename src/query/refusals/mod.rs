//! Refuses a question that has two readings. Each error names the cause, and then gives one sentence
//! for each reading, with the arguments to send for it. A choice that leaves out some records says which.
//!
//! - `order` is about sorting, comparing and adding up a field. It uses `figures` for numbers and
//!   dates, and `text_order` for texts that look like those.
//! - `conditions` is about a condition's value, and `epoch` about a date against seconds since 1970.
//! - `values` is about lists, objects and spellings, and `tables` about a table as a whole.
//! - `totals` is about a record that adds up the others.

mod conditions;
mod epoch;
pub mod figures;
mod order;
mod tables;
mod text_order;
mod totals;
mod values;

pub use conditions::*;
pub use epoch::if_year_meets_epoch;
pub use figures::ambiguous;
pub use order::resolve_order;
pub use tables::*;
pub use totals::if_totals_are_counted;
pub use values::*;

use super::field::Field;
use crate::data::{JsonSlice, ReadAs, Reading, Type, example};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::list_with_more;
use serde_json::{Value, json};

const MAX_SHOWN_VALUES: usize = 5;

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

/// Names the values that would count as missing if the field were read as this type.
fn left_out_by(field: &Field, chosen: Type) -> Option<Explanation> {
    let reading = Reading::of(field.statistics(), None, Some(ReadAs::Type(chosen)));
    leaving_out(field, |cell| reading.is_missing(cell) && !reading.has_no_value(cell))
}

fn leaving_out(field: &Field, is_lost: impl Fn(JsonSlice) -> bool) -> Option<Explanation> {
    let lost: Vec<_> = field.column().cells.tally().filter(|(cell, _)| is_lost(*cell)).collect();
    if lost.is_empty() {
        return None;
    }
    let shown = lost.iter().take(MAX_SHOWN_VALUES).map(|(cell, _)| example(*cell));
    Some(explain!(
        "leaves-out",
        "That leaves out {count} of the table's {all} values: {values}.",
        count = lost.iter().map(|(_, count)| count).sum::<usize>(),
        all = field.statistics().present,
        values = list_with_more(shown, lost.len().saturating_sub(MAX_SHOWN_VALUES)),
    ))
}
