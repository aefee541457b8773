//! The shapes that MCP's messages share. The server writes them, and the client reads them.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// A tool, as `tools/list` shows it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolInfo {
    /// The name with which a client calls the tool.
    pub name: String,
    /// What the tool does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The name that a host shows to people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The schema is kept as text, so that its arguments stay in their order.
    #[serde(default)]
    pub(crate) input_schema: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) output_schema: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) annotations: Option<Value>,
    #[serde(default, rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub(crate) meta: Option<Value>,
}

/// A resource or a template, as its list shows it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceInfo {
    /// The URI with which a client reads the resource. It is empty for a template.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub uri: String,
    /// A template's URI, with its `{names}`. It is empty for a resource.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub uri_template: String,
    /// What people see in a host's list.
    pub name: String,
    /// What the resource holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The type of the content, such as `application/json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
}

/// A prompt, as `prompts/list` shows it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PromptInfo {
    /// The name with which a client gets the prompt.
    pub name: String,
    /// What the prompt asks the model to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Each argument's `name`, `description` and `required`.
    #[serde(default)]
    pub arguments: Option<Vec<Value>>,
}

/// One part of a tool's result or of a prompt's message.
#[derive(Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    Image {
        data: String,
        mime_type: String,
    },
    Audio {
        data: String,
        mime_type: String,
    },
    Resource {
        resource: Contents,
    },
    /// A kind that only other servers send, such as a link.
    #[serde(untagged)]
    Other(Value),
}

/// What a resource holds: a text, or bytes in base64.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Contents {
    pub uri: String,
    pub mime_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    pub content: Vec<Block>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_content: Option<Box<RawValue>>,
    pub is_error: Option<bool>,
}

#[derive(Deserialize, Serialize)]
pub struct PromptResult {
    pub description: Option<String>,
    pub messages: Vec<PromptMessage>,
}

#[derive(Deserialize, Serialize)]
pub struct PromptMessage {
    pub role: String,
    pub content: Block,
}

/// A request that the server sends to the client in the middle of a call.
#[derive(Deserialize, Serialize)]
pub struct Question {
    pub method: String,
    #[serde(default)]
    pub params: Option<Box<RawValue>>,
}

impl ToolInfo {
    /// Gives the JSON Schema of the tool's arguments.
    pub fn input_schema(&self) -> Value {
        as_value(&self.input_schema).unwrap_or_default()
    }

    /// Gives the JSON Schema of the tool's `structuredContent`, if it declares one.
    pub fn output_schema(&self) -> Option<Value> {
        as_value(&self.output_schema)
    }

    /// Gives what the tool says about its effects, such as `readOnlyHint`. It is null if the tool
    /// says nothing.
    pub fn annotations(&self) -> Value {
        self.annotations.clone().unwrap_or_default()
    }
}

fn as_value(schema: &Option<Box<RawValue>>) -> Option<Value> {
    serde_json::from_str(schema.as_ref()?.get()).ok()
}

impl Question {
    /// Gives the method and the parameters as one text, so that two questions can be compared.
    pub fn text(&self) -> String {
        format!("{} {}", self.method, self.params.as_deref().map_or("", RawValue::get))
    }
}
