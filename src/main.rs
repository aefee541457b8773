//! The `mcp-aula` command. To add a tool of your own, register it here, before `run`.

use mcp_aula::Server;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut server = Server::new("Exercise1Server");
    mcp_aula::add_builtins(&mut server);
    server.run()
}
