//! Checks the server's tools and prompts, and any list that it declares.

use super::checker::Checker;
use super::envelope::unwanted;
use super::output_schema;
use super::report::{Finding, Verdict, Words, words};
use crate::client::argument_headers;
use crate::protocol::errors::{METHOD_NOT_FOUND, RESOURCE_NOT_FOUND};
use crate::text::quoting::{clip, quote};
use serde_json::{Value, json};

const MAX_PAGES: usize = 100;
/// This many of the server's resources, templates and prompts are tried.
pub const MAX_TRIED: usize = 5;
const NO_SUCH_TOOL: &str = "no_such_tool_from_mcp_aula";

pub fn tools(
    checker: &mut Checker,
    capabilities: Option<&Value>,
    calls: Option<&[(String, Value)]>,
) {
    let listed = list(checker, capabilities, "tools").unwrap_or_default();
    if !listed.is_empty() {
        checker.check(words!("an unknown tool", "una herramienta desconocida"), call_unknown);
    }
    let Some(calls) = calls else { return };
    if !listed.is_empty() {
        let title = words!(
            "the tools' names and descriptions",
            "los nombres y descripciones de las herramientas"
        );
        checker.check(title, |_| listed.iter().try_for_each(advise_on_tool));
    }
    if calls.is_empty() && !listed.is_empty() {
        let why = words!(
            "a tool may change things. Name one with --call",
            "una herramienta puede cambiar cosas. Nombra una con --call"
        );
        skip(checker, "tools/call", why);
    }
    for (name, arguments) in calls {
        let tool = listed.iter().find(|tool| tool["name"] == *name).unwrap_or(&Value::Null);
        checker.check(title(&format!("tools/call {name}")), |checker| {
            call(checker, name, tool, arguments)
        });
    }
}

/// Calling a name that is not listed runs no tool, and shows whether `tools/call` exists.
fn call_unknown(checker: &mut Checker) -> Verdict {
    match checker.request("tools/call", json!({ "name": NO_SUCH_TOOL, "arguments": {} }))? {
        // Some servers use this code for the tool, and then their message is about the tool.
        Err(error) if error["code"] == METHOD_NOT_FOUND && !is_about_a_tool(&error) => {
            Err(unwanted("tools/call", &error))
        }
        Err(_) => Ok(()),
        Ok(result) if result["isError"] == true => Ok(()),
        Ok(_) => Err(Finding::Advice(words!(
            "Check params.name, and answer an unknown tool with the error -32602.",
            "Comprueba params.name y responde a una herramienta desconocida con el error -32602."
        ))),
    }
}

fn is_about_a_tool(error: &Value) -> bool {
    let message =
        error["message"].as_str().unwrap_or_default().to_lowercase().replace("tools/call", "");
    message.contains("tool") || message.contains("herramienta")
}

fn call(checker: &mut Checker, name: &str, tool: &Value, arguments: &Value) -> Verdict {
    if checker.is_stateless() {
        checker.argument_headers = argument_headers(&tool["inputSchema"], arguments);
    }
    let result = checker.result("tools/call", json!({ "name": name, "arguments": arguments }))?;
    if result["resultType"] == "input_required" {
        return Err(Finding::Skipped(words!("it asks a question", "hace una pregunta")));
    }
    output_schema::check(tool, &result)?;
    if result["isError"] == true {
        let said = clip(result["content"][0]["text"].as_str().unwrap_or_default(), 300);
        return Err(Finding::Advice(words!(
            "The tool reports an error: {said}",
            "La herramienta da un error: {said}"
        )));
    }
    Ok(())
}

pub fn prompts(checker: &mut Checker, capabilities: Option<&Value>) {
    let listed = list(checker, capabilities, "prompts").unwrap_or_default();
    for prompt in listed.iter().take(MAX_TRIED) {
        let name = prompt["name"].as_str().unwrap_or_default();
        checker.check(title(&format!("prompts/get {name}")), |checker| get_prompt(checker, prompt));
    }
    if capabilities.is_some_and(|declared| declared["completions"].is_object()) {
        checker.check(title("completion/complete"), |checker| {
            let Some(prompt) = listed.iter().find(|prompt| prompt["arguments"][0].is_object())
            else {
                return Err(Finding::Skipped(words!(
                    "no prompt has an argument",
                    "ningún prompt tiene argumentos"
                )));
            };
            let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
            let argument = json!({ "name": prompt["arguments"][0]["name"], "value": "" });
            let result = checker.request(
                "completion/complete",
                json!({ "ref": reference, "argument": argument }),
            )?;
            result.map_err(|error| refused("completion/complete", &error))
        });
    }
}

