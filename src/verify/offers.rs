//! Checks what the server declares: resources, tools and prompts.

use super::checker::Checker;
use super::envelope::unwanted;
use super::report::{Finding, Verdict, Words, words};
use super::shape::{self, Shape};
use crate::protocol::errors::{INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND};
use crate::text::quoting::quote;
use serde_json::{Value, json};

const MAX_PAGES: usize = 20;
const MAX_TRIED: usize = 5;

pub fn resources(checker: &mut Checker, capabilities: Option<&Value>) {
    let listed = list(checker, capabilities, "resources", &shape::RESOURCE);
    let uris: Vec<_> =
        listed.iter().flatten().filter_map(|resource| resource["uri"].as_str()).collect();
    if uris.is_empty() {
        skip(
            checker,
            "resources/read",
            words!("no resource is listed", "no hay recursos en la lista"),
        );
    }
    for uri in uris.iter().take(MAX_TRIED) {
        checker.check(title(&format!("resources/read {uri}")), |checker| {
            let result = checker.request("resources/read", json!({ "uri": uri }))?;
            shape::check(
                &result.map_err(|error| refused("resources/read", &error))?,
                "result",
                &shape::READ,
            )
        });
    }
    let Some(first) = uris.first() else { return };
    checker.check(words!("an unknown resource", "un recurso desconocido"), |checker| match checker
        .request(
        "resources/read",
        json!({ "uri": "unknown://no-such-resource" }),
    )? {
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
    });
    checker.check(title("resources/templates/list"), |checker| {
        match checker.request("resources/templates/list", json!({}))? {
            Ok(result) => shape::check_items(
                &result["resourceTemplates"],
                "result.resourceTemplates",
                &shape::TEMPLATE,
            ),
            Err(_) => Err(Finding::Skipped(words!(
                "the server has no templates",
                "el servidor no tiene plantillas"
            ))),
        }
    });
    if capabilities.is_some_and(|declared| declared["resources"]["subscribe"] == true)
        && !checker.is_stateless()
    {
        checker.check(title("resources/subscribe"), |checker| {
            checker
                .request("resources/subscribe", json!({ "uri": first }))?
                .map_err(|error| refused("resources/subscribe", &error))?;
            checker.request("resources/unsubscribe", json!({ "uri": first })).map(drop)
        });
    }
}

pub fn tools(checker: &mut Checker, capabilities: Option<&Value>, calls: &[(String, Value)]) {
    let listed = list(checker, capabilities, "tools", &shape::TOOL).unwrap_or_default();
    if !listed.is_empty() {
        checker.check(
            words!(
                "the tools' names and descriptions",
                "los nombres y descripciones de las herramientas"
            ),
            |_| listed.iter().try_for_each(advise_on_tool),
        );
    }
    if calls.is_empty() && !listed.is_empty() {
        skip(
            checker,
            "tools/call",
            words!(
                "a tool may change things. Name one with --call",
                "una herramienta puede cambiar cosas. Nombra una con --call"
            ),
        );
    }
    for (name, arguments) in calls {
        checker.check(title(&format!("tools/call {name}")), |checker| {
            let result =
                checker.result("tools/call", json!({ "name": name, "arguments": arguments }))?;
            if result["resultType"] == "input_required" {
                return Err(Finding::Skipped(words!("it asks a question", "hace una pregunta")));
            }
            shape::check(&result, "result", &shape::CALL)?;
            let said = quote(result["content"][0]["text"].as_str().unwrap_or_default());
            if result["isError"] == true {
                Err(Finding::Advice(words!(
                    "The tool reports an error: {said}.",
                    "La herramienta da un error: {said}."
                )))
            } else {
                Ok(())
            }
        });
    }
}

