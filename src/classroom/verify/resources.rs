//! Checks the server's resources and templates.

use super::checker::Checker;
use super::envelope::unwanted;
use super::lists::{all_pages, list, parsed, refused, said_in, suggestion};
use super::report::{Finding, Verdict};
use crate::protocol::errors::{INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND};
use crate::text::encoding::percent_encode;
use crate::text::words::{Words, words};
use serde_json::{Value, json};

/// Gives how many resources and templates the server lists.
pub fn check(checker: &mut Checker, capabilities: Option<&Value>) -> usize {
    let Some(listed) = list(checker, capabilities, "resources") else {
        let why = words!("no resource is listed", "no hay recursos en la lista");
        checker.add(Words::same("resources/read"), Finding::Skipped(why));
        return 0;
    };
    let mut has_worked = false;
    let mut last_error = None;
    checker.check_each("resources/read", &listed, |checker, resource| {
        let outcome =
            checker.server.request("resources/read", json!({ "uri": parsed(resource)["uri"] }))?;
        has_worked |= outcome.is_ok();
        outcome.map(drop).map_err(|error| {
            let finding = refused("resources/read", &error);
            if matches!(finding, Finding::Advice(_)) {
                last_error = Some(error);
            }
            finding
        })
    });
    // A server may keep resources from a caller, but it has no reason to break on every one.
    if let Some(error) = last_error.filter(|error| !has_worked && !is_a_refusal(error)) {
        let title = words!("reading any resource", "leer algún recurso");
        checker.check(title, |_| Verdict::<()>::Err(unwanted("resources/read", &error)));
    }
    if !listed.is_empty() {
        checker.check(words!("an unknown resource", "un recurso desconocido"), read_unknown);
    }
    let templates = checker.check(Words::same("resources/templates/list"), |checker| {
        let pages = all_pages(checker, "resources/templates/list", "resourceTemplates")?;
        let why = words!("the server has no templates", "el servidor no tiene plantillas");
        pages.map_err(|_| Finding::Skipped(why))
    });
    let templates = templates.unwrap_or_default();
    checker.check_each("resources/read", &templates, |checker, template| {
        read_template(
            checker,
            capabilities,
            parsed(template)["uriTemplate"].as_str().unwrap_or_default(),
        )
    });
    let can_subscribe =
        capabilities.is_some_and(|declared| declared["resources"]["subscribe"] == true);
    if can_subscribe
        && !checker.server.is_stateless()
        && let Some((uri, _)) = listed.first()
    {
        checker.check(Words::same("resources/subscribe"), |checker| {
            checker
                .server
                .request("resources/subscribe", json!({ "uri": uri }))?
                .map_err(|error| refused("resources/subscribe", &error))?;
            checker.server.request("resources/unsubscribe", json!({ "uri": uri }))
        });
    }
    listed.len() + templates.len()
}

fn is_a_refusal(error: &Value) -> bool {
    [401, 403, 429, -32001].iter().any(|code| error["code"] == *code)
}

fn read_unknown(checker: &mut Checker) -> Verdict {
    let code = if checker.server.is_stateless() { INVALID_PARAMS } else { RESOURCE_NOT_FOUND };
    let fix = words!(
        "Answer an unknown URI with the error {code}.",
        "Responde a una URI desconocida con el error {code}."
    );
    match checker
        .server
        .request("resources/read", json!({ "uri": "unknown://no-such-resource" }))?
    {
        Err(error) if error["code"] == code || error["code"] == INVALID_PARAMS => Ok(()),
        Err(error) if error["code"] == METHOD_NOT_FOUND => {
            Err(Finding::Skipped(words!("it needs resources/read", "necesita resources/read")))
        }
        // An SDK chooses this code, and not the server's author, so it is only a note.
        Err(_) => Err(Finding::Note(fix)),
        Ok(_) => Err(Finding::Advice(fix)),
    }
}

/// Each `{name}` gets a value that the server suggests, or else 1. Each `{?query}` is left out.
fn read_template(checker: &mut Checker, capabilities: Option<&Value>, template: &str) -> Verdict {
    let reference = json!({ "type": "ref/resource", "uri": template });
    let mut pieces = template.split('{');
    let mut chosen = json!({});
    let mut uri = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, after) = piece.split_once('}').unwrap_or_default();
        if !name.starts_with(['?', '&', '#']) {
            let suggested = suggestion(checker, capabilities, &reference, name, &chosen);
            chosen[name] = suggested.unwrap_or(json!("1"));
            uri += &percent_encode(chosen[name].as_str().unwrap_or_default());
        }
        uri += after;
    }
    let Err(error) = checker.server.request("resources/read", json!({ "uri": uri }))? else {
        return Ok(());
    };
    if error["code"] == METHOD_NOT_FOUND {
        return Err(unwanted("resources/read", &error));
    }
    let said = said_in(&error);
    Err(Finding::Skipped(words!(
        "it needs real values. {uri} gave {said}",
        "necesita valores reales. {uri} ha dado {said}"
    )))
}
