use super::*;
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_mcp-aula");

/// A working folder with a `data` folder in it, which the server finds by itself.
pub struct Folder(TempDir);

pub struct Server {
    pub port: u16,
    pub folder: Folder,
    pub process: Child,
}

pub fn command(args: &[&str]) -> Command {
    command_for(Path::new(BINARY), args)
}

pub fn example(name: &str, args: &[&str]) -> Command {
    let built =
        |name| Path::new(BINARY).with_file_name("examples").join(format!("{name}{EXE_SUFFIX}"));
    static LINKED: std::sync::Once = std::sync::Once::new();
    LINKED.call_once(|| {
        for name in
            ["bank", "clumsy", "ledger", "mistaken", "office", "pupil", "released", "workbench"]
        {
            let _ = fs::remove_file(built(name));
            let _ = fs::hard_link(built("test_servers"), built(name));
        }
    });
    // Under Wine, the path has no drive until this adds one.
    let program = std::path::absolute(built(name)).unwrap();
    assert!(program.exists(), "--test leaves the examples unbuilt: run cargo build --examples");
    command_for(&program, args)
}

fn command_for(program: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command
        .args(args)
        .env_remove("MCP_AULA_TOKEN")
        .env_remove("PYTHONUNBUFFERED")
        .env_remove("RUST_LOG")
        .env_remove("RUST_BACKTRACE");
    command
}

/// The exit code, and stdout and stderr together.
pub fn run(folder: &Folder, args: &[&str]) -> (i32, String) {
    let output = command(args).current_dir(folder.path("")).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// From the binary, so that a student's edits to the project's `data` break no test.
    pub fn sample() -> Self {
        let folder = Self::empty();
        assert_eq!(run(&folder, &["--write-sample", "data"]).0, 0);
        folder
    }

    pub fn with_orders() -> Self {
        let folder = Self::sample();
        folder.write("orders.json", fs::read(folder.path("data/extensions/orders.json")).unwrap());
        folder
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::empty();
        fs::create_dir(folder.path("data")).unwrap();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// In one step, so that the server never sees half a file.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path("data").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(self.path("draft"), bytes).unwrap();
        // Windows refuses this while the server is reading the file.
        eventually("the rename", || fs::rename(self.path("draft"), &path).is_ok());
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path("data").join(name)).unwrap();
    }

    /// The files in the data folder, apart from those that a saving server keeps there.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("data")).unwrap().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.retain(|name| !name.starts_with(".mcp-aula") && name != ".saving-done");
        names.sort();
        names
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path("data").join(name)).unwrap()).unwrap()
    }

    pub fn serve(self) -> Server {
        self.serve_with(command(&["--rate-limit", "0"]))
    }

    /// On Linux, with 2 GiB of address space and this many file descriptors.
    pub fn serve_capped(self, descriptors: u32, args: &[&str]) -> Server {
        if !cfg!(target_os = "linux") {
            return self.serve_with(command(args));
        }
        let script = format!(r#"ulimit -v 2097152 && ulimit -n {descriptors} && exec "$0" "$@""#);
        let mut shell = command_for(Path::new("sh"), &["-c", &script, BINARY]);
        shell.args(args).env("MALLOC_ARENA_MAX", "2");
        self.serve_with(shell)
    }

    pub fn serve_with(self, mut command: Command) -> Server {
        command.args(["--port", "0"]);
        self.serve_as_given(command)
    }

    pub fn serve_as_given(self, mut command: Command) -> Server {
        let log = File::create(self.path("log")).unwrap();
        let process = command.current_dir(self.path("")).stderr(log).spawn().unwrap();
        let mut server = Server { port: 0, folder: self, process };
        let log = server.wait_for_log("/mcp\n");
        server.port =
            log.split_once("/mcp\n").unwrap().0.rsplit(':').next().unwrap().parse().unwrap();
        server
    }
}

