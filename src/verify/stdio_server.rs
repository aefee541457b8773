//! Talks to a stdio server for `--verify`, and explains the ways in which one goes wrong.

use super::report::{Finding, Verdict, Words, words};
use crate::client::{ProcessEvent, ServerProcess};
use crate::protocol::json_rpc::is_meant_as_message;
use crate::text::quoting::{clip, quote};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

const STDERR_LINES_SHOWN: usize = 8;
/// A server that prints this many stray lines is not going to answer.
const MAX_STRAY_LINES: usize = 1000;

pub struct StdioServer {
    process: ServerProcess,
    /// The last lines that the server wrote to stderr.
    pub stderr: VecDeque<String>,
    first_stray_line: Option<String>,
    stray_lines: usize,
}

impl StdioServer {
    pub fn start(command: &mut Command) -> Verdict<Self> {
        let process = ServerProcess::start(command, true)
            .map_err(|error| Finding::Failure(cannot_start(command, &error)))?;
        Ok(Self { process, stderr: VecDeque::new(), first_stray_line: None, stray_lines: 0 })
    }

    pub fn send(&mut self, line: &str) {
        // If the server has stopped reading, the wait for its reply reports that.
        let _ = self.process.send(line.as_bytes());
    }

    /// Gives the next response that the server writes.
    pub fn receive(&mut self, patience: Duration) -> Verdict<String> {
        let deadline = Instant::now() + patience;
        while self.stray_lines < MAX_STRAY_LINES {
            match self.process.wait(deadline) {
                Some(ProcessEvent::Exited(status)) => {
                    return Err(Finding::Failure(exited(status, &self.stderr)));
                }
                Some(ProcessEvent::TooLong) => return Err(Finding::Failure(too_large())),
                Some(event) => {
                    if let Some(response) = self.take(event) {
                        return Ok(response);
                    }
                }
                None => return Err(self.silence(patience)),
            }
        }
        self.check_stdout().map(|()| String::new())
    }

    /// Asks the server to exit, and reads what it prints as it does. Python, for one, holds its
    /// prints back until then.
    pub fn close(&mut self) {
        let deadline = self.process.close_stdin();
        while let Some(event @ (ProcessEvent::Line(_) | ProcessEvent::Stderr(_))) =
            self.process.wait(deadline)
        {
            self.take(event);
        }
    }

    pub fn check_stdout(&self) -> Verdict {
        match &self.first_stray_line {
            Some(line) => Err(Finding::Failure(stray_line(line))),
            None => Ok(()),
        }
    }

    /// Notes one line of output, and gives it if it is a response.
    fn take(&mut self, event: ProcessEvent) -> Option<String> {
        match event {
            ProcessEvent::Stderr(line) => keep_stderr(&mut self.stderr, &line),
            ProcessEvent::Line(line) if !is_meant_as_message(&line) => {
                self.first_stray_line
                    .get_or_insert_with(|| clip(&String::from_utf8_lossy(&line), 200));
                self.stray_lines += 1;
            }
            ProcessEvent::Line(line) => {
                let message: Value = serde_json::from_slice(&line).unwrap_or_default();
                if message["method"] == "ping" {
                    self.send(
                        &json!({ "jsonrpc": "2.0", "id": message["id"], "result": {} }).to_string(),
                    );
                } else if message.get("method").is_none() {
                    return Some(String::from_utf8_lossy(&line).into_owned());
                }
            }
            ProcessEvent::TooLong | ProcessEvent::Exited(_) => {}
        }
        None
    }

    fn silence(&mut self, patience: Duration) -> Finding {
        let seconds = patience.as_secs();
        let silence = words!(
            "No reply came in {seconds} s.",
            "No ha llegado ninguna respuesta en {seconds} s."
        );
        let unfinished = quote(&String::from_utf8_lossy(self.process.unfinished_line()));
        Finding::Failure(silence.and(match &self.first_stray_line {
            Some(line) => stray_line(line),
            None if unfinished != "''" => words!(
                "stdout has {unfinished} with no line break after it. End each message with one.",
                "stdout tiene {unfinished} sin un salto de línea detrás. Termina así cada mensaje."
            ),
            None => words!(
                "Read stdin one line at a time, answer every request, and flush stdout after each reply. If this server uses HTTP, start it yourself and give --verify its URL.",
                "Lee stdin línea a línea, responde a cada petición y haz flush de stdout tras cada respuesta. Si este servidor usa HTTP, arráncalo tú y dale su URL a --verify."
            ),
        }))
    }
}