/// We cannot know a good value for a required argument, so each gets the text 1.
fn get_prompt(checker: &mut Checker, prompt: &Value) -> Verdict {
    let mut params = json!({ "name": prompt["name"] });
    for argument in prompt["arguments"].as_array().into_iter().flatten() {
        if argument["required"] == true {
            params["arguments"][argument["name"].as_str().unwrap_or_default()] = json!("1");
        }
    }
    let has_arguments = params["arguments"].is_object();
    match checker.request("prompts/get", params)? {
        Ok(_) => Ok(()),
        Err(error) if has_arguments && error["code"] != METHOD_NOT_FOUND => {
            Err(Finding::Skipped(words!("it needs real arguments", "necesita argumentos reales")))
        }
        Err(error) => Err(refused("prompts/get", &error)),
    }
}

/// Checks the list of one `kind` of thing, and gives its items.
pub fn list(checker: &mut Checker, capabilities: Option<&Value>, kind: &str) -> Option<Vec<Value>> {
    let method = format!("{kind}/list");
    checker.check(title(&method), |checker| {
        let Some(declared) = capabilities else {
            return Err(Finding::Skipped(words!("it needs initialize", "necesita initialize")));
        };
        if declared.get(kind).is_some() {
            return all_pages(checker, &method, kind)?.map_err(|error| unwanted(&method, &error));
        }
        Err(match checker.request(&method, json!({})) {
            Ok(Ok(result)) if !result[kind][0].is_null() => Finding::Failure(words!(
                r#"Declare "{kind}":{{}} in the capabilities, or clients will never ask for them."#,
                r#"Declara "{kind}":{{}} en capabilities, o los clientes nunca lo pedirán."#
            )),
            Err(failure) if checker.has_given_up => failure,
            _ => Finding::Skipped(words!(
                "the server does not declare it",
                "el servidor no lo declara"
            )),
        })
    })
}

/// Gives the items under `key` on every page, or the error that the server answered with.
pub fn all_pages(
    checker: &mut Checker,
    method: &str,
    key: &str,
) -> Verdict<Result<Vec<Value>, Value>> {
    let (mut items, mut params, mut cursors) = (Vec::new(), Value::Null, Vec::new());
    while cursors.len() < MAX_PAGES {
        let mut page = match checker.request(method, params)? {
            Ok(page) => page,
            Err(error) => return Ok(Err(error)),
        };
        if let Value::Array(more) = page[key].take() {
            items.extend(more);
        }
        let cursor = page["nextCursor"].take();
        if cursor.is_null() {
            return Ok(Ok(items));
        }
        if cursors.contains(&cursor) {
            break;
        }
        params = json!({ "cursor": cursor });
        cursors.push(cursor);
    }
    Err(Finding::Failure(words!(
        "The list does not end within {MAX_PAGES} pages. Leave nextCursor out of the last page.",
        "La lista no termina en {MAX_PAGES} páginas. Omite nextCursor en la última página."
    )))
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
    let schema = &tool["inputSchema"];
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(key) = required.find(|key| schema["properties"].get(key).is_none()).map(quote) {
        return Err(Finding::Advice(words!(
            "{shown} requires {key}, which is not among its properties, so a model cannot call it. Add it, or correct the name.",
            "{shown} exige {key}, que no está entre sus properties, así que un modelo no puede llamarla. Añádelo o corrige el nombre."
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
pub fn refused(method: &str, error: &Value) -> Finding {
    let said = quote(error["message"].as_str().unwrap_or_default());
    if error["code"] == METHOD_NOT_FOUND || error["code"] == RESOURCE_NOT_FOUND {
        unwanted(method, error)
    } else {
        Finding::Advice(words!("It gives an error: {said}.", "Da un error: {said}."))
    }
}

pub fn skip(checker: &mut Checker, method: &str, why: Words) {
    checker.check(title(method), |_| Verdict::<()>::Err(Finding::Skipped(why)));
}

/// A method's name is the same in both languages.
pub fn title(text: &str) -> Words {
    words!("{text}", "{text}")
}
