//! Talks to a stdio server for `--verify`, and explains the ways in which one goes wrong.

use super::launch::Launch;
use super::outline::outline_of;
use super::probe::{response_to, too_large};
use super::report::{Finding, Verdict};
use crate::client::{Answerer, ProcessEvent, ServerProcess};
use crate::protocol::stdout_lines::is_meant_as_message;
use crate::security::redact::mask_printed;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::quoting::{clip, quote};
use crate::text::words::{Words, words};
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

const STDERR_LINES_SHOWN: usize = 8;
/// A server that prints this many stray lines in a row is not going to answer.
const MAX_STRAY_LINES: usize = 100_000;

pub struct StdioServer {
    process: ServerProcess,
    /// The last lines that the server wrote to stderr, since our latest request.
    pub stderr: VecDeque<String>,
    /// The last lines on stdout that were not messages. dotnet prints its errors there.
    pub stray_lines: VecDeque<String>,
    pub has_answered: bool,
    pub exit_status: Option<ExitStatus>,
    /// The first address on this machine that the server has printed, as one that serves HTTP does.
    pub printed_address: Option<String>,
    first_stray_line: Option<String>,
    stray_lines_in_a_row: usize,
}

impl StdioServer {
    pub fn start(launch: &Launch, token: Option<&str>) -> Result<Self, Words> {
        let mut command = launch.command();
        command.envs(token.map(|token| (TOKEN_VARIABLE, token)));
        let process = ServerProcess::start(&mut command, true)
            .map_err(|error| cannot_start(&command, &error))?;
        Ok(Self {
            process,
            stderr: VecDeque::new(),
            stray_lines: VecDeque::new(),
            has_answered: false,
            exit_status: None,
            printed_address: None,
            first_stray_line: None,
            stray_lines_in_a_row: 0,
        })
    }

    pub fn send(&mut self, line: &[u8]) {
        // If the server has stopped reading, the wait for its reply reports that.
        let _ = self.process.send(line);
    }

    /// Gives the next message, or `None` if none has come by the deadline.
    pub fn message_by(&mut self, deadline: Instant) -> Result<Option<Vec<u8>>, Words> {
        while self.stray_lines_in_a_row < MAX_STRAY_LINES {
            match self.process.wait(deadline) {
                Some(ProcessEvent::Exited(status)) => {
                    self.exit_status = Some(status);
                    return Err(exited(status, &self.stderr));
                }
                Some(ProcessEvent::TooLong) => return Err(too_large()),
                Some(ProcessEvent::Line(line)) if is_meant_as_message(&line) => {
                    self.has_answered = true;
                    self.stray_lines_in_a_row = 0;
                    return Ok(Some(line));
                }
                Some(event) => {
                    if matches!(event, ProcessEvent::Line(_)) {
                        self.stray_lines_in_a_row += 1;
                    }
                    self.note(event);
                }
                None => return Ok(None),
            }
        }
        Err(stray_line(self.first_stray_line.as_deref().unwrap_or_default()))
    }

    /// Gives the next response, and answers the server's own requests meanwhile.
    pub fn receive(&mut self, timeout: Duration, answerer: &mut Answerer) -> Result<String, Words> {
        let deadline = Instant::now() + timeout;
        loop {
            let line = self.message_by(deadline)?.ok_or_else(|| self.silence(timeout))?;
            let message = outline_of(&line);
            if message.get("method").is_none() {
                return Ok(String::from_utf8(line).unwrap_or_default());
            }
            if let Some(response) = response_to(&message, answerer) {
                self.send(&response);
            }
        }
    }

    pub fn has_exited(&mut self) -> bool {
        self.process.has_exited()
    }

    pub fn terminate(&mut self) {
        self.process.terminate();
    }

    /// Asks the server to exit, and reads what it prints as it does. Python, for one, holds its
    /// prints back until then.
    pub fn close(&mut self) {
        let deadline = self.process.close_stdin();
        while let Some(event @ (ProcessEvent::Line(_) | ProcessEvent::Stderr(_))) =
            self.process.wait(deadline)
        {
            self.note(event);
        }
    }

    pub fn check_stdout(&self) -> Verdict {
        match &self.first_stray_line {
            Some(line) => Err(Finding::Failure(stray_line(line))),
            None => Ok(()),
        }
    }

    fn note(&mut self, event: ProcessEvent) {
        let line = match event {
            ProcessEvent::Stderr(line) => {
                keep_stderr(&mut self.stderr, &mask_printed(&line));
                line
            }
            ProcessEvent::Line(line) if !is_meant_as_message(&line) => {
                self.first_stray_line.get_or_insert_with(|| start_of(&line));
                let line = String::from_utf8_lossy(&line).into_owned();
                keep_stderr(&mut self.stray_lines, &line);
                line
            }
            _ => return,
        };
        if !self.has_answered && self.printed_address.is_none() {
            self.printed_address = address_in(&line);
        }
    }

