//! Declarations that cannot do what their author meant. They are shown when the server starts.

use super::arg_mistakes::in_args;
use super::prompt::Prompt;
use super::resource::Resource;
use super::tool::Tool;
use crate::protocol::host_rules;

pub fn in_tool(tool: &Tool) -> Vec<String> {
    let mut mistakes = in_args(&tool.args);
    for refusal in host_rules::refusals(&tool.name, &tool.info().input_schema()) {
        mistakes.push(refusal.why.to_string());
    }
    for arg in &tool.args {
        if arg.suggest.is_some() {
            let name = &arg.name;
            mistakes.push(format!(
                "the argument '{name}' calls suggest, but MCP offers suggestions only for prompts and templates"
            ));
        }
    }
    about("tool", &tool.name, mistakes)
}

pub fn in_prompt(prompt: &Prompt) -> Vec<String> {
    about("prompt", &prompt.name, in_args(&prompt.args))
}

pub fn in_resource(resource: &Resource) -> Vec<String> {
    let template = &resource.template;
    let mut mistakes = in_args(&resource.args);
    for name in template.names() {
        if !name.is_ascii() {
            mistakes.push(format!("hosts refuse {{{name}}}. Name it with A-Z, a-z, 0-9 and _"));
        }
    }
    for arg in &resource.args {
        if template.names().all(|name| name != arg.name) {
            mistakes.push(format!("'{}' is declared, but is not in the URI", arg.name));
        }
    }
    about("resource", &template.text, mistakes)
}

fn about(kind: &str, name: &str, mistakes: Vec<String>) -> Vec<String> {
    mistakes.iter().map(|mistake| format!("the {kind} {name}: {mistake}")).collect()
}
