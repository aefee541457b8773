//! What a handler returns, and how that looks in a tool result, a prompt and a resource.

use crate::Result;
use crate::data::{Cell, Kind};
use crate::encoding::base64_encode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Text, JSON, an image, a sound, bytes, an embedded resource, or several of those.
///
/// A handler can return a `String`, a `&str`, a `json!` value or a `Vec<Content>` as it is.
///
/// ```
/// use mcp_aula::Content;
///
/// # let mut server = mcp_aula::Server::new("Shop");
/// server.tool("logo", "Show the shop's logo", |_data, _args| {
///     let logo = std::fs::read("logo.png")?;
///     Ok(vec![Content::text("Our logo:"), Content::image(&logo, "image/png")])
/// });
/// ```
pub struct Content(Vec<Part>);

struct Part {
    kind: PartKind,
    mime_type: String,
    /// Text, or bytes in base64.
    body: String,
    /// Set for an embedded resource.
    uri: Option<String>,
}

#[derive(PartialEq)]
enum PartKind {
    Text,
    Json,
    Image,
    Audio,
    Blob,
}

impl Content {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::single(PartKind::Text, "text/plain", text.into())
    }

    /// Anything that serde can write, as JSON. A tool also gives an object as `structuredContent`.
    pub fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self::single(PartKind::Json, "application/json", serde_json::to_string(value)?))
    }

    /// An image, with a type such as `image/png`.
    pub fn image(bytes: &[u8], mime_type: &str) -> Self {
        Self::single(PartKind::Image, mime_type, base64_encode(bytes))
    }

    /// A sound, with a type such as `audio/wav`.
    pub fn audio(bytes: &[u8], mime_type: &str) -> Self {
        Self::single(PartKind::Audio, mime_type, base64_encode(bytes))
    }

    /// Any other bytes. In a tool or prompt they travel as an embedded resource, which
    /// [`embedded`](Self::embedded) lets you name.
    pub fn blob(bytes: &[u8], mime_type: &str) -> Self {
        Self::single(PartKind::Blob, mime_type, base64_encode(bytes))
    }

    /// Content that a tool or prompt presents as the resource at `uri`.
    pub fn embedded(uri: &str, content: impl Into<Self>) -> Self {
        let parts = content.into().0.into_iter();
        Self(parts.map(|part| Part { uri: Some(uri.to_owned()), ..part }).collect())
    }

    /// Its text and its JSON, with a line break between parts. Images and other bytes are left out.
    pub fn to_text(&self) -> String {
        let texts = self.0.iter().filter(|p| matches!(p.kind, PartKind::Text | PartKind::Json));
        texts.map(|part| part.body.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Reads its text as JSON: into a struct of yours, or a [`Value`].
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.to_text())?)
    }

    /// Older revisions allow only an object as `structuredContent`.
    pub(crate) fn structured(&self) -> Option<Box<RawValue>> {
        let object = self.only_json().filter(|json| json.kind() == Kind::Object)?;
        RawValue::from_string(object.0.to_owned()).ok()
    }

    /// The items of a JSON array. Any other part counts as one record.
    pub(crate) fn record_count(&self) -> usize {
        let array = self.only_json().filter(|json| json.kind() == Kind::List);
        array.map_or(self.0.len(), |array| array.items().count())
    }

    /// As a tool's `content`, or the `content` of a prompt's messages.
    pub(crate) fn into_blocks(self) -> Vec<Value> {
        let as_block = |(index, part): (usize, Part)| match part.kind {
            _ if part.uri.is_some() || part.kind == PartKind::Blob => {
                let resource = part.into_resource(&format!("attachment://{}", index + 1), None);
                json!({ "type": "resource", "resource": resource })
            }
            PartKind::Image => {
                json!({ "type": "image", "data": part.body, "mimeType": part.mime_type })
            }
            PartKind::Audio => {
                json!({ "type": "audio", "data": part.body, "mimeType": part.mime_type })
            }
            _ => json!({ "type": "text", "text": part.body }),
        };
        self.0.into_iter().enumerate().map(as_block).collect()
    }

    /// As the `contents` of a read.
    pub(crate) fn into_resource_contents(self, uri: &str, mime_type: Option<&str>) -> Vec<Value> {
        self.0.into_iter().map(|part| part.into_resource(uri, mime_type)).collect()
    }

    fn single(kind: PartKind, mime_type: &str, body: String) -> Self {
        Self(vec![Part { kind, mime_type: mime_type.to_owned(), body, uri: None }])
    }

    fn only_json(&self) -> Option<Cell<'_>> {
        match &self.0[..] {
            [Part { kind: PartKind::Json, body, uri: None, .. }] => Some(Cell(body)),
            _ => None,
        }
    }
}

impl Part {
    fn into_resource(self, uri: &str, mime_type: Option<&str>) -> Value {
        let key =
            if matches!(self.kind, PartKind::Text | PartKind::Json) { "text" } else { "blob" };
        let (uri, mime_type) =
            (self.uri.as_deref().unwrap_or(uri), mime_type.unwrap_or(&self.mime_type));
        json!({ "uri": uri, "mimeType": mime_type, key: self.body })
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<Value> for Content {
    fn from(value: Value) -> Self {
        Self::single(PartKind::Json, "application/json", value.to_string())
    }
}

impl From<Vec<Content>> for Content {
    fn from(contents: Vec<Content>) -> Self {
        Self(contents.into_iter().flat_map(|content| content.0).collect())
    }
}
