//! Checks a tool's `structuredContent` against the `outputSchema` that the tool declared.

use super::check_shape::shown;
use super::json_schema::{self, Doubt};
use super::report::{Finding, Verdict};
use crate::data::JsonSlice;
use crate::text::quoting::clip;
use crate::text::words::words;
use serde_json::Value;

pub fn check(tool: &Value, result: JsonSlice) -> Verdict {
    let schema = &tool["outputSchema"];
    let has = |key, json| result.member(key).is_some_and(|member| member.0 == json);
    if schema.is_null() || has("isError", "true") || has("resultType", r#""input_required""#) {
        return Ok(());
    }
    let Some(value) = result.member("structuredContent") else {
        return Err(Finding::Failure(words!(
            "Add result.structuredContent. It is missing, and a tool with an outputSchema must send it.",
            "Añade result.structuredContent. Falta, y una herramienta con outputSchema debe enviarlo."
        )));
    };
    json_schema::check(value, schema).map_err(|doubt| match doubt {
        Doubt::Unchecked(keyword) => Finding::Skipped(words!(
            r#"the result fits the rest of its outputSchema, but "{keyword}" was not checked"#,
            r#"el resultado cumple el resto de su outputSchema, pero no se ha comprobado "{keyword}""#
        )),
        Doubt::TooMuchWork => Finding::Skipped(words!(
            "comparing the result with its outputSchema takes too long. Look for a $ref that leads back to itself",
            "comparar el resultado con su outputSchema lleva demasiado tiempo. Busca un $ref que remita a sí mismo"
        )),
        Doubt::Misfit { path, value, keyword, rule } => {
            let path = clip(&path, 200);
            let found = shown(value);
            let rule = clip(&rule.to_string(), 60);
            let fault = words!(
                r#"result.structuredContent{path} is {found}, but the tool's outputSchema says "{keyword}":{rule}."#,
                r#"result.structuredContent{path} es {found}, pero el outputSchema de la herramienta dice "{keyword}":{rule}."#
            );
            Finding::Failure(fault.and(if keyword == "format" {
                words!(
                    "Such a time needs its zone, as in 2025-03-01T10:30:00Z. In Python, use datetime.now(timezone.utc).",
                    "Una fecha así necesita su zona horaria, como en 2025-03-01T10:30:00Z. En Python, usa datetime.now(timezone.utc)."
                )
            } else {
                words!("Correct the result or the schema.", "Corrige el resultado o el esquema.")
            }))
        }
    })
}
