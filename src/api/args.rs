//! Checks what a client sent against the declarations, and hands it to the handler.
//!
//! Models and forms send `"5"` for 5 and a list as JSON in a string. What can only mean one thing
//! is converted. Anything else is an error that says what would fit.

use super::arg::{Arg, Shape};
use crate::Result;
use crate::quoting::{clip, list, quote};
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};

/// The arguments of one call, already checked against their [`Arg`] declarations.
///
/// The getters fail only for an argument that was left out, or declared with another name or type.
/// So write `args.text("name")?` for a required one, and `.unwrap_or(…)` for an optional one.
pub struct Args {
    checked: Value,
    sent: Value,
}

impl Args {
    /// A text argument.
    pub fn text(&self, name: &str) -> Result<&str> {
        self.read(name, "text", Value::as_str)
    }

    /// A whole-number argument.
    pub fn integer(&self, name: &str) -> Result<i64> {
        self.read(name, "integer", Value::as_i64)
    }

    /// A number argument.
    pub fn number(&self, name: &str) -> Result<f64> {
        self.read(name, "number", Value::as_f64)
    }

    /// A true-or-false argument.
    pub fn boolean(&self, name: &str) -> Result<bool> {
        self.read(name, "boolean", Value::as_bool)
    }

    /// Any argument as JSON, if it was given.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.checked.get(name)
    }

    /// All the arguments as a struct of yours, which suits lists and objects.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.checked)?)
    }

    /// All the arguments as the client sent them, to pass on to a query or to another server.
    pub fn as_sent(&self) -> &Value {
        &self.sent
    }

    pub(crate) fn check(declared: &[Arg], given: &Value) -> Result<Self, String> {
        let checked = check_members(declared, given.as_object().unwrap_or(&Map::new()), "")?;
        Ok(Self { checked, sent: given.clone() })
    }

    fn read<'a, T>(
        &'a self,
        name: &str,
        kind: &str,
        convert: fn(&'a Value) -> Option<T>,
    ) -> Result<T> {
        convert(&self.checked[name]).ok_or_else(|| {
            format!(
                "There is no {kind} argument '{name}'. Send it, or declare it with Arg::{kind}."
            )
            .into()
        })
    }
}

/// `prefix` leads to these members, as in `where[0].`.
fn check_members(
    declared: &[Arg],
    given: &Map<String, Value>,
    prefix: &str,
) -> Result<Value, String> {
    if let Some(unknown) = given.keys().find(|key| declared.iter().all(|arg| arg.name != **key)) {
        let (unknown, known) =
            (quote(&format!("{prefix}{unknown}")), list(declared.iter().map(|a| &a.name)));
        return Err(format!("Unknown argument {unknown}. The valid ones are: {known}."));
    }
    let mut checked = Map::new();
    for arg in declared {
        let path = format!("{prefix}{}", arg.name);
        // An empty box in a form means nothing was given, unless any text would do.
        let takes_any_text = matches!(arg.shape, Shape::Text) && arg.choices.is_empty();
        match given
            .get(&arg.name)
            .filter(|value| !value.is_null() && (!is_blank(value) || takes_any_text))
        {
            Some(value) => drop(checked.insert(arg.name.clone(), check_value(arg, value, &path)?)),
            None if arg.required => {
                let message = format!(
                    "Missing argument '{path}': send {}. {}",
                    expected(arg),
                    arg.description
                );
                return Err(message.trim_end().to_owned());
            }
            None => {}
        }
    }
    Ok(checked.into())
}

fn check_value(arg: &Arg, given: &Value, path: &str) -> Result<Value, String> {
    let text = given.as_str();
    let is_flattened = text.is_some_and(is_flattened_by_powershell)
        || is_blank(given) && matches!(arg.shape, Shape::Object(_));
    if is_flattened && !matches!(arg.shape, Shape::Text) {
        return Err(format!(
            "PowerShell flattened '{path}' to a text. Add -Depth 10 to ConvertTo-Json."
        ));
    }
    let unwrapped = text.and_then(|text| serde_json::from_str::<Value>(text).ok());
    let value = unwrapped.as_ref().unwrap_or(given);
    let checked = match (&arg.shape, value) {
        (Shape::Text, _) => as_text(arg, given),
        (Shape::Integer, Value::Number(number)) => {
            as_integer(number).filter(|n| is_in_range(arg, n))
        }
        (Shape::Number, Value::Number(_)) => Some(value.clone()).filter(|n| is_in_range(arg, n)),
        (Shape::Boolean, _) => as_boolean(value),
        (Shape::Object(members), Value::Object(given)) => {
            Some(check_members(members, given, &format!("{path}."))?)
        }
        (Shape::List(item), Value::Array(items)) if is_in_range(arg, &items.len().into()) => {
            let checked = items
                .iter()
                .enumerate()
                .map(|(i, value)| check_value(item, value, &format!("{path}[{i}]")));
            Some(checked.collect::<Result<_, _>>()?)
        }
        (Shape::List(item), lone) if !lone.is_array() => {
            Some(vec![check_value(item, given, path)?].into())
        }
        _ => None,
    };
    checked.ok_or_else(|| {
        format!("'{path}' must be {}, not {}.", expected(arg), clip(&given.to_string(), 60))
    })
}

/// What `ConvertTo-Json` writes for whatever lies deeper than two levels.
fn is_flattened_by_powershell(text: &str) -> bool {
    text.starts_with("System.Collections.") || text == "System.Object[]" || text.starts_with("@{")
}

fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn as_text(arg: &Arg, given: &Value) -> Option<Value> {
    let text = match given {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => given.to_string(),
        _ => return None,
    };
    (arg.choices.is_empty() || arg.choices.contains(&text)).then(|| text.into())
}

fn as_integer(number: &Number) -> Option<Value> {
    let is_exact = |float: &f64| float.fract() == 0.0 && float.abs() < (1_u64 << 53) as f64;
    number.as_i64().or(number.as_f64().filter(is_exact).map(|float| float as i64)).map(Value::from)
}

fn as_boolean(value: &Value) -> Option<Value> {
    value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok()).map(Value::from)
}

fn is_in_range(arg: &Arg, number: &Value) -> bool {
    let number = number.as_f64().unwrap_or_default();
    arg.min.is_none_or(|min| number >= min as f64) && arg.max.is_none_or(|max| number <= max as f64)
}

fn expected(arg: &Arg) -> String {
    let range = match (arg.min, arg.max) {
        (Some(min), Some(max)) => format!(" from {min} to {max}"),
        (Some(min), None) => format!(" of at least {min}"),
        (None, Some(max)) => format!(" of at most {max}"),
        (None, None) => String::new(),
    };
    match &arg.shape {
        Shape::Text if arg.choices.is_empty() => "a string".to_owned(),
        Shape::Text => format!("one of {}", list(&arg.choices)),
        Shape::Integer => format!("a whole number{range}"),
        Shape::Number => format!("a number{range}"),
        Shape::Boolean => "true or false".to_owned(),
        Shape::List(_) => format!("a list{range} items"),
        Shape::Object(members) => {
            format!("an object with {}", list(members.iter().map(|arg| &arg.name)))
        }
    }
}
