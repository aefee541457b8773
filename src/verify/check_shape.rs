//! Compares a value with its shape, and says what to change at the first difference.

use super::report::{Finding, Verdict, words};
use super::shapes::{self, BLOCKS, Shape};
use crate::mcp::revision::STATELESS;
use crate::text::quoting::clip;
use crate::text::timestamp::Timestamp;
use serde_json::Value;

pub const JSON_TYPES: [&str; 7] =
    ["string", "integer", "number", "boolean", "array", "object", "null"];

/// Checks the whole `result` of a method, as this revision of MCP defines it.
pub fn check_result(method: &str, result: &Value, revision: &str) -> Verdict {
    let is_stateless = revision >= STATELESS.0;
    if is_stateless && result["resultType"] == "input_required" {
        return check(result, "result", &shapes::INPUT_REQUIRED, revision);
    }
    for shape in shapes::of_result(method, is_stateless) {
        check(result, "result", shape, revision)?;
    }
    let versions = &result["supportedVersions"];
    if method == "server/discover"
        && !versions.as_array().is_some_and(|all| all.contains(&revision.into()))
    {
        let found = shown(versions);
        return Err(Finding::Failure(words!(
            "result.supportedVersions must include {revision:?}, but it is {found}.",
            "result.supportedVersions debe incluir {revision:?}, pero es {found}."
        )));
    }
    Ok(())
}

/// `path` leads to the value, as in `result.contents[0]`.
pub fn check(value: &Value, path: &str, shape: &Shape, revision: &str) -> Verdict {
    match (shape, value) {
        (Shape::All(shapes), _) => {
            for shape in *shapes {
                check(value, path, shape, revision)?;
            }
        }
        (Shape::List(shape), Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                check(item, &format!("{path}[{index}]"), shape, revision)?;
            }
        }
        (Shape::Object(members), Value::Object(_)) => {
            for (key, shape) in *members {
                check_member(value, path, key, shape, revision)?;
            }
        }
        (Shape::Map(shape), Value::Object(members)) => {
            for (key, member) in members {
                check(member, &format!("{path}.{}", clip(key, 60)), shape, revision)?;
            }
        }
        (Shape::Contents, Value::Object(_)) => {
            let is_blob = value["text"].is_null() && !value["blob"].is_null();
            let shape = if is_blob { &shapes::BLOB_CONTENTS } else { &shapes::TEXT_CONTENTS };
            check(value, path, shape, revision)?;
        }
        (Shape::Block, Value::Object(_)) => check_block(value, path, revision)?,
        (Shape::Schema, Value::Object(_)) => check_schema(value, path, revision)?,
        _ if fits(value, shape) => {}
        _ => return Err(mismatch(value, path, shape)),
    }
    Ok(())
}

/// Shortens a value so that it can be quoted in a finding.
pub fn shown(value: &Value) -> String {
    clip(&value.to_string(), 60)
}

/// Finds a key that differs from the `wanted` one only in letter case or underscores.
pub fn misspelling_of<'a>(object: &'a Value, wanted: &str) -> Option<&'a str> {
    let is_alike =
        |key: &&String| *key != wanted && key.replace('_', "").eq_ignore_ascii_case(wanted);
    object.as_object()?.keys().find(is_alike).map(String::as_str)
}

fn fits(value: &Value, shape: &Shape) -> bool {
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    match (shape, value) {
        (Shape::Text, Value::String(_)) | (Shape::Boolean | Shape::Schema, Value::Bool(_)) => true,
        (Shape::Base64, Value::String(text)) => is_base64(text),
        (Shape::Time, Value::String(text)) => {
            let time = text.split_once('T').map_or("", |(_, time)| time);
            Timestamp::parse(text).is_some() && time.contains(['Z', '+', '-'])
        }
        (Shape::Integer, _) => is_whole,
        (Shape::Count, _) => is_whole && value.as_f64() >= Some(0.0),
        (Shape::Fraction, _) => value.as_f64().is_some_and(|number| (0.0..=1.0).contains(&number)),
        (Shape::OneOf(choices), Value::String(text)) => choices.contains(&text.as_str()),
        (Shape::Empty, Value::Object(members)) => members.keys().all(|key| key == "_meta"),
        _ => false,
    }
}

