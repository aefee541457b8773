//! On Unix, the child's stdin, stdout and stderr are sockets, because a socket can be polled.

use std::io::{self, IsTerminal, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// This shell leads a new process group, and sends the whole group each signal that we name. If we
/// die, its stdin closes, and it ends the group by itself.
const WATCHDOG: &str = "trap '' TERM; while read signal; do kill -s $signal 0; done; \
                        sleep 1; kill -s TERM 0; sleep 1; kill -s KILL 0";

pub struct Running {
    pub child: Child,
    pub stdin: Option<UnixStream>,
    pub stdout: UnixStream,
    pub stderr: Option<UnixStream>,
    watchdog: Option<Child>,
}

pub fn start(command: &mut Command, writes_stdin: bool, reads_stderr: bool) -> io::Result<Running> {
    let stdout = connect(|theirs| command.stdout(theirs))?;
    let mut stdin = None;
    let mut stderr = None;
    let mut watchdog = None;
    if reads_stderr {
        stderr = Some(connect(|theirs| command.stderr(theirs))?);
    }
    if writes_stdin {
        stdin = Some(connect(|theirs| command.stdin(theirs))?);
    }
    // A child that reads our terminal must stay in our own group, where Ctrl+C ends it.
    if writes_stdin || !io::stdin().is_terminal() {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCHDOG]).stdin(Stdio::piped()).process_group(0);
        watchdog = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
        // `npx` and `uv` start the real server as a child of their own, which joins the group too.
        command.process_group(watchdog.as_ref().map_or(0, |shell| shell.id() as i32));
    }
    let child = command.spawn();
    // The command still holds the child's ends of the sockets, so they are replaced.
    command.stdout(Stdio::null()).stdin(Stdio::null());
    if reads_stderr {
        command.stderr(Stdio::null());
    }
    match child {
        Ok(child) => Ok(Running { child, stdin, stdout, stderr, watchdog }),
        Err(error) => {
            kill_group(watchdog);
            Err(error)
        }
    }
}

impl Running {
    pub fn terminate(&mut self) {
        if let Some(stdin) = self.watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
            let _ = stdin.write_all(b"TERM\n");
        }
    }

    pub fn kill_all(&mut self) {
        kill_group(self.watchdog.take());
    }
}

/// Makes a pair of sockets, gives one to the child, and returns ours.
fn connect<T>(give: impl FnOnce(OwnedFd) -> T) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    give(theirs.into());
    Ok(ours)
}

fn kill_group(watchdog: Option<Child>) {
    let Some(mut watchdog) = watchdog else { return };
    if let Some(stdin) = &mut watchdog.stdin {
        let _ = stdin.write_all(b"KILL\n");
    }
    let _ = watchdog.wait();
}
