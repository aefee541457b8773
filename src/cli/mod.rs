//! From the command line to a running server. `options` and `values` read the flags, and `report` prints the
//! lines that a person sees when the server starts. `new_project` makes a crate for a student, with
//! the source that `build.rs` has listed.

mod options;
mod report;
mod values;

use crate::classroom::marking::{self, Marking, Reports};
use crate::classroom::{inspect, new_project, verify};
use crate::data::write_sample;
use crate::mcp::Server;
use crate::security::shared_token::SharedToken;
use crate::sockets::Listener;
use crate::text::words::{Language, words};
use crate::transport::{http, stdio};
use crate::{VERSION, logging};
use options::{Action, HELP, Options};
use report::{print, say};
use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const DEFAULT_FOLDER: &str = "data";
const WRONG_FLAG: u8 = 2;

impl Server {
    /// Reads the command line, loads the data and serves, just as the `mcp-aula` command does.
    /// Return the result from `main`.
    ///
    /// With `--stdio`, stdout carries the protocol, so print with `eprintln!` in your handlers.
    pub fn run(self) -> ExitCode {
        self.run_with_args(std::env::args_os().skip(1))
    }

    /// Does what [`run`](Self::run) does, with these words in place of the command line.
    ///
    /// ```no_run
    /// mcp_aula::Server::new("Shop").run_with_args(["--port", "8080", "data"]);
    /// ```
    pub fn run_with_args(self, words: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        // `--stdio --inspect` starts a copy of this program, and that copy must not become a server.
        if std::env::args_os().nth(1).is_some_and(|word| word == inspect::COPY_FLAG) {
            return inspect::copy_stdin().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        let own_words: Vec<_> = std::env::args_os().collect();
        if let [_, flag, id] = &own_words[..]
            && flag == marking::CLEAN_UP_FLAG
        {
            let outcome = marking::clean_up(&id.to_string_lossy());
            return outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        match Options::parse(words.into_iter().map(Into::into))
            .map(|options| self.run_with(options))
        {
            Ok(Ok(code)) => code,
            Ok(Err(message)) => {
                say(&format!("error: {message}"));
                ExitCode::FAILURE
            }
            Err(message) => {
                say(&format!("error: {message} Run with --help to see the options."));
                ExitCode::from(WRONG_FLAG)
            }
        }
    }

    fn run_with(mut self, options: Options) -> Result<ExitCode, String> {
        for warning in options.warnings() {
            say(&warning);
        }
        match &options.action {
            Action::Help => {
                for line in HELP.lines() {
                    print(line);
                }
            }
            Action::Version => print(&format!("mcp-aula {VERSION}")),
            Action::WriteSample(folder) => {
                let shown = folder.display();
                write_sample(folder).map_err(|e| format!("Cannot write to {shown}: {e}."))?;
                print(&format!("Wrote the sample data to {shown}"));
            }
            Action::NewProject(folder) => {
                let shown = folder.display();
                new_project::write(folder, options.language)
                    .map_err(|e| format!("Cannot make a crate in {shown}: {e}."))?;
                print(&options.language.pick(words!(
                    "Made a crate in {shown}. Go there, and type cargo test or cargo run.",
                    "Se ha creado un crate en {shown}. Entra en él y escribe cargo test o cargo run."
                )));
            }
            Action::Check => {
                self.prepare(&options, print)?;
                if !self.database.is_healthy() {
                    return Err(
                        "The data or its access rules have problems. Correct them as shown above."
                            .to_owned(),
                    );
                }
            }
            Action::Verify => {
                if !check_servers(&options, self.paths_to_serve(&options))? {
                    return Ok(ExitCode::FAILURE);
                }
            }
            Action::Inspect => start_inspecting(options)?,
            Action::Stdio => {
                let shared_token = self.prepare(&options, say)?;
                say("Speaking MCP on stdin and stdout");
                stdio::serve(self, &shared_token)
                    .map_err(|error| format!("stdio failed: {error}"))?;
            }
            Action::Http => {
                let shared_token = self.prepare(&options, say)?;
                let listener = Listener::bind(options.host, options.port)?;
                report::addresses(
                    &listener.addresses(),
                    shared_token.has_token(),
                    self.authenticator.is_some(),
                );
                let guard =
                    http::Guard::new(shared_token, &options.allowed_hosts, options.allowed_origins);
                http::serve(self, listener, &guard);
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    /// `None` stands for the sample that is built in.
    fn paths_to_serve(&self, options: &Options) -> Option<Vec<PathBuf>> {
        if !options.paths.is_empty() {
            return Some(options.paths.clone());
        }
        if self.data_paths.is_none() && Path::new(DEFAULT_FOLDER).is_dir() {
            return Some(vec![PathBuf::from(".").join(DEFAULT_FOLDER)]);
        }
        self.data_paths.clone()
    }

    fn prepare(&mut self, options: &Options, show: fn(&str)) -> Result<SharedToken, String> {
        let shared_token = SharedToken::from_env()?;
        logging::start(shared_token.clone());
        let paths = self.paths_to_serve(options);
        if let Some(missing) = paths.iter().flatten().find(|path| !path.exists()) {
            return Err(format!(
                "There is no file or folder {}. Check the path, or make a sample folder with --write-sample.",
                std::path::absolute(missing).as_ref().unwrap_or(missing).display()
            ));
        }
        if let Some(name) = &options.name {
            self.name.clone_from(name);
        }
        self.clients.rate_limit.per_second = options.rate_limit;
        show(&report::heading(&self.name, paths.as_deref()));
        self.data_paths.clone_from(&paths);
        if paths.is_none() {
            self.database.open_sample();
        }
        self.database.open(paths.unwrap_or_default());
        for line in report::contents(&self.database.for_owner()).iter() {
            show(line);
        }
        for mistake in self.mistakes().iter() {
            show(&format!("  warning: {mistake}"));
        }
        Ok(shared_token)
    }
}

/// Says whether every server passed the protocol's checks, and the assignment's if there is one.
fn check_servers(options: &Options, own_data: Option<Vec<PathBuf>>) -> Result<bool, String> {
    let shared_token = SharedToken::from_env()?;
    let token = options.token.as_deref().or(shared_token.token());
    let settings = verify::Settings {
        language: options.language,
        // The students' servers never get the teacher's own token.
        token: if options.has("--verify") { token.map(str::to_owned) } else { None },
        calls: options.calls.clone(),
        answers: options.answers.clone(),
        known_prompts: Vec::new(),
        is_strict: options.is_strict,
        timeout: options.timeout,
    };
    let targets = options.targets()?;
    let reports = Reports {
        paths: options.reports.clone(),
        has_decimal_comma: options
            .has_decimal_comma
            .unwrap_or(options.language == Language::Spanish),
    };
    let command: Vec<_> =
        options.command.iter().map(|word| word.to_string_lossy().into()).collect();
    let url = options.project_url.as_ref();
    let marking = Marking::new(options.assignment.as_deref(), reports, settings, print);
    let outcome = marking.and_then(|marking| match (&options.class, &options.project) {
        (Some(class), _) => marking.class(class, &command, url),
        (_, Some(project)) => marking.project(project, &command, url),
        _ if options.has("--self") => marking.own_program(own_data),
        _ => marking.servers(&targets),
    });
    outcome.map_err(|why| options.language.pick(why))
}

fn start_inspecting(options: Options) -> Result<(), String> {
    let (target, has_host) = (options.targets()?.remove(0), options.has("--stdio"));
    let shared_token = SharedToken::from_env()?;
    logging::start(shared_token.clone());
    let listener = match Listener::bind(options.host, options.port) {
        Ok(listener) => listener,
        // A host may start several of us, and cannot choose another port.
        Err(_) if has_host => {
            say(&format!("Port {} is not free, so the explorer is on another.", options.port));
            Listener::bind(options.host, 0)?
        }
        Err(message) => return Err(message),
    };
    let addresses = listener.addresses();
    if let verify::Target::Http(url) = &target {
        let is_ours =
            |other: &SocketAddr| other.port() == addresses[0].port() && other.ip().is_loopback();
        if url.addresses().is_ok_and(|all| all.iter().any(is_ours)) {
            return Err(
                "The server's URL has the inspector's own port. Choose another with --port."
                    .to_owned(),
            );
        }
    }
    say(&format!("Inspecting {} (mcp-aula {VERSION})", inspect::shown(&target, &shared_token)));
    report::addresses(&addresses, shared_token.has_token(), false);
    let guard = http::Guard::new(shared_token, &options.allowed_hosts, options.allowed_origins);
    inspect::run(&target, listener, guard, has_host)
}
