//! Changes the table `orders` in each way, for the benchmark of saving.

use mcp_aula::{Server, json};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
struct Order {
    id: i64,
    status: String,
    quantity: i64,
}

fn main() -> std::process::ExitCode {
    let mut server = Server::new("Ledger");
    server.tool("insert", "", |data, _| data.insert("orders", &json!({ "status": "new" })));
    server.tool("update", "", |data, _| data.update("orders", 500, &json!({ "status": "lost" })));
    server.tool("remove", "", |data, _| data.remove("orders", 500));
    for (name, changed) in [("save_one", 1), ("save_all", usize::MAX)] {
        server.tool(name, "", move |data, _| {
            let mut orders: Vec<Order> = data.load("orders")?;
            for order in orders.iter_mut().take(changed) {
                order.quantity += 1;
            }
            data.save("orders", &orders)
        });
    }
    server.tool("save_wide", "", |data, _| {
        let mut orders: Vec<mcp_aula::Value> = data.load("orders")?;
        orders[0]["status"] = json!("lost");
        data.save("orders", &orders)
    });
    server.run()
}
