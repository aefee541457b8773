//! Says which values are the same. Conditions, groups and joins all use it, and so they agree.

use crate::data::{Amount, Decimal, FieldKind, JsonKind, JsonSlice, Reading};
use crate::text::fold_accents::{without_case, without_case_or_accents};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(PartialEq, Eq, Hash)]
pub enum Key<'a> {
    /// A number, with its unit if its field has several.
    Number(Decimal<'a>, Cow<'a, str>),
    /// A moment, and whether it was written with a time of day.
    Time((i64, u32), bool),
    Text(Cow<'a, str>),
    List(Vec<Key<'a>>),
    Object(BTreeMap<Cow<'a, str>, Key<'a>>),
    /// `null`, `true` or `false`.
    Word(&'a str),
}

impl<'a> Key<'a> {
    /// Keeps every spelling of a text apart. Only JSON's own numbers are compared by value.
    pub fn exact(cell: JsonSlice<'a>) -> Self {
        match cell.kind() {
            JsonKind::Text => Self::Text(cell.plain()),
            JsonKind::List => Self::List(cell.items().map(Self::exact).collect()),
            JsonKind::Object => {
                Self::Object(cell.members().map(|(k, v)| (k, Self::exact(v))).collect())
            }
            _ => cell.number().map_or(Self::Word(cell.0), Self::plain_number),
        }
    }

    /// Ignores letter case, outer spaces, quotes, and the way in which a number or a date is written.
    pub fn of(cell: JsonSlice<'a>, reading: &Reading) -> Self {
        let mut items = cell.items();
        match (items.next(), items.next()) {
            _ if reading.is_exact() || cell.is_null() => Self::exact(cell),
            (Some(only), None) => Self::of(only, reading),
            _ if cell.is_list_or_object() => Self::exact(cell),
            _ => Self::of_figure(cell, reading)
                .unwrap_or_else(|| Self::Text(without_case(trimmed(cell)))),
        }
    }

    /// Makes a key like [`of`](Self::of), but also ignores accents, as a condition does.
    pub fn for_condition(cell: JsonSlice<'a>, reading: &Reading) -> Self {
        match Self::of(cell, reading) {
            Self::Word(word) if !cell.is_null() => Self::Text(word.into()),
            Self::Text(text) if !reading.is_exact() => Self::Text(without_case_or_accents(text)),
            other => other,
        }
    }

    pub fn plain_number(number: Decimal<'a>) -> Self {
        Self::Number(number, "".into())
    }

    fn of_figure(cell: JsonSlice<'a>, reading: &Reading) -> Option<Self> {
        match reading.kind {
            _ if reading.is_chosen_as_text() => None,
            _ if cell.kind() == JsonKind::Number => cell.number().map(Self::plain_number),
            FieldKind::Numbers(_) if is_code(&cell.plain()) && !reading.skips_invalid() => None,
            FieldKind::Numbers(mark) if !reading.is_ambiguous => {
                let amount = Amount::of(cell)?;
                let number = amount.number(mark)?;
                Some(Self::Number(
                    number,
                    if reading.has_several_units { amount.unit } else { "".into() },
                ))
            }
            kind => {
                let is_time = kind != FieldKind::Text && !reading.is_ambiguous;
                if is_time && let Some(time) = reading.time_in(&cell.text()?) {
                    return Some(Self::Time(time.instant(), time.has_time()));
                }
                // Here "7" is the number 7, but "007" and "7.0" stay texts.
                let text = cell.0.trim_matches(['"', ' ']);
                let is_usual = text.parse::<f64>().is_ok_and(|number| number.to_string() == text);
                if is_usual { Decimal::parse(text).map(Self::plain_number) } else { None }
            }
        }
    }
}

/// Says whether a text is a code with a leading zero. The code `007` is not the number `7`.
pub fn is_code(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn trimmed(cell: JsonSlice<'_>) -> Cow<'_, str> {
    match cell.plain() {
        Cow::Borrowed(text) => text.trim().into(),
        Cow::Owned(text) => text.trim().to_owned().into(),
    }
}
