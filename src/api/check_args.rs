//! Checks what a client sent against the declarations.
//!
//! DeclaredTypes and forms send `"5"` for 5 and a list as JSON in a string. What can only mean one thing
//! is converted. Anything else is an error that says what would fit.

use super::arg::{Arg, ArgType};
use crate::text::quoting::{clip, is_file_name, list, quote};
use serde_json::{Map, Number, Value};

/// Checks the members of an object. `prefix` is the path to it for error messages, such as
/// `where[0].`.
pub fn check_members(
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
        // An empty box in a form counts as a missing value, unless the argument accepts any text.
        let takes_any_text = matches!(arg.shape, ArgType::Text) && arg.choices.is_empty();
        match given
            .get(&arg.name)
            .filter(|value| !value.is_null() && (!is_blank(value) || takes_any_text))
            .or(arg.default.as_ref())
        {
            Some(value) => {
                checked.insert(arg.name.clone(), check_value(arg, value, &path)?);
            }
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

pub fn check_value(arg: &Arg, given: &Value, path: &str) -> Result<Value, String> {
    let text = given.as_str();
    let is_flattened = text.is_some_and(is_flattened_by_powershell)
        || is_blank(given) && matches!(arg.shape, ArgType::Object(_));
    if is_flattened && !matches!(arg.shape, ArgType::Text | ArgType::FileName) {
        return Err(format!(
            "PowerShell flattened '{path}' to a text. Add -Depth 10 to ConvertTo-Json."
        ));
    }
    let unwrapped = text.and_then(|text| serde_json::from_str::<Value>(text).ok());
    let value = unwrapped.as_ref().unwrap_or(given);
    let checked = match (&arg.shape, value) {
        (ArgType::Text, _) => as_text(given),
        (ArgType::FileName, _) => {
            as_text(given).filter(|name| name.as_str().is_some_and(is_file_name))
        }
        (ArgType::Integer, Value::Number(number)) => {
            as_integer(number).filter(|n| is_in_range(arg, n))
        }
        (ArgType::Number, Value::Number(_)) => Some(value.clone()).filter(|n| is_in_range(arg, n)),
        (ArgType::Boolean, _) => as_boolean(value),
        (ArgType::Object(members), Value::Object(given)) => {
            Some(check_members(members, given, &format!("{path}."))?)
        }
        (ArgType::List { item, max_items }, Value::Array(items))
            if items.len() <= *max_items as usize =>
        {
            let checked = items
                .iter()
                .enumerate()
                .map(|(i, value)| check_value(item, value, &format!("{path}[{i}]")));
            Some(checked.collect::<Result<_, _>>()?)
        }
        (ArgType::List { item, .. }, lone) if !lone.is_array() => {
            Some(vec![check_value(item, given, path)?].into())
        }
        _ => None,
    };
    checked.filter(|value| is_a_choice(arg, value)).ok_or_else(|| {
        let fault =
            format!("'{path}' must be {}, not {}.", expected(arg), clip(&given.to_string(), 60));
        // The description of a choice says what each one is for.
        let about = if arg.choices.is_empty() { "" } else { &arg.description };
        format!("{fault} {about}").trim_end().to_owned()
    })
}

/// PowerShell's `ConvertTo-Json` writes texts like these in place of anything that is nested more
/// than two levels deep.
fn is_flattened_by_powershell(text: &str) -> bool {
    text.starts_with("System.Collections.") || text == "System.Object[]" || text.starts_with("@{")
}

fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn as_text(given: &Value) -> Option<Value> {
    match given {
        Value::String(_) => Some(given.clone()),
        Value::Number(_) | Value::Bool(_) => Some(given.to_string().into()),
        _ => None,
    }
}

fn is_a_choice(arg: &Arg, value: &Value) -> bool {
    let is_it = |choice: &String| match value {
        Value::String(text) => text == choice,
        Value::Number(number) => choice.parse().ok() == number.as_f64(),
        _ => true,
    };
    arg.choices.is_empty() || arg.choices.iter().any(is_it)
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
    arg.min.is_none_or(|min| number >= min) && arg.max.is_none_or(|max| number <= max)
}

fn expected(arg: &Arg) -> String {
    let range = match (arg.min, arg.max) {
        (Some(min), Some(max)) => format!(" from {min} to {max}"),
        (Some(min), None) => format!(" of at least {min}"),
        (None, Some(max)) => format!(" of at most {max}"),
        (None, None) => String::new(),
    };
    match &arg.shape {
        _ if !arg.choices.is_empty() => format!("one of {}", list(&arg.choices)),
        ArgType::Text => "a string".to_owned(),
        ArgType::FileName => "a plain file name, with no slash and no dot at the start".to_owned(),
        ArgType::Integer => format!("a whole number{range}"),
        ArgType::Number => format!("a number{range}"),
        ArgType::Boolean => "true or false".to_owned(),
        ArgType::List { max_items, .. } => format!("a list of at most {max_items} items"),
        ArgType::Object(members) => {
            format!("an object with {}", list(members.iter().map(|arg| &arg.name)))
        }
    }
}
