//! Runs one handler on a folder, in this process.

use super::{Folder, json};
use mcp_aula::{Client, Data, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;

pub fn run_in(
    folder: &Folder,
    handler: impl Fn(&Data) -> Result<()> + 'static,
) -> Result<(), String> {
    let mut server = mcp_aula::Server::new("Test");
    server.data_from(folder.path("data")).tool("run", "", move |data, _| handler(data));
    Client::in_memory(server)
        .call_tool("run", json!({}))
        .map(drop)
        .map_err(|error| error.to_string())
}

/// The file's text after a change to its table, or the refusal, with the file as it was.
pub fn edited<T: Serialize + DeserializeOwned + 'static>(
    file: &str,
    table: &'static str,
    text: &str,
    change: fn(&mut Vec<T>),
) -> Result<String, String> {
    text_after(file, text, move |data| {
        let mut records = data.load(table)?;
        change(&mut records);
        data.save(table, &records)
    })
}

/// The file's text after a handler has run. If the handler fails, the file must be as it was.
pub fn text_after(
    file: &str,
    text: &str,
    handler: impl Fn(&Data) -> Result<()> + 'static,
) -> Result<String, String> {
    let folder = Folder::with(&[(file, text)]);
    let outcome = run_in(&folder, handler);
    let now = fs::read_to_string(folder.path("data").join(file)).unwrap();
    assert!(outcome.is_ok() || now == text);
    assert_eq!(folder.names(), [file]);
    outcome.map(|()| now)
}
