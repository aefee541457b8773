//! Checks the pages that tools name, by the extension MCP Apps.

use super::checker::Checker;
use super::lists::{ListedItem, parsed, said_in};
use super::report::{Finding, Verdict};
use crate::protocol::apps::MIME_TYPE;
use crate::protocol::errors::FORBIDDEN;
use crate::text::quoting::clip;
use crate::text::words::words;
use serde_json::{Value, json};

pub fn check(checker: &mut Checker, tools: &[ListedItem]) {
    let mut apps = Vec::new();
    for (name, tool) in tools {
        let meta = parsed(tool)["_meta"].take();
        if let Some(uri) = meta["ui"].get("resourceUri").or(meta.get("ui/resourceUri")) {
            apps.push((
                format!("{} ({name})", uri.as_str().unwrap_or_default()),
                (uri.clone(), meta["ui"].clone()),
            ));
        }
    }
    checker.check_each("resources/read", &apps, |checker, (uri, ui)| check_one(checker, uri, ui));
    if !apps.is_empty() {
        let why = words!(
            "a page is only read, and its scripts are not run. Open it in a host or with --inspect",
            "las páginas solo se leen, y sus scripts no se ejecutan. Ábrelas en un host o con --inspect"
        );
        checker.add(words!("running the pages", "ejecutar las páginas"), Finding::Skipped(why));
    }
}

/// `ui` is the tool's `_meta.ui`.
fn check_one(checker: &mut Checker, uri: &Value, ui: &Value) -> Verdict {
    let visibility = &ui["visibility"];
    let is_audience = |who: &Value| who == "model" || who == "app";
    if !uri.as_str().is_some_and(|uri| uri.starts_with("ui://")) {
        return Err(Finding::Failure(words!(
            "A tool's _meta.ui.resourceUri must begin with ui://.",
            "El _meta.ui.resourceUri de una herramienta debe empezar por ui://."
        )));
    }
    if !visibility.is_null()
        && !visibility.as_array().is_some_and(|all| all.iter().all(is_audience))
    {
        return Err(Finding::Failure(words!(
            r#"_meta.ui.visibility must be a list of "model" and "app"."#,
            r#"_meta.ui.visibility debe ser una lista con "model" y "app"."#
        )));
    }
    let result = checker.server.request("resources/read", json!({ "uri": uri }))?.map_err(|error| {
        let said = said_in(&error);
        if error["code"] == FORBIDDEN {
            return Finding::Skipped(words!("it needs a scope", "necesita un permiso"));
        }
        Finding::Failure(words!(
            "The tool names this page, but reading it gives {said}. Register a resource with that URI.",
            "La herramienta nombra esta página, pero al leerla da {said}. Registra un recurso con esa URI."
        ))
    })?;
    let found = &result["contents"][0]["mimeType"];
    if found != MIME_TYPE {
        let found = clip(&found.to_string(), 60);
        return Err(Finding::Failure(words!(
            "A host shows a page only if contents[0].mimeType is {MIME_TYPE}, and it is {found}.",
            "Un host solo muestra una página si contents[0].mimeType es {MIME_TYPE}, y es {found}."
        )));
    }
    let on_the_page = &result["contents"][0]["_meta"]["ui"];
    for key in ["csp", "permissions"] {
        if !ui[key].is_null() && ui[key] != on_the_page[key] {
            return Err(Finding::Advice(words!(
                "Hosts ignore _meta.ui.{key} on a tool, so the page does not get what it asks for there. Move it to contents[0]._meta.ui.{key} of the resource.",
                "Los hosts ignoran _meta.ui.{key} en una herramienta, así que la página no recibe lo que pide ahí. Muévelo a contents[0]._meta.ui.{key} del recurso."
            )));
        }
    }
    Ok(())
}
