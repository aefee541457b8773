//! The flags of the classroom's tools.

use super::values::{read_answer, read_call, read_decimal_mark, read_project_url};
use super::verify::{Launch, Target};
use crate::cli::flags::Flags;
use crate::cli::options::{Action, Options};
use crate::cli::values::read;
use crate::client::Url;
use crate::text::words::Language;
use serde_json::Value;
use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

pub const HELP: &str = "
Starting a project:
  --new DIR           Make a crate of your own in a new folder, and exit
  --import FILE.csv   Write FILE.json beside it, with typed values, and exit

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
                      this is the command to put in a host's settings";

#[derive(Default)]
pub struct ToolOptions {
    /// This is `None` if the command line names no tool, and so starts the server after all.
    pub tool: Option<ClassroomTool>,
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
}

#[derive(PartialEq)]
pub enum ClassroomTool {
    Verify,
    Inspect,
    NewProject(PathBuf),
    Import(PathBuf),
}

impl ClassroomTool {
    /// Gives a warning for each flag or path that this tool does not use.
    pub fn warnings(&self, flags: &Flags) -> Vec<String> {
        match self {
            Self::Verify if flags.has("--self") => flags.warnings(
                "with --self",
                "--self --lang --call --answer --strict --timeout --assignment --report --decimal PATH",
            ),
            Self::Verify => flags.warnings(
                "with --verify",
                "--verify --lang --token --call --answer --strict --timeout --assignment --class --project --url --report --decimal",
            ),
            Self::Inspect => flags.warnings(
                "with --inspect",
                "--inspect --stdio --port --host --allow-host --allow-origin",
            ),
            Self::Import(_) => flags.warnings("with --import", "--import --lang"),
            Self::NewProject(_) => flags.warnings("with --new", "--new --lang"),
        }
    }
}

impl ToolOptions {
    /// Reads the whole command line. The flags that the server has too go into `server`.
    pub fn parse(server: &mut Options) -> Result<Self, String> {
        let mut options = Self { timeout: Duration::from_secs(3), ..Self::default() };
        while let Some(flag) = server.flags.next_flag()? {
            options.read_flag(&flag, server)?;
        }
        if matches!(server.action, Action::Help | Action::Version) {
            return Ok(Self::default());
        }
        if options.wants_command && options.command.is_empty() {
            return Err(
                "Name the server by its URL, or by -- and the command that starts it.".to_owned()
            );
        }
        options.check_marking(&server.flags)?;
        if server.flags.has("--inspect") {
            options.begin_inspecting(server)?;
        }
        let has_verify_options = options.token.is_some() || !options.calls.is_empty();
        if has_verify_options && options.tool != Some(ClassroomTool::Verify) {
            return Err("The options --token and --call go with --verify. A server takes its token from MCP_AULA_TOKEN.".to_owned());
        }
        Ok(options)
    }

    fn read_flag(&mut self, flag: &str, server: &mut Options) -> Result<(), String> {
        let flags = &mut server.flags;
        match flag {
            "--import" if matches!(self.tool, Some(ClassroomTool::Import(_))) => {
                return Err("--import takes one file. Run it once for each.".to_owned());
            }
            "--import" => self.tool = Some(ClassroomTool::Import(flags.value()?.into())),
            "--new" => self.tool = Some(ClassroomTool::NewProject(flags.value()?.into())),
            "--verify" | "--inspect" => {
                self.tool = Some(ClassroomTool::Verify);
                match flags.optional_value() {
                    Some(url) => self.urls.push(url.to_string_lossy().into_owned()),
                    None => self.wants_command = true,
                }
            }
            "--lang" => self.language = read(flag, flags.value()?, "en or es")?,
            "--token" => self.token = Some(read(flag, flags.value()?, "a token")?),
            "--call" => self.calls.push(read_call(flags.value()?)?),
            "--answer" => self.answers.push(read_answer(flags.value()?)?),
            "--assignment" => self.assignment = Some(flags.value()?.into()),
            "--class" => self.class = Some(flags.value()?.into()),
            "--project" => self.project = Some(flags.value()?.into()),
            "--self" => {}
            "--url" => self.project_url = Some(read_project_url(flags.value()?)?),
            "--decimal" => self.has_decimal_comma = Some(read_decimal_mark(flags.value()?)?),
            "--report" => self.reports.push(flags.value()?.into()),
            "--strict" => self.is_strict = true,
            "--timeout" => {
                let seconds: NonZeroU16 = read(flag, flags.value()?, "a whole number of seconds")?;
                self.timeout = Duration::from_secs(seconds.get().into());
            }
            "--" if self.wants_command || self.marks_projects() => self.command = flags.rest(),
            _ => server.read_flag(flag)?,
        }
        Ok(())
    }

    fn marks_projects(&self) -> bool {
        self.class.is_some() || self.project.is_some()
    }

    fn check_marking(&mut self, flags: &Flags) -> Result<(), String> {
        let ours = ["--verify", "--assignment", "--class", "--report", "--call"];
        if let Some(flag) = ours.iter().find(|flag| self.command.iter().any(|word| word == *flag)) {
            return Err(format!(
                "Everything after -- is the server's command, so {flag} must come before it. Check one stdio server at a time, or a folder of them with --class."
            ));
        }
        let ways = ["--class", "--project", "--self", "--verify", "--inspect", "--token"];
        if let Some(way) = ways[..3].iter().find(|flag| flags.has(flag)) {
            if let Some(other) = ways.iter().find(|flag| *flag != way && flags.has(flag)) {
                return Err(format!(
                    "{way} does not go with {other}. Name the servers in one way, and put tokens in the assignment's steps."
                ));
            }
            self.tool = Some(ClassroomTool::Verify);
        }
        if self.project_url.is_some() && !self.marks_projects() {
            return Err("--url goes with --class or --project. For a server that is already running, use --verify URL.".to_owned());
        }
        let is_marking = self.assignment.is_some() || !self.reports.is_empty();
        if is_marking && (self.tool != Some(ClassroomTool::Verify) || flags.has("--inspect")) {
            return Err("--assignment and --report need a server: add --project, --class, --self or --verify.".to_owned());
        }
        Ok(())
    }

    fn begin_inspecting(&mut self, server: &mut Options) -> Result<(), String> {
        let flags = &server.flags;
        if flags.has("--verify") || self.urls.len() + usize::from(self.wants_command) > 1 {
            return Err("--inspect takes one server, and does not go with --verify.".to_owned());
        }
        if flags.has("--stdio") && !self.wants_command {
            return Err("--stdio --inspect takes a command after --. For an HTTP server, leave out --stdio.".to_owned());
        }
        self.tool = Some(ClassroomTool::Inspect);
        if !flags.has("--port") {
            server.port = 5002;
        }
        Ok(())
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
