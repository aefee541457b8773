//! The files of the explorer's page, which are built into the program.

pub const PAGE: &str = include_str!("page/index.html");

/// The frame around a tool's app. The `sandbox` policy gives it an origin of its own, so an app
/// shares nothing with the explorer, and the server refuses its requests.
pub const SANDBOX: &str = include_str!("page/sandbox.html");
pub const SANDBOX_POLICY: &str = "sandbox allow-scripts allow-forms; frame-ancestors 'self'";

const ASSETS: &[(&str, &str)] = &[
    ("answer.js", include_str!("page/answer.js")),
    ("app-calls.js", include_str!("page/app-calls.js")),
    ("app-messages.js", include_str!("page/app-messages.js")),
    ("app.js", include_str!("page/app.js")),
    ("approval.js", include_str!("page/approval.js")),
    ("apps.js", include_str!("page/apps.js")),
    ("call.js", include_str!("page/call.js")),
    ("calls.js", include_str!("page/calls.js")),
    ("chat-loop.js", include_str!("page/chat-loop.js")),
    ("chat-sampling.js", include_str!("page/chat-sampling.js")),
    ("chat-setup.js", include_str!("page/chat-setup.js")),
    ("chat-student.js", include_str!("page/chat-student.js")),
    ("chat-tools.js", include_str!("page/chat-tools.js")),
    ("chat-trace.js", include_str!("page/chat-trace.js")),
    ("chat-words.js", include_str!("page/chat-words.js")),
    ("chat.css", include_str!("page/chat.css")),
    ("chat.js", include_str!("page/chat.js")),
    ("check.js", include_str!("page/check.js")),
    ("choices.js", include_str!("page/choices.js")),
    ("client.js", include_str!("page/client.js")),
    ("connections.js", include_str!("page/connections.js")),
    ("copy.js", include_str!("page/copy.js")),
    ("descriptions.js", include_str!("page/descriptions.js")),
    ("diagram-words.js", include_str!("page/diagram-words.js")),
    ("diagram.js", include_str!("page/diagram.js")),
    ("dom.js", include_str!("page/dom.js")),
    ("english.js", include_str!("page/english.js")),
    ("exchange.js", include_str!("page/exchange.js")),
    ("explanations.js", include_str!("page/explanations.js")),
    ("forms.js", include_str!("page/forms.js")),
    ("hosts.js", include_str!("page/hosts.js")),
    ("json.js", include_str!("page/json.js")),
    ("lesson.js", include_str!("page/lesson.js")),
    ("menu.js", include_str!("page/menu.js")),
    ("mermaid.js", include_str!("page/mermaid.js")),
    ("model-address.js", include_str!("page/model-address.js")),
    ("model-api.js", include_str!("page/model-api.js")),
    ("notes.js", include_str!("../builtin/chart/notes.js")),
    ("pager.js", include_str!("page/pager.js")),
    ("question.js", include_str!("page/question.js")),
    ("resources.js", include_str!("page/resources.js")),
    ("schema.js", include_str!("page/schema.js")),
    ("server.js", include_str!("page/server.js")),
    ("shell.js", include_str!("page/shell.js")),
    ("source.js", include_str!("page/source.js")),
    ("spanish.js", include_str!("page/spanish.js")),
    ("state.js", include_str!("page/state.js")),
    ("style.css", include_str!("page/style.css")),
    ("suggestions.js", include_str!("page/suggestions.js")),
    ("table.js", include_str!("page/table.js")),
    ("text.js", include_str!("page/text.js")),
    ("token.js", include_str!("page/token.js")),
    ("trace.js", include_str!("page/trace.js")),
    ("values.js", include_str!("page/values.js")),
];

/// Gives the content type and the text of the file at this path.
pub fn asset(path: &str) -> Option<(&'static str, &'static str)> {
    let name = path.strip_prefix("/explorer/")?;
    let (_, text) = ASSETS.iter().find(|(known, _)| *known == name)?;
    let is_style = name.ends_with(".css");
    Some((
        if is_style { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" },
        text,
    ))
}
