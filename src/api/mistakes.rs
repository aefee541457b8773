//! Declarations that cannot do what their author meant. They are shown when the server starts.

use super::arg::{Arg, ArgType};
use super::check_args::check_value;
use super::prompt::Prompt;
use super::resource::Resource;
use super::tool::Tool;

pub fn in_tool(tool: &Tool) -> Vec<String> {
    let mut mistakes = in_args(&tool.args);
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    if !(1..=128).contains(&tool.name.len()) || !tool.name.chars().all(is_allowed) {
        mistakes
            .push("hosts refuse this name. Use up to 128 of A-Z, a-z, 0-9, _, - and .".to_owned());
    }
    let suggesting = tool.args.iter().filter(|arg| arg.suggest.is_some());
    mistakes.extend(suggesting.map(|arg| {
        format!("'{}' has suggest, but MCP completes only prompts and templates", arg.name)
    }));
    about("tool", &tool.name, mistakes)
}

pub fn in_prompt(prompt: &Prompt) -> Vec<String> {
    about("prompt", &prompt.name, in_args(&prompt.args))
}

pub fn in_resource(resource: &Resource) -> Vec<String> {
    let (template, mut mistakes) = (&resource.template, in_args(&resource.args));
    let accented = template.names().filter(|name| !name.is_ascii());
    mistakes.extend(
        accented.map(|name| format!("hosts refuse {{{name}}}. Name it with A-Z, a-z, 0-9 and _")),
    );
    let strangers =
        resource.args.iter().filter(|arg| template.names().all(|name| name != arg.name));
    mistakes
        .extend(strangers.map(|arg| format!("'{}' is declared, but is not in the URI", arg.name)));
    about("resource", &template.text, mistakes)
}

pub fn in_args(args: &[Arg]) -> Vec<String> {
    args.iter().flat_map(in_arg).collect()
}

fn in_arg(arg: &Arg) -> Vec<String> {
    let (name, has_range) = (&arg.name, arg.min.or(arg.max).is_some());
    let mut mistakes = match &arg.shape {
        ArgType::List { item, .. } => in_arg(item),
        ArgType::Object(members) => in_args(members),
        _ => Vec::new(),
    };
    if has_range && !matches!(arg.shape, ArgType::Integer | ArgType::Number) {
        mistakes.push(format!("'{name}' is no number, so its range is ignored"));
    }
    if !arg.choices.is_empty() && matches!(arg.shape, ArgType::Boolean | ArgType::Object(_)) {
        mistakes.push(format!("'{name}' is no text or number, so its choices are ignored"));
    }
    let unfit = |value| check_value(arg, &value, name).err();
    mistakes.extend(
        arg.default
            .clone()
            .and_then(unfit)
            .map(|error| format!("its default does not fit: {error}")),
    );
    if matches!(arg.shape, ArgType::Integer | ArgType::Number) {
        let choice = arg.choices.iter().find_map(|choice| unfit(choice.as_str().into()));
        mistakes.extend(choice.map(|error| format!("a choice does not fit: {error}")));
    }
    mistakes
}

fn about(kind: &str, name: &str, mistakes: Vec<String>) -> Vec<String> {
    mistakes.iter().map(|mistake| format!("the {kind} {name}: {mistake}")).collect()
}
