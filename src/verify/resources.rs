//! Checks the server's resources and templates.

use super::checker::Checker;
use super::envelope::unwanted;
use super::offers::{MAX_TRIED, all_pages, list, refused, skip, title};
use super::report::{Finding, Verdict, words};
use crate::protocol::errors::{INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND};
use serde_json::{Value, json};

pub fn check(checker: &mut Checker, capabilities: Option<&Value>) {
    let Some(listed) = list(checker, capabilities, "resources") else {
        return skip(
            checker,
            "resources/read",
            words!("no resource is listed", "no hay recursos en la lista"),
        );
    };
    let uris: Vec<_> = listed.iter().filter_map(|resource| resource["uri"].as_str()).collect();
    for uri in uris.iter().take(MAX_TRIED) {
        checker.check(title(&format!("resources/read {uri}")), |checker| {
            checker
                .request("resources/read", json!({ "uri": uri }))?
                .map_err(|error| refused("resources/read", &error))
        });
    }
    if !uris.is_empty() {
        checker.check(words!("an unknown resource", "un recurso desconocido"), read_unknown);
    }
    let templates = checker.check(title("resources/templates/list"), |checker| {
        let pages = all_pages(checker, "resources/templates/list", "resourceTemplates")?;
        pages.map_err(|_| {
            Finding::Skipped(words!(
                "the server has no templates",
                "el servidor no tiene plantillas"
            ))
        })
    });
    for template in templates.iter().flatten().take(MAX_TRIED) {
        let template = template["uriTemplate"].as_str().unwrap_or_default();
        checker.check(title(&format!("resources/read {template}")), |checker| {
            read_template(checker, template)
        });
    }
    let can_subscribe =
        capabilities.is_some_and(|declared| declared["resources"]["subscribe"] == true);
    if let Some(uri) = uris.first().filter(|_| can_subscribe && !checker.is_stateless()) {
        checker.check(title("resources/subscribe"), |checker| {
            checker
                .request("resources/subscribe", json!({ "uri": uri }))?
                .map_err(|error| refused("resources/subscribe", &error))?;
            checker.request("resources/unsubscribe", json!({ "uri": uri }))
        });
    }
}

fn read_unknown(checker: &mut Checker) -> Verdict {
    match checker.request("resources/read", json!({ "uri": "unknown://no-such-resource" }))? {
        Err(error) if error["code"] == RESOURCE_NOT_FOUND || error["code"] == INVALID_PARAMS => {
            Ok(())
        }
        Err(error) if error["code"] == METHOD_NOT_FOUND => {
            Err(Finding::Skipped(words!("it needs resources/read", "necesita resources/read")))
        }
        _ => Err(Finding::Advice(words!(
            "Answer an unknown URI with the error -32002.",
            "Responde a una URI desconocida con el error -32002."
        ))),
    }
}

/// We cannot know a value that exists, so each `{name}` becomes 1, and each `{?query}` is left out.
fn read_template(checker: &mut Checker, template: &str) -> Verdict {
    let mut pieces = template.split('{');
    let mut uri = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, after) = piece.split_once('}').unwrap_or_default();
        uri.extend([if name.starts_with(['?', '&', '#']) { "" } else { "1" }, after]);
    }
    match checker.request("resources/read", json!({ "uri": uri }))? {
        Ok(_) => Ok(()),
        Err(error) if error["code"] == METHOD_NOT_FOUND => Err(unwanted("resources/read", &error)),
        Err(_) => Err(Finding::Skipped(words!(
            "{uri} was tried, and gave an error",
            "se ha probado {uri} y ha dado un error"
        ))),
    }
}
