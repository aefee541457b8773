//! The exercise of users.rs, solved. Run it with: cargo run --example users_solution

use mcp_aula::{HttpError, Server, User, json};

/// For a classroom only: each name, password, token and scope.
const ACCOUNTS: [[&str; 4]; 2] =
    [["ana", "olive", "token-of-ana", "staff"], ["leo", "lemon", "token-of-leo", "visitor"]];

pub fn main() -> std::process::ExitCode {
    server().run()
}

fn server() -> Server {
    let mut server = Server::new("Counter");
    mcp_aula::add_builtins(&mut server);

    server.route("POST /auth/token", |_, request| {
        let given = [request.field("name")?, request.field("password")?];
        match ACCOUNTS.iter().find(|account| account[..2] == given) {
            Some([_, _, token, _]) => Ok(json!({ "token": token })),
            None => Err(HttpError::new(401, "Wrong name or password.").into()),
        }
    });
    server.authenticate(|token| {
        let [name, _, _, scope] = ACCOUNTS.into_iter().find(|account| account[2] == token)?;
        Some(User::new(name).scopes([scope]))
    });

    server.public_tables(&["products"]).table_needs_scope("customers", "staff");
    server.tool_with("whoami", "Say who is calling", |_, _, call| Ok(call.user()?.name));
    server
        .tool("stock_value", "What one unit of every product is worth", |data, _| {
            let total = json!({ "op": "sum", "field": "price" });
            data.aggregate(&json!({ "table": "products", "metrics": [total] }))
        })
        .needs_scope("staff");
    // Your next tool goes here.
    server
}
