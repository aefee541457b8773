//! The command line.

use super::values::{
    read, read_allowed_host, read_allowed_origin, read_answer, read_call, read_decimal_mark,
    read_host, read_project_url,
};
use crate::classroom::verify::{Launch, Target};
use crate::client::Url;
use crate::text::quoting::quote;
use crate::text::words::Language;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::net::IpAddr;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

pub const HELP: &str = "\
Serves JSON files as MCP resources and query tools.

Usage: mcp-aula [OPTIONS] [PATH]...

Each PATH is a folder (not its subfolders) or a file. With no PATH, the data is
./data if it exists, and otherwise the sample that is built in.

Options:
  --port N            Port to listen on; 0 picks a free one [default: 5001]
  --host ADDR         IP address to listen on [default: 127.0.0.1 and ::1]
  --name NAME         The server's name, as clients see it
  --stdio             Speak MCP on stdin and stdout in place of HTTP
  --check             Print each table or problem, and exit: with 1 on a problem
  --write-sample DIR  Copy the built-in sample to a new folder, and exit
  --new DIR           Make a crate of your own in a new folder, and exit
  --allow-host NAME   Accept this Host header too; repeatable
  --allow-origin URL  Accept this Origin header too; repeatable
  --rate-limit N      Tool calls and completions a second, for each client
                      address; 0 is no limit [default: 200]
  --help, --version

Checking a server, in any programming language:
  --verify URL        Check the server at URL, and exit: with 1 on a failure.
                      Repeat it to check several
  --verify -- CMD...  Start a stdio server with this command, and check it
  --lang en|es        The language of the report [default: en]
  --token TOKEN       The bearer token to send [default: MCP_AULA_TOKEN]
  --call NAME[=JSON]  Also call this tool, with these arguments; repeatable
  --answer JSON       Accept the next question of a called tool, with these
                      fields, or with {} for a plain yes; repeatable
  --strict            Make advice count as a failure
  --timeout SECONDS   How long to wait for each reply [default: 3]

Marking, with the same --lang, --strict and --timeout:
  --assignment FILE   Also run the teacher's checks in this file
  --class DIR         Mark each project in this folder or zip, in a copy. A command
                      after -- starts those that their own settings do not
  --project DIR       Mark one project, just as --class would
  --self              Mark this very program, on a copy of its data
  --url URL           Where a project listens, if it serves HTTP
  --report FILE       Write the marks to a .csv, .json or .xml file; repeatable
  --decimal MARK      comma or point, in a .csv [default: comma with --lang es]

Watching a server, in any programming language:
  --inspect URL       Serve the explorer and /mcp in front of the server at URL,
                      on port 5002 unless --port says otherwise
  --inspect -- CMD... The same, in front of a stdio server. With --stdio too,
                      this is the command to put in a host's settings

Environment:
  MCP_AULA_TOKEN      When set, the bearer token that HTTP clients must send
  RUST_LOG            The log level: off, warn, info or debug [default: info]";

#[derive(Default)]
pub struct Options {
    pub action: Action,
    pub paths: Vec<PathBuf>,
    pub port: u16,
    /// The address to listen on. `None` means both 127.0.0.1 and ::1.
    pub host: Option<IpAddr>,
    pub name: Option<String>,
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
    pub rate_limit: u32,
    pub language: Language,
    pub token: Option<String>,
    /// The tools that `--verify` may call, with their arguments.
    pub calls: Vec<(String, Value)>,
    pub answers: Vec<Value>,
    pub assignment: Option<PathBuf>,
    pub class: Option<PathBuf>,
    pub project: Option<PathBuf>,
    /// Where a marked project listens, if it serves HTTP.
    pub project_url: Option<Url>,
    pub reports: Vec<PathBuf>,
    pub has_decimal_comma: Option<bool>,
    pub is_strict: bool,
    pub timeout: Duration,
    /// The URLs of other servers, and the command that starts one.
    urls: Vec<String>,
    pub command: Vec<OsString>,
    /// This is true when the words after `--` are a command, and not paths.
    wants_command: bool,
    /// Every flag that was given, in order.
    flags: Vec<String>,
}

