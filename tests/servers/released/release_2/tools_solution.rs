//! The exercise of tools.rs, solved. Run it with: cargo run --example tools_solution

#[allow(dead_code)]
#[path = "tools.rs"]
mod chapter;

use mcp_aula::{Arg, Server, json};

pub fn main() -> std::process::ExitCode {
    let mut server = chapter::server();
    add_exercise(&mut server);
    server.run()
}

fn add_exercise(server: &mut Server) {
    server
        .tool("cheaper_than", "The products below a price, cheapest first", |data, args| {
            let below = json!({ "field": "price", "op": "lt", "value": args.number("price")? });
            data.query(&json!({ "table": "products", "where": [below], "sort": "price" }))
        })
        .arg(Arg::number("price", "The price to stay below").min(0))
        .read_only();
}

#[test]
fn the_price_itself_is_left_out() -> mcp_aula::Result<()> {
    let mut server = Server::new("Test");
    add_exercise(server.table("products", json!([{ "price": 5 }, { "price": 10 }])));
    let found =
        mcp_aula::Client::in_memory(server).call_tool("cheaper_than", json!({ "price": 10 }))?;
    assert_eq!(found.parse::<mcp_aula::Value>()?["total"], 1);
    Ok(())
}
