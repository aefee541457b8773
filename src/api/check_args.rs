//! Checks what a client sent against the declarations.
//!
//! Models and forms send `"5"` for 5, and a list as JSON in a string. What can only mean one thing
//! is converted. Anything else is an error that says what would fit.

use super::arg::{Arg, ArgType};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{clip, is_file_name, list, quote};
use serde_json::{Map, Number, Value};

/// Checks the members of an object. `prefix` is the path to it for error messages, such as
/// `where[0].`.
pub fn check_members(
    declared: &[Arg],
    given: &Map<String, Value>,
    prefix: &str,
) -> Result<Value, Explanation> {
    if let Some(unknown) = given.keys().find(|key| declared.iter().all(|arg| arg.name != **key)) {
        let unknown = quote(&format!("{prefix}{unknown}"));
        let known = list(declared.iter().map(|a| &a.name));
        return Err(explain!(
            "unknown-argument",
            "Unknown argument {unknown}. The valid ones are: {known}.",
            unknown,
            known
        ));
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
                let message = explain!(
                    "missing-argument",
                    "Missing argument '{path}': send {expected}. {about}",
                    path,
                    expected = expected(arg),
                    about = described(arg)
                );
                return Err(message);
            }
            None => {}
        }
    }
    Ok(checked.into())
}

pub fn check_value(arg: &Arg, given: &Value, path: &str) -> Result<Value, Explanation> {
    let text = given.as_str();
    let is_flattened = text.is_some_and(is_flattened_by_powershell)
        || is_blank(given) && matches!(arg.shape, ArgType::Object(_));
    if is_flattened && !matches!(arg.shape, ArgType::Text | ArgType::FileName) {
        return Err(explain!(
            "flattened",
            "PowerShell flattened '{path}' to a text. Add -Depth 10 to ConvertTo-Json.",
            path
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
        // The description of a choice says what each one is for.
        let about = if arg.choices.is_empty() { "" } else { &arg.description };
        explain!(
            "wrong-argument",
            "'{path}' must be {expected}, not {given}. {about}",
            path,
            expected = expected(arg),
            given = clip(&given.to_string(), 60),
            about
        )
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

fn expected(arg: &Arg) -> Explanation {
    let in_range = |kind: Explanation| match (arg.min, arg.max) {
        (Some(min), Some(max)) => explain!("from-to", "{kind} from {min} to {max}", kind, min, max),
        (Some(min), None) => explain!("at-least", "{kind} of at least {min}", kind, min),
        (None, Some(max)) => explain!("at-most", "{kind} of at most {max}", kind, max),
        (None, None) => kind,
    };
    match &arg.shape {
        _ if !arg.choices.is_empty() => {
            explain!("one-of", "one of {choices}", choices = list(&arg.choices))
        }
        ArgType::Text => explain!("a-string", "a string"),
        ArgType::FileName => {
            explain!("a-file-name", "a plain file name, with no slash and no dot at the start")
        }
        ArgType::Integer => in_range(explain!("a-whole-number", "a whole number")),
        ArgType::Number => in_range(explain!("a-number", "a number")),
        ArgType::Boolean => explain!("a-boolean", "true or false"),
        ArgType::List { max_items, .. } => {
            explain!("a-list", "a list of at most {max_items} items", max_items)
        }
        ArgType::Object(members) => explain!(
            "an-object",
            "an object with {members}",
            members = list(members.iter().map(|arg| &arg.name))
        ),
    }
}

fn described(arg: &Arg) -> Option<Explanation> {
    let words = Some(&arg.description).filter(|words| !words.is_empty())?;
    Some(explain!("described-as", "Its description says: {error}", error = words))
}
