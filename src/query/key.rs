//! What makes two cells the same for grouping and joining: text exactly, numbers by value.

use crate::data::{Cell, Decimal, JsonKind};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Number(Decimal<'a>),
    Text(Cow<'a, str>),
    List(Vec<Key<'a>>),
    Object(BTreeMap<Cow<'a, str>, Key<'a>>),
    /// `null`, `true` or `false`.
    Word(&'a str),
}

impl<'a> Key<'a> {
    pub fn of(cell: Cell<'a>) -> Self {
        match cell.kind() {
            JsonKind::Text => Self::Text(cell.plain()),
            JsonKind::List => Self::List(cell.items().map(Self::of).collect()),
            JsonKind::Object => {
                Self::Object(cell.members().map(|(k, v)| (k, Self::of(v))).collect())
            }
            _ => cell.number().map_or(Self::Word(cell.0), Self::Number),
        }
    }
}
