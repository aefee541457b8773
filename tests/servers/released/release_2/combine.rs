//! A server that is a client of two others. Run it with: cargo run --example combine

use mcp_aula::{Client, Result, Server, Value, json};

fn main() -> Result<std::process::ExitCode> {
    Ok(server()?.run())
}

pub fn client(variable: &str, usual_url: &str) -> Result<Client> {
    Client::http(&std::env::var(variable).unwrap_or(usual_url.into()))
}

pub fn server() -> Result<Server> {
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
    Ok(server)
}
