//! The exercise of users.rs, solved. Run it with: cargo run --example users_solution

#[allow(dead_code)]
#[path = "users.rs"]
mod chapter;

use mcp_aula::{Server, json};

pub fn main() -> std::process::ExitCode {
    let mut server = chapter::server();
    add_exercise(&mut server);
    server.run()
}

fn add_exercise(server: &mut Server) {
    server
        .tool("stock_value", "What one unit of every product is worth", |data, _| {
            let total = json!({ "op": "sum", "field": "price" });
            data.aggregate(&json!({ "table": "products", "metrics": [total] }))
        })
        .needs_scope("staff");
}
