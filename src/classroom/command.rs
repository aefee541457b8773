//! Starts the classroom's tool that the command line asks for.

use super::marking::{self, Marking, Reports};
use super::options::{ClassroomTool, HELP, ToolOptions};
use super::{import, inspect, new_project, verify};
use crate::cli::options::{CLASSROOM_FLAGS, Options};
use crate::cli::report::{self, exit_code, print, say, wrong_flag};
use crate::cli::start;
use crate::mcp::Server;
use crate::security::shared_token::SharedToken;
use crate::sockets::Listener;
use crate::text::words::{Language, words};
use crate::transport::http;
use crate::{VERSION, logging};
use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub fn is_asked_for(words: &[OsString]) -> bool {
    if helper_flag().is_some() {
        return true;
    }
    for word in words.iter().take_while(|word| *word != "--") {
        let word = word.to_string_lossy();
        if CLASSROOM_FLAGS.contains(&word.split('=').next().unwrap_or_default()) {
            return true;
        }
    }
    false
}

pub fn run(server: Server, words: Vec<OsString>) -> ExitCode {
    if let Some(flag) = helper_flag() {
        return run_as_helper(flag);
    }
    let mut shared = Options::before_reading(words);
    match ToolOptions::parse(&mut shared) {
        Ok(options) => exit_code(run_tool(server, shared, &options)),
        Err(message) => wrong_flag(&message),
    }
}

/// `--inspect` and `--class` start this same program again, as a helper. That process must not become
/// a server, whatever words its `main` passes to `run_with_args`.
fn helper_flag() -> Option<&'static str> {
    let first = std::env::args_os().nth(1)?;
    [inspect::COPY_FLAG, marking::CLEAN_UP_FLAG].into_iter().find(|flag| first == *flag)
}

fn run_as_helper(flag: &str) -> ExitCode {
    let has_worked = if flag == inspect::COPY_FLAG {
        inspect::copy_stdin().is_ok()
    } else {
        std::env::args_os()
            .nth(2)
            .is_some_and(|id| marking::clean_up(&id.to_string_lossy()).is_ok())
    };
    if has_worked { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// `shared` has the flags that the server has too, such as `--port`.
fn run_tool(server: Server, shared: Options, options: &ToolOptions) -> Result<ExitCode, String> {
    let Some(tool) = &options.tool else { return start::run(server, shared, HELP) };
    for warning in tool.warnings(&shared.flags) {
        say(&warning);
    }
    match tool {
        ClassroomTool::Verify => {
            if !check_servers(&shared, options, start::paths_to_serve(&server, &shared))? {
                return Ok(ExitCode::FAILURE);
            }
        }
        ClassroomTool::Inspect => start_inspecting(shared, options)?,
        ClassroomTool::Import(csv) => {
            for line in import::import(csv).map_err(|why| options.language.pick(why))? {
                print(&options.language.pick(line));
            }
        }
        ClassroomTool::NewProject(folder) => make_project(folder, options.language)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn make_project(folder: &Path, language: Language) -> Result<(), String> {
    let shown = folder.display();
    new_project::write(folder, language)
        .map_err(|error| format!("Cannot make a crate in {shown}: {error}."))?;
    print(&language.pick(words!(
        "Made a crate in {shown}. Go there, and type cargo test or cargo run.",
        "Se ha creado un crate en {shown}. Entra en él y escribe cargo test o cargo run."
    )));
    Ok(())
}

/// Says whether every server passed the protocol's checks, and the assignment's if there is one.
fn check_servers(
    shared: &Options,
    options: &ToolOptions,
    own_data: Option<Vec<PathBuf>>,
) -> Result<bool, String> {
    let shared_token = SharedToken::from_env()?;
    let token = options.token.as_deref().or(shared_token.token());
    let settings = verify::Settings {
        language: options.language,
        // The students' servers never get the teacher's own token.
        token: if shared.flags.has("--verify") { token.map(str::to_owned) } else { None },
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
        _ if shared.flags.has("--self") => marking.own_program(own_data),
        _ => marking.servers(&targets),
    });
    outcome.map_err(|why| options.language.pick(why))
}

fn start_inspecting(shared: Options, options: &ToolOptions) -> Result<(), String> {
    let target = options.targets()?.remove(0);
    let has_host = shared.flags.has("--stdio");
    let shared_token = SharedToken::from_env()?;
    logging::start(shared_token.clone());
    let listener = match Listener::bind(shared.host, shared.port) {
        Ok(listener) => listener,
        // A host may start several of us, and cannot choose another port.
        Err(_) if has_host => {
            say(&format!("Port {} is not free, so the explorer is on another.", shared.port));
            Listener::bind(shared.host, 0)?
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
    let guard = http::Guard::new(shared_token, &shared.allowed_hosts, shared.allowed_origins);
    inspect::run(&target, listener, guard, has_host)
}
