//! Where a program starts. This is the only file that knows both the server and the classroom.

use crate::cli::options::Options;
use crate::cli::report::{exit_code, wrong_flag};
use crate::cli::start;
use crate::mcp::Server;
use std::ffi::OsString;
use std::process::ExitCode;

#[cfg(feature = "classroom")]
const MORE_HELP: &str = crate::classroom::HELP;
#[cfg(not(feature = "classroom"))]
const MORE_HELP: &str = "\nThe mcp-aula command can also check, watch and mark this server.";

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
        let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
        #[cfg(feature = "classroom")]
        if crate::classroom::is_asked_for(&words) {
            return crate::classroom::run(self, words);
        }
        match Options::parse(words) {
            Ok(options) => exit_code(start::run(self, options, MORE_HELP)),
            Err(message) => wrong_flag(&message),
        }
    }
}
