//! One value in a table: a slice of the file's own text, read only as far as a query needs.

use super::decimal::Decimal;
use super::split::JsonValues;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::timestamp::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::{fmt, iter};

const CHECKED: &str = "the text was checked when its file was loaded";

/// The text of one valid JSON value, with no white space around it.
#[derive(Clone, Copy)]
pub struct JsonSlice<'a>(pub &'a str);

/// JSON's own types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum JsonKind {
    Null,
    Boolean,
    Number,
    Text,
    List,
    Object,
}

/// The finer types that a catalog declares and `describe_data` reports.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Type {
    Integer,
    Number,
    Datetime,
    String,
    Boolean,
    Array,
    Object,
    /// Numbers in quotes, such as `"1,234.5"`.
    DecimalPoint,
    /// Numbers in quotes, such as `"1.234,5"`.
    DecimalComma,
    /// Dates such as `"31/01/2025"`.
    DateDayFirst,
    /// Dates such as `"01/31/2025"`.
    DateMonthFirst,
}

impl<'a> JsonSlice<'a> {
    /// Null also stands for a key that a record does not have.
    pub const NULL: Self = JsonSlice("null");

    pub fn kind(self) -> JsonKind {
        match self.0.as_bytes()[0] {
            b'n' => JsonKind::Null,
            b't' | b'f' => JsonKind::Boolean,
            b'"' => JsonKind::Text,
            b'[' => JsonKind::List,
            b'{' => JsonKind::Object,
            _ => JsonKind::Number,
        }
    }

    pub fn is_list_or_object(self) -> bool {
        matches!(self.kind(), JsonKind::List | JsonKind::Object)
    }

    pub fn is_null(self) -> bool {
        self.kind() == JsonKind::Null
    }

    /// Gives the narrowest type that fits the value. Null has no type.
    pub fn data_type(self) -> Option<Type> {
        Some(match self.kind() {
            JsonKind::Null => return None,
            JsonKind::Boolean => Type::Boolean,
            JsonKind::Number if self.number().is_some_and(Decimal::is_integer) => Type::Integer,
            JsonKind::Number => Type::Number,
            JsonKind::Text if Timestamp::parse(&self.text()?).is_some() => Type::Datetime,
            JsonKind::Text => Type::String,
            JsonKind::List => Type::Array,
            JsonKind::Object => Type::Object,
        })
    }

    pub fn number(self) -> Option<Decimal<'a>> {
        Decimal::parse(self.0)
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let between_quotes = self.0.strip_prefix('"')?.strip_suffix('"')?;
        Some(if between_quotes.contains('\\') {
            Cow::Owned(serde_json::from_str(self.0).expect(CHECKED))
        } else {
            Cow::Borrowed(between_quotes)
        })
    }

    /// Gives the value as a person would type it in a filter, so a text loses its quotes.
    pub fn plain(self) -> Cow<'a, str> {
        self.text().unwrap_or(Cow::Borrowed(self.0))
    }

    /// Gives a list's items. Any other value has none.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        JsonValues::inside(self.0, '[').map(JsonSlice)
    }

    /// Gives an object's keys and values, in the file's order. Any other value has none.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> + Clone {
        self.quoted_members().map(|(key, value)| (key.plain(), value))
    }

    /// Gives an object's members like [`members`](Self::members), but each key keeps its quotes and
    /// escapes.
    pub fn quoted_members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut values = JsonValues::inside(self.0, '{').map(JsonSlice);
        iter::from_fn(move || Some((values.next()?, values.next()?)))
    }

    pub fn member(self, key: &str) -> Option<Self> {
        self.members().find(|(found, _)| found == key).map(|(_, value)| value)
    }

    /// Says whether the value is a text that is empty or has only spaces.
    pub fn is_blank(self) -> bool {
        self.text().is_some_and(|text| text.trim().is_empty())
    }

    /// Looks for a text, which has no capitals or accents, in every text inside this value. With
    /// `in_any_value`, it also looks in numbers, `true` and `false`.
    pub fn has_text(self, text: &str, in_any_value: bool) -> bool {
        match self.kind() {
            JsonKind::Text => without_case_or_accents(self.plain()).contains(text),
            JsonKind::List => self.items().any(|item| item.has_text(text, in_any_value)),
            JsonKind::Object => {
                self.quoted_members().any(|(_, value)| value.has_text(text, in_any_value))
            }
            _ => in_any_value && !self.is_null() && self.0.contains(text),
        }
    }

    /// Gives the same JSON without its indentation.
    pub fn compact(self) -> String {
        let mut in_string = false;
        let mut escaped = false;
        let keep = |&character: &char| {
            in_string ^= character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            in_string || !character.is_ascii_whitespace()
        };
        self.0.chars().filter(keep).collect()
    }
}

/// A slice is written with the digits and the order of keys that its file has.
impl Serialize for JsonSlice<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(self.compact()).expect(CHECKED).serialize(serializer)
    }
}

impl Type {
    /// Says whether a field of this type accepts a value of the other. For example, `number`
    /// accepts an integer.
    pub fn includes(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Number, Self::Integer)
                    | (Self::String, Self::Datetime)
                    | (Self::DateDayFirst | Self::DateMonthFirst, Self::String | Self::Datetime)
                    | (
                        Self::DecimalPoint | Self::DecimalComma,
                        Self::String | Self::Number | Self::Integer
                    )
            )
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
