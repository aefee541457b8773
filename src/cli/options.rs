//! The flags of the server.

use super::flags::Flags;
use super::values::{read, read_allowed_host, read_allowed_origin, read_host};
use crate::text::quoting::quote;
use std::ffi::OsString;
use std::net::IpAddr;
use std::path::PathBuf;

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
  --allow-host NAME   Accept this Host header too; repeatable
  --allow-origin URL  Accept this Origin header too; repeatable
  --rate-limit N      Tool calls and completions a second, for each client
                      address; 0 is no limit [default: 200]
  --help, --version

Environment:
  MCP_AULA_TOKEN      When set, the bearer token that HTTP clients must send
  RUST_LOG            The log level: off, warn, info or debug [default: info]";

/// The flags of the classroom's tools, which a program has only with the feature `classroom`.
#[rustfmt::skip]
pub const CLASSROOM_FLAGS: [&str; 17] = [
    "--new", "--import", "--verify", "--inspect", "--lang", "--token", "--call", "--answer", "--strict",
    "--timeout", "--assignment", "--class", "--project", "--self", "--url", "--report", "--decimal",
];

pub struct Options {
    pub action: Action,
    pub port: u16,
    /// The address to listen on. `None` means both 127.0.0.1 and ::1.
    pub host: Option<IpAddr>,
    pub name: Option<String>,
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
    pub rate_limit: u32,
    pub flags: Flags,
}

#[derive(PartialEq)]
pub enum Action {
    Http,
    Stdio,
    Check,
    WriteSample(PathBuf),
    Help,
    Version,
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Self, String> {
        let mut options = Self::before_reading(words);
        while let Some(flag) = options.flags.next_flag()? {
            options.read_flag(&flag)?;
        }
        Ok(options)
    }

    pub fn before_reading(words: Vec<OsString>) -> Self {
        Self {
            action: Action::Http,
            port: 5001,
            host: None,
            name: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            rate_limit: 200,
            flags: Flags::new(words),
        }
    }

    pub fn read_flag(&mut self, flag: &str) -> Result<(), String> {
        let flags = &mut self.flags;
        match flag {
            "--port" => self.port = read(flag, flags.value()?, "a number from 0 to 65535")?,
            "--host" => self.host = read_host(flags.value()?)?,
            "--name" => self.name = Some(read(flag, flags.value()?, "a name")?),
            "--allow-host" => self.allowed_hosts.push(read_allowed_host(flags.value()?)?),
            "--allow-origin" => self.allowed_origins.push(read_allowed_origin(flags.value()?)?),
            "--rate-limit" => self.rate_limit = read(flag, flags.value()?, "a whole number, or 0")?,
            "--stdio" if self.action == Action::Check => {}
            "--stdio" => self.action = Action::Stdio,
            "--check" => self.action = Action::Check,
            "--write-sample" => self.action = Action::WriteSample(flags.value()?.into()),
            "--help" | "-h" => {
                self.action = Action::Help;
                flags.rest();
            }
            "--version" | "-V" => {
                self.action = Action::Version;
                flags.rest();
            }
            "--" => {
                let rest = flags.rest();
                flags.paths.extend(rest.into_iter().map(PathBuf::from));
            }
            // A student types this from habit. It only gets the warning that it has no effect.
            "--lang" => drop(flags.value()?),
            _ if CLASSROOM_FLAGS.contains(&flag) => {
                return Err(format!(
                    "This program is only a server. {flag} belongs to the mcp-aula command, so type \
                     mcp-aula in its place. To install that, run 'cargo install --locked --path .' in \
                     a clone of mcp-aula."
                ));
            }
            _ => return Err(format!("Unknown option {}.", quote(flag))),
        }
        Ok(())
    }

    /// Gives a warning for each flag or path that this action does not use.
    pub fn warnings(&self) -> Vec<String> {
        match self.action {
            Action::Http => self.flags.warnings(
                "when serving HTTP",
                "--port --host --name --allow-host --allow-origin --rate-limit PATH",
            ),
            Action::Stdio => self.flags.warnings("with --stdio", "--stdio --name PATH"),
            Action::Check => self.flags.warnings("with --check", "--check --name PATH"),
            Action::WriteSample(_) => self.flags.warnings("with --write-sample", "--write-sample"),
            Action::Help | Action::Version => Vec::new(),
        }
    }
}
