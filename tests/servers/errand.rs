//! Tours a server with our `Client`, and prints what it found as JSON.
//!
//! Usage: `errand REVISION URL`, or `errand REVISION COMMAND…`. The revision may be `auto`.

use mcp_aula::{Client, Result, json};
use std::process::Command;
use std::time::Duration;

pub fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [revision, target, rest @ ..] = &words[..] else { return Err("See the usage.".into()) };
    let mut command = Command::new(target);
    command.args(rest);
    let mut client =
        if target.starts_with("http") { Client::http(target) } else { Client::spawn(command) }?
            .timeout(Duration::from_secs(30))
            .on_question(|_, _| Some(json!({ "name": "Ana" })));
    if revision != "auto" {
        client = client.revision(revision);
    }
    if let Ok(token) = std::env::var("TOKEN") {
        client = client.token(&token);
    }

    let mut found = json!({ "revision": client.connect()? });
    for resource in client.list_resources()? {
        found[&resource.uri] = json!(client.read(&resource.uri)?.to_text());
    }
    if std::env::var_os("ONLY_RESOURCES").is_none() {
        for tool in client.list_tools()? {
            found[&tool.name] = json!(client.call_tool(&tool.name, json!({}))?.to_text());
        }
        for prompt in client.list_prompts()? {
            found[&prompt.name] =
                json!(client.get_prompt(&prompt.name, json!({ "topic": "ñu" }))?.to_text());
        }
    }
    println!("{found}");
    Ok(())
}
