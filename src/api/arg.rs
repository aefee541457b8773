//! The declaration of an argument, which gives both its schema and its validation.

use crate::data::Data;
use serde_json::Value;
use std::fmt;
use std::rc::Rc;

/// One argument of a tool, prompt or template, or one field of a form. It is required unless
/// you call [`optional`](Self::optional) or [`default`](Self::default).
///
/// ```
/// use mcp_aula::Arg;
///
/// # let mut server = mcp_aula::Server::new("Shop");
/// server
///     .tool("cheer", "Cheer for someone", |_data, args| {
///         let times = args.integer("times")?;
///         Ok(format!("¡{}! ", args.text("word")?).repeat(times as usize))
///     })
///     .arg(Arg::text("word", "What to shout").one_of(&["Olé", "Bravo"]))
///     .arg(Arg::integer("times", "How often").range(1, 10).default(1));
/// ```
#[derive(Clone)]
pub struct Arg {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) required: bool,
    pub(super) shape: ArgType,
    pub(super) choices: Vec<String>,
    /// The title of each choice. The list is empty if the choices have no titles.
    pub(super) titles: Vec<String>,
    pub(super) has_enum_names: bool,
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
    pub(super) default: Option<Value>,
    pub(super) suggest: Option<Rc<Suggest>>,
}

type Suggest = dyn Fn(&Data) -> Vec<String>;

#[derive(Clone)]
pub(super) enum ArgType {
    Text,
    FileName,
    Integer,
    Number,
    Boolean,
    List { item: Box<Arg>, max_items: u32 },
    Object(Vec<Arg>),
}

impl Arg {
    /// A text. A number or a boolean is taken as its text.
    pub fn text(name: &str, description: &str) -> Self {
        Self::new(name, description, ArgType::Text)
    }

    /// A text that is safe to join to a folder: it has no slash, and is not `..` or a device.
    pub fn file_name(name: &str, description: &str) -> Self {
        Self::new(name, description, ArgType::FileName)
    }

    /// A whole number. `"5"` is taken as 5.
    pub fn integer(name: &str, description: &str) -> Self {
        Self::new(name, description, ArgType::Integer)
    }

    /// Any number. `"2.5"` is taken as 2.5.
    pub fn number(name: &str, description: &str) -> Self {
        Self::new(name, description, ArgType::Number)
    }

    /// True or false, also as text.
    pub fn boolean(name: &str, description: &str) -> Self {
        Self::new(name, description, ArgType::Boolean)
    }

    /// An object with these members and no others.
    pub fn object(name: &str, description: &str, members: impl IntoIterator<Item = Self>) -> Self {
        Self::new(name, description, ArgType::Object(members.into_iter().collect()))
    }

    /// Makes this a list of at most `max_items` such values. One value is taken as a list of one.
    /// Choices and ranges are for the items, whether they come before this call or after it.
    pub fn list(self, max_items: u32) -> Self {
        let item =
            Self { description: String::new(), required: true, default: None, ..self.clone() };
        let shape = ArgType::List { item: Box::new(item), max_items };
        Self {
            required: self.required,
            default: self.default,
            ..Self::new(&self.name, &self.description, shape)
        }
    }

    /// Lets a client leave the argument out, or send null for it.
    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// Sets the value that the handler gets when the argument is left out. In a question to the user,
    /// the field starts with this value.
    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: Some(value.into()), ..self.optional() }
    }

    /// Limits a text or a number to these choices, which completion also offers.
    pub fn one_of(self, choices: &[&str]) -> Self {
        self.with_rule(|arg| {
            arg.choices = choices.iter().map(ToString::to_string).collect();
            arg.titles = Vec::new();
        })
    }

    /// Limits a value to some choices, each with the title that a form shows for it: `("S",
    /// "Small")`.
    pub fn one_of_titled(self, choices: &[(&str, &str)]) -> Self {
        let owned = choices.iter().map(|(value, title)| (value.to_string(), title.to_string()));
        self.with_rule(|arg| (arg.choices, arg.titles) = owned.unzip())
    }

    /// Sends a form's titles in the deprecated `enumNames`, as is always done for 2025-06-18.
    pub fn with_enum_names(self) -> Self {
        Self { has_enum_names: true, ..self }
    }

    /// Sets the least that a number may be. For a fraction, use [`min`](Self::min).
    pub fn at_least(self, min: i64) -> Self {
        self.min(min as f64)
    }

    /// Sets the least and the most that a number may be.
    pub fn range(self, min: i64, max: i64) -> Self {
        self.min(min as f64).max(max as f64)
    }

    /// Sets the least that a number may be, such as 0.01.
    pub fn min(self, min: impl Into<f64>) -> Self {
        self.with_rule(|arg| arg.min = Some(min.into()))
    }

    /// Sets the most that a number may be, such as 99.5.
    pub fn max(self, max: impl Into<f64>) -> Self {
        self.with_rule(|arg| arg.max = Some(max.into()))
    }

    /// Gives the values that completion offers for this argument of a prompt or template.
    /// The server narrows them to those that start with what the person has typed.
    pub fn suggest(self, values: impl Fn(&Data) -> Vec<String> + 'static) -> Self {
        Self { suggest: Some(Rc::new(values)), ..self }
    }

    pub(crate) fn suggestions(&self, data: &Data) -> Vec<String> {
        match (&self.suggest, &self.shape) {
            (Some(values), _) => values(data),
            (None, ArgType::List { item, .. }) => item.suggestions(data),
            (None, _) => self.choices.clone(),
        }
    }

    fn new(name: &str, description: &str, shape: ArgType) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            required: true,
            shape,
            choices: Vec::new(),
            titles: Vec::new(),
            has_enum_names: false,
            min: None,
            max: None,
            default: None,
            suggest: None,
        }
    }

    fn with_rule(mut self, set: impl FnOnce(&mut Self)) -> Self {
        match &mut self.shape {
            ArgType::List { item, .. } => **item = item.clone().with_rule(set),
            _ => set(&mut self),
        }
        self
    }
}

impl fmt::Debug for Arg {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Arg");
        fields.field("name", &self.name).field("required", &self.required).finish_non_exhaustive()
    }
}

/// Adds an argument to a list. It replaces an earlier argument with the same name.
pub fn declare(args: &mut Vec<Arg>, arg: Arg) {
    args.retain(|other| other.name != arg.name);
    args.push(arg);
}
