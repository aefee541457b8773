//! Reads a record into a student's struct: `inStock`, `InStock` and `in_stock` are one key.

use super::map_key::MapKey;
use super::slice::{JsonKind, JsonSlice};
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Value};
use std::borrow::Cow;

/// An `f64` holds every whole number up to this one exactly.
const MAX_EXACT_DOUBLE: f64 = (1_u64 << 53) as f64;

pub fn read_in_any_case<T: DeserializeOwned>(json: JsonSlice) -> Result<T, Error> {
    T::deserialize(AnyCase { key: None, json })
}

pub fn read_value_in_any_case<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    read_in_any_case(JsonSlice(&value.to_string()))
}

/// Gives the names of the fields of `T`, or `None` if `T` is a map or a `Value` and takes any key.
pub fn fields_of<T: DeserializeOwned>() -> Option<&'static [&'static str]> {
    let mut fields = None;
    let _ = T::deserialize(FieldNames(&mut fields));
    fields
}

pub fn is_same_name(first: &str, second: &str) -> bool {
    if !first.is_ascii() || !second.is_ascii() {
        return plain_name(first) == plain_name(second);
    }
    // A save compares names millions of times, so the usual case makes no copy.
    let [first, second] = [first, second].map(|name| name.bytes().filter(|&byte| byte != b'_'));
    first.map(|byte| byte.to_ascii_lowercase()).eq(second.map(|byte| byte.to_ascii_lowercase()))
}

/// Gives a name in lower case and without underscores.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// Gives serde a JSON value, with each key in the spelling that the struct asks for.
#[derive(Clone, Copy)]
struct AnyCase<'a> {
    /// The key that the value stands under, for error messages.
    key: Option<JsonSlice<'a>>,
    json: JsonSlice<'a>,
}

impl<'a> AnyCase<'a> {
    fn visit<V: Visitor<'a>>(self, fields: &[&'static str], visitor: V) -> Result<V::Value, Error> {
        let json = self.json;
        let result = match json.kind() {
            JsonKind::Object => MapDeserializer::new(json.quoted_members().map(|(key, value)| {
                (field_for(key.plain(), json, fields), AnyCase { key: Some(key), json: value })
            }))
            .deserialize_any(visitor),
            JsonKind::List => {
                SeqDeserializer::new(json.items().map(|json| AnyCase { key: None, json }))
                    .deserialize_any(visitor)
            }
            _ => self.value()?.deserialize_any(visitor),
        };
        result.map_err(|error| self.name_the_key(error))
    }

    /// `3.0` and `3e0` fit an integer field, as they fit an `integer` in the catalog.
    fn visit_integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.json.0.parse::<f64>() {
            Ok(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT_DOUBLE => {
                visitor.visit_i64(number as i64).map_err(|error| self.name_the_key(error))
            }
            _ => self.visit(&[], visitor),
        }
    }

    fn value(self) -> Result<Value, Error> {
        serde_json::from_str(self.json.0)
    }

    fn name_the_key(self, error: Error) -> Error {
        match self.key {
            Some(key) => Error::custom(format!("field '{}': {error}", key.plain())),
            None => error,
        }
    }
}

fn field_for<'a>(key: Cow<'a, str>, object: JsonSlice, fields: &[&'static str]) -> Cow<'a, str> {
    if fields.contains(&&*key) {
        return key;
    }
    let fits = |field: &&str| is_same_name(field, &key) && object.member(field).is_none();
    fields.iter().copied().find(fits).map_or(key, Cow::Borrowed)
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

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.json.kind() != JsonKind::Object {
            return self.visit(&[], visitor);
        }
        let members = self.json.quoted_members();
        MapDeserializer::new(
            members.map(|(key, json)| (MapKey(key), AnyCase { key: Some(key), json })),
        )
        .deserialize_any(visitor)
        .map_err(|error| self.name_the_key(error))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.json.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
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
        self.value()?.deserialize_enum(name, variants, visitor).map_err(|e| self.name_the_key(e))
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_visit_integer! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct
        identifier
    }
}

impl<'a> IntoDeserializer<'a, Error> for AnyCase<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// This deserializer has no data. It only records which fields a struct asks for.
struct FieldNames<'a>(&'a mut Option<&'static [&'static str]>);

impl<'a> Deserializer<'a> for FieldNames<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("there is no data"))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = Some(fields);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
