//! Compares a value with its shape, and says what to change at the first difference.

use super::json_schema::is_date_time;
use super::report::{Finding, Verdict};
use super::shapes::{self, BLOCKS, Shape};
use crate::data::{JsonKind, JsonSlice};
use crate::mcp::revision::STATELESS;
use crate::text::quoting::clip;
use crate::text::words::words;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// Checks the whole `result` of a method, as this revision of MCP defines it.
pub fn check_result(method: &str, result: JsonSlice, revision: &str) -> Verdict {
    let is_stateless = revision >= STATELESS.0;
    if is_stateless && text_of(result, "resultType") == "input_required" {
        return check(result, "result", &shapes::INPUT_REQUIRED, revision);
    }
    for shape in shapes::of_result(method, is_stateless) {
        check(result, "result", shape, revision)?;
    }
    if method != "server/discover" {
        return Ok(());
    }
    let versions = result.member("supportedVersions").unwrap_or(JsonSlice::NULL);
    if versions.items().all(|version| version.plain() != revision) {
        let found = shown(versions);
        return Err(Finding::Failure(words!(
            "result.supportedVersions must include {revision:?}, but it is {found}.",
            "result.supportedVersions debe incluir {revision:?}, pero es {found}."
        )));
    }
    Ok(())
}

/// `path` leads to the value, as in `result.contents[0]`.
pub fn check(value: JsonSlice, path: &str, shape: &Shape, revision: &str) -> Verdict {
    match (shape, value.kind()) {
        (Shape::All(shapes), _) => {
            for shape in *shapes {
                check(value, path, shape, revision)?;
            }
        }
        (Shape::List(shape), JsonKind::List) => {
            for (index, item) in value.items().enumerate() {
                check(item, &format!("{path}[{index}]"), shape, revision)?;
            }
        }
        (Shape::Object(members), JsonKind::Object) => {
            for (key, shape) in *members {
                check_member(value, path, key, shape, revision)?;
            }
        }
        (Shape::Map(shape), JsonKind::Object) => {
            for (key, member) in value.members() {
                check(member, &format!("{path}.{}", clip(&key, 60)), shape, revision)?;
            }
        }
        (Shape::Contents, JsonKind::Object) => {
            let lacks = |key| value.member(key).is_none_or(JsonSlice::is_null);
            let is_blob = lacks("text") && !lacks("blob");
            let shape = if is_blob { &shapes::BLOB_CONTENTS } else { &shapes::TEXT_CONTENTS };
            check(value, path, shape, revision)?;
        }
        (Shape::Block, JsonKind::Object) => check_block(value, path, revision)?,
        (Shape::Schema, JsonKind::Object) => check_schema(value, path, revision)?,
        _ if fits(value, shape) => {}
        _ => return Err(mismatch(value, path, shape)),
    }
    Ok(())
}

/// Shortens a value so that it can be quoted in a finding.
pub fn shown(value: JsonSlice) -> String {
    clip(&JsonSlice(&clip(value.0, 2000)).compact(), 60)
}

/// Gives an object's member as plain text, which is empty if there is no such member.
pub fn text_of<'a>(object: JsonSlice<'a>, key: &str) -> Cow<'a, str> {
    object.member(key).map(JsonSlice::plain).unwrap_or_default()
}

/// Finds a key that differs from the `wanted` one only in letter case or underscores.
pub fn misspelling_of(object: JsonSlice, wanted: &str) -> Option<String> {
    let mut keys = object.members().map(|(key, _)| key.into_owned());
    keys.find(|key| key != wanted && key.replace('_', "").eq_ignore_ascii_case(wanted))
}

fn fits(value: JsonSlice, shape: &Shape) -> bool {
    let number = || value.0.parse::<f64>().unwrap_or_default();
    match (shape, value.kind()) {
        (Shape::Text, JsonKind::Text) | (Shape::Boolean | Shape::Schema, JsonKind::Boolean) => true,
        (Shape::Base64, JsonKind::Text) => is_base64(&value.plain()),
        (Shape::Time, JsonKind::Text) => is_date_time(&value.plain()),
        (Shape::Number, JsonKind::Number) => true,
        (Shape::Positive, JsonKind::Number) => number() > 0.0,
        (Shape::Integer, JsonKind::Number) => number().fract() == 0.0,
        (Shape::Count, JsonKind::Number) => number().fract() == 0.0 && number() >= 0.0,
        (Shape::Fraction, JsonKind::Number) => (0.0..=1.0).contains(&number()),
        (Shape::OneOf(choices), JsonKind::Text) => choices.contains(&&*value.plain()),
        (Shape::Empty, JsonKind::Object) => value.members().all(|(key, _)| key == "_meta"),
        _ => false,
    }
}

