//! A server of your own. Run it with: cargo run --example shop -- data data/extensions

use mcp_aula::{Args, Data, Result, Server, Value, json};
use serde::Deserialize;
use std::process::ExitCode;

#[derive(Deserialize)]
struct Customer {
    id: i64,
    name: String,
    country: String,
}

#[derive(Deserialize)]
struct Product {
    id: i64,
    name: String,
}

#[derive(Deserialize)]
struct Order {
    customer_id: i64,
    product_id: i64,
    quantity: u32,
    status: String,
}

pub fn main() -> ExitCode {
    let mut server = Server::new("Shop");
    server
        .tool("purchases", "List what one customer has ordered", purchases)
        .integer_arg("customerId", "The customer's id, such as 1")
        .read_only();
    server.run()
}

fn purchases(data: &Data, args: &Args) -> Result<Value> {
    let id = args.integer("customerId")?;
    let customers: Vec<Customer> = data.load("customers")?;
    let products: Vec<Product> = data.load("products")?;
    let orders: Vec<Order> = data.load("orders")?;

    let Some(customer) = customers.iter().find(|customer| customer.id == id) else {
        return Err(format!("No customer has the id {id}. See mcp://customers.").into());
    };
    let mut purchases = Vec::new();
    for order in orders.iter().filter(|order| order.customer_id == id) {
        let product = products.iter().find(|product| product.id == order.product_id);
        purchases.push(json!({
            "product": product.map(|product| &product.name),
            "quantity": order.quantity,
            "status": order.status,
        }));
    }
    Ok(json!({ "customer": customer.name, "country": customer.country, "purchases": purchases }))
}
