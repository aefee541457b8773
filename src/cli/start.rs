//! Does what the server's options ask: usually, it loads the data and serves it.

use super::options::{Action, HELP, Options};
use super::report::{self, print, say};
use crate::data::write_sample;
use crate::mcp::Server;
use crate::security::shared_token::SharedToken;
use crate::sockets::Listener;
use crate::transport::{http, stdio};
use crate::{VERSION, logging};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const DEFAULT_FOLDER: &str = "data";

/// `more_help` is printed after the server's own help.
pub fn run(mut server: Server, options: Options, more_help: &str) -> Result<ExitCode, String> {
    for warning in options.warnings() {
        say(&warning);
    }
    match &options.action {
        Action::Http => {
            let shared_token = load(&mut server, &options, say)?;
            let listener = Listener::bind(options.host, options.port)?;
            let has_users = server.authenticator.is_some();
            report::addresses(&listener.addresses(), shared_token.has_token(), has_users);
            let guard =
                http::Guard::new(shared_token, &options.allowed_hosts, options.allowed_origins);
            http::serve(server, listener, &guard);
        }
        Action::Stdio => {
            let shared_token = load(&mut server, &options, say)?;
            say("Speaking MCP on stdin and stdout");
            stdio::serve(server, &shared_token)
                .map_err(|error| format!("stdio failed: {error}"))?;
        }
        Action::Check => {
            load(&mut server, &options, print)?;
            if !server.database.is_healthy() {
                let failure =
                    "The data or its access rules have problems. Correct them as shown above.";
                return Err(failure.to_owned());
            }
        }
        Action::WriteSample(folder) => {
            let shown = folder.display();
            write_sample(folder).map_err(|e| format!("Cannot write to {shown}: {e}."))?;
            print(&format!("Wrote the sample data to {shown}"));
        }
        Action::Help => {
            for line in HELP.lines().chain(more_help.lines()) {
                print(line);
            }
        }
        Action::Version if is_the_mcp_aula_command(&server) => {
            print(&format!("mcp-aula {VERSION}"))
        }
        Action::Version => {
            print(&format!("{} {} (mcp-aula {VERSION})", server.name, server.version))
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Chooses the folders and files of the data. `None` stands for the sample that is built in.
pub fn paths_to_serve(server: &Server, options: &Options) -> Option<Vec<PathBuf>> {
    if !options.flags.paths.is_empty() {
        return Some(options.flags.paths.clone());
    }
    if server.data_paths.is_none() && Path::new(DEFAULT_FOLDER).is_dir() {
        return Some(vec![PathBuf::from(".").join(DEFAULT_FOLDER)]);
    }
    server.data_paths.clone()
}

fn load(server: &mut Server, options: &Options, show: fn(&str)) -> Result<SharedToken, String> {
    let shared_token = SharedToken::from_env()?;
    logging::start(shared_token.clone());
    let paths = paths_to_serve(server, options);
    if let Some(missing) = paths.iter().flatten().find(|path| !path.exists()) {
        return Err(format!(
            "There is no file or folder {}. Check the path, or make a sample folder with --write-sample.",
            std::path::absolute(missing).as_ref().unwrap_or(missing).display()
        ));
    }
    if let Some(name) = &options.name {
        server.name.clone_from(name);
    }
    server.clients.rate_limit.per_second = options.rate_limit;
    show(&report::heading(&server.name, paths.as_deref()));
    server.data_paths.clone_from(&paths);
    if paths.is_none() {
        server.database.open_sample();
    }
    server.database.open(paths.unwrap_or_default());
    for line in report::contents(&server.database.for_owner(), &server.database.for_caller(&[])) {
        show(&line);
    }
    for mistake in server.mistakes() {
        show(&format!("  warning: {mistake}"));
    }
    Ok(shared_token)
}

/// The `mcp-aula` command has the lesson's server, whose name and version are not the command's own.
fn is_the_mcp_aula_command(server: &Server) -> bool {
    server.name == "Exercise1Server"
}
