//! From the command line to a running server.

mod options;
mod report;

use crate::data::write_sample;
use crate::mcp::{RateLimit, Server};
use crate::secrets::Secrets;
use crate::transport::{http, stdio};
use crate::{VERSION, logging};
use options::{Action, HELP, Options};
use report::{print, say};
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
        match Options::parse(std::env::args_os().skip(1)).map(|options| self.run_with(options)) {
            Ok(Ok(())) => ExitCode::SUCCESS,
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

    fn run_with(mut self, options: Options) -> Result<(), String> {
        match &options.action {
            Action::Help => HELP.lines().for_each(print),
            Action::Version => print(&format!("mcp-aula {VERSION}")),
            Action::WriteSample(folder) => {
                let shown = folder.display();
                write_sample(folder)
                    .map_err(|e| format!("Cannot write to {shown}: {e}. Name a new folder."))?;
                print(&format!("Wrote the sample data to {shown}"));
            }
            Action::Check => {
                self.prepare(&options, print)?;
                if !self.data.problems().is_empty() {
                    return Err("The data has problems. Correct them as shown above.".to_owned());
                }
            }
            Action::Stdio => {
                let secrets = self.prepare(&options, say)?;
                say("Speaking MCP on stdin and stdout");
                stdio::serve(self, &secrets).map_err(|error| format!("stdio failed: {error}"))?;
            }
            Action::Http => {
                let secrets = self.prepare(&options, say)?;
                let listener = http::Listener::bind(options.host, options.port)?;
                report::addresses(&listener.addresses(), secrets.has_token());
                let guard =
                    http::Guard::new(secrets, &options.allowed_hosts, options.allowed_origins);
                http::serve(self, listener, &guard);
            }
        }
        Ok(())
    }

    fn prepare(&mut self, options: &Options, show: fn(&str)) -> Result<Secrets, String> {
        let secrets = Secrets::from_env()?;
        logging::start(secrets.clone());
        if let Some(missing) = options.paths.iter().find(|path| !path.exists()) {
            return Err(format!(
                "There is no file or folder {}. Check the path, or make a sample folder with --write-sample.",
                std::path::absolute(missing).as_ref().unwrap_or(missing).display()
            ));
        }
        let paths = match &options.paths[..] {
            [] if Path::new(DEFAULT_FOLDER).is_dir() => {
                vec![PathBuf::from(".").join(DEFAULT_FOLDER)]
            }
            paths => paths.to_vec(),
        };
        if let Some(name) = &options.name {
            self.name.clone_from(name);
        }
        self.rate_limit = RateLimit::new(options.rate_limit);
        show(&report::heading(&self.name, &paths));
        self.data.open(paths);
        report::contents(&self.data).iter().for_each(|line| show(line));
        Ok(secrets)
    }
}
