//! Finds declarations of arguments that cannot do what their author meant.

use super::arg::{Arg, ArgType};
use super::check_args::check_value;

pub fn in_args(args: &[Arg]) -> Vec<String> {
    args.iter().flat_map(in_arg).collect()
}

fn in_arg(arg: &Arg) -> Vec<String> {
    let name = &arg.name;
    let has_range = arg.min.or(arg.max).is_some();
    let mut mistakes = match &arg.shape {
        ArgType::List { item, .. } => in_arg(item),
        ArgType::Object(members) => in_args(members),
        _ => Vec::new(),
    };
    if has_range && !matches!(arg.shape, ArgType::Integer | ArgType::Number) {
        mistakes.push(format!("'{name}' is not a number, so its range is ignored"));
    }
    if !arg.choices.is_empty() && matches!(arg.shape, ArgType::Boolean | ArgType::Object(_)) {
        mistakes.push(format!("'{name}' is not a text or a number, so its choices are ignored"));
    }
    let unfit = |value| check_value(arg, &value, name).err();
    if let Some(error) = arg.default.clone().and_then(unfit) {
        mistakes.push(format!("its default does not fit: {error}"));
    }
    if matches!(arg.shape, ArgType::Integer | ArgType::Number) {
        let choice = arg.choices.iter().find_map(|choice| unfit(choice.as_str().into()));
        if let Some(error) = choice {
            mistakes.push(format!("a choice does not fit: {error}"));
        }
    }
    mistakes
}
