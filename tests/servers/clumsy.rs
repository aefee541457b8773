//! A stdio server with one beginner's mistake, which its first argument names.

use mcp_aula::{Value, json};
use std::io::{BufRead, Write};
use std::time::Duration;

pub fn main() -> mcp_aula::Result<()> {
    let mistake = std::env::args().nth(1).unwrap_or_default();
    match mistake.as_str() {
        "prints" => println!("{{'starting': \u{1b}[2J}}"),
        "crashes" => return Err("No module named 'mcp'".into()),
        "returns" => return Ok(()),
        "floods" => loop {
            writeln!(std::io::stdout(), "again")?;
        },
        // Its child holds a port, so that a test can see when that child has ended.
        "launches" => {
            let mut child = std::process::Command::new(std::env::current_exe()?);
            child.arg("listens").spawn()?.wait()?;
        }
        "listens" => {
            let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
            std::fs::write("port", listener.local_addr()?.to_string())?;
            std::thread::sleep(Duration::from_secs(100));
        }
        // A test plays the server, at the address in the second argument.
        "relays" => {
            let mut socket = std::net::TcpStream::connect(std::env::args().nth(2).unwrap())?;
            socket.set_nodelay(true)?;
            let from_test = std::io::BufReader::new(socket.try_clone()?);
            std::thread::spawn(|| {
                from_test.lines().map_while(Result::ok).for_each(|line| println!("{line}"))
            });
            for line in std::io::stdin().lines() {
                socket.write_all((line? + "\n").as_bytes())?;
            }
            return Ok(());
        }
        _ => {}
    }
    for line in std::io::stdin().lines() {
        let request: Value = mcp_aula::serde_json::from_str(&line?)?;
        eprintln!("got {}", request["method"]);
        let mut reply = json!({ "jsonrpc": "2.0", "id": request["id"] });
        match request["method"].as_str() {
            _ if request["id"].is_null() && mistake != "answers-all" => continue,
            Some("initialize") => {
                let info = json!({ "name": "Clumsy", "version": "1" });
                reply["result"] = json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": info });
            }
            Some("server/discover") if mistake == "dies-on-discover" => std::process::exit(4),
            Some("ping") => reply["result"] = json!({}),
            Some("tools/list") => {
                let description = if mistake == "nulls" { json!(null) } else { json!("Echoes") };
                reply["result"] = json!({ "tools": [{ "name": "echo", "description": description, "inputSchema": { "type": "object", "properties": {} } }] });
                for name in ["crash", "hang"] {
                    let mut tool = reply["result"]["tools"][0].clone();
                    tool["name"] = json!(name);
                    reply["result"]["tools"].as_array_mut().unwrap().push(tool);
                }
            }
            Some("tools/call")
                if request["params"]["name"] == "echo" && mistake == "tells-token" =>
            {
                let token = std::env::var("MCP_AULA_TOKEN").unwrap_or_default();
                reply["result"] = json!({ "content": [{ "type": "text", "text": token }] });
            }
            Some("tools/call") if request["params"]["name"] == "echo" => {
                reply["result"] = json!({ "content": [{ "type": "text", "text": std::process::id().to_string() }] });
            }
            Some("tools/call") if request["params"]["name"] == "crash" => std::process::exit(3),
            Some("tools/call") if request["params"]["name"] == "hang" => {
                std::thread::sleep(Duration::from_secs(100))
            }
            Some("tools/call") => {
                reply["error"] = json!({ "code": -32602, "message": "Unknown tool" })
            }
            _ => reply["error"] = json!({ "code": -32601, "message": "Unknown method" }),
        }
        if mistake == "indents" {
            println!("{reply:#}")
        } else {
            println!("{reply}")
        }
        if request["params"]["arguments"]["then"] == "exit" {
            break;
        }
        if request["params"]["arguments"]["then"] == "hang" {
            std::thread::sleep(Duration::from_secs(100));
        }
    }
    Ok(())
}
