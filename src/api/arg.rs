//! The declaration of an argument, and the JSON Schema that a client sees for it.

use crate::data::Data;
use crate::json::Json;
use std::rc::Rc;

/// One argument of a tool, prompt or template. It is required unless you call
/// [`optional`](Self::optional).
///
/// ```
/// use mcp_aula::Arg;
///
/// # let mut server = mcp_aula::Server::new("Shop");
/// server
///     .tool("cheer", "Cheer for someone", |_data, args| {
///         let times = args.integer("times").unwrap_or(1);
///         Ok(format!("¡{}! ", args.text("word")?).repeat(times as usize))
///     })
///     .arg(Arg::text("word", "What to shout").one_of(&["Olé", "Bravo"]))
///     .arg(Arg::integer("times", "How often. Default 1").range(1, 10).optional());
/// ```
#[derive(Clone)]
pub struct Arg {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) required: bool,
    pub(super) shape: Shape,
    pub(super) choices: Vec<String>,
    pub(super) min: Option<i64>,
    pub(super) max: Option<i64>,
    suggest: Option<Rc<Suggest>>,
}

type Suggest = dyn Fn(&Data) -> Vec<String>;

#[derive(Clone)]
pub(super) enum Shape {
    Text,
    Integer,
    Number,
    Boolean,
    List(Box<Arg>),
    Object(Vec<Arg>),
}

impl Arg {
    /// A text. A number or a boolean is taken as its text.
    pub fn text(name: &str, description: &str) -> Self {
        Self::new(name, description, Shape::Text)
    }

    /// A whole number. `"5"` is taken as 5.
    pub fn integer(name: &str, description: &str) -> Self {
        Self::new(name, description, Shape::Integer)
    }

    /// Any number. `"2.5"` is taken as 2.5.
    pub fn number(name: &str, description: &str) -> Self {
        Self::new(name, description, Shape::Number)
    }

    /// True or false, also as text.
    pub fn boolean(name: &str, description: &str) -> Self {
        Self::new(name, description, Shape::Boolean)
    }

    /// An object with these members and no others.
    pub fn object(name: &str, description: &str, members: impl IntoIterator<Item = Self>) -> Self {
        Self::new(name, description, Shape::Object(members.into_iter().collect()))
    }

    /// Makes this a list of at most `max_items` such values. One value is taken as a list of one.
    pub fn list(self, max_items: u32) -> Self {
        let item = Box::new(Self { description: String::new(), required: true, ..self.clone() });
        let list = Self::new(&self.name, &self.description, Shape::List(item));
        Self { required: self.required, max: Some(max_items.into()), ..list }
    }

    /// Lets a client leave the argument out, or send null for it.
    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// Limits a text to these choices, which completion also offers.
    pub fn one_of(self, choices: &[&str]) -> Self {
        Self { choices: choices.iter().map(ToString::to_string).collect(), ..self }
    }

    /// Sets the least that a number may be.
    pub fn at_least(self, min: i64) -> Self {
        Self { min: Some(min), ..self }
    }

    /// Sets the least and the most that a number may be.
    pub fn range(self, min: i64, max: i64) -> Self {
        Self { max: Some(max), ..self.at_least(min) }
    }

    /// Gives the values that completion offers for this argument of a prompt or template.
    /// The server narrows them to those that start with what the person has typed.
    pub fn suggest(self, values: impl Fn(&Data) -> Vec<String> + 'static) -> Self {
        Self { suggest: Some(Rc::new(values)), ..self }
    }

    pub(crate) fn suggestions(&self, data: &Data) -> Vec<String> {
        self.suggest.as_ref().map_or_else(|| self.choices.clone(), |values| values(data))
    }

    fn new(name: &str, description: &str, shape: Shape) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            required: true,
            shape,
            choices: Vec::new(),
            min: None,
            max: None,
            suggest: None,
        }
    }

    /// One `type` a property, and no `anyOf` or `$ref`: some hosts refuse anything richer.
    fn schema(&self) -> Json {
        let typed = |name| Json::object().with("type", name);
        let ranged =
            |name| typed(name).with_some("minimum", self.min).with_some("maximum", self.max);
        let schema = match &self.shape {
            Shape::Text if self.choices.is_empty() => typed("string"),
            Shape::Text => typed("string").with("enum", &self.choices),
            Shape::Integer => ranged("integer"),
            Shape::Number => ranged("number"),
            Shape::Boolean => typed("boolean"),
            Shape::List(item) => {
                typed("array").with_json("items", item.schema()).with("maxItems", &self.max)
            }
            Shape::Object(members) => object_schema(members),
        };
        schema.with_some("description", Some(&self.description).filter(|text| !text.is_empty()))
    }
}

pub fn object_schema(args: &[Arg]) -> Json {
    let properties =
        args.iter().fold(Json::object(), |all, arg| all.with_json(&arg.name, arg.schema()));
    let required: Vec<_> = args.iter().filter(|arg| arg.required).map(|arg| &arg.name).collect();
    let schema = Json::object().with("type", "object").with_json("properties", properties);
    schema.with_some("required", (!required.is_empty()).then_some(required))
}

/// A later declaration replaces an earlier one with the same name.
pub fn declare(args: &mut Vec<Arg>, arg: Arg) {
    args.retain(|other| other.name != arg.name);
    args.push(arg);
}