pub fn prompts(checker: &mut Checker, capabilities: Option<&Value>) {
    let listed = list(checker, capabilities, "prompts", &shape::PROMPT).unwrap_or_default();
    for prompt in listed.iter().take(MAX_TRIED) {
        let name = prompt["name"].as_str().unwrap_or_default();
        checker.check(title(&format!("prompts/get {name}")), |checker| {
            if prompt["arguments"]
                .as_array()
                .into_iter()
                .flatten()
                .any(|argument| argument["required"] == true)
            {
                return Err(Finding::Skipped(words!("it needs arguments", "necesita argumentos")));
            }
            match checker
                .request("prompts/get", json!({ "name": name }))?
                .map_err(|error| refused("prompts/get", &error))?
            {
                result if result["resultType"] == "input_required" => Ok(()),
                result => shape::check(&result, "result", &shape::GET),
            }
        });
    }
    if capabilities.is_some_and(|declared| declared["completions"].is_object()) {
        checker.check(title("completion/complete"), |checker| {
            let prompt = listed.iter().find(|prompt| prompt["arguments"][0].is_object());
            let prompt = prompt.ok_or_else(|| Finding::Skipped(words!("no prompt has an argument", "ningún prompt tiene argumentos")))?;
            let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
            let params = json!({ "ref": reference, "argument": { "name": prompt["arguments"][0]["name"], "value": "" } });
            let result = checker.request("completion/complete", params)?;
            shape::check(&result.map_err(|error| refused("completion/complete", &error))?, "result", &shape::COMPLETE)
        });
    }
}

/// Every page of the list of one `kind` of thing.
fn list(
    checker: &mut Checker,
    capabilities: Option<&Value>,
    kind: &str,
    item: &Shape,
) -> Option<Vec<Value>> {
    let method = format!("{kind}/list");
    checker.check(title(&method), |checker| {
        let declared = capabilities.ok_or_else(|| Finding::Skipped(words!("it needs initialize", "necesita initialize")))?;
        if declared.get(kind).is_none() {
            return Err(match checker.request(&method, json!({})) {
                Ok(Ok(result)) if !result[kind][0].is_null() => Finding::Failure(words!(
                    r#"Declare "{kind}":{{}} in the capabilities, or clients will never ask for them."#,
                    r#"Declara "{kind}":{{}} en capabilities, o los clientes nunca lo pedirán."#
                )),
                Err(failure) if checker.has_given_up => failure,
                _ => Finding::Skipped(words!("the server does not declare it", "el servidor no lo declara")),
            });
        }
        let (mut items, mut params) = (Vec::new(), json!({}));
        for _ in 0..MAX_PAGES {
            let mut page = checker.result(&method, params.clone())?;
            shape::check_items(&page[kind], &format!("result.{kind}"), item)?;
            shape::check(&page, "result", &shape::PAGE)?;
            items.append(page[kind].as_array_mut().expect("it was just checked"));
            match page["nextCursor"].take() {
                Value::Null => break,
                cursor if cursor == params["cursor"] => {
                    return Err(Finding::Failure(words!("Leave nextCursor out of the last page.", "Omite nextCursor en la última página.")));
                }
                cursor => params["cursor"] = cursor,
            }
        }
        Ok(items)
    })
}

fn advise_on_tool(tool: &Value) -> Verdict {
    let name = tool["name"].as_str().unwrap_or_default();
    let shown = quote(name);
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
        return Err(Finding::Advice(words!(
            "Many hosts refuse the name {shown}. Use A-Z, a-z, 0-9 and _.",
            "Muchos hosts rechazan el nombre {shown}. Usa A-Z, a-z, 0-9 y _."
        )));
    }
    if tool["description"].as_str().is_none_or(str::is_empty) {
        Err(Finding::Advice(words!(
            "Describe {shown}: that is all that a model knows of it.",
            "Describe {shown}: es todo lo que un modelo sabe de ella."
        )))
    } else {
        Ok(())
    }
}

/// A method that is declared must exist, and what is listed must be found. It may fail for other reasons.
fn refused(method: &str, error: &Value) -> Finding {
    let said = quote(error["message"].as_str().unwrap_or_default());
    if error["code"] == METHOD_NOT_FOUND || error["code"] == RESOURCE_NOT_FOUND {
        unwanted(method, error)
    } else {
        Finding::Advice(words!("It gives an error: {said}.", "Da un error: {said}."))
    }
}

fn skip(checker: &mut Checker, method: &str, why: Words) {
    checker.check(title(method), |_| Verdict::<()>::Err(Finding::Skipped(why)));
}

/// A method's name is the same in both languages.
fn title(text: &str) -> Words {
    words!("{text}", "{text}")
}
