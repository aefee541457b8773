//! Declarations that cannot do what their author meant. They are shown when the server starts.

use super::arg_mistakes::in_args;
use super::prompt::Prompt;
use super::resource::Resource;
use super::tool::Tool;
use crate::protocol::host_rules;

pub fn in_tool(tool: &Tool) -> Vec<String> {
    let mut mistakes = in_args(&tool.args);
    for refusal in host_rules::refusals(&tool.name, &tool.info(false).input_schema()) {
        mistakes.push(refusal.why.to_string());
    }
    let suggesting = tool.args.iter().filter(|arg| arg.suggest.is_some());
    mistakes.extend(suggesting.map(|arg| {
        format!("the argument '{}' calls suggest, but MCP offers suggestions only for prompts and templates", arg.name)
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

fn about(kind: &str, name: &str, mistakes: Vec<String>) -> Vec<String> {
    mistakes.iter().map(|mistake| format!("the {kind} {name}: {mistake}")).collect()
}
