//! A server with the handlers that the tests of the library call.

use mcp_aula::{Arg, Content, Result, Server, Value, json};
use serde::{Deserialize, Serialize};
use std::process::ExitCode;
use std::time::Duration;

#[derive(Deserialize, Serialize)]
struct Pupil {
    id: u64,
    first_name: String,
    year: Option<u8>,
    home: Option<Home>,
}

#[derive(Deserialize, Serialize)]
struct Home {
    post_code: String,
}

pub fn main() -> ExitCode {
    let mut server = Server::new("Workbench");
    server.instructions("Try things.");

    server
        .tool("pupils", "Loads a struct", |data, _| Content::json(&data.load::<Pupil>("pupils")?));
    server
        .tool("panic", "Panics", |_, args| -> Result<Value> { panic!("{}", args.text("text")?) })
        .text_arg("text", "");
    server
        .tool("wait_for_file", "Runs until a file exists, and deletes it", |_, args| {
            while !std::fs::exists(args.text("path")?)? {
                std::thread::sleep(Duration::from_millis(10));
            }
            std::fs::remove_file(args.text("path")?)?;
            Ok("It existed.")
        })
        .text_arg("path", "");
    let mut calls = 0;
    server.tool("count", "Is replaced", |_, _| Ok("never"));
    server.tool("count", "Counts its calls", move |_, _| {
        calls += 1;
        Ok(json!({ "calls": calls }))
    });
    server.tool("nap", "Sleeps for half a second", |_, _| {
        std::thread::sleep(Duration::from_millis(500));
        Ok("Awake")
    });
    server
        .tool("echo", "Returns its arguments", |_, args| {
            let typed = (
                args.text("text")?,
                args.integer("integer")?,
                args.number("number")?,
                args.boolean("boolean")?,
            );
            Ok(json!({ "typed": typed, "size": args.get("size"), "marks": args.get("marks") }))
        })
        .text_arg("text", "A text")
        .integer_arg("integer", "An integer")
        .number_arg("number", "A number")
        .boolean_arg("boolean", "A boolean")
        .arg(Arg::text("size", "A size").one_of(&["S", "M"]).optional())
        .arg(Arg::integer("marks", "Some marks").range(0, 10).list(2).optional());
    server.tool("media", "Returns every kind of content", |_, _| {
        let bytes = [0, 1, 2];
        Ok(vec![
            Content::text("ñ"),
            Content::image(&bytes, "image/png"),
            Content::audio(&bytes, "audio/wav"),
            Content::blob(&bytes, "application/zip"),
            Content::embedded("note://1", json!([1])),
        ])
    });

    server
        .resource("school://tables", "The tables", |data| Ok(json!(data.table_names())))
        .name("Tables");
    server.resource("school://seal", "Bytes", |_| Ok(Content::blob(&[255], "image/gif")));
    server.resource("school://broken", "Panics", |_| -> Result<Value> { panic!("in a resource") });
    server
        .template("school://rooms/{floor}/{room}.md", "A room", |_, args| {
            match args.integer("floor")? {
                floor @ 0..=2 => Ok(format!("# {} on {floor}", args.text("room")?)),
                _ => Err("The floors are 0 to 2.".into()),
            }
        })
        .mime_type("text/markdown")
        .arg(
            Arg::integer("floor", "The floor")
                .suggest(|_| vec!["0".into(), "1".into(), "2".into()]),
        );
    server.template("school://años/{año}/menú del día", "A menu", |_, args| {
        Ok(format!("Menú de {}", args.text("año")?))
    });

    server
        .prompt("quiz", "Asks for a quiz", |_, args| {
            Ok(format!("{} questions", args.integer("size")?))
        })
        .arg(Arg::integer("size", "How many"));
    server.run()
}
