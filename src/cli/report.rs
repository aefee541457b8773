//! What the program tells a person as it starts, or as it fails to.

use crate::VERSION;
use crate::data::{Data, uri_of};
use crate::query::notes_for_check;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::sockets::has_deadlines;
use crate::text::quoting::{list, printable};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

const WRONG_FLAG: u8 = 2;

/// Writes a line to stderr. Unlike `eprintln!`, this does not panic if stderr is closed.
pub fn say(line: &str) {
    let _ = io::stderr().write_all((printable(line.into()) + "\n").as_bytes());
}

/// Writes a line to stdout.
pub fn print(line: &str) {
    let _ = writeln!(io::stdout(), "{}", printable(line.into()));
}

pub fn exit_code(outcome: Result<ExitCode, String>) -> ExitCode {
    outcome.unwrap_or_else(|message| {
        say(&format!("error: {message}"));
        ExitCode::FAILURE
    })
}

pub fn wrong_flag(message: &str) -> ExitCode {
    say(&format!("error: {message} Run with --help to see the options."));
    ExitCode::from(WRONG_FLAG)
}

/// Builds the first line of the start-up report. If `paths` is `None`, the data is the built-in
/// sample.
pub fn heading(name: &str, paths: Option<&[PathBuf]>) -> String {
    let source = match paths {
        None => "data from the built-in sample, since there is no ./data (--write-sample data makes one)".to_owned(),
        Some([]) => "no data files".to_owned(),
        Some(paths) => format!("data from {}", list(paths.iter().map(|path| path.to_string_lossy()))),
    };
    format!("{name} (mcp-aula {VERSION}), with {source}")
}

/// Lists the tables in `data`. `public` is what a caller with no scope may see of them.
pub fn contents(data: &Data, public: &Data) -> Vec<String> {
    let mut lines = Vec::new();
    for file in data.files() {
        let tables = data.tables_in(&file);
        if tables.is_empty() {
            lines.push(format!("  {}: JSON that is not a table", uri_of(file.name())));
        }
        for table in tables {
            let noun = if table.count() == 1 { "record" } else { "records" };
            // A table that needs a scope gives an error here, and does have a URI.
            let is_hidden = matches!(public.find(table.name()), Ok(None));
            let name =
                if is_hidden { format!("{} (hidden)", table.name()) } else { uri_of(table.name()) };
            lines.push(format!("  {name}: {} {noun}", table.count()));
            lines.extend(
                notes_for_check(data, &table).iter().map(|note| format!("    note: {note}")),
            );
        }
    }
    lines.extend(data.problems().iter().map(|problem| format!("  problem: {problem}")));
    lines.extend(data.about_spreadsheets().map(|sentence| format!("  note: {sentence}")));
    if lines.is_empty() && data.is_in_use() {
        lines.push("  no data yet: add a .json, .jsonl or .ndjson file".to_owned());
    }
    lines
}

pub fn addresses(addresses: &[SocketAddr], has_token: bool, has_users: bool) {
    let ip = addresses[0].ip();
    let port = addresses[0].port();
    if !ip.is_loopback() {
        let networks =
            if ip.is_unspecified() { "every network of this machine" } else { "that network" };
        let who = match (has_users, has_token) {
            (true, _) => "users there, as far as their scopes go,",
            (_, true) => "anyone there with the token",
            _ => "anyone there",
        };
        say(&format!("Shared on {ip}, port {port}, with {networks}:"));
        say(&format!(
            "  {who} can read all the data above and call every tool, over unencrypted HTTP."
        ));
        if !has_token && !has_users {
            say(&format!("  Set {TOKEN_VARIABLE} to require a token."));
        }
        if !has_deadlines() {
            say(
                "  On this system, connections have no timeouts, so one stalled client can make everyone wait.",
            );
            say("  Put nginx in front, or share from Linux.");
        }
    } else if has_token {
        say(&format!("Clients must send the token in {TOKEN_VARIABLE}."));
    }
    let url = match addresses {
        [only] if !ip.is_unspecified() => format!("http://{only}"),
        _ => format!("http://localhost:{port}"),
    };
    say(&format!("Listening on {url} (the explorer), with MCP at {url}/mcp"));
}
