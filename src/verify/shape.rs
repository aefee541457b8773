//! The shapes that MCP gives its results, and what to say when a value has another.

use super::report::{Finding, Verdict, words};
use serde_json::Value;

pub enum Shape {
    Text,
    Integer,
    Boolean,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A key that ends in `?` may be left out.
    Object(&'static [(&'static str, Shape)]),
    /// What a resource holds: a text or a blob.
    Contents,
    /// A part of a tool's result or of a prompt's message.
    Block,
}

use Shape::{Block, Boolean, Contents, Integer, List, Object, OneOf, Text};

const ANY_OBJECT: Shape = Object(&[]);
const CAPABILITIES: Shape = Object(&[
    ("resources?", Object(&[("subscribe?", Boolean), ("listChanged?", Boolean)])),
    ("tools?", Object(&[("listChanged?", Boolean)])),
    ("prompts?", Object(&[("listChanged?", Boolean)])),
    ("logging?", ANY_OBJECT),
    ("completions?", ANY_OBJECT),
]);
pub const ERROR: Shape = Object(&[("code", Integer), ("message", Text)]);
pub const INITIALIZE: Shape = Object(&[
    ("protocolVersion", OneOf(&["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"])),
    ("capabilities", CAPABILITIES),
    ("serverInfo", Object(&[("name", Text), ("version", Text)])),
    ("instructions?", Text),
]);
pub const DISCOVER: Shape =
    Object(&[("supportedVersions", List(&Text)), ("capabilities", CAPABILITIES)]);
pub const RESOURCE: Shape =
    Object(&[("uri", Text), ("name", Text), ("description?", Text), ("mimeType?", Text)]);
pub const TEMPLATE: Shape =
    Object(&[("uriTemplate", Text), ("name", Text), ("description?", Text), ("mimeType?", Text)]);
pub const READ: Shape = Object(&[("contents", List(&Contents))]);
pub const TOOL: Shape = Object(&[
    ("name", Text),
    ("description?", Text),
    (
        "inputSchema",
        Object(&[
            ("type", OneOf(&["object"])),
            ("properties?", ANY_OBJECT),
            ("required?", List(&Text)),
        ]),
    ),
]);
pub const CALL: Shape = Object(&[("content", List(&Block)), ("isError?", Boolean)]);
pub const PROMPT: Shape = Object(&[
    ("name", Text),
    ("description?", Text),
    ("arguments?", List(&Object(&[("name", Text), ("required?", Boolean)]))),
]);
pub const GET: Shape = Object(&[(
    "messages",
    List(&Object(&[("role", OneOf(&["user", "assistant"])), ("content", Block)])),
)]);
pub const COMPLETE: Shape = Object(&[("completion", Object(&[("values", List(&Text))]))]);
pub const PAGE: Shape = Object(&[("nextCursor?", Text)]);

/// `path` leads to the value, as in `result.contents[0]`.
pub fn check(value: &Value, path: &str, shape: &Shape) -> Verdict {
    let fix = match (shape, value) {
        (Text, Value::String(_)) | (Boolean, Value::Bool(_)) => return Ok(()),
        (Integer, _) if value.is_i64() => return Ok(()),
        (OneOf(choices), Value::String(text)) if choices.contains(&text.as_str()) => return Ok(()),
        (List(item), _) if value.is_array() => return check_items(value, path, item),
        (Object(members), Value::Object(_)) => {
            return members
                .iter()
                .try_for_each(|(key, shape)| check_member(value, path, key, shape));
        }
        (Contents, Value::Object(_)) => {
            check(value, path, &Object(&[("uri", Text), ("mimeType?", Text)]))?;
            return check_member(
                value,
                path,
                if value["blob"].is_null() { "text" } else { "blob" },
                &Text,
            );
        }
        (Block, Value::Object(_)) => {
            check_member(
                value,
                path,
                "type",
                &OneOf(&["text", "image", "audio", "resource", "resource_link"]),
            )?;
            return check(
                value,
                path,
                match value["type"].as_str() {
                    Some("text") => &Object(&[("text", Text)]),
                    Some("resource") => &Object(&[("resource", Contents)]),
                    Some("resource_link") => &RESOURCE,
                    _ => &Object(&[("data", Text), ("mimeType", Text)]),
                },
            );
        }
        (Text, Value::Array(_) | Value::Object(_)) => words!(
            "{path} must be a string. Turn the data into JSON text first.",
            "{path} debe ser una cadena. Convierte antes los datos en texto JSON."
        ),
        (Text, _) => words!("{path} must be a string.", "{path} debe ser una cadena."),
        (Integer, _) => {
            words!("{path} must be a whole number.", "{path} debe ser un número entero.")
        }
        (Boolean, _) => words!("{path} must be true or false.", "{path} debe ser true o false."),
        (OneOf(choices), _) => {
            words!("{path} must be one of {choices:?}.", "{path} debe ser uno de {choices:?}.")
        }
        (List(_), _) => return check_items(value, path, &Text),
        _ => words!(
            "{path} must be an object, even if only {{}}.",
            "{path} debe ser un objeto, aunque sea {{}}."
        ),
    };
    Err(Finding::Failure(fix))
}

pub fn check_items(list: &Value, path: &str, item: &Shape) -> Verdict {
    let items = list.as_array().ok_or_else(|| {
        Finding::Failure(words!("{path} must be a list.", "{path} debe ser una lista."))
    })?;
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, value)| check(value, &format!("{path}[{index}]"), item))
}

fn check_member(object: &Value, path: &str, key: &str, shape: &Shape) -> Verdict {
    let (key, is_optional) = (key.trim_end_matches('?'), key.ends_with('?'));
    let is_alike = |other: &&String| other.replace('_', "").eq_ignore_ascii_case(key);
    let alike = object.as_object().and_then(|members| members.keys().find(is_alike));
    Err(Finding::Failure(match (object.get(key), alike) {
        (Some(Value::Null), _) if is_optional => words!(
            "Leave {path}.{key} out when it has no value: official clients refuse null.",
            "Omite {path}.{key} cuando no tenga valor: los clientes oficiales rechazan null."
        ),
        (Some(value), _) => return check(value, &format!("{path}.{key}"), shape),
        (None, _) if is_optional => return Ok(()),
        (None, Some(other)) => words!(
            "In {path}, spell {other} as {key}.",
            "En {path}, escribe {key} en lugar de {other}."
        ),
        (None, None) => words!("Add {path}.{key}.", "Añade {path}.{key}."),
    }))
}
