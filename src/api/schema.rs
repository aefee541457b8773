//! The JSON Schema that a client sees for some declarations.
//!
//! In a tool's schema, each property has one `type` and no `anyOf` or `$ref`, because some hosts
//! refuse richer schemas.

use super::arg::{Arg, ArgType};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Tool,
    /// A form in 2025-06-18. Titles go in `enumNames`, and the user cannot pick several choices.
    FirstForms,
    Form,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    #[serde(skip_serializing_if = "str::is_empty")]
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<Properties>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<Schema>>,
    /// The other keywords of the schema, whose order does not matter.
    #[serde(flatten)]
    rest: serde_json::Map<String, Value>,
}

/// The properties stay in the order in which they were declared, because a form shows them in that
/// order.
struct Properties(Vec<(String, Schema)>);

impl Schema {
    pub fn of_object(args: &[Arg], style: Style) -> Self {
        let properties = args.iter().map(|arg| (arg.name.clone(), Self::of(arg, style))).collect();
        let required: Vec<_> =
            args.iter().filter(|arg| arg.required).map(|arg| &arg.name).collect();
        let schema = Self { properties: Some(Properties(properties)), ..Self::typed("object") };
        schema.with("required", (!required.is_empty()).then_some(required))
    }

    fn of(arg: &Arg, style: Style) -> Self {
        // A form's choices must be texts. The answer is converted back to a number.
        let is_number = matches!(arg.shape, ArgType::Integer | ArgType::Number);
        if style != Style::Tool && is_number && !arg.choices.is_empty() {
            let is_default = |choice: &&String| {
                choice.parse().ok() == arg.default.as_ref().and_then(Value::as_f64)
            };
            let default = arg.choices.iter().find(is_default).map(|choice| json!(choice));
            return Self::of(&Arg { shape: ArgType::Text, default, ..arg.clone() }, style);
        }
        let ranged = |name| {
            Self::typed(name)
                .with("minimum", arg.min.map(bound))
                .with("maximum", arg.max.map(bound))
        };
        let schema = match &arg.shape {
            ArgType::Text | ArgType::FileName => Self::typed("string").with_choices(arg, style),
            ArgType::Integer => ranged("integer").with_choices(arg, style),
            ArgType::Number => ranged("number").with_choices(arg, style),
            ArgType::Boolean => Self::typed("boolean"),
            ArgType::Object(members) => Self::of_object(members, style),
            ArgType::List { item, max_items } => {
                let items = if style == Style::Form && !item.titles.is_empty() {
                    Self::default().with("anyOf", Some(titled_choices(item)))
                } else {
                    Self::of(item, style)
                };
                Self { items: Some(Box::new(items)), ..Self::typed("array") }
                    .with("maxItems", Some(max_items))
            }
        };
        let description = Some(&arg.description).filter(|text| !text.is_empty());
        schema.with("description", description).with("default", arg.default.as_ref())
    }

    fn with_choices(self, arg: &Arg, style: Style) -> Self {
        let as_value = |choice: &String| match arg.shape {
            ArgType::Integer | ArgType::Number => choice.parse().map_or(json!(choice), bound),
            _ => json!(choice),
        };
        let values =
            (!arg.choices.is_empty()).then(|| arg.choices.iter().map(as_value).collect::<Value>());
        match style {
            _ if arg.titles.is_empty() || style == Style::Tool => self.with("enum", values),
            Style::Form if !arg.has_enum_names => self.with("oneOf", Some(titled_choices(arg))),
            _ => self.with("enum", values).with("enumNames", Some(&arg.titles)),
        }
    }

    fn typed(name: &'static str) -> Self {
        Self { r#type: name, ..Self::default() }
    }

    fn with(mut self, keyword: &str, value: Option<impl Serialize>) -> Self {
        if let Some(value) = value {
            self.rest.insert(keyword.to_owned(), json!(value));
        }
        self
    }
}

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, schema)| (name, schema)))
    }
}

/// Gives the reason why a form cannot show this field, or `None` if it can.
pub fn unfit_for_a_form(arg: &Arg, style: Style) -> Option<&'static str> {
    match &arg.shape {
        ArgType::Object(_) => Some("a form cannot hold an object"),
        ArgType::List { .. } if style == Style::FirstForms => {
            Some("this client's revision of MCP does not allow a list in a form")
        }
        ArgType::List { item, .. }
            if item.choices.is_empty() || !matches!(item.shape, ArgType::Text) =>
        {
            Some("a list in a form needs texts to choose from, with one_of")
        }
        _ => None,
    }
}

fn titled_choices(arg: &Arg) -> Value {
    let pairs = arg.choices.iter().zip(&arg.titles);
    pairs.map(|(value, title)| json!({ "const": value, "title": title })).collect()
}

/// Writes a whole number as `1` and not as `1.0`.
fn bound(number: f64) -> Value {
    if number == number as i64 as f64 { json!(number as i64) } else { json!(number) }
}
