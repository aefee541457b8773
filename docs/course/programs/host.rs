//! A host: it lets a model use the tools of two servers. Run it with: cargo run --example host

use mcp_aula::{Client, Result, ToolInfo, Value, json, serde_json};
use std::io::{Read, Write};
use std::net::TcpStream;

const MAX_ROUNDS: usize = 8;

fn main() {
    if let Err(error) = chat() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn client(variable: &str, usual_url: &str) -> Result<Client> {
    Client::http(&std::env::var(variable).unwrap_or(usual_url.into()))
}

fn chat() -> Result<()> {
    let mut servers = [
        client("MARKET_URL", "http://localhost:5003/mcp")?,
        client("TILL_URL", "http://localhost:5002/mcp")?,
    ];
    let mut tools = Vec::new();
    for server in &mut servers {
        for tool in server.list_tools()? {
            let function = json!({
                "name": tool.name, "description": tool.description, "parameters": tool.input_schema()
            });
            println!("Tool: {function}");
            tools.push(json!({ "type": "function", "function": function }));
        }
    }

    let mut messages = vec![json!({ "role": "user", "content": ask("Your question:")? })];
    let words: Vec<String> = std::env::args().skip(1).collect();
    for _ in 0..MAX_ROUNDS {
        let reply = match &words[..] {
            [] => play_the_model()?,
            [url, model] => {
                ask_model(url, json!({ "model": model, "messages": messages, "tools": tools }))?
            }
            _ => return Err("Give the API's address and a model's name, or neither.".into()),
        };
        messages.push(reply.clone());
        let calls = reply["tool_calls"].as_array().cloned().unwrap_or_default();
        if calls.is_empty() {
            println!("Answer: {}", reply["content"].as_str().unwrap_or(""));
            return Ok(());
        }
        for call in calls {
            println!("Call: {}", call["function"]);
            // An error goes to the model too, so that it can correct its call.
            let result = run_call(&mut servers, &call["function"])
                .unwrap_or_else(|error| format!("Error: {error}"));
            println!("Result: {result}");
            messages.push(json!({ "role": "tool", "tool_call_id": call["id"], "content": result }));
        }
    }
    Err(format!("The model gave no answer in {MAX_ROUNDS} rounds. Ask something simpler.").into())
}

fn run_call(servers: &mut [Client], call: &Value) -> Result<String> {
    let arguments = serde_json::from_str(call["arguments"].as_str().unwrap_or(""))
        .map_err(|error| format!("The arguments are not JSON: {error}"))?;
    for server in servers {
        for tool in server.list_tools()? {
            if call["name"] == tool.name {
                return run_tool(server, &tool, arguments);
            }
        }
    }
    Err(format!("There is no tool named {}.", call["name"]).into())
}

fn run_tool(server: &mut Client, tool: &ToolInfo, arguments: Value) -> Result<String> {
    // Your approval goes here.
    Ok(server.call_tool(&tool.name, arguments)?.to_text())
}

fn ask(question: &str) -> Result<String> {
    println!("{question}");
    let line = std::io::stdin().lines().next().ok_or("The input has ended.")??;
    Ok(line.trim().to_owned())
}

fn play_the_model() -> Result<Value> {
    let line = ask("You are the model. Type a tool's name and its {arguments}, or your answer:")?;
    let Some(brace) = line.find('{') else {
        return Ok(json!({ "role": "assistant", "content": line }));
    };
    let function = json!({ "name": line[..brace].trim(), "arguments": line[brace..] });
    Ok(json!({ "role": "assistant", "tool_calls": [{ "id": "typed", "function": function }] }))
}

fn ask_model(url: &str, request: Value) -> Result<Value> {
    let address = url.strip_prefix("http://").and_then(|rest| rest.split_once('/'));
    let (host, path) = address.ok_or("Write the address like this: http://localhost:11434/v1")?;
    let mut stream = TcpStream::connect(host)
        .map_err(|error| format!("No model answers at {host}: {error}. Start its server."))?;
    // A reply to HTTP/1.0 never comes in chunks, and ends when the connection closes.
    let line = format!("POST /{}/chat/completions HTTP/1.0", path.trim_end_matches('/'));
    let body = request.to_string();
    let headers = format!("Host: {host}\r\nContent-Type: application/json\r\nConnection: close");
    write!(stream, "{line}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;

    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    let (head, body) = response.split_once("\r\n\r\n").unwrap_or((&response, ""));
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let message = &reply["choices"][0]["message"];
    if !message.is_object() {
        let status = head.lines().next().unwrap_or("nothing");
        return Err(format!("The model's server answered {status}\n{body}").into());
    }
    Ok(message.clone())
}
