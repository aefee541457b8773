//! How the client answers a server's questions.

use crate::Result;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Responder {
    pub form: Option<Box<FillIn>>,
    pub sampling: Option<Box<Sample>>,
    pub roots: Option<Vec<String>>,
}

type FillIn = dyn FnMut(&str, &Value) -> Option<Value>;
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

    pub fn answer(&mut self, method: &str, params: &Value) -> Result<Value> {
        match (method, self) {
            ("ping", _) => Ok(json!({})),
            ("elicitation/create", Self { form: Some(fill_in), .. }) => Ok(
                match fill_in(
                    params["message"].as_str().unwrap_or_default(),
                    &params["requestedSchema"],
                ) {
                    Some(content) => json!({ "action": "accept", "content": content }),
                    None => json!({ "action": "decline" }),
                },
            ),
            ("sampling/createMessage", Self { sampling: Some(sample), .. }) => {
                let messages = params["messages"].as_array().into_iter().flatten();
                let texts: Vec<_> =
                    messages.filter_map(|message| message["content"]["text"].as_str()).collect();
                let content = json!({ "type": "text", "text": sample(&texts.join("\n"))? });
                Ok(json!({ "role": "assistant", "content": content, "model": "mcp-aula" }))
            }
            ("roots/list", Self { roots: Some(roots), .. }) => Ok(
                json!({ "roots": roots.iter().map(|uri| json!({ "uri": uri })).collect::<Value>() }),
            ),
            _ => Err(format!("this client does not answer {method}").into()),
        }
    }
}
