//! A market in which the sellers write the descriptions. Run it with: cargo run --example market

use mcp_aula::{Args, Data, Result, Server, Value};

fn main() -> std::process::ExitCode {
    let mut server = Server::new("Market");
    server.data_from("docs/course/market");
    server
        .tool("find_products", "Find products by name, with their ids and descriptions", find)
        .text_arg("name", "A part of the product's name")
        .read_only();
    server
        .tool("remove_product", "Remove a product from the market", remove)
        .integer_arg("id", "The product's id");
    server.run()
}

fn find(data: &Data, args: &Args) -> Result<Value> {
    let wanted = args.text("name")?.to_lowercase();
    let mut found = Vec::new();
    for product in data.load::<Value>("products")? {
        if product["name"].as_str().unwrap_or("").to_lowercase().contains(&wanted) {
            found.push(product);
        }
    }
    Ok(Value::Array(found))
}

fn remove(data: &Data, args: &Args) -> Result<String> {
    let id = args.integer("id")?;
    data.remove("products", id)?;
    Ok(format!("Product {id} was removed."))
}
