//! What a handler returns, and how that looks in a tool result, a prompt and a resource.

use crate::Result;
use crate::data::{JsonKind, JsonSlice, read_in_any_case};
use crate::protocol::messages::{Block, Contents};
use crate::text::encoding::{base64_decode, base64_encode};
use crate::text::explanation::Explanation;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

/// Text, JSON, an image, a sound, bytes, an embedded resource, or several of those.
///
/// A handler can return any of these as it is: a text, a number, a boolean, `()`, a `json!` value,
/// a `Vec` of anything that serde can write, or a `Vec<Content>`.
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
#[derive(Clone, Debug, PartialEq)]
pub struct Content(Vec<ContentPart>);

#[derive(Clone, Debug, PartialEq)]
struct ContentPart {
    kind: PartKind,
    mime_type: String,
    /// The body is text, or else bytes that are encoded as base64.
    body: String,
    /// Only an embedded resource has a URI.
    uri: Option<String>,
    /// The notes of a query's answer. The body has them in English.
    notes: Vec<Explanation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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
        // The JSON may have line breaks, and they must go: on stdio, a message is one line.
        let json = JsonSlice(serde_json::to_string(value)?.trim()).compact();
        Ok(Self::single(PartKind::Json, "application/json", json))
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
        Self(parts.map(|part| ContentPart { uri: Some(uri.to_owned()), ..part }).collect())
    }

    /// Gives the content's text and JSON, with a line break between parts. Images and other bytes
    /// are left out.
    pub fn to_text(&self) -> String {
        let texts = self.0.iter().filter(|part| part.is_text());
        texts.map(|part| part.body.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Gives the bytes of the content's first image, sound or blob.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        self.0.iter().find(|part| !part.is_text()).map(|part| base64_decode(&part.body))
    }

    /// Reads the content's text as JSON, into a struct of yours or a [`Value`]. Keys match as in
    /// [`Data::load`](crate::Data::load), so `inStock` fills `in_stock`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.to_text();
        // Our own reader expects valid JSON, so this checks that first.
        serde_json::from_str::<Value>(&text)?;
        Ok(read_in_any_case(JsonSlice(text.trim()))?)
    }

    pub(crate) fn with_notes(mut self, notes: Vec<Explanation>) -> Self {
        self.0[0].notes = notes;
        self
    }

    pub(crate) fn notes(&self) -> Vec<Explanation> {
        self.0.iter().flat_map(|part| part.notes.clone()).collect()
    }

    /// Gives a tool's `structuredContent`. Older revisions allow only an object there.
    pub(crate) fn structured(&self) -> Option<Box<RawValue>> {
        let object = self.only_json().filter(|json| json.kind() == JsonKind::Object)?;
        RawValue::from_string(object.0.to_owned()).ok()
    }

    /// Counts the items of a JSON array. Any other part counts as one record.
    pub(crate) fn record_count(&self) -> usize {
        let array = self.only_json().filter(|json| json.kind() == JsonKind::List);
        array.map_or(self.0.len(), |array| array.items().count())
    }

    /// Converts this to the `content` of a tool's result, or of a prompt's messages.
    pub(crate) fn into_blocks(self) -> Vec<Block> {
        let as_block = |(index, part): (usize, ContentPart)| match part.kind {
            _ if part.uri.is_some() || part.kind == PartKind::Blob => Block::Resource {
                resource: part.into_contents(&format!("attachment://{}", index + 1), None),
            },
            PartKind::Image => Block::Image { data: part.body, mime_type: part.mime_type },
            PartKind::Audio => Block::Audio { data: part.body, mime_type: part.mime_type },
            _ => Block::Text { text: part.body },
        };
        self.0.into_iter().enumerate().map(as_block).collect()
    }

    /// Converts this to the `contents` of a `resources/read` result.
    pub(crate) fn into_contents(self, uri: &str, mime_type: Option<&str>) -> Vec<Contents> {
        self.0.into_iter().map(|part| part.into_contents(uri, mime_type)).collect()
    }

    /// Converts this to the content type and the body of a plain HTTP response.
    pub(crate) fn into_body(self) -> (String, Vec<u8>) {
        match &self.0[..] {
            [part] if !part.is_text() => (part.mime_type.clone(), base64_decode(&part.body)),
            [part] => (format!("{}; charset=utf-8", part.mime_type), self.to_text().into()),
            _ => ("text/plain; charset=utf-8".to_owned(), self.to_text().into()),
        }
    }

    /// Reads one part of a tool's result or a prompt's message that another server sent.
    pub(crate) fn from_block(block: Block) -> Self {
        match block {
            Block::Text { text } => Self::text(text),
            Block::Image { data, mime_type } => Self::single(PartKind::Image, &mime_type, data),
            Block::Audio { data, mime_type } => Self::single(PartKind::Audio, &mime_type, data),
            Block::Resource { resource } => {
                Self::embedded(&resource.uri.clone(), Self::from_contents(resource))
            }
            Block::Other(value) => value.into(),
        }
    }

    /// Reads one part of a resource that another server sent.
    pub(crate) fn from_contents(Contents { mime_type, text, blob, .. }: Contents) -> Self {
        let (kind, usual_type, body) = match (text, blob) {
            (None, Some(blob)) => (PartKind::Blob, "application/octet-stream", blob),
            (text, _) => (PartKind::Text, "text/plain", text.unwrap_or_default()),
        };
        Self::single(kind, mime_type.as_deref().unwrap_or(usual_type), body)
    }

    fn single(kind: PartKind, mime_type: &str, body: String) -> Self {
        Self(vec![ContentPart {
            kind,
            mime_type: mime_type.to_owned(),
            body,
            uri: None,
            notes: Vec::new(),
        }])
    }

    fn only_json(&self) -> Option<JsonSlice<'_>> {
        match &self.0[..] {
            [ContentPart { kind: PartKind::Json, body, uri: None, .. }] => Some(JsonSlice(body)),
            _ => None,
        }
    }
}

impl ContentPart {
    fn is_text(&self) -> bool {
        matches!(self.kind, PartKind::Text | PartKind::Json)
    }

    fn into_contents(self, uri: &str, mime_type: Option<&str>) -> Contents {
        let is_text = self.is_text();
        let body = Some(self.body);
        let (text, blob) = if is_text { (body, None) } else { (None, body) };
        let mime_type = Some(mime_type.map_or(self.mime_type, str::to_owned));
        Contents { uri: self.uri.unwrap_or_else(|| uri.to_owned()), mime_type, text, blob }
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

/// # Panics
///
/// If serde cannot write the items, as with a map whose keys are not text.
impl<T: Serialize> From<Vec<T>> for Content {
    fn from(items: Vec<T>) -> Self {
        Self::json(&items).expect("a handler's result must be something that JSON can hold")
    }
}

/// A handler that returns `()` gives the text "Done.", because a model takes an empty result for a
/// failure.
impl From<()> for Content {
    fn from((): ()) -> Self {
        Self::text("Done.")
    }
}

macro_rules! content_from_its_text {
    ($($kind:ty)*) => {$(
        impl From<$kind> for Content {
            fn from(value: $kind) -> Self {
                Self::text(value.to_string())
            }
        }
    )*};
}

content_from_its_text!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
