//! Checks a tool's `structuredContent` against the `outputSchema` that the tool declared.
//!
//! It knows the keywords that the official SDKs write for ordinary types, and ignores all others.

use super::check_shape::shown;
use super::report::{Finding, Verdict, words};
use serde_json::Value;

/// A schema can refer to itself, so the check stops after this many steps, or at this depth.
const MAX_STEPS: usize = 1_000_000;
const MAX_DEPTH: usize = 200;

pub fn check(tool: &Value, result: &Value) -> Verdict {
    let schema = &tool["outputSchema"];
    if schema.is_null() || result["isError"] == true || result["resultType"] == "input_required" {
        return Ok(());
    }
    let Some(value) = result.get("structuredContent") else {
        return Err(Finding::Failure(words!(
            "Add result.structuredContent. It is missing, and a tool with an outputSchema must send it.",
            "Añade result.structuredContent. Falta, y una herramienta con outputSchema debe enviarlo."
        )));
    };
    Validator { root: schema, steps: 0 }.check(value, "result.structuredContent", schema, 0)
}

struct Validator<'a> {
    root: &'a Value,
    steps: usize,
}

impl Validator<'_> {
    fn check(&mut self, value: &Value, path: &str, schema: &Value, depth: usize) -> Verdict {
        self.steps += 1;
        if self.steps > MAX_STEPS || depth > MAX_DEPTH {
            return Ok(());
        }
        let reference =
            schema["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
        for other in reference.into_iter().chain(items(&schema["allOf"])) {
            self.check(value, path, other, depth + 1)?;
        }
        for (keyword, rule) in schema.as_object().into_iter().flatten() {
            let number = value.as_f64().zip(rule.as_f64());
            let holds = match keyword.as_str() {
                "type" => has_type(value, rule) || items(rule).any(|name| has_type(value, name)),
                "const" => is_equal(value, rule),
                "enum" => items(rule).any(|choice| is_equal(value, choice)),
                "minimum" => number.is_none_or(|(number, least)| number >= least),
                "maximum" => number.is_none_or(|(number, most)| number <= most),
                "required" => {
                    !value.is_object()
                        || items(rule).filter_map(Value::as_str).all(|key| value.get(key).is_some())
                }
                "anyOf" | "oneOf" => {
                    items(rule).any(|choice| self.check(value, path, choice, depth + 1).is_ok())
                }
                _ => true,
            };
            if !holds {
                return Err(misfit(value, path, keyword, rule));
            }
        }
        for (index, item) in items(value).enumerate() {
            self.check(item, &format!("{path}[{index}]"), &schema["items"], depth + 1)?;
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            let path = format!("{path}.{key}");
            let others = if schema["patternProperties"].is_null() {
                &schema["additionalProperties"]
            } else {
                &Value::Null
            };
            match schema["properties"].get(key).unwrap_or(others) {
                Value::Bool(false) => {
                    return Err(misfit(member, &path, "additionalProperties", others));
                }
                inner => self.check(member, &path, inner, depth + 1)?,
            }
        }
        Ok(())
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_equal(first: &Value, second: &Value) -> bool {
    first == second || first.is_number() && first.as_f64() == second.as_f64()
}

fn has_type(value: &Value, name: &Value) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number"
                || name == "integer" && number.as_f64().is_some_and(|n| n.fract() == 0.0)
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn misfit(value: &Value, path: &str, keyword: &str, rule: &Value) -> Finding {
    let (found, rule) = (shown(value), shown(rule));
    Finding::Failure(words!(
        r#"{path} is {found}, but the tool's outputSchema says "{keyword}":{rule}. Correct the result or the schema."#,
        r#"{path} es {found}, pero el outputSchema de la herramienta dice "{keyword}":{rule}. Corrige el resultado o el esquema."#
    ))
}
