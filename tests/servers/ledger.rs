//! Changes the table `orders` in each way, for the benchmark of saving and for the tests of
//! several processes on one folder.

use mcp_aula::{Server, Value, json};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Deserialize, Serialize)]
struct Order {
    id: i64,
    customer: String,
    status: String,
    quantity: i64,
    total: f64,
    at: String,
}

pub fn main() -> std::process::ExitCode {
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
        let mut orders: Vec<Value> = data.load("orders")?;
        orders[0]["status"] = json!("lost");
        data.save("orders", &orders)
    });
    server.tool("insert_1000", "", |data, _| {
        for _ in 0..1000 {
            data.insert("orders", &json!({ "status": "new" }))?;
        }
        Ok(())
    });
    server.route("POST /twice", |data, request| {
        data.insert("orders", &json!({}))?;
        data.insert("orders", &json!({}))?;
        if request.field("then")? == "fail" { Err("It fails on purpose.".into()) } else { Ok(()) }
    });
    // This keeps other requests waiting until a file appears, and for a long time after that.
    server.route("POST /slow", |_, _| {
        log::info!("event=slow");
        while !std::path::Path::new("data/go-on").exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        std::thread::sleep(Duration::from_millis(1500));
        Ok(())
    });
    add_shared_tools(&mut server);
    server.run()
}

fn add_shared_tools(server: &mut Server) {
    server
        .tool("add", "", |data, args| data.insert("orders", &json!({ "tag": args.text("tag")? })))
        .text_arg("tag", "");
    server
        .tool("retag", "", |data, args| {
            data.update("orders", args.integer("id")?, &json!({ "tag": args.text("tag")? }))
        })
        .integer_arg("id", "")
        .text_arg("tag", "");
    server
        .tool("drop", "", |data, args| data.remove("orders", args.integer("id")?))
        .integer_arg("id", "");
    server
        .tool("count", "Reads a counter, and saves one more", |data, args| {
            let count = data.get::<Value>("counter", 1)?["count"].as_i64().unwrap_or(0) + 1;
            data.update("counter", 1, &json!({ "count": count, "tags": { args.text("tag")?: 1 } }))
        })
        .text_arg("tag", "");
    server
        .tool("borrow", "Lends a book, unless it is on loan", |data, args| {
            let book = args.integer("book")?;
            if data.load::<Value>("loans").unwrap_or_default().iter().any(|l| l["book"] == book) {
                return Err("That book is on loan.".into());
            }
            data.insert("loans", &json!({ "book": book }))
        })
        .integer_arg("book", "");
}
