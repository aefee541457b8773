//! How the client answers a server's questions.

use crate::Result;
use crate::protocol::errors::{INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError};
use crate::text::fold_accents::without_case_or_accents;
use serde_json::{Value, json};

/// A choice in a form means yes or no if its first word is one of these.
const YES: [&str; 10] =
    ["yes", "y", "si", "s", "true", "ok", "confirm", "confirmar", "accept", "aceptar"];
const NO: [&str; 7] = ["no", "n", "false", "cancel", "cancelar", "decline", "rechazar"];

#[derive(Default)]
pub struct Responder {
    pub form: Option<Box<FillIn>>,
    pub sampling: Option<Box<Sample>>,
    pub roots: Option<Vec<String>>,
}

/// Gets a form's message and schema, and gives the whole result, with its `action`.
type FillIn = dyn FnMut(&str, &Value) -> Value;
type Sample = dyn FnMut(&str) -> Result<String>;

impl Responder {
    /// A client declares just what it can answer.
    pub fn capabilities(&self) -> Value {
        let offered = [
            ("elicitation", self.form.is_some()),
            ("sampling", self.sampling.is_some()),
            ("roots", self.roots.is_some()),
        ];
        offered
            .into_iter()
            .filter(|(_, is_offered)| *is_offered)
            .map(|(name, _)| (name, json!({})))
            .collect()
    }

    pub fn answer(&mut self, method: &str, params: &Value) -> Result<Value, RpcError> {
        match (method, self) {
            ("ping", _) => Ok(json!({})),
            ("elicitation/create", Self { form: Some(fill_in), .. }) => Ok(fill_in(
                params["message"].as_str().unwrap_or_default(),
                &params["requestedSchema"],
            )),
            ("sampling/createMessage", Self { sampling: Some(sample), .. }) => {
                let messages = params["messages"].as_array().into_iter().flatten();
                let texts: Vec<_> =
                    messages.filter_map(|message| message["content"]["text"].as_str()).collect();
                let text = sample(&texts.join("\n"))
                    .map_err(|error| RpcError::in_words(INTERNAL_ERROR, error.to_string()))?;
                let content = json!({ "type": "text", "text": text });
                Ok(json!({ "role": "assistant", "content": content, "model": "mcp-aula" }))
            }
            ("roots/list", Self { roots: Some(roots), .. }) => Ok(
                json!({ "roots": roots.iter().map(|uri| json!({ "uri": uri })).collect::<Value>() }),
            ),
            _ => Err(RpcError::in_words(
                METHOD_NOT_FOUND,
                format!("this client does not answer {method}"),
            )),
        }
    }
}

/// Completes an answer that a person wrote before seeing the form. A bare "accept" means yes, so it
/// ticks each box of the form, chooses each yes, and leaves the other fields at their defaults.
pub fn completed(mut answer: Value, form: &Value) -> Value {
    if answer["action"] == "accept" && answer.get("content").is_none() {
        answer["content"] = json!({});
        for (name, field) in form["properties"].as_object().into_iter().flatten() {
            if field["type"] == "boolean" {
                answer["content"][name] = json!(true);
            } else if let Some(yes) = yes_of(field) {
                answer["content"][name] = yes.clone();
            } else if !field["default"].is_null() && !is_a_no(field, &field["default"]) {
                answer["content"][name] = field["default"].clone();
            }
        }
    }
    answer
}

/// Gives the one choice that means yes. A no must be there too, because `S` may be a size.
fn yes_of(field: &Value) -> Option<&Value> {
    let choices = choices_of(field);
    let has_a_no = choices.iter().any(|choice| means(choice, &NO));
    let mut yeses = choices.iter().filter(|choice| means(choice, &YES));
    match (yeses.next(), yeses.next()) {
        (Some([value, _]), None) if has_a_no => Some(value),
        _ => None,
    }
}

fn is_a_no(field: &Value, value: &Value) -> bool {
    choices_of(field).iter().any(|choice| choice[0] == value && means(choice, &NO))
}

/// Gives the value and the title of each choice.
fn choices_of(field: &Value) -> Vec<[&Value; 2]> {
    let mut choices = Vec::new();
    for (index, value) in field["enum"].as_array().into_iter().flatten().enumerate() {
        choices.push([value, &field["enumNames"][index]]);
    }
    for choice in field["oneOf"].as_array().into_iter().flatten() {
        choices.push([&choice["const"], &choice["title"]]);
    }
    choices
}

fn means(choice: &[&Value; 2], words: &[&str]) -> bool {
    choice.iter().any(|label| {
        let label =
            without_case_or_accents(label.as_str().map_or(label.to_string(), str::to_owned));
        let first_word = label.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
        first_word.is_some_and(|word| words.contains(&word))
    })
}
