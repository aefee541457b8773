use super::{Folder, Value, command};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{self, Child, ChildStdout};

/// A server started with `--stdio`.
pub struct Stdio {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Stdio {
    pub fn start(folder: &Folder) -> Self {
        Self::start_with(folder, command(&["--stdio"]))
    }

    pub fn start_with(folder: &Folder, mut command: process::Command) -> Self {
        command
            .current_dir(folder.path(""))
            .env("RUST_LOG", "debug")
            .stderr(process::Stdio::null());
        let mut process =
            command.stdin(process::Stdio::piped()).stdout(process::Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process }
    }

    pub fn send(&mut self, line: impl ToString) -> &mut Self {
        writeln!(self.process.stdin.as_mut().unwrap(), "{}", line.to_string()).unwrap();
        self
    }

    pub fn receive(&mut self) -> Value {
        self.receive_unless_ended().expect("the server has ended")
    }

    pub fn receive_unless_ended(&mut self) -> Option<Value> {
        let mut line = String::new();
        if self.output.read_line(&mut line).unwrap_or(0) == 0 {
            return None;
        }
        Some(serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line:?}")))
    }

    pub fn kill(mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    /// Closes stdin. The server must then exit well, with nothing more to say.
    pub fn finish(mut self) {
        drop(self.process.stdin.take());
        let mut rest = String::new();
        self.output.read_to_string(&mut rest).unwrap();
        assert_eq!(rest, "");
        assert!(self.process.wait().unwrap().success());
    }
}
