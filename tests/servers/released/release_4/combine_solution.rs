//! The exercise of combine.rs, solved. Run it with: cargo run --example combine_solution

use mcp_aula::{Client, Result, Server, Value, json};

pub fn main() -> Result<std::process::ExitCode> {
    Ok(server()?.run())
}

fn client(variable: &str, usual_url: &str) -> Result<Client> {
    Client::http(&std::env::var(variable).unwrap_or(usual_url.into()))
}

fn server() -> Result<Server> {
    let mut catalog = client("CATALOG_URL", "http://localhost:5001/mcp")?;
    let mut till = client("TILL_URL", "http://localhost:5002/mcp")?;

    let mut server = Server::new("FrontDesk");
    server
        .no_data()
        .tool("offer", "Find the cheapest product that matches, and price it", move |_, args| {
            let query =
                json!({ "table": "products", "search": args.text("text")?, "sort": "price" });
            let found: Value = catalog.call_tool("query_records", query)?.parse()?;
            let product = found["records"].get(0).ok_or("No product matches that text.")?;
            let total = till.call_tool("quote", json!({ "productId": product["id"] }))?;
            Ok(json!({ "product": product["name"], "withTax": total.to_text() }))
        })
        .text_arg("text", "A part of a product's name");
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
    // Your next tool goes here.
    Ok(server)
}
