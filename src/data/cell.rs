//! One value in a table: a slice of the file's own text, read only as far as a query needs.

use super::Decimal;
use crate::json::Json;
use crate::timestamp::Timestamp;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

const CHECKED: &str = "the text was checked when its file was loaded";

/// Valid JSON, with no space around it.
#[derive(Clone, Copy)]
pub struct Cell<'a>(pub &'a str);

/// JSON's own types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Null,
    Boolean,
    Number,
    Text,
    List,
    Object,
}

/// The finer types that a catalog declares and `describe_data` reports.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Integer,
    Number,
    Datetime,
    String,
    Boolean,
    Array,
    Object,
}

impl<'a> Cell<'a> {
    /// Also stands for a key that a record lacks.
    pub const NULL: Self = Cell("null");

    pub fn kind(self) -> Kind {
        match self.0.as_bytes()[0] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Boolean,
            b'"' => Kind::Text,
            b'[' => Kind::List,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    /// The narrowest type that fits. Null has none.
    pub fn data_type(self) -> Option<Type> {
        Some(match self.kind() {
            Kind::Null => return None,
            Kind::Boolean => Type::Boolean,
            Kind::Number if self.number().is_some_and(Decimal::is_integer) => Type::Integer,
            Kind::Number => Type::Number,
            Kind::Text if Timestamp::parse(&self.text()?).is_some() => Type::Datetime,
            Kind::Text => Type::String,
            Kind::List => Type::Array,
            Kind::Object => Type::Object,
        })
    }

    pub fn number(self) -> Option<Decimal<'a>> {
        Decimal::parse(self.0)
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let between_quotes = self.0.strip_prefix('"')?.strip_suffix('"')?;
        Some(match between_quotes.contains('\\') {
            true => Cow::Owned(serde_json::from_str(self.0).expect(CHECKED)),
            false => Cow::Borrowed(between_quotes),
        })
    }

    /// The value as a person would type it in a filter: text loses its quotes.
    pub fn plain(self) -> Cow<'a, str> {
        self.text().unwrap_or(Cow::Borrowed(self.0))
    }

    /// A list's items. Other values have none.
    pub fn items(self) -> Vec<Self> {
        let items: Vec<&RawValue> = match self.kind() {
            Kind::List => serde_json::from_str(self.0).expect(CHECKED),
            _ => Vec::new(),
        };
        items.into_iter().map(|item| Cell(item.get())).collect()
    }

    /// An object's keys and values, in the file's order. Other values have none.
    pub fn members(self) -> Vec<(Cow<'a, str>, Self)> {
        let mut parser = serde_json::Deserializer::from_str(self.0);
        match self.kind() {
            Kind::Object => parser.deserialize_map(Members).expect(CHECKED),
            _ => Vec::new(),
        }
    }

    /// The same JSON without its indentation.
    pub fn compact(self) -> String {
        let (mut in_string, mut escaped) = (false, false);
        let keep = |&character: &char| {
            in_string ^= character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            in_string || !character.is_ascii_whitespace()
        };
        self.0.chars().filter(keep).collect()
    }
}

impl From<Cell<'_>> for Json {
    fn from(cell: Cell) -> Self {
        Self::verbatim(&cell.compact())
    }
}

impl Type {
    /// Every integer is a number, and every datetime is a string.
    pub fn includes(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Number, Self::Integer) | (Self::String, Self::Datetime)
            )
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(Cow<'a, str>, Cell<'a>)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push((Cell(key.get()).plain(), Cell(value.get())));
        }
        Ok(members)
    }
}