pub fn command_from(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

pub fn keep_stderr(kept: &mut VecDeque<String>, line: &str) {
    if !line.trim().is_empty() {
        kept.push_back(clip(line, 300));
    }
    // Node prints the cause above its stack, so the stack's lines are the first to go.
    if kept.len() > STDERR_LINES_SHOWN {
        let stack_line = kept.iter().rposition(|line| line.starts_with("    at "));
        kept.remove(stack_line.unwrap_or(0));
    }
}

pub fn stray_line(line: &str) -> Words {
    let shown = quote(line);
    let fault = words!(
        "stdout has a line that is not a JSON-RPC message: {shown}.",
        "stdout tiene una línea que no es un mensaje JSON-RPC: {shown}."
    );
    fault.and(if line.trim() == "{" {
        words!("Write each message on one line, with no indentation.", "Escribe cada mensaje en una sola línea, sin sangría.")
    } else if line.contains(['\u{fffd}', '\u{feff}']) {
        words!("Write stdout as UTF-8, with no byte-order mark.", "Escribe stdout en UTF-8, sin marca de orden de bytes.")
    } else {
        words!(
            "Print to stderr instead: print(…, file=sys.stderr), console.error, eprintln! or Console.Error.WriteLine.",
            "Escribe en stderr: print(…, file=sys.stderr), console.error, eprintln! o Console.Error.WriteLine."
        )
    })
}

pub fn cannot_start(command: &Command, error: &io::Error) -> Words {
    let program = quote(&command.get_program().to_string_lossy());
    if error.kind() == ErrorKind::NotFound {
        return words!(
            "The program {program} was not found. Check its spelling or give its whole path, and do not put the whole command in quotes.",
            "No se encuentra el programa {program}. Revisa el nombre o da su ruta entera, y no pongas toda la orden entre comillas."
        );
    }
    words!(
        "The program {program} cannot be started: {error}. For a script, put its interpreter first, as in python server.py.",
        "No se puede arrancar el programa {program}: {error}. Si es un script, pon delante su intérprete, como en python server.py."
    )
}

pub fn exited(status: ExitStatus, stderr: &VecDeque<String>) -> Words {
    let fault = match status.code() {
        Some(code) => words!(
            "The server exited with the code {code}.",
            "El servidor ha terminado con el código {code}."
        ),
        None => words!(
            "The server was ended by a signal ({status}).",
            "Una señal ha terminado el servidor ({status})."
        ),
    };
    let says = |phrases: &[&str]| {
        stderr.iter().any(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    };
    fault.and(if says(&["No module named", "Cannot find package", "ImportError"]) {
        words!(
            "A module is missing. Check its name, and install it for the Python or Node that this command runs.",
            "Falta un módulo. Revisa su nombre e instálalo para el Python o el Node que ejecuta esta orden."
        )
    } else if says(&["imported from"]) {
        words!(
            "An import was not found. Check its path, which in Node must end in .js.",
            "No se encuentra un import. Revisa su ruta, que en Node debe acabar en .js."
        )
    } else if says(&["No such file", "MODULE_NOT_FOUND", "ENOENT"]) {
        words!(
            "A file was not found. Check the path, and make it absolute, since a host starts the server in another folder.",
            "No se encuentra un archivo. Revisa la ruta y hazla absoluta, porque un host arranca el servidor en otra carpeta."
        )
    } else if status.success() {
        words!(
            "It must keep reading stdin. Check that it starts its loop, with mcp.run() or server.connect(transport).",
            "Debe seguir leyendo stdin. Comprueba que arranca su bucle, con mcp.run() o server.connect(transport)."
        )
    } else {
        words!("Correct the error that its stderr shows.", "Corrige el error que muestra su stderr.")
    })
}

pub fn too_large() -> Words {
    words!(
        "The reply is larger than 128 MiB, or never ends. Send less.",
        "La respuesta supera los 128 MiB o no termina nunca. Envía menos."
    )
}
