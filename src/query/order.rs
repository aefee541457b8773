//! The one order of all values, for sorting and for `min` and `max`.

use super::fold;
use crate::data::{Cell, Decimal, Kind};
use crate::timestamp::Timestamp;
use std::borrow::Cow;

/// Values of different types sort in the order of these variants.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Ordered<'a> {
    Number(Decimal<'a>),
    Instant((i64, u32)),
    Text(Cow<'a, str>),
    Boolean(bool),
    /// Lists and objects tie, and so stay in the file's order.
    Compound,
    Null,
}

impl<'a> Ordered<'a> {
    pub fn of(cell: Cell<'a>) -> Self {
        match cell.kind() {
            Kind::Null => Self::Null,
            Kind::Boolean => Self::Boolean(cell.0 == "true"),
            Kind::Text => {
                let text = cell.plain();
                match Timestamp::parse(&text) {
                    Some(time) => Self::Instant(time.instant()),
                    None => Self::Text(fold(text)),
                }
            }
            _ => cell.number().map_or(Self::Compound, Self::Number),
        }
    }
}
