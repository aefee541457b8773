//! Tools that MCP allows, but that a host or its model's API refuses. One such tool often makes the
//! host refuse the whole conversation. `--verify` and the library's own warnings both use these rules.

use crate::text::encoding::one_or_many;
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use serde_json::Value;

/// This is OpenAI's limit for a tool's name, and Claude's for an argument's.
const MAX_NAME_CHARS: usize = 64;
const MAX_TOOL_NAME_CHARS_FOR_CLAUDE: usize = 128;
const JSON_TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

pub struct HostRefusal {
    pub host: &'static str,
    pub why: Words,
}

pub fn refusals(name: &str, input_schema: &Value) -> Vec<HostRefusal> {
    let mut found = Vec::new();
    let mut add = |host, why| found.push(HostRefusal { host, why });
    if !is_name(name, "_-", MAX_TOOL_NAME_CHARS_FOR_CLAUDE) {
        add(
            "Claude",
            words!(
                "Claude and OpenAI refuse this name. Use 1 to 64 of A-Z, a-z, 0-9, _ and -.",
                "Claude y OpenAI rechazan este nombre. Usa entre 1 y 64 caracteres de A-Z, a-z, 0-9, _ y -."
            ),
        );
    } else if name.len() > MAX_NAME_CHARS {
        add(
            "OpenAI",
            words!(
                "OpenAI refuses a name of more than 64 characters. Shorten it.",
                "OpenAI rechaza un nombre de más de 64 caracteres. Acórtalo."
            ),
        );
    }
    for key in input_schema["properties"].as_object().into_iter().flat_map(|all| all.keys()) {
        if !is_name(key, "_-.", MAX_NAME_CHARS) {
            let key = quote(key);
            add(
                "Claude",
                words!(
                    "Claude refuses the argument {key}. Name it with 1 to 64 of A-Z, a-z, 0-9, _, - and points, so with no accent, ñ or space.",
                    "Claude rechaza el argumento {key}. Nómbralo con entre 1 y 64 caracteres de A-Z, a-z, 0-9, _, - y puntos, es decir, sin tildes, ñ ni espacios."
                ),
            );
        }
    }
    let has = |keyword: &&str| input_schema.get(keyword).is_some();
    if let Some(keyword) = ["anyOf", "oneOf", "allOf", "not", "enum", "const"].into_iter().find(has)
    {
        add(
            "OpenAI",
            words!(
                "OpenAI refuses {keyword} at the top of an inputSchema. Remove it, and check that rule in the tool.",
                "OpenAI rechaza {keyword} en la raíz de un inputSchema. Quítalo y comprueba esa regla en la herramienta."
            ),
        );
    }
    if let Some(keyword) = ["anyOf", "oneOf", "allOf"].into_iter().find(has) {
        add(
            "Claude",
            words!(
                "Claude refuses {keyword} at the top of an inputSchema. List every argument in properties, and check the combination in the tool.",
                "Claude rechaza {keyword} en la raíz de un inputSchema. Pon todos los argumentos en properties y comprueba la combinación en la herramienta."
            ),
        );
    } else if !has(&"properties") && !has(&"$ref") {
        let mut members = input_schema.as_object().into_iter().flatten();
        let misplaced =
            members.find(|(_, member)| JSON_TYPES.iter().any(|kind| member["type"] == *kind));
        add(
            "OpenAI",
            match misplaced.map(|(key, _)| quote(key)) {
                Some(key) => words!(
                    r#"OpenAI refuses an inputSchema with no properties, and no model sees {key}. Move it inside "properties"."#,
                    r#"OpenAI rechaza un inputSchema sin properties, y ningún modelo ve {key}. Muévelo dentro de "properties"."#
                ),
                None => words!(
                    r#"OpenAI refuses an inputSchema with no properties. Add "properties":{{}}."#,
                    r#"OpenAI rechaza un inputSchema sin properties. Añade "properties":{{}}."#
                ),
            },
        );
    }
    for (path, schema) in schemas_in(input_schema, "inputSchema") {
        let types = one_or_many(&schema["type"]);
        if types.contains(&"array".into()) && schema.get("items").is_none() {
            add(
                "VS Code",
                words!(
                    r#"VS Code refuses {path}, which is an array with no "items". Say what its items are."#,
                    r#"VS Code rechaza {path}, que es un array sin "items". Di qué son sus elementos."#
                ),
            );
        }
        if schema.get("enum").is_some() && schema.get("type").is_none() {
            add(
                "Gemini",
                words!(
                    r#"Gemini refuses {path}, which has an "enum" and no "type". Add "type":"string"."#,
                    r#"Gemini rechaza {path}, que tiene "enum" pero no "type". Añade "type":"string"."#
                ),
            );
        }
    }
    found
}

/// Lists a schema and every schema inside it, each with its path, such as `inputSchema.properties.id`.
pub fn schemas_in<'a>(schema: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    let mut found = vec![(path.to_owned(), schema)];
    for (keyword, rule) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), rule) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
                Value::Object(inner),
            ) => {
                for (key, each) in inner {
                    found.extend(schemas_in(each, &format!("{path}.{keyword}.{key}")));
                }
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(inner)) => {
                for (index, each) in inner.iter().enumerate() {
                    found.extend(schemas_in(each, &format!("{path}.{keyword}[{index}]")));
                }
            }
            (
                "items"
                | "additionalProperties"
                | "propertyNames"
                | "contains"
                | "not"
                | "if"
                | "then"
                | "else",
                _,
            ) => {
                found.extend(schemas_in(rule, &format!("{path}.{keyword}")));
            }
            _ => {}
        }
    }
    found
}

fn is_name(name: &str, signs: &str, max_chars: usize) -> bool {
    (1..=max_chars).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}
