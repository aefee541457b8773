//! Checks the server's tools, and calls those that `--call` names.

use super::checker::Checker;
use super::envelope::unwanted;
use super::lists::{ListedItem, list, parsed};
use super::report::{Finding, Verdict};
use super::{apps, declarations, output_schema};
use crate::client::argument_headers;
use crate::data::JsonSlice;
use crate::protocol::errors::METHOD_NOT_FOUND;
use crate::text::quoting::{self, clip, on_one_line, quote};
use crate::text::words::{Words, words};
use serde_json::{Value, json};

const NO_SUCH_TOOL: &str = "no_such_tool_from_mcp_aula";
const MAX_ROUNDS_OF_QUESTIONS: usize = 20;

/// Gives how many tools the server lists. `is_again` is true in the second revision that is checked.
pub fn check(checker: &mut Checker, capabilities: Option<&Value>, is_again: bool) -> usize {
    let listed = list(checker, capabilities, "tools").unwrap_or_default();
    let calls = &checker.settings.calls;
    if !listed.is_empty() && !is_again {
        declarations::check(checker, &listed);
    }
    apps::check(checker, &listed);
    if !listed.is_empty() {
        checker.check(words!("an unknown tool", "una herramienta desconocida"), call_unknown);
    }
    if calls.is_empty() && !listed.is_empty() && !is_again {
        let why = words!(
            "a tool may change things. Name one with --call",
            "una herramienta puede cambiar cosas. Nombra una con --call"
        );
        checker.add(Words::same("tools/call"), Finding::Skipped(why));
    }
    checker.server.forms.borrow_mut().expect(&checker.settings.answers);
    if !calls.is_empty() {
        checker.server.listen();
    }
    for (name, arguments) in calls {
        let said = checker.check(Words::same(format!("tools/call {name}")), |checker| {
            call(checker, &tool_named(name, &listed)?, arguments, is_again)
        });
        checker.report.detail(words!("got:", "recibido:"), &said.unwrap_or_default());
    }
    listed.len()
}

fn tool_named(name: &str, listed: &[ListedItem]) -> Verdict<Value> {
    let found = listed.iter().find(|(known, _)| known == name);
    found.map(|(_, tool)| parsed(tool)).ok_or_else(|| {
        let name = quote(name);
        let names = quoting::list(listed.iter().map(|(name, _)| name));
        Finding::Failure(words!(
            "The server does not list a tool named {name}. Its tools are: {names}.",
            "El servidor no tiene en su lista una herramienta llamada {name}. Tiene estas: {names}."
        ))
    })
}

/// Calling a name that is not listed runs no tool, and shows whether `tools/call` exists.
fn call_unknown(checker: &mut Checker) -> Verdict {
    match checker.server.request("tools/call", json!({ "name": NO_SUCH_TOOL, "arguments": {} }))? {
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

/// Gives the start of what the tool returned.
fn call(checker: &mut Checker, tool: &Value, arguments: &Value, is_again: bool) -> Verdict<String> {
    if is_again && tool["annotations"]["readOnlyHint"] != true {
        return Err(Finding::Skipped(words!(
            "the tool is not marked as read-only, so it is not called a second time",
            "la herramienta no está marcada como de solo lectura, así que no se llama por segunda vez"
        )));
    }
    checker.server.forms.borrow_mut().unanswered = None;
    let result = call_and_answer(checker, tool, arguments)?;
    let fit = output_schema::check(tool, JsonSlice(&checker.server.last_result));
    let texts = result["content"].as_array().into_iter().flatten().take(20);
    let texts: Vec<_> = texts
        .map(|block| {
            clip(block["text"].as_str().or(block["type"].as_str()).unwrap_or_default(), 300)
        })
        .collect();
    let said = match result.get("structuredContent") {
        Some(structured) if texts.is_empty() => clip(&structured.to_string(), 300),
        _ => on_one_line(&texts.join(" "), 300),
    };
    match (fit, &checker.server.forms.borrow().unanswered) {
        (Err(failure @ Finding::Failure(_)), _) => Err(failure),
        (_, Some(question)) => Err(Finding::Skipped(words!(
            "it asked {question}, which was declined, and then it gave: {said}. To accept, add --answer",
            "ha preguntado {question}, se le ha dicho que no y ha dado: {said}. Para aceptar, añade --answer"
        ))),
        _ if result["isError"] == true => Err(Finding::Advice(words!(
            "The tool reports an error: {said}",
            "La herramienta da un error: {said}"
        ))),
        (Err(Finding::Skipped(why)), _) => {
            Err(Finding::Skipped(why.and(Words::same(format!("({said})")))))
        }
        (fit, _) => fit.map(|()| said),
    }
}

/// From 2026-07-28 a result may be a question, and then the request goes again with the answer.
fn call_and_answer(checker: &mut Checker, tool: &Value, arguments: &Value) -> Verdict<Value> {
    let first = json!({ "name": tool["name"], "arguments": arguments });
    let mut params = first.clone();
    for _ in 0..MAX_ROUNDS_OF_QUESTIONS {
        if checker.server.is_stateless() {
            checker.server.argument_headers = argument_headers(&tool["inputSchema"], arguments);
        }
        let result = checker.server.result("tools/call", params)?;
        if result["resultType"] != "input_required" {
            return Ok(result);
        }
        params = first.clone();
        for (key, question) in result["inputRequests"].as_object().into_iter().flatten() {
            let message = question["params"]["message"].as_str().unwrap_or_default();
            let form = &question["params"]["requestedSchema"];
            params["inputResponses"][key] =
                checker.server.forms.borrow_mut().fill_in(message, form);
        }
        if let Some(state) = result.get("requestState") {
            params["requestState"] = state.clone();
        }
    }
    Err(Finding::Skipped(words!("it keeps asking questions", "no deja de hacer preguntas")))
}