impl Server {
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        let log = || fs::read_to_string(self.folder.path("log")).unwrap_or_default();
        eventually(&format!("{text:?} in the log"), || log().contains(text));
        log()
    }

    /// Under Wine, a killed server's port may stay open for a moment, so this waits for it to close.
    pub fn stop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
        eventually("the port has closed", || TcpStream::connect(("127.0.0.1", self.port)).is_err());
    }

    /// On the same port.
    pub fn restart(&mut self, mut command: Command) {
        self.stop();
        let log = File::create(self.folder.path("log")).unwrap();
        command.args(["--port", &self.port.to_string()]).current_dir(self.folder.path(""));
        self.process = command.stderr(log).spawn().unwrap();
        self.wait_for_log("/mcp\n");
    }

    /// Keeps the loop of the `workbench` program busy until the file `go` is written, and returns once
    /// the loop has taken this request. The server asks for a body only when it is about to read it.
    pub fn keep_busy(&self) -> Connection {
        let body = self.waiting_call();
        let length = format!("Content-Length: {}", body.len());
        let mut connection = self.connect();
        connection
            .send(super::head("POST /mcp", &[JSON, VERSION, &length, "Expect: 100-continue"]));
        assert_eq!(connection.reply().status, 100);
        connection.send(body);
        connection
    }

    /// A call that waits for the file `go`, and then deletes it.
    pub fn waiting_call(&self) -> String {
        let arguments = json!({ "path": self.folder.path("go") });
        request("tools/call", json!({ "name": "wait_for_file", "arguments": arguments }))
            .to_string()
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port)
    }

    pub fn connect(&self) -> Connection {
        Connection::open("127.0.0.1", self.port)
    }

    /// `line` is the method and the path.
    pub fn http(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        self.connect().ask(line, headers, body)
    }

    /// As the lesson does: with `Content-Type` and no other header.
    pub fn post(&self, body: impl ToString) -> Reply {
        self.post_with(&[], body)
    }

    pub fn post_with(&self, headers: &[&str], body: impl ToString) -> Reply {
        self.http("POST /mcp", &[&[JSON], headers].concat(), body.to_string())
    }

    /// As a client that is past its handshake does.
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.post_with(&[VERSION], request(method, params)).json()
    }

    /// As a 2026-07-28 client does, with the headers that go with the body.
    pub fn send_stateless(&self, method: &str, params: Value) -> Connection {
        let target = params["uri"].as_str().or(params["name"].as_str()).unwrap_or_default();
        let (name, method_header) =
            (format!("Mcp-Name: {target}"), format!("Mcp-Method: {method}"));
        let headers = [JSON, "MCP-Protocol-Version: 2026-07-28", &method_header, &name];
        let mut connection = self.connect();
        connection.send_request("POST /mcp", &headers, stateless(method, params).to_string());
        connection
    }

    /// The GET stream, once it is open.
    pub fn stream(&self, headers: &[&str]) -> Connection {
        let mut stream = self.connect();
        assert_eq!(
            stream.ask("GET /mcp", &[&["Accept: text/event-stream"], headers].concat(), "").status,
            200
        );
        stream
    }

    /// Also makes the server look at its files at once.
    pub fn initialize(&self) -> Reply {
        self.post(request("initialize", json!({ "protocolVersion": "2025-11-25" })))
    }

    pub fn read(&self, uri: &str) -> Value {
        self.call("resources/read", json!({ "uri": uri }))
    }

    pub fn uris(&self) -> Value {
        pluck(&self.call("resources/list", json!({}))["result"]["resources"], "uri")
    }

    pub fn health(&self) -> Value {
        self.http("GET /health", &[], "").json()
    }

    /// A tool's whole result.
    pub fn call_tool(&self, name: &str, arguments: Value) -> Value {
        self.call("tools/call", json!({ "name": name, "arguments": arguments }))["result"].take()
    }

    /// A tool's JSON, which must be the same as text and as structured content.
    #[track_caller]
    pub fn tool(&self, name: &str, arguments: Value) -> Value {
        let mut result = self.call_tool(name, arguments);
        assert_eq!(result["isError"], false, "{result}");
        let text: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"].take());
        text
    }

    #[track_caller]
    pub fn tool_error(&self, name: &str, arguments: Value) -> String {
        let result = self.call_tool(name, arguments.clone());
        assert_eq!(result["isError"], true, "{arguments} gave {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[cfg(target_os = "linux")]
    pub fn open_descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.process.id())).unwrap().count()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
