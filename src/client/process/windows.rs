//! On Windows, the child writes to temporary files, because a pipe cannot be polled there.

use crate::security::random::unguessable_id;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};

/// With this flag, Windows deletes a file when the last program closes it, even after a crash.
const DELETE_ON_CLOSE: u32 = 0x0400_0000;
/// Windows calls this error ERROR_BAD_EXE_FORMAT.
const NOT_A_WINDOWS_PROGRAM: i32 = 193;
/// A child that has written this much to one of its files is ended.
const MAX_FILE_BYTES: u64 = 512 << 20;
/// A pipe takes this many bytes without making the writer wait.
const PIPE_BYTES: usize = 60 << 10;

pub struct Running {
    pub child: Child,
    pub stdin: Option<Input>,
    pub stdout: File,
    pub stderr: Option<File>,
}

/// Writing to a full pipe would block, so we count what the child may not have read.
pub struct Input {
    pipe: ChildStdin,
    written_since_output: usize,
}

pub fn start(command: &mut Command, writes_stdin: bool, reads_stderr: bool) -> io::Result<Running> {
    let error = match start_exactly(command, writes_stdin, reads_stderr) {
        Err(error) if error.kind() == ErrorKind::NotFound => error,
        // `mvnw` is a shell script for Unix, and Windows needs the `mvnw.cmd` beside it.
        Err(error) if error.raw_os_error() == Some(NOT_A_WINDOWS_PROGRAM) => error,
        other => return other,
    };
    // Windows looks only for `npx.exe`, but npm installs `npx.cmd`. And Rust does not look in the
    // current folder, as a terminal does.
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    for program in [command.get_program().to_owned(), folder.join(command.get_program()).into()] {
        for ending in ["", ".cmd", ".bat"] {
            let mut program = program.clone();
            program.push(ending);
            let is_missing = Path::new(&program).components().count() > 1
                && !ending.is_empty()
                && !Path::new(&program).is_file();
            if !is_missing
                && let Ok(running) =
                    start_exactly(&mut with_program(command, program), writes_stdin, reads_stderr)
            {
                return Ok(running);
            }
        }
    }
    Err(error)
}

fn start_exactly(
    command: &mut Command,
    writes_stdin: bool,
    reads_stderr: bool,
) -> io::Result<Running> {
    let stdout = connect(|theirs| command.stdout(theirs))?;
    let stderr = if reads_stderr { Some(connect(|theirs| command.stderr(theirs))?) } else { None };
    if writes_stdin {
        command.stdin(Stdio::piped());
    }
    let mut child = command.spawn()?;
    let stdin = child.stdin.take().map(|pipe| Input { pipe, written_since_output: 0 });
    Ok(Running { child, stdin, stdout, stderr })
}

impl Running {
    /// A child that answers is reading its stdin, so the pipe has room again.
    pub fn note_output(&mut self) {
        if let Some(stdin) = &mut self.stdin {
            stdin.written_since_output = 0;
        }
    }

    /// Ends the child if its files have grown too large.
    pub fn limit_files(&mut self) {
        let is_full =
            |file: &mut File| file.stream_position().is_ok_and(|read| read > MAX_FILE_BYTES);
        if is_full(&mut self.stdout) || self.stderr.as_mut().is_some_and(is_full) {
            self.kill_all();
        }
    }

    /// Windows has no gentle signal for a program with no window.
    pub fn terminate(&mut self) {
        self.kill_all();
    }

    pub fn kill_all(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let mut taskkill = Command::new("taskkill");
            taskkill.args(["/T", "/F", "/PID", &self.child.id().to_string()]);
            let _ =
                taskkill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
            let _ = self.child.kill();
        }
    }
}

impl Write for Input {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The first message after an answer is always written, or a large one could never be sent.
        if self.written_since_output > 0 && self.written_since_output + bytes.len() > PIPE_BYTES {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.pipe.write_all(bytes)?;
        // A notification gets no answer, so it must not hold back a large request that follows it.
        if bytes.windows(4).any(|word| word == b"\"id\"") {
            self.written_since_output += bytes.len();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pipe.flush()
    }
}

/// Makes a temporary file, gives it to the child to write, and opens it again for us to read.
fn connect<T>(give: impl FnOnce(File) -> T) -> io::Result<File> {
    let path = std::env::temp_dir().join(format!("mcp-aula-{}", unguessable_id()));
    let theirs =
        File::options().write(true).create_new(true).custom_flags(DELETE_ON_CLOSE).open(&path)?;
    let ours = File::open(&path)?;
    give(theirs);
    Ok(ours)
}

fn with_program(command: &Command, program: OsString) -> Command {
    let mut script = Command::new(program);
    script.args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => script.env(name, value),
            None => script.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        script.current_dir(folder);
    }
    script
}
