//! Finds the command that starts a student's server, in the settings that they wrote for their host.

use crate::data::decode;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::quoting::list;
use crate::text::words::{Words, words};
use crate::verify::Launch;
use serde_json::Value;
use std::path::Path;

const FILES: [&str; 2] = [".mcp.json", ".vscode/mcp.json"];

/// Reads the settings in `original`, and gives a command that runs in `copy`. The error says why
/// they name no command.
pub fn launch_in(original: &Path, copy: &Path) -> Result<Launch, Words> {
    let mut why = words!(
        "The folder has no .mcp.json or .vscode/mcp.json that names a command.",
        "La carpeta no tiene un .mcp.json ni un .vscode/mcp.json que indique una orden."
    );
    for file in FILES {
        let Ok(bytes) = std::fs::read(original.join(file)) else { continue };
        let text = decode(Path::new(file), bytes).map_err(|problem| problem.to_string());
        let settings = text.and_then(|text| {
            serde_json::from_str::<Value>(&as_plain_json(&text)).map_err(|error| error.to_string())
        });
        let settings = match settings {
            Ok(settings) => settings,
            Err(error) => {
                why = words!(
                    "{file} is not valid JSON: {error}",
                    "{file} no es un JSON válido: {error}"
                );
                continue;
            }
        };
        let servers = ["mcpServers", "servers"]
            .into_iter()
            .filter_map(|key| settings[key].as_object())
            .flatten();
        match &servers.filter(|(_, server)| server["command"].is_string()).collect::<Vec<_>>()[..] {
            [] => {}
            [(_, server)] => return Ok(launch_of(server, original, copy)),
            several => {
                let names = list(several.iter().map(|(name, _)| name));
                why = words!(
                    "{file} names several servers, {names}, and nothing says which to mark.",
                    "{file} nombra varios servidores, {names}, y nada indica cuál evaluar."
                );
            }
        }
    }
    Err(why)
}

fn launch_of(server: &Value, original: &Path, copy: &Path) -> Launch {
    // A path into the handed-in folder must lead into the copy, or marking would change the original.
    let (original, here) = (original.to_string_lossy(), copy.to_string_lossy());
    let resolved = |value: &Value| {
        expanded(
            &value.as_str().map_or(value.to_string(), |text| text.replace(&*original, &here)),
            &here,
        )
    };
    let arguments = server["args"].as_array().into_iter().flatten();
    let variables = server["env"].as_object().into_iter().flatten();
    Launch {
        words: [&server["command"]]
            .into_iter()
            .chain(arguments)
            .map(|word| resolved(word).into())
            .collect(),
        folder: Some(
            server.get("cwd").map_or(copy.to_owned(), |folder| copy.join(resolved(folder))),
        ),
        variables: variables
            .map(|(name, value)| (name.into(), Some(resolved(value).into())))
            .collect(),
    }
}

/// Fills in each `${…}` as VS Code and Claude Code do, but never with the teacher's token.
fn expanded(text: &str, folder: &str) -> String {
    let mut pieces = text.split("${");
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, after) = piece.split_once('}').unwrap_or((piece, ""));
        let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
        whole += &match name.trim_start_matches("env:") {
            "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" | "PWD" => folder.to_owned(),
            "/" | "pathSeparator" => std::path::MAIN_SEPARATOR_STR.to_owned(),
            name if name.eq_ignore_ascii_case(TOKEN_VARIABLE) => default.to_owned(),
            name => std::env::var(name).unwrap_or(default.to_owned()),
        };
        whole += after;
    }
    whole
}

/// VS Code allows comments, and a comma before a closing bracket. This takes both out.
fn as_plain_json(mut rest: &str) -> String {
    let (mut plain, mut is_in_text) = (String::new(), false);
    while let Some(next) = rest.chars().next() {
        if !is_in_text && (rest.starts_with("//") || rest.starts_with("/*")) {
            let end = if rest.starts_with("//") { "\n" } else { "*/" };
            rest = rest[2..].split_once(end).map_or("", |(_, after)| after);
            plain.push('\n');
            continue;
        }
        if !is_in_text && matches!(next, '}' | ']') && plain.trim_end().ends_with(',') {
            plain.remove(plain.trim_end().len() - 1);
        }
        is_in_text ^= next == '"';
        let count = if next == '\\' { 2 } else { 1 };
        let length = rest.chars().take(count).map(char::len_utf8).sum();
        plain += &rest[..length];
        rest = &rest[length..];
    }
    plain
}
