//! Reads the settings that a student wrote for their host, which say how their server starts.

use super::class::name_of;
use super::host_command::HostCommand;
use super::secrets::Secrets;
use crate::client::Url;
use crate::data::decode;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::quoting::list;
use crate::text::words::{Words, words};
use serde_json::Value;
use std::path::Path;

pub const SETTINGS_FILES: [&str; 3] = [".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json"];

#[derive(Default)]
pub struct HostSettings {
    pub commands: Vec<HostCommand>,
    /// The addresses on this machine that the settings name.
    pub urls: Vec<Url>,
    /// Why a file, or a server in one, is of no use.
    pub problems: Vec<Words>,
}

/// What a `${…}` may refer to.
struct Context<'a> {
    folder: &'a Path,
    inputs: &'a Value,
    secrets: &'a Secrets,
}

impl HostSettings {
    pub fn read(folder: &Path, secrets: &Secrets) -> Self {
        let mut settings = Self::default();
        for file in SETTINGS_FILES {
            if folder.join(file).is_file()
                && let Err(problem) = settings.add_file(folder, file, secrets)
            {
                settings.problems.push(problem);
            }
        }
        settings
    }

    fn add_file(&mut self, folder: &Path, file: &str, secrets: &Secrets) -> Result<(), Words> {
        let json = text_of(&folder.join(file)).and_then(|text| {
            serde_json::from_str::<Value>(&as_plain_json(&text)).map_err(|error| error.to_string())
        });
        let json = json.map_err(|error| {
            words!("{file} is not valid JSON: {error}.", "{file} no es un JSON válido: {error}.")
        })?;
        let context = Context { folder, inputs: &json["inputs"], secrets };
        let mut with_command = Vec::new();
        for servers in [&json["mcpServers"], &json["servers"]] {
            for (name, server) in servers.as_object().into_iter().flatten() {
                if let Ok(url) = context.expand(&server["url"]).and_then(|url| Url::parse(&url))
                    && url.is_loopback()
                {
                    self.urls.push(url);
                }
                if server["command"].is_string() {
                    with_command.push((name, server));
                }
            }
        }
        match with_command[..] {
            [] => {}
            [(_, server)] => self.commands.push(context.command_of(server).map_err(|name| {
                words!(
                    "{file} uses {name}, which has no value here.",
                    "{file} usa {name}, que aquí no tiene valor."
                )
            })?),
            _ => {
                let names = list(with_command.iter().map(|(name, _)| name));
                return Err(words!(
                    "{file} names several servers, {names}, and nothing says which to mark.",
                    "{file} nombra varios servidores, {names}, y nada indica cuál evaluar."
                ));
            }
        }
        Ok(())
    }
}

impl Context<'_> {
    /// Gives the command in one server's settings. The error names a `${…}` that has no value.
    fn command_of(&self, server: &Value) -> Result<HostCommand, String> {
        let mut command = HostCommand::default();
        command.words.push(self.expand(&server["command"])?);
        for argument in server["args"].as_array().into_iter().flatten() {
            command.words.push(self.expand(argument)?);
        }
        if let Some(folder) = server.get("cwd") {
            command.folder = Some(self.expand(folder)?);
        }
        if let Some(file) = server.get("envFile") {
            let file = self.folder.join(self.expand(file)?);
            match text_of(&file) {
                Ok(text) => command.variables = variables_in(&text),
                Err(_) => command.unresolved.push(name_of(&file)),
            }
        }
        for (name, value) in server["env"].as_object().into_iter().flatten() {
            match self.expand(value) {
                Ok(value) => command.variables.push((name.clone(), value)),
                // Each step of the assignment says which token to use.
                Err(_) if name == TOKEN_VARIABLE => {}
                Err(unknown) => command.unresolved.push(unknown),
            }
        }
        Ok(command)
    }

    /// Fills in each `${…}` as VS Code, Cursor and Claude Code do. The error names one that has
    /// no value.
    fn expand(&self, value: &Value) -> Result<String, String> {
        let Some(text) = value.as_str() else { return Ok(value.to_string()) };
        let mut pieces = text.split("${");
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (inside, after) = piece.split_once('}').unwrap_or((piece, ""));
            let value = match inside.split_once(":-") {
                Some((name, default)) => self.value_of(name).or(Some(default.to_owned())),
                None => self.value_of(inside),
            };
            whole += &value.ok_or(format!("${{{inside}}}"))?;
            whole += after;
        }
        Ok(whole)
    }

    fn value_of(&self, name: &str) -> Option<String> {
        if let Some(id) = name.strip_prefix("input:") {
            let input = self.inputs.as_array()?.iter().find(|input| input["id"] == id)?;
            return input["default"].as_str().map(str::to_owned);
        }
        match name.trim_start_matches("env:") {
            "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" | "PWD" => {
                Some(self.folder.to_string_lossy().into_owned())
            }
            "workspaceFolderBasename" => Some(name_of(self.folder)),
            "/" | "pathSeparator" => Some(std::path::MAIN_SEPARATOR_STR.to_owned()),
            name if self.secrets.is_withheld(name) => None,
            name => std::env::var(name).ok(),
        }
    }
}

fn text_of(file: &Path) -> Result<String, String> {
    let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
    decode(Path::new(&name_of(file)), bytes).map_err(|problem| problem.to_string())
}

/// Reads the `NAME=value` lines of a `.env` file.
fn variables_in(text: &str) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        if let Some((name, value)) = line.trim_start_matches("export ").split_once('=') {
            let value = value.split(" #").next().unwrap_or_default();
            variables.push((name.trim().into(), value.trim().trim_matches(['"', '\'']).into()));
        }
    }
    variables
}

/// VS Code allows comments, and a comma before a closing bracket. This takes both out.
fn as_plain_json(mut rest: &str) -> String {
    let mut plain = String::new();
    let mut is_in_text = false;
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
