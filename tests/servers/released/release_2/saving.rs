//! A tool that asks, and then saves. Run it with: cargo run --example saving

use mcp_aula::{Arg, Args, Call, Data, Result, Server};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Product {
    pub id: i64,
    pub name: String,
    pub price: f64,
}

fn main() -> std::process::ExitCode {
    server().run()
}

pub fn server() -> Server {
    let mut server = Server::new("Stockroom");
    server
        .tool_with("change_price", "Change a product's price, if the user agrees", change_price)
        .integer_arg("id", "The product's id")
        .arg(Arg::number("price", "The new price").min(0.01));
    server
}

fn change_price(data: &Data, args: &Args, call: &mut Call) -> Result<String> {
    let (id, price) = (args.integer("id")?, args.number("price")?);
    let mut products: Vec<Product> = data.load("products")?;
    let product = products.iter_mut().find(|product| product.id == id);
    let product = product.ok_or("No product has that id. See mcp://products.")?;

    // With no answer yet, `?` ends the call here. It runs again from the top with the answer.
    let question = format!("Change {} from {} to {price}?", product.name, product.price);
    let form = call.ask("confirm", &question, [Arg::boolean("sure", "Yes, change it")])?;
    if !form.boolean("sure")? {
        return Ok("Nothing was changed.".into());
    }
    product.price = price;
    data.save("products", &products)?;
    Ok(format!("Saved. The price is now {price}."))
}
