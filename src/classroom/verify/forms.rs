//! Fills in a server's forms with answers that a person wrote before seeing them.

use crate::client::Answerer;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::quote;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// A choice in a form means yes or no if its first word is one of these.
const YES: [&str; 10] =
    ["yes", "y", "si", "s", "true", "ok", "confirm", "confirmar", "accept", "aceptar"];
const NO: [&str; 7] = ["no", "n", "false", "cancel", "cancelar", "decline", "rechazar"];

#[derive(Default)]
pub struct Forms {
    /// The answers that the server has not asked for yet.
    pub answers: VecDeque<Value>,
    /// The quoted message of the first form for which no answer was left.
    pub unanswered: Option<String>,
    /// The quoted message of the first form that was cancelled because its answer was unclear.
    pub unclear: Option<String>,
    /// A mark must not rest on a guess, so marking cancels every form that it cannot fill in.
    pub is_for_marking: bool,
}

/// Gives an answerer that answers pings, and fills in each form from `forms`.
pub fn answerer(forms: &Rc<RefCell<Forms>>) -> Answerer {
    let forms = forms.clone();
    let fill_in = move |message: &str, form: &Value| forms.borrow_mut().fill_in(message, form);
    Answerer { form: Some(Box::new(fill_in)), ..Answerer::default() }
}

impl Forms {
    /// Forgets the earlier forms, and keeps these answers for the next ones.
    pub fn expect(&mut self, answers: &[Value]) {
        self.answers = answers.to_vec().into();
        self.unanswered = None;
        self.unclear = None;
    }

    pub fn fill_in(&mut self, message: &str, form: &Value) -> Value {
        let Some(mut answer) = self.answers.pop_front() else {
            self.unanswered.get_or_insert_with(|| quote(message));
            return json!({ "action": if self.is_for_marking { "cancel" } else { "decline" } });
        };
        if answer["action"] == "accept" && answer.get("content").is_none() {
            answer["content"] = content_for_yes(form);
            if self.is_for_marking && lacks_a_field(&answer["content"], form) {
                self.unclear.get_or_insert_with(|| quote(message));
                return json!({ "action": "cancel" });
            }
        }
        answer
    }
}

/// A bare "accept" means yes. So this ticks each box of the form, chooses each yes, and leaves the
/// other fields at their defaults.
fn content_for_yes(form: &Value) -> Value {
    let mut content = json!({});
    for (name, field) in form["properties"].as_object().into_iter().flatten() {
        if field["type"] == "boolean" {
            content[name] = json!(true);
        } else if let Some(yes) = yes_of(field) {
            content[name] = yes.clone();
        } else if !field["default"].is_null() && !is_a_no(field, &field["default"]) {
            content[name] = field["default"].clone();
        }
    }
    content
}

fn lacks_a_field(content: &Value, form: &Value) -> bool {
    form["properties"].as_object().into_iter().flatten().any(|(name, field)| {
        let is_required = form["required"].as_array().into_iter().flatten().any(|key| key == name);
        // A field with a default is left out only if that means no, which the server would then use.
        content[name].is_null() && (is_required || !field["default"].is_null())
    })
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
