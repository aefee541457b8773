//! Checks how the tools are declared, which needs no request.

use super::checker::Checker;
use super::json_schema::broken_reference;
use super::lists::{ListedItem, parsed};
use super::report::Finding;
use crate::protocol::host_rules::{self, HostRefusal, schemas_in};
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use serde_json::Value;
use std::collections::BTreeSet;

const MAX_FINDINGS: usize = 20;

pub fn check(checker: &mut Checker, tools: &[ListedItem]) {
    let mut names = BTreeSet::new();
    let mut findings = Vec::new();
    for (name, tool) in tools {
        let tool = parsed(tool);
        let shown = quote(name);
        let mut refusals = host_rules::refusals(name, &tool["inputSchema"]);
        if !names.insert(name) {
            let why = words!(
                "Claude refuses two tools with one name. Rename or remove one.",
                "Claude rechaza dos herramientas con el mismo nombre. Cambia el de una o quítala."
            );
            refusals.push(HostRefusal { host: "Claude", why });
        }
        checker.report.refusing_hosts.extend(refusals.iter().map(|refusal| refusal.host));
        let failures = [reference_fault(&tool), header_fault(&tool["inputSchema"])];
        let advice = refusals.into_iter().map(|refusal| refusal.why).chain(advice_on(&tool));
        for finding in
            failures.into_iter().flatten().map(Finding::Failure).chain(advice.map(Finding::Advice))
        {
            findings.push((words!("the tool {shown}", "la herramienta {shown}"), finding));
        }
    }
    if findings.is_empty() {
        let title = words!(
            "the tools' names, schemas and descriptions",
            "los nombres, esquemas y descripciones de las herramientas"
        );
        checker.check(title, |_| Ok(()));
    }
    findings.sort_by_key(|(_, finding)| !matches!(finding, Finding::Failure(_)));
    for (title, finding) in findings.into_iter().take(MAX_FINDINGS) {
        checker.add(title, finding);
    }
}

fn reference_fault(tool: &Value) -> Option<Words> {
    let mut keys = ["inputSchema", "outputSchema"].into_iter();
    let (key, reference) =
        keys.find_map(|key| Some((key, quote(broken_reference(&tool[key])?))))?;
    Some(words!(
        "Its {key} has the $ref {reference}, which leads nowhere. Add that definition, or correct the $ref.",
        "Su {key} tiene el $ref {reference}, que no lleva a ningún sitio. Añade esa definición o corrige el $ref."
    ))
}

fn header_fault(input_schema: &Value) -> Option<Words> {
    let mut names = BTreeSet::new();
    for (path, schema) in schemas_in(input_schema, "inputSchema") {
        let Some(name) = schema.get("x-mcp-header") else { continue };
        let name = name.as_str().unwrap_or_default();
        let is_token = !name.is_empty()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c));
        let is_plain = ["string", "integer", "boolean"].iter().any(|kind| schema["type"] == *kind);
        if !is_token
            || !is_plain
            || !is_argument(schema, input_schema)
            || !names.insert(name.to_lowercase())
        {
            return Some(words!(
                "Official clients drop this tool, because of the x-mcp-header in {path}. That must be a header's name, used once, on a property whose type is string, integer or boolean.",
                "Los clientes oficiales descartan esta herramienta por el x-mcp-header de {path}. Debe ser un nombre de cabecera, usado una sola vez, en una propiedad de tipo string, integer o boolean."
            ));
        }
    }
    None
}

/// Says whether `properties` alone lead from the parent to this very schema.
fn is_argument(schema: &Value, parent: &Value) -> bool {
    let mut properties = parent["properties"].as_object().into_iter().flatten();
    properties.any(|(_, property)| std::ptr::eq(property, schema) || is_argument(schema, property))
}

fn advice_on(tool: &Value) -> Option<Words> {
    let shown = quote(tool["name"].as_str().unwrap_or_default());
    let schema = &tool["inputSchema"];
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(key) = required.find(|key| schema["properties"].get(key).is_none()).map(quote) {
        return Some(words!(
            "{shown} requires {key}, which is not among its properties, so a model cannot call it. Add it, or correct the name.",
            "{shown} exige {key}, que no está entre sus properties, así que un modelo no puede llamarla. Añádelo o corrige el nombre."
        ));
    }
    if tool["description"].as_str().is_some_and(|text| !text.is_empty()) {
        return None;
    }
    Some(words!(
        "Describe {shown}: that is all that a model knows of it.",
        "Describe {shown}: es todo lo que un modelo sabe de ella."
    ))
}
