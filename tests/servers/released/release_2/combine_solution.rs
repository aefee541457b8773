//! The exercise of combine.rs, solved. Run it with: cargo run --example combine_solution

#[allow(dead_code)]
#[path = "combine.rs"]
mod chapter;

use chapter::client;
use mcp_aula::{Result, Server};

pub fn main() -> Result<std::process::ExitCode> {
    let mut server = chapter::server()?;
    add_exercise(&mut server)?;
    Ok(server.run())
}

fn add_exercise(server: &mut Server) -> Result<()> {
    let mut others = [
        client("CATALOG_URL", "http://localhost:5001/mcp")?,
        client("TILL_URL", "http://localhost:5002/mcp")?,
    ];
    server.tool("directory", "The tools of the servers behind this one", move |_, _| {
        let mut lines = Vec::new();
        for other in &mut others {
            match other.list_tools() {
                Ok(tools) => lines.extend(tools.into_iter().map(|tool| tool.name)),
                Err(error) => lines.push(format!("Not available: {error}")),
            }
        }
        Ok(lines.join("\n"))
    });
    Ok(())
}
