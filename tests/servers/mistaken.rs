//! A server with the mistakes that the library warns of.

use mcp_aula::{Arg, Server};

pub fn main() -> std::process::ExitCode {
    let mut server = Server::new("Mistaken");
    server.version("0.3.0").no_data().hide_table("misspelt");
    server
        .tool("añadir", "Misspells an argument", |_, args| {
            let _ = std::thread::spawn(|| panic!("in a thread of its own")).join();
            Ok(args.integer("pagesize").unwrap_or(10))
        })
        .arg(Arg::text("name", "").range(1, 9))
        .arg(Arg::integer("año", "").optional())
        .arg(Arg::integer("pageSize", "").optional());
    server
        .prompt("quiz", "", |_, _| Ok(""))
        .arg(Arg::integer("size", "").default("many"))
        .needs_scope("teach");
    server.template("school://{año}", "", |_, _| Ok("")).arg(Arg::text("other", ""));
    server.run()
}