#[derive(Default, PartialEq)]
pub enum Action {
    #[default]
    Http,
    Stdio,
    Check,
    Verify,
    Inspect,
    NewProject(PathBuf),
    WriteSample(PathBuf),
    Help,
    Version,
}

impl Options {
    pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut words = words.peekable();
        let timeout = Duration::from_secs(3);
        let mut options = Self { port: 5001, rate_limit: 200, timeout, ..Self::default() };
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if !text.starts_with('-') {
                options.paths.push(word.into());
                continue;
            }
            let (flag, mut attached) = match text.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (&*text, None),
            };
            options.flags.push(flag.to_owned());
            // A flag's value is the next word, unless that word is a flag itself.
            let mut optional_value = || {
                let is_value = |word: &OsString| !word.to_string_lossy().starts_with("--");
                attached.take().map(OsString::from).or_else(|| words.next_if(is_value))
            };
            let mut value = || {
                optional_value()
                    .filter(|value| !value.is_empty())
                    .ok_or_else(|| format!("{flag} needs a value."))
            };
            match flag {
                "--port" => options.port = read(flag, value()?, "a number from 0 to 65535")?,
                "--host" => options.host = read_host(value()?)?,
                "--name" => options.name = Some(read(flag, value()?, "a name")?),
                "--allow-host" => options.allowed_hosts.push(read_allowed_host(value()?)?),
                "--allow-origin" => options.allowed_origins.push(read_allowed_origin(value()?)?),
                "--rate-limit" => {
                    options.rate_limit = read(flag, value()?, "a whole number, or 0")?
                }
                "--stdio" | "--check" if options.action == Action::Check => {}
                "--stdio" => options.action = Action::Stdio,
                "--check" => options.action = Action::Check,
                "--new" => options.action = Action::NewProject(value()?.into()),
                "--verify" | "--inspect" => {
                    options.action = Action::Verify;
                    match optional_value() {
                        Some(url) => options.urls.push(url.to_string_lossy().into_owned()),
                        None => options.wants_command = true,
                    }
                }
                "--lang" => options.language = read(flag, value()?, "en or es")?,
                "--token" => options.token = Some(read(flag, value()?, "a token")?),
                "--call" => options.calls.push(read_call(value()?)?),
                "--answer" => options.answers.push(read_answer(value()?)?),
                "--assignment" => options.assignment = Some(value()?.into()),
                "--class" => options.class = Some(value()?.into()),
                "--project" => options.project = Some(value()?.into()),
                "--self" => {}
                "--url" => options.project_url = Some(read_project_url(value()?)?),
                "--decimal" => options.has_decimal_comma = Some(read_decimal_mark(value()?)?),
                "--report" => options.reports.push(value()?.into()),
                "--strict" => options.is_strict = true,
                "--timeout" => {
                    let seconds: NonZeroU16 = read(flag, value()?, "a whole number of seconds")?;
                    options.timeout = Duration::from_secs(seconds.get().into());
                }
                "--write-sample" => options.action = Action::WriteSample(value()?.into()),
                "--help" | "-h" => return Ok(Self { action: Action::Help, ..options }),
                "--version" | "-V" => return Ok(Self { action: Action::Version, ..options }),
                "--" if options.wants_command || options.marks_projects() => {
                    options.command.extend(words.by_ref())
                }
                "--" => options.paths.extend(words.by_ref().map(PathBuf::from)),
                _ => return Err(format!("Unknown option {}.", quote(flag))),
            }
            if attached.is_some() {
                return Err(format!("The option {flag} takes no value."));
            }
        }
        if options.wants_command && options.command.is_empty() {
            return Err(
                "Name the server by its URL, or by -- and the command that starts it.".to_owned()
            );
        }
        options.check_marking()?;
        if options.has("--inspect") {
            options.begin_inspecting()?;
        }
        let has_verify_options = options.token.is_some() || !options.calls.is_empty();
        if has_verify_options && options.action != Action::Verify {
            return Err("The options --token and --call go with --verify. A server takes its token from MCP_AULA_TOKEN.".to_owned());
        }
        Ok(options)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given == flag)
    }

    fn marks_projects(&self) -> bool {
        self.class.is_some() || self.project.is_some()
    }

    fn check_marking(&mut self) -> Result<(), String> {
        let ours = ["--verify", "--assignment", "--class", "--report", "--call"];
        if let Some(flag) = ours.iter().find(|flag| self.command.iter().any(|word| word == *flag)) {
            return Err(format!(
                "Everything after -- is the server's command, so {flag} must come before it. Check one stdio server at a time, or a folder of them with --class."
            ));
        }
        let ways = ["--class", "--project", "--self", "--verify", "--inspect", "--token"];
        if let Some(way) = ways[..3].iter().find(|flag| self.has(flag)) {
            if let Some(other) = ways.iter().find(|flag| *flag != way && self.has(flag)) {
                return Err(format!(
                    "{way} does not go with {other}. Name the servers in one way, and put tokens in the assignment's steps."
                ));
            }
            self.action = Action::Verify;
        }
        if self.project_url.is_some() && !self.marks_projects() {
            return Err("--url goes with --class or --project. For a server that is already running, use --verify URL.".to_owned());
        }
        let is_marking = self.assignment.is_some() || !self.reports.is_empty();
        if is_marking && (self.action != Action::Verify || self.has("--inspect")) {
            return Err("--assignment and --report need a server: add --project, --class, --self or --verify.".to_owned());
        }
        Ok(())
    }

    fn begin_inspecting(&mut self) -> Result<(), String> {
        if self.has("--verify") || self.urls.len() + usize::from(self.wants_command) > 1 {
            return Err("--inspect takes one server, and does not go with --verify.".to_owned());
        }
        if self.has("--stdio") && !self.wants_command {
            return Err("--stdio --inspect takes a command after --. For an HTTP server, leave out --stdio.".to_owned());
        }
        self.action = Action::Inspect;
        if !self.has("--port") {
            self.port = 5002;
        }
        Ok(())
    }

    /// Gives a warning for each flag or path that this action does not use.
    pub fn warnings(&self) -> Vec<String> {
        let (doing, used) = match self.action {
            Action::Http => (
                "when serving HTTP",
                "--port --host --name --allow-host --allow-origin --rate-limit PATH",
            ),
            Action::Stdio => ("with --stdio", "--stdio --name PATH"),
            Action::Check => ("with --check", "--check --name PATH"),
            Action::Verify if self.has("--self") => (
                "with --self",
                "--self --lang --call --answer --strict --timeout --assignment --report --decimal PATH",
            ),
            Action::Verify => (
                "with --verify",
                "--verify --lang --token --call --answer --strict --timeout --assignment --class --project --url --report --decimal",
            ),
            Action::Inspect => {
                ("with --inspect", "--inspect --stdio --port --host --allow-host --allow-origin")
            }
            Action::NewProject(_) => ("with --new", "--new --lang"),
            Action::WriteSample(_) => ("with --write-sample", "--write-sample"),
            Action::Help | Action::Version => return Vec::new(),
        };
        let flags = self.flags.iter().map(String::as_str).filter(|flag| *flag != "--");
        let given: BTreeSet<_> = flags.chain(self.paths.first().map(|_| "PATH")).collect();
        let unused = given.into_iter().filter(|flag| !used.split(' ').any(|known| known == *flag));
        unused.map(|flag| format!("warning: {flag} has no effect {doing}.")).collect()
    }

    /// The servers that the command line names.
    pub fn targets(&self) -> Result<Vec<Target>, String> {
        let mut targets = Vec::new();
        for url in &self.urls {
            targets.push(Target::Http(Url::parse(url)?));
        }
        if !self.command.is_empty() {
            targets.push(Target::Stdio(Launch::of(&self.command)));
        }
        Ok(targets)
    }
}
