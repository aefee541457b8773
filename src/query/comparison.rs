//! Tests whether one value matches one condition.

use crate::data::{Cell, Decimal, JsonKind, Meaning, Reading};
use crate::text::fold_accents::without_case_or_accents;
use crate::text::timestamp::Timestamp;
use serde::Deserialize;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;

pub const OPERATORS: [&str; 10] =
    ["eq", "ne", "lt", "lte", "gt", "gte", "contains", "in", "missing", "present"];

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    #[default]
    Eq,
    Ne,
    Lt,
    Lte,
    Gt,
    Gte,
    Contains,
    In,
    Missing,
    Present,
}

/// A condition's values, parsed once as every type that they may be compared with.
pub struct Comparison<'a> {
    op: Op,
    reading: Reading,
    texts: HashSet<Cow<'a, str>>,
    pub numbers: Vec<Decimal<'a>>,
    pub times: Vec<Timestamp>,
    pub booleans: Vec<bool>,
    /// The values read as the field's quoted numbers are, such as `9,5`. Only `lt`, `lte`, `gt` and
    /// `gte` use these.
    written_numbers: Vec<Decimal<'a>>,
}

impl Op {
    pub fn is_about_order(self) -> bool {
        matches!(self, Self::Lt | Self::Lte | Self::Gt | Self::Gte)
    }

    #[inline]
    pub fn accepts(self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Less => matches!(self, Self::Lt | Self::Lte | Self::Ne),
            Ordering::Equal => matches!(self, Self::Lte | Self::Gte | Self::Eq | Self::In),
            Ordering::Greater => matches!(self, Self::Gt | Self::Gte | Self::Ne),
        }
    }
}

impl<'a> Comparison<'a> {
    /// `has_quoted_numbers` lets a value be written as the field's own are: `9,5`.
    pub fn new(op: Op, values: &'a [String], reading: Reading, has_quoted_numbers: bool) -> Self {
        let words = || values.iter().map(|value| value.trim());
        let mark = match reading {
            Reading::Numbers(mark) if has_quoted_numbers => Some(mark),
            _ => None,
        };
        let written = |word| Decimal::parse(word).or_else(|| Decimal::parse_written(word, mark?));
        let mut numbers: Vec<_> = words().filter_map(Decimal::parse).collect();
        let mut written_numbers: Vec<_> = words().filter_map(written).collect();
        numbers.sort();
        written_numbers.sort();
        Self {
            op,
            reading,
            texts: values.iter().map(without_case_or_accents).collect(),
            numbers: if op.is_about_order() { written_numbers.clone() } else { numbers },
            times: words()
                .filter_map(|word| Timestamp::parse_with(word, reading.first_in_date()))
                .collect(),
            booleans: words().filter_map(|word| word.to_lowercase().parse().ok()).collect(),
            written_numbers,
        }
    }

    pub fn holds(&self, cell: Cell) -> bool {
        match self.op {
            Op::Missing => self.reading.is_missing(cell),
            Op::Present => !self.reading.is_missing(cell),
            Op::Eq | Op::In => self.equals(cell),
            Op::Ne => {
                !self.reading.is_missing(cell) && !cell.is_list_or_object() && !self.equals(cell)
            }
            Op::Contains if cell.kind() == JsonKind::List => {
                cell.items().any(|item| self.equals(item))
            }
            Op::Contains => cell
                .text()
                .map(without_case_or_accents)
                .is_some_and(|text| self.texts.iter().any(|part| text.contains(&**part))),
            Op::Lt | Op::Lte | Op::Gt | Op::Gte => {
                self.order_of(cell).is_some_and(|ordering| self.op.accepts(ordering))
            }
        }
    }

    /// Says whether a text fails to match only because of spaces around it, or because it spells a
    /// number differently.
    pub fn is_near_miss(&self, cell: Cell) -> bool {
        let Some(text) = cell.text().filter(|_| matches!(self.op, Op::Eq | Op::In | Op::Ne)) else {
            return false;
        };
        let is_same_number = match self.reading.meaning(cell) {
            Meaning::Number(number) => self.written_numbers.binary_search(&number).is_ok(),
            _ => false,
        };
        let is_padded = text.trim().len() < text.len();
        (is_same_number || is_padded && self.texts.contains(&without_case_or_accents(text.trim())))
            && !self.equals(cell)
    }

    /// Text equals text, even when it is a number in quotes: `"007"` is not `"7"`.
    fn equals(&self, cell: Cell) -> bool {
        let meaning = match self.reading.is_times().then(|| self.reading.meaning(cell)) {
            Some(time @ Meaning::Time(_)) => time,
            _ => Reading::AsWritten.meaning(cell),
        };
        match meaning {
            Meaning::Number(number) => self.numbers.binary_search(&number).is_ok(),
            Meaning::Time(time) => self.times.iter().any(|other| time.compare(*other).is_eq()),
            Meaning::Text(text) => self.texts.contains(&without_case_or_accents(text)),
            Meaning::Boolean(boolean) => self.booleans.contains(&boolean),
            _ => false,
        }
    }

    /// Compares the cell with the condition's value. It gives `None` if that value cannot be read
    /// as the cell's type.
    fn order_of(&self, cell: Cell) -> Option<Ordering> {
        Some(match self.reading.meaning(cell) {
            Meaning::Number(number) => number.cmp(self.numbers.first()?),
            Meaning::Time(time) => time.compare(*self.times.first()?),
            Meaning::Text(text) => without_case_or_accents(text).cmp(self.texts.iter().next()?),
            Meaning::Boolean(boolean) => boolean.cmp(self.booleans.first()?),
            _ => return None,
        })
    }
}
