//! Reads a record into a student's struct: `inStock`, `InStock` and `in_stock` are one key.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Map, Value};

/// Up to here, a double holds every whole number exactly.
const MAX_EXACT_DOUBLE: f64 = (1_u64 << 53) as f64;

pub fn read_in_any_case<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    T::deserialize(AnyCase { key: None, value })
}

/// Acts as the value does, but offers each key in the spelling that the struct asks for.
#[derive(Clone, Copy)]
struct AnyCase<'a> {
    key: Option<&'a str>,
    value: &'a Value,
}

impl<'a> AnyCase<'a> {
    fn visit<V: Visitor<'a>>(self, fields: &[&'static str], visitor: V) -> Result<V::Value, Error> {
        let result = match self.value {
            Value::Object(object) => MapDeserializer::new(object.iter().map(|(key, value)| {
                (field_for(key, object, fields), AnyCase { key: Some(key), value })
            }))
            .deserialize_any(visitor),
            Value::Array(items) => {
                SeqDeserializer::new(items.iter().map(|value| AnyCase { key: None, value }))
                    .deserialize_any(visitor)
            }
            other => other.deserialize_any(visitor),
        };
        result.map_err(|error| self.name_the_key(error))
    }

    /// `3.0` and `3e0` fit an integer field, as they fit an `integer` in the catalog.
    fn visit_integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.as_f64() {
            Some(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT_DOUBLE => {
                visitor.visit_i64(number as i64).map_err(|error| self.name_the_key(error))
            }
            _ => self.visit(&[], visitor),
        }
    }

    fn name_the_key(self, error: Error) -> Error {
        match self.key {
            Some(key) => Error::custom(format!("field '{key}': {error}")),
            None => error,
        }
    }
}

fn field_for<'a>(key: &'a str, object: &Map<String, Value>, fields: &[&'static str]) -> &'a str {
    if fields.contains(&key) {
        return key;
    }
    let fits = |field: &&str| is_same_name(field, key) && !object.contains_key(*field);
    fields.iter().copied().find(fits).unwrap_or(key)
}

pub fn is_same_name(first: &str, second: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase)
    }
    letters(first).eq(letters(second))
}

macro_rules! forward_to_visit_integer {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            self.visit_integer(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for AnyCase<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit(&[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.visit(fields, visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.value.deserialize_enum(name, variants, visitor).map_err(|e| self.name_the_key(e))
    }

    forward_to_visit_integer! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Error> for AnyCase<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
