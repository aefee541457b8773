//! Gets the lists of what a server offers, from all their pages.

use super::checker::Checker;
use super::envelope::unwanted;
use super::outline::outline_of;
use super::report::{Finding, Verdict};
use crate::data::JsonSlice;
use crate::protocol::errors::{METHOD_NOT_FOUND, RESOURCE_NOT_FOUND};
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use serde_json::{Value, json};

const MAX_PAGES: usize = 100;

/// One item of a list, under its name or its URI. It stays as JSON text, since a list may be long.
pub type ListedItem = (String, String);

/// Checks the list of one `kind` of thing, and gives its items.
pub fn list(
    checker: &mut Checker,
    capabilities: Option<&Value>,
    kind: &str,
) -> Option<Vec<ListedItem>> {
    let method = format!("{kind}/list");
    checker.check(Words::same(&method), |checker| {
        let Some(declared) = capabilities else {
            return Err(Finding::Skipped(words!("it needs initialize", "necesita initialize")));
        };
        if declared.get(kind).is_some() {
            return all_pages(checker, &method, kind)?.map_err(|error| unwanted(&method, &error));
        }
        Err(match checker.server.request(&method, json!({})) {
            Ok(Ok(result)) if !result[kind][0].is_null() => Finding::Failure(words!(
                r#"Declare "{kind}":{{}} in the capabilities, or clients will never ask for them."#,
                r#"Declara "{kind}":{{}} en capabilities, o los clientes nunca lo pedirán."#
            )),
            Err(failure) if checker.server.has_given_up => failure,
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
) -> Verdict<Result<Vec<ListedItem>, Value>> {
    let mut items = Vec::new();
    let mut params = Value::Null;
    let mut cursors = Vec::new();
    while cursors.len() < MAX_PAGES {
        let cursor = match checker.server.request(method, params)? {
            Ok(mut page) => page["nextCursor"].take(),
            Err(error) => return Ok(Err(error)),
        };
        for item in JsonSlice(&checker.server.last_result)
            .member(key)
            .into_iter()
            .flat_map(JsonSlice::items)
        {
            let name = ["uri", "uriTemplate", "name"].into_iter().find_map(|key| item.member(key));
            items.push((
                name.map(JsonSlice::plain).unwrap_or_default().into_owned(),
                item.0.to_owned(),
            ));
        }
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

pub fn parsed(item: &str) -> Value {
    outline_of(item.as_bytes())
}

/// Asks the server for a real value of an argument, if it completes arguments. `chosen` has the
/// values of the arguments before this one.
pub fn suggestion(
    checker: &mut Checker,
    capabilities: Option<&Value>,
    reference: &Value,
    name: &str,
    chosen: &Value,
) -> Option<Value> {
    capabilities?.get("completions")?;
    let argument = json!({ "name": name, "value": "" });
    let params =
        json!({ "ref": reference, "argument": argument, "context": { "arguments": chosen } });
    let result = checker.server.request("completion/complete", params).ok()?.ok()?;
    result["completion"]["values"].get(0).cloned()
}

/// A method that is declared must exist, and what is listed must be found. It may fail for other reasons.
pub fn refused(method: &str, error: &Value) -> Finding {
    if error["code"] == METHOD_NOT_FOUND || error["code"] == RESOURCE_NOT_FOUND {
        return unwanted(method, error);
    }
    let said = said_in(error);
    Finding::Advice(words!("It gives an error: {said}.", "Da un error: {said}."))
}

pub fn said_in(error: &Value) -> String {
    format!("{} {}", error["code"], quote(error["message"].as_str().unwrap_or_default()))
}