fn mismatch(value: JsonSlice, path: &str, shape: &Shape) -> Finding {
    let wanted = match shape {
        Shape::Text => words!("a string", "una cadena"),
        Shape::Base64 => {
            words!("bytes in base64, with no data: prefix", "bytes en base64, sin el prefijo data:")
        }
        Shape::Time => {
            words!("a time such as 2025-03-01T10:30:00Z", "una fecha como 2025-03-01T10:30:00Z")
        }
        Shape::Number => words!("a number", "un número"),
        Shape::Positive => words!("a number above 0", "un número mayor que 0"),
        Shape::Schema => words!(
            r#"a schema, which is an object such as {{"type":"string"}}"#,
            r#"un esquema, es decir, un objeto como {{"type":"string"}}"#
        ),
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
    let english = wanted.0;
    let spanish = wanted.1;
    let found = shown(value);
    let fix = match (shape, value.kind()) {
        (Shape::Text, JsonKind::List | JsonKind::Object) => {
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

fn check_member(
    object: JsonSlice,
    path: &str,
    key: &str,
    shape: &Shape,
    revision: &str,
) -> Verdict {
    let is_optional = key.ends_with('?');
    let key = key.trim_end_matches('?');
    Err(Finding::Failure(match object.member(key) {
        Some(value) if value.is_null() && is_optional => words!(
            "{path}.{key} is null. Leave it out when it has no value: official clients refuse null.",
            "{path}.{key} es null. Omítelo cuando no tenga valor: los clientes oficiales rechazan null."
        )
        .and(words!(
            r#"In Rust, use #[serde(skip_serializing_if = "Option::is_none")]. In C#, set DefaultIgnoreCondition to WhenWritingNull."#,
            r#"En Rust, usa #[serde(skip_serializing_if = "Option::is_none")]. En C#, pon DefaultIgnoreCondition a WhenWritingNull."#
        )),
        Some(value) => return check(value, &format!("{path}.{key}"), shape, revision),
        None if is_optional => return Ok(()),
        None => match misspelling_of(object, key) {
            Some(other) => words!(
                "In {path}, spell {other} as {key}. MCP writes its keys in camelCase.",
                "En {path}, escribe {key} en lugar de {other}. MCP escribe sus claves en camelCase."
            ),
            None => words!(
                "Add {path}.{key}. It is missing, and {revision} requires it.",
                "Añade {path}.{key}. Falta, y {revision} lo exige."
            ),
        },
    }))
}

fn check_block(block: JsonSlice, path: &str, revision: &str) -> Verdict {
    let types = Shape::OneOf(&["text", "image", "audio", "resource", "resource_link"]);
    check_member(block, path, "type", &types, revision)?;
    let kind = text_of(block, "type");
    let (name, since, shape) =
        BLOCKS.iter().find(|(name, ..)| kind == *name).expect("it was checked");
    if revision < *since {
        return Err(Finding::Failure(words!(
            "{path}.type is {name:?}, which {revision} does not have. Agree on {since} or later in initialize.",
            "{path}.type es {name:?}, que no existe en {revision}. Acuerda {since} o posterior en initialize."
        )));
    }
    check(block, path, shape, revision)
}

fn check_schema(schema: JsonSlice, path: &str, revision: &str) -> Verdict {
    const TYPE: Shape =
        Shape::OneOf(&["string", "integer", "number", "boolean", "array", "object", "null"]);
    if let Some(types) = schema.member("type") {
        let shape = if types.kind() == JsonKind::List { &Shape::List(&TYPE) } else { &TYPE };
        check(types, &format!("{path}.type"), shape, revision)?;
    }
    if let Some(items) = schema.member("items") {
        // Draft 7 writes a tuple as a list of schemas.
        let is_tuple = items.kind() == JsonKind::List;
        let shape = if is_tuple { &Shape::List(&Shape::Schema) } else { &Shape::Schema };
        check(items, &format!("{path}.items"), shape, revision)?;
    }
    check(schema, path, &shapes::SCHEMA_KEYWORDS, revision)?;
    for (key, list) in schema.members().filter(|(_, member)| member.kind() == JsonKind::List) {
        let needs_an_item = ["type", "anyOf", "oneOf", "allOf", "prefixItems"].contains(&&*key);
        if needs_an_item && list.items().next().is_none() {
            return Err(Finding::Failure(words!(
                "{path}.{key} is an empty list. Add an item, or leave it out.",
                "{path}.{key} es una lista vacía. Añade algún elemento o quítala."
            )));
        }
        let mut seen = BTreeSet::new();
        if (key == "type" || key == "required")
            && let Some(repeated) = list.items().find(|item| !seen.insert(item.plain())).map(shown)
        {
            return Err(Finding::Failure(words!(
                "{path}.{key} has {repeated} twice. Remove one.",
                "{path}.{key} tiene {repeated} dos veces. Quita uno."
            )));
        }
    }
    Ok(())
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
