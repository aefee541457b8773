//! A student's server, for the tests of marking. The variable `PUPIL` may name its mistake.

use mcp_aula::{Result, Server, Value, json};
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let mistake = std::env::var("PUPIL").unwrap_or_default();
    if mistake == "ends-on-enter" {
        std::thread::spawn(|| {
            let _ = std::io::stdin().read_line(&mut String::new());
            std::process::exit(0);
        });
    }
    let mut server = Server::new("Pupil");
    if mistake == "hides" {
        server.hide_table("loans");
        server.resource("pupil://count", "Counts the loans", |data| {
            Ok(data.load::<Value>("loans")?.len())
        });
    }
    server.tool("lend", "Lends, and counts the loans", |data, _| {
        data.insert("loans", &json!({ "book": 4 }))?;
        Ok(data.load::<Value>("loans")?.len())
    });
    server
        .tool("title", "Gives a book's title", move |_, args| match &*mistake {
            "throws" => Err("It is not written yet.".into()),
            "todo" => Ok("TODO"),
            _ if args.integer("id")? == 1 => Ok("Marianela"),
            _ => Err("There is no such book.".into()),
        })
        .integer_arg("id", "The book's id");
    server
        .tool("variable", "Tells a variable", |_, args| {
            Ok(std::env::var(args.text("name")?).unwrap_or("unset".into()))
        })
        .text_arg("name", "Its name");
    server.tool("crash", "Exits", |_, _| -> Result<()> { std::process::exit(3) });
    server.tool("hang", "Says so in a file, and hangs", |_, _| -> Result<()> {
        if let Ok(file) = std::env::var("HANGING") {
            std::fs::write(file, "")?;
        }
        std::thread::sleep(std::time::Duration::from_secs(100));
        Ok(())
    });
    server.run()
}
