//! Reads the capabilities that a client declares.

use serde_json::Value;

/// The kinds of question that a client has said it can answer.
#[derive(Clone, Copy, Default)]
pub struct ClientCapabilities {
    pub(super) forms: bool,
    pub(super) sampling: bool,
    pub(super) roots: bool,
}

impl ClientCapabilities {
    pub fn declared_in(capabilities: &Value) -> Self {
        let elicitation = &capabilities["elicitation"];
        Self {
            // A client that names no mode of elicitation supports forms.
            forms: elicitation.is_object()
                && (elicitation["form"].is_object() || elicitation["url"].is_null()),
            sampling: capabilities["sampling"].is_object(),
            roots: capabilities["roots"].is_object(),
        }
    }
}
