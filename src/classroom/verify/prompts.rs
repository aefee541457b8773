//! Checks the server's prompts.

use super::checker::Checker;
use super::envelope::unwanted;
use super::lists::{list, parsed, refused, said_in, suggestion};
use super::report::{Finding, Verdict};
use crate::protocol::errors::{INTERNAL_ERROR, METHOD_NOT_FOUND};
use crate::text::words::{Words, words};
use serde_json::{Value, json};

/// Gives how many prompts the server lists.
pub fn check(checker: &mut Checker, capabilities: Option<&Value>) -> usize {
    let listed = list(checker, capabilities, "prompts").unwrap_or_default();
    checker.check_each("prompts/get", &listed, |checker, prompt| {
        get(checker, capabilities, &parsed(prompt))
    });
    let mut prompts = listed.iter().map(|(_, prompt)| parsed(prompt));
    if capabilities.is_some_and(|declared| declared["completions"].is_object())
        && let Some(prompt) = prompts.find(|prompt| prompt["arguments"][0].is_object())
    {
        checker.check(Words::same("completion/complete"), |checker| {
            let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
            let argument = json!({ "name": prompt["arguments"][0]["name"], "value": "" });
            let params = json!({ "ref": reference, "argument": argument });
            checker
                .server
                .request("completion/complete", params)?
                .map_err(|error| refused("completion/complete", &error))
        });
    }
    listed.len()
}

/// A required argument gets a value that is known or that the server suggests, or else the text 1.
fn get(checker: &mut Checker, capabilities: Option<&Value>, prompt: &Value) -> Verdict {
    let known = checker.settings.known_prompts.iter().find(|known| known["name"] == prompt["name"]);
    let mut params = known.cloned().unwrap_or(json!({ "name": prompt["name"], "arguments": {} }));
    let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
    let mut is_guessed = false;
    for argument in prompt["arguments"].as_array().into_iter().flatten() {
        let name = argument["name"].as_str().unwrap_or_default();
        if argument["required"] == true && params["arguments"][name].is_null() {
            let suggested =
                suggestion(checker, capabilities, &reference, name, &params["arguments"]);
            is_guessed |= suggested.is_none();
            params["arguments"][name] = suggested.unwrap_or(json!("1"));
        }
    }
    if params["arguments"] == json!({}) {
        params = json!({ "name": prompt["name"] });
    }
    let Err(error) = checker.server.request("prompts/get", params)? else { return Ok(()) };
    // Python's SDK gives -32603 also for a value of the wrong type, and only its stderr shows that.
    let is_crash = error["code"] == INTERNAL_ERROR
        && !(is_guessed && checker.server.stderr().any(|line| line.contains("pydantic")));
    let said = said_in(&error);
    Err(if is_crash && is_guessed {
        Finding::Failure(words!(
            "The error {said} says that the prompt itself broke. Correct it. If it only dislikes the value 1, answer with -32602, or suggest real values with completion/complete.",
            "El error {said} indica que ha fallado el propio prompt. Corrígelo. Si solo rechaza el valor 1, responde con -32602 o sugiere valores reales con completion/complete."
        ))
    } else if is_crash {
        unwanted("prompts/get", &error)
    } else if is_guessed && error["code"] != METHOD_NOT_FOUND {
        Finding::Skipped(words!(
            "it needs real arguments. With the value 1, it gave {said}",
            "necesita argumentos reales. Con el valor 1, ha dado {said}"
        ))
    } else {
        refused("prompts/get", &error)
    })
}
