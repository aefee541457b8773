//! How the client answers a server's questions.

use crate::Result;
use crate::protocol::errors::{INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError};
use crate::protocol::json_rpc::{self, Body};
use serde_json::value::RawValue;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Answerer {
    pub form: Option<Box<FillIn>>,
    pub sampling: Option<Box<Sample>>,
    pub roots: Option<Vec<String>>,
}

/// Gets a form's message and schema, and gives the whole result, with its `action`.
type FillIn = dyn FnMut(&str, &Value) -> Value;
type Sample = dyn FnMut(&str) -> Result<String>;

impl Answerer {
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

    /// Gives the whole JSON-RPC response to a request of the server's.
    pub fn response(&mut self, id: &RawValue, method: &str, params: &Value) -> Vec<u8> {
        match self.answer(method, params) {
            Ok(result) => json_rpc::write(Some(id), Body::Success { result }),
            Err(error) => json_rpc::write(Some(id), Body::Failure { error }),
        }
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