fn mismatch(value: &Value, path: &str, shape: &Shape) -> Finding {
    let wanted = match shape {
        Shape::Text => words!("a string", "una cadena"),
        Shape::Base64 => {
            words!("bytes in base64, with no data: prefix", "bytes en base64, sin el prefijo data:")
        }
        Shape::Time => {
            words!("a time such as 2025-03-01T10:30:00Z", "una fecha como 2025-03-01T10:30:00Z")
        }
        Shape::Integer => words!("a whole number", "un número entero"),
        Shape::Count => {
            words!("a whole number that is not negative", "un número entero no negativo")
        }
        Shape::Fraction => words!("a number from 0 to 1", "un número entre 0 y 1"),
        Shape::Boolean => words!("true or false", "true o false"),
        Shape::OneOf(choices) => words!("one of {choices:?}", "uno de {choices:?}"),
        Shape::List(_) => words!("a list", "una lista"),
        Shape::Empty => words!("the empty object {{}}", "el objeto vacío {{}}"),
        _ => words!("an object, even if only {{}}", "un objeto, aunque sea {{}}"),
    };
    let (english, spanish, found) = (wanted.0, wanted.1, shown(value));
    let fix = match (shape, value) {
        (Shape::Text, Value::Array(_) | Value::Object(_)) => {
            words!(
                "Turn the data into JSON text first.",
                "Convierte antes los datos en texto JSON."
            )
        }
        _ => words!(
            "Correct it where you build the reply.",
            "Corrígelo donde construyes la respuesta."
        ),
    };
    let fault = words!(
        "{path} must be {english}, but it is {found}.",
        "{path} debe ser {spanish}, pero es {found}."
    );
    Finding::Failure(fault.and(fix))
}

fn check_member(object: &Value, path: &str, key: &str, shape: &Shape, revision: &str) -> Verdict {
    let (key, is_optional) = (key.trim_end_matches('?'), key.ends_with('?'));
    Err(Finding::Failure(match (object.get(key), misspelling_of(object, key)) {
        (Some(Value::Null), _) if is_optional => words!(
            "{path}.{key} is null. Leave it out when it has no value: official clients refuse null.",
            "{path}.{key} es null. Omítelo cuando no tenga valor: los clientes oficiales rechazan null."
        )
        .and(words!(
            r#"In Rust, use #[serde(skip_serializing_if = "Option::is_none")]. In C#, set DefaultIgnoreCondition to WhenWritingNull."#,
            r#"En Rust, usa #[serde(skip_serializing_if = "Option::is_none")]. En C#, pon DefaultIgnoreCondition a WhenWritingNull."#
        )),
        (Some(value), _) => return check(value, &format!("{path}.{key}"), shape, revision),
        (None, _) if is_optional => return Ok(()),
        (None, Some(other)) => words!(
            "In {path}, spell {other} as {key}. MCP writes its keys in camelCase.",
            "En {path}, escribe {key} en lugar de {other}. MCP escribe sus claves en camelCase."
        ),
        (None, None) => words!(
            "Add {path}.{key}. It is missing, and {revision} requires it.",
            "Añade {path}.{key}. Falta, y {revision} lo exige."
        ),
    }))
}

fn check_block(block: &Value, path: &str, revision: &str) -> Verdict {
    let types = Shape::OneOf(&["text", "image", "audio", "resource", "resource_link"]);
    check_member(block, path, "type", &types, revision)?;
    let (name, since, shape) =
        BLOCKS.iter().find(|(name, ..)| block["type"] == *name).expect("it was checked");
    if revision < *since {
        return Err(Finding::Failure(words!(
            "{path}.type is {name:?}, which {revision} does not have. Agree on {since} or later in initialize.",
            "{path}.type es {name:?}, que no existe en {revision}. Acuerda {since} o posterior en initialize."
        )));
    }
    check(block, path, shape, revision)
}

fn check_schema(schema: &Value, path: &str, revision: &str) -> Verdict {
    if let Some(types) = schema.get("type") {
        for name in types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice) {
            check(name, &format!("{path}.type"), &Shape::OneOf(&JSON_TYPES), revision)?;
        }
    }
    if schema["items"].is_object() {
        check_schema(&schema["items"], &format!("{path}.items"), revision)?;
    }
    check(schema, path, &shapes::SCHEMA_KEYWORDS, revision)
}

fn is_base64(text: &str) -> bool {
    let digits: Vec<_> = text
        .trim_end()
        .trim_end_matches('=')
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect();
    let padding = text.trim_end().len() - text.trim_end().trim_end_matches('=').len();
    let is_padded_rightly =
        padding == 0 || padding <= 2 && (digits.len() + padding).is_multiple_of(4);
    is_padded_rightly
        && digits.len() % 4 != 1
        && digits.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
}
