//! Tools with arguments, and their tests. Run it with: cargo run --example tools

use mcp_aula::{Arg, Args, Data, Result, Server};
use serde::Deserialize;

#[derive(Deserialize)]
struct Product {
    id: i64,
    price: f64,
}

fn main() -> std::process::ExitCode {
    server().run()
}

pub fn server() -> Server {
    let mut server = Server::new("Till");
    server
        .tool("quote", "The price of some units of a product, with tax", quote)
        .integer_arg("productId", "The product's id, from mcp://products")
        .arg(Arg::integer("units", "How many").range(1, 99).default(1))
        .read_only();
    server
}

fn quote(data: &Data, args: &Args) -> Result<String> {
    let id = args.integer("productId")?;
    let products: Vec<Product> = data.load("products")?;
    let Some(product) = products.iter().find(|product| product.id == id) else {
        return Err(format!("No product has the id {id}. See mcp://products.").into());
    };
    Ok(format!("{:.2}", product.price * args.number("units")? * 1.21))
}

#[test]
fn two_units_cost_twice_as_much() -> Result<()> {
    let mut server = server();
    server.table("products", mcp_aula::json!([{ "id": 1, "price": 10 }]));
    let mut client = mcp_aula::Client::in_memory(server);
    let total = client.call_tool("quote", mcp_aula::json!({ "productId": 1, "units": 2 }))?;
    assert_eq!(total.to_text(), "24.20");
    Ok(())
}
