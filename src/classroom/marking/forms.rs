//! Decides what a step's answer sends to a form that the teacher has not seen.

use crate::client;
use serde_json::Value;

/// `question_params` has the form in its `requestedSchema`. This gives `None` if a plain "accept"
/// does not say what to put in one of the fields.
pub fn completed(answer: &Value, question_params: &Value) -> Option<Value> {
    if answer["action"] != "accept" || answer.get("content").is_some() {
        return Some(answer.clone());
    }
    let form = &question_params["requestedSchema"];
    let filled = client::completed(answer.clone(), form);
    for (name, field) in form["properties"].as_object().into_iter().flatten() {
        let is_required = form["required"].as_array().into_iter().flatten().any(|key| key == name);
        // A default is left out only if it means no, and the server would then use it.
        if filled["content"][name].is_null() && (is_required || !field["default"].is_null()) {
            return None;
        }
    }
    Some(filled)
}
