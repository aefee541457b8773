//! The exercise of saving.rs, solved. Run it with: cargo run --example saving_solution

use mcp_aula::{Arg, Args, Call, Data, Result, Server, json};
use serde::Deserialize;

#[derive(Deserialize)]
struct Product {
    name: String,
    price: f64,
}

pub fn main() -> std::process::ExitCode {
    server().run()
}

fn server() -> Server {
    let mut server = Server::new("Stockroom");
    server
        .tool_with("change_price", "Change a product's price, if the user agrees", change_price)
        .integer_arg("id", "The product's id")
        .arg(Arg::number("price", "The new price").min(0.01));
    server
        .tool_with("remove_product", "Remove a product, if the user agrees", |data, args, call| {
            let id = args.integer("id")?;
            let product: Product = data.get("products", id)?;
            call.ask("confirm", &format!("Remove {}?", product.name), [])?;
            data.remove("products", id)?;
            Ok(format!("Removed {}.", product.name))
        })
        .integer_arg("id", "The product's id");
    // Your next tool goes here.
    server
}

fn change_price(data: &Data, args: &Args, call: &mut Call) -> Result<String> {
    let (id, price) = (args.integer("id")?, args.number("price")?);
    let product: Product = data.get("products", id)?;

    // With no answer yet, `?` ends the call here. It runs again from the top with the answer.
    let question = format!("Change {} from {} to {price}?", product.name, product.price);
    let form = call.ask("confirm", &question, [Arg::boolean("sure", "Yes, change it")])?;
    if !form.boolean("sure")? {
        return Ok("Nothing was changed.".into());
    }
    data.update("products", id, &json!({ "price": price }))?;
    Ok(format!("Saved. The price is now {price}."))
}

#[test]
fn nothing_changes_unless_the_user_agrees() -> Result<()> {
    let mut server = server();
    server.table("products", json!([{ "id": 1, "name": "Lamp", "price": 10 }]));
    let say_no = |_: &str, _: &mcp_aula::Value| Some(json!({ "sure": false }));
    let mut client = mcp_aula::Client::in_memory(server).on_question(say_no);
    client.call_tool("change_price", json!({ "id": 1, "price": 99 }))?;
    assert!(!client.read("mcp://products")?.to_text().contains("99"));
    Ok(())
}
