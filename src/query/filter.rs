//! Conditions on fields. The tools' `where`, filtered URIs and the lesson's `country` all end here.

use super::fold;
use super::view::{Field, View};
use crate::data::{Cell, Decimal, Kind};
use crate::timestamp::Timestamp;
use crate::wording::quote;
use serde::Deserialize;
use std::borrow::Cow;
use std::cmp::Ordering;

pub const MAX_CONDITIONS: usize = 20;
pub const OPERATORS: [&str; 10] =
    ["eq", "ne", "lt", "lte", "gt", "gte", "contains", "in", "missing", "present"];

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Op {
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

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    field: String,
    op: Op,
    value: Option<String>,
    values: Vec<String>,
}

pub fn rows(view: &View, conditions: &[Condition]) -> Result<Vec<usize>, String> {
    if conditions.len() > MAX_CONDITIONS {
        return Err(format!("Too many filters. Send at most {MAX_CONDITIONS}."));
    }
    let mut rows: Vec<usize> = (0..view.table.count()).collect();
    for condition in conditions {
        let (field, op) = (view.field(&condition.field)?, condition.op);
        let operands: Vec<_> =
            condition.operands()?.iter().map(|text| Operand::new(text)).collect();
        operands.iter().try_for_each(|operand| refuse_impossible(field, op, operand))?;
        let mut holds = field.judge(|cell| match op {
            Op::Missing => cell.is_null(),
            Op::Present => !cell.is_null(),
            _ => {
                let subject = Subject::new(cell, op);
                operands.iter().any(|operand| subject.meets(op, operand) == Some(true))
            }
        });
        rows.retain(|&row| holds(row));
    }
    Ok(rows)
}

impl Condition {
    pub fn equals(field: &str, value: &str) -> Self {
        Self { field: field.to_owned(), value: Some(value.to_owned()), ..Self::default() }
    }

    fn operands(&self) -> Result<&[String], String> {
        // Forms and models fill in an empty text for what they do not use.
        let has_value = self.value.as_ref().is_some_and(|value| !value.is_empty());
        let has_values = !self.values.is_empty();
        let needs = match self.op {
            Op::Missing | Op::Present if !has_value && !has_values => return Ok(&[]),
            Op::Missing | Op::Present => "no 'value' or 'values'",
            Op::In if has_values && !has_value => return Ok(&self.values),
            Op::In => "a list in 'values', and no 'value'",
            _ if self.value.is_some() && !has_values => return Ok(self.value.as_slice()),
            _ => "one 'value'. For a list of 'values' use the op 'in', and for null use 'missing'",
        };
        Err(format!("The condition on {} takes {needs}.", quote(&self.field)))
    }
}

/// A condition's value, read once as each type that it may meet.
struct Operand<'a> {
    given: &'a str,
    text: Cow<'a, str>,
    number: Option<Decimal<'a>>,
    time: Option<Timestamp>,
    boolean: Option<bool>,
}

impl<'a> Operand<'a> {
    fn new(given: &'a str) -> Self {
        let (text, word) = (fold(given), given.trim());
        let boolean = text.trim().parse().ok();
        Self { given, text, number: Decimal::parse(word), time: Timestamp::parse(word), boolean }
    }
}

/// A cell, read once for all of a condition's values.
enum Subject<'a> {
    Number(Decimal<'a>),
    Time(Timestamp),
    Text(Cow<'a, str>),
    Boolean(bool),
    Items(Vec<Subject<'a>>),
    Other,
}

impl<'a> Subject<'a> {
    fn new(cell: Cell<'a>, op: Op) -> Self {
        match cell.kind() {
            Kind::Boolean => Self::Boolean(cell.0 == "true"),
            Kind::Text => {
                let text = cell.plain();
                match Timestamp::parse(&text) {
                    Some(time) if op != Op::Contains => Self::Time(time),
                    _ => Self::Text(fold(text)),
                }
            }
            Kind::List if op == Op::Contains => {
                Self::Items(cell.items().into_iter().map(|item| Self::new(item, Op::Eq)).collect())
            }
            _ => cell.number().map_or(Self::Other, Self::Number),
        }
    }

    /// `None` if the operand cannot be read as this cell's type.
    fn meets(&self, op: Op, operand: &Operand) -> Option<bool> {
        let holds = match (op, self) {
            (Op::Contains, Self::Text(text)) => return Some(text.contains(&*operand.text)),
            (Op::Contains, Self::Items(items)) => {
                return items.iter().filter_map(|item| item.meets(Op::Eq, operand)).max();
            }
            (Op::Contains | Op::Missing | Op::Present, _) => return None,
            (Op::Eq | Op::In, _) => Ordering::is_eq,
            (Op::Ne, _) => Ordering::is_ne,
            (Op::Lt, _) => Ordering::is_lt,
            (Op::Lte, _) => Ordering::is_le,
            (Op::Gt, _) => Ordering::is_gt,
            (Op::Gte, _) => Ordering::is_ge,
        };
        Some(holds(match self {
            Self::Number(number) => number.cmp(&operand.number?),
            Self::Time(time) => time.compare(operand.time?),
            Self::Text(text) => text.cmp(&operand.text),
            Self::Boolean(boolean) => boolean.cmp(&operand.boolean?),
            Self::Items(_) | Self::Other => return None,
        }))
    }
}

/// An empty answer to `price > "cheap"` would pass for a true one.
fn refuse_impossible(field: Field, op: Op, operand: &Operand) -> Result<(), String> {
    let subjects = field.column.distinct_values().map(|cell| Subject::new(cell, op));
    let mut subjects =
        subjects.filter(|s| !matches!(s, Subject::Items(i) if i.is_empty())).peekable();
    let fix = match subjects.peek() {
        None => return Ok(()),
        Some(Subject::Items(_)) => "Give a value of the same type as the list's items",
        _ if op == Op::Contains => "The op 'contains' is for text and lists: use 'eq'",
        Some(Subject::Number(_)) => "Write a number, such as 12 or 19.90",
        Some(Subject::Time(_)) => "Write a date, such as 2025-03-01 or 2025-03-01T10:30:00Z",
        Some(Subject::Boolean(_)) => "Write true or false",
        Some(_) => "Use the op 'contains' for a list, or a dotted path into an object",
    };
    if subjects.any(|subject| subject.meets(op, operand).is_some()) {
        return Ok(());
    }
    let (name, types, value) = (quote(field.name), field.column.type_names(), quote(operand.given));
    Err(format!("Cannot compare the field {name} ({types}) with {value}. {fix}."))
}