    /// Explains why no reply has come within the timeout.
    pub fn silence(&mut self, timeout: Duration) -> Words {
        let seconds = timeout.as_secs();
        let silence = words!(
            "No reply came in {seconds} s.",
            "No ha llegado ninguna respuesta en {seconds} s."
        );
        let unfinished = quote(&start_of(self.process.unfinished_line()));
        silence.and(match &self.first_stray_line {
            _ if !self.has_answered && serves_http(&self.stderr) => needs_stdio(),
            Some(line) if !self.has_answered || line.trim() == "{" => stray_line(line),
            _ if unfinished != "''" => words!(
                "stdout has {unfinished} with no line break after it. End each message with one.",
                "stdout tiene {unfinished} sin un salto de línea detrás. Termina así cada mensaje."
            ),
            _ if self.has_answered => words!(
                "Look for a loop or a wait that never ends. If the work is only slow, give a longer --timeout.",
                "Busca un bucle o una espera que no termina. Si solo es lento, da un --timeout mayor."
            ),
            _ => words!(
                "The server may be slow to start: give a longer --timeout. If that does not help, check that it reads stdin one line at a time, and sends each reply at once. If it uses HTTP, start it yourself and give --verify its URL.",
                "Puede que el servidor tarde en arrancar: da un --timeout mayor. Si no basta, comprueba que lee stdin línea a línea y que envía cada respuesta enseguida, con flush. Si usa HTTP, arráncalo tú y dale su URL a --verify."
            ),
        })
    }
}

/// Gives as much of a line as a report shows.
pub fn start_of(line: &[u8]) -> String {
    clip(&String::from_utf8_lossy(&line[..line.len().min(1000)]), 200)
}

/// Finds an address such as `http://0.0.0.0:8000/mcp`, and writes it as a client would use it.
fn address_in(line: &str) -> Option<String> {
    for host in ["localhost:", "127.0.0.1:", "0.0.0.0:", "[::]:", "[::1]:", "//*:", "//+:"] {
        if let Some((_, rest)) = line.split_once(host)
            && rest.starts_with(|c: char| c.is_ascii_digit())
        {
            let rest = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '/').next()?;
            let rest = rest.trim_end_matches('/');
            let path = if rest.contains('/') { "" } else { "/mcp" };
            return Some(format!("http://localhost:{}{path}", clip(rest, 80)));
        }
    }
    None
}

fn serves_http(stderr: &VecDeque<String>) -> bool {
    let signs = ["MCP at http", "is in use. Stop the other server", "Uvicorn running on"];
    stderr.iter().any(|line| signs.iter().any(|sign| line.contains(sign)))
}

fn needs_stdio() -> Words {
    words!(
        "Its stderr shows that it serves HTTP. Add --stdio to its command, or start it yourself and give --verify its URL.",
        "Su stderr muestra que sirve HTTP. Añade --stdio a su orden, o arráncalo tú y dale su URL a --verify."
    )
}

pub fn keep_stderr(kept: &mut VecDeque<String>, line: &str) {
    // Python's SDK raises an error of its own from the student's. Only the last line of that second
    // traceback is kept, or it would push out the real cause.
    if kept.back().is_some_and(|last| {
        last.starts_with("The above exception") || last.starts_with("During handling of")
    }) {
        if line.is_empty() || line.starts_with(' ') || line.starts_with("Traceback") {
            return;
        }
        kept.pop_back();
    }
    if !line.trim_matches([' ', '^', '~', '\t']).is_empty() {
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

pub fn how_it_ended(status: ExitStatus) -> Words {
    match status.code() {
        Some(code) => words!(
            "The server exited with the code {code}.",
            "El servidor ha terminado con el código {code}."
        ),
        None => words!(
            "The server was ended by a signal ({status}).",
            "Una señal ha terminado el servidor ({status})."
        ),
    }
}

pub fn exited(status: ExitStatus, stderr: &VecDeque<String>) -> Words {
    let says = |phrases: &[&str]| {
        stderr.iter().any(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    };
    how_it_ended(status).and(if status.code().is_none() {
        words!(
            "Another program may have ended it, or it ran out of memory or stack. Look for a list or a recursion that grows without end.",
            "Puede que lo haya terminado otro programa, o que se haya quedado sin memoria o sin pila. Busca una lista o una recursión que crece sin fin."
        )
    } else if serves_http(stderr) {
        needs_stdio()
    } else if says(&["No module named", "Cannot find package", "ImportError"]) {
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
    } else if stderr.is_empty() {
        words!(
            "It printed no error on stderr. Look for a call to exit, or run its command in a terminal.",
            "No ha escrito ningún error en stderr. Busca una llamada a exit, o ejecuta su orden en una terminal."
        )
    } else {
        words!("Correct the error that its stderr shows.", "Corrige el error que muestra su stderr.")
    })
}
