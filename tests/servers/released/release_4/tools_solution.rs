//! The exercise of tools.rs, solved. Run it with: cargo run --example tools_solution

use mcp_aula::{Arg, Args, Data, Result, Server};
use serde::Deserialize;

#[derive(Deserialize)]
struct Product {
    price: f64,
}

pub fn main() -> std::process::ExitCode {
    server().run()
}

fn server() -> Server {
    let mut server = Server::new("Till");
    server
        .tool("quote", "The price of some units of a product, with tax", quote)
        .integer_arg("productId", "The product's id, from mcp://products")
        .arg(Arg::integer("units", "How many").range(1, 99).default(1))
        .read_only();
    server
        .tool("cheaper_than", "The products below a price, cheapest first", |data, args| {
            use mcp_aula::json;
            let below = json!({ "field": "price", "op": "lt", "value": args.number("price")? });
            data.query(&json!({ "table": "products", "where": [below], "sort": "price" }))
        })
        .arg(Arg::number("price", "The price to stay below").min(0))
        .read_only();
    // Your next tool goes here.
    server
}

fn quote(data: &Data, args: &Args) -> Result<String> {
    let product: Product = data.get("products", args.integer("productId")?)?;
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

#[test]
fn the_price_itself_is_left_out() -> Result<()> {
    use mcp_aula::{Client, Value, json};
    let mut server = server();
    server.table("products", json!([{ "price": 5 }, { "price": 10 }]));
    let found = Client::in_memory(server).call_tool("cheaper_than", json!({ "price": 10 }))?;
    assert_eq!(found.parse::<Value>()?["total"], 1);
    Ok(())
}
