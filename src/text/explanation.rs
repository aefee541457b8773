//! An error or a note of ours: an English text, with a stable code and the values that fill it.
//!
//! A model or a person reads the text. A program, such as the explorer in Spanish, uses the code and
//! the values, and so never has to match the English.

use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, PartialEq)]
pub struct Explanation(Box<Parts>);

#[derive(Clone, PartialEq, Serialize)]
struct Parts {
    code: &'static str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    values: BTreeMap<&'static str, MessageValue>,
    #[serde(skip)]
    text: String,
}

/// The value that replaces one `{name}` in an explanation's text.
#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum MessageValue {
    Text(String),
    /// Other explanations, which are written one after another.
    Sentences(Vec<Explanation>),
}

/// Makes an [`Explanation`] from its code, its English text and its values. Each code also needs
/// its Spanish text in `explorer/page/explanations.js`, or for a note in `builtin/chart/notes.js`.
///
/// ```text
/// explain!("unknown-table", "Unknown table {name}. The tables are: {tables}.", name = quote(name), tables)
/// ```
macro_rules! explain {
    ($code:literal, $english:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let ($($name,)*) = ($($crate::text::explanation::ToMessageValue::to_message_value(&explain!(@ $name $($value)?)),)*);
        // With `concat!`, the text can use no variable that is missing from the values.
        let text = format!(concat!($english), $($name = $name),*);
        $crate::text::explanation::Explanation::new($code, text, vec![$((stringify!($name), $name)),*])
    }};
    (@ $name:ident) => { $name };
    (@ $name:ident $value:expr) => { $value };
}
pub(crate) use explain;

impl Explanation {
    pub fn new(
        code: &'static str,
        mut text: String,
        values: Vec<(&'static str, MessageValue)>,
    ) -> Self {
        // The last `{name}` may be an optional sentence that is empty, which leaves a space at the
        // end.
        text.truncate(text.trim_end().len());
        Self(Box::new(Parts { code, values: values.into_iter().collect(), text }))
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Says whether this, or a sentence inside it, gives arguments to add to a tool's call.
    pub fn suggests_arguments(&self) -> bool {
        self.0.values.iter().any(|(name, value)| match value {
            MessageValue::Text(_) => *name == "send",
            MessageValue::Sentences(sentences) => sentences.iter().any(Self::suggests_arguments),
        })
    }

    /// Adds more sentences after this one.
    pub fn followed_by(self, others: impl IntoIterator<Item = Self>) -> Self {
        let others: Vec<_> = others.into_iter().collect();
        if others.is_empty() {
            return self;
        }
        explain!("several", "{first} {others}", first = self, others)
    }
}

/// Writes a list of explanations as their texts, for serde's `serialize_with`.
pub fn in_english<S: Serializer>(all: &[Explanation], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(all.iter().map(Explanation::text))
}

/// Anything that can be a value of an explanation.
pub trait ToMessageValue {
    fn to_message_value(&self) -> MessageValue;
}

macro_rules! text_message_values {
    ($($type:ty),*) => {$(
        impl ToMessageValue for $type {
            fn to_message_value(&self) -> MessageValue {
                MessageValue::Text(self.to_string())
            }
        }
    )*};
}
text_message_values!(
    str,
    String,
    Cow<'_, str>,
    serde_json::Value,
    usize,
    u16,
    u32,
    u64,
    i64,
    f64,
    std::io::Error,
    serde_json::Error,
    std::str::Utf8Error
);

impl<T: ToMessageValue + ?Sized> ToMessageValue for &T {
    fn to_message_value(&self) -> MessageValue {
        T::to_message_value(self)
    }
}

impl ToMessageValue for Explanation {
    fn to_message_value(&self) -> MessageValue {
        MessageValue::Sentences(vec![self.clone()])
    }
}

impl ToMessageValue for Option<Explanation> {
    fn to_message_value(&self) -> MessageValue {
        MessageValue::Sentences(self.iter().cloned().collect())
    }
}

impl ToMessageValue for Vec<Explanation> {
    fn to_message_value(&self) -> MessageValue {
        MessageValue::Sentences(self.clone())
    }
}

impl fmt::Display for MessageValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Sentences(sentences) => {
                let texts: Vec<_> = sentences.iter().map(Explanation::text).collect();
                formatter.write_str(&texts.join(" "))
            }
        }
    }
}

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.text())
    }
}

/// `unwrap` prints this, so it shows the text as a `String` would.
impl fmt::Debug for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.text(), formatter)
    }
}

impl std::error::Error for Explanation {}
