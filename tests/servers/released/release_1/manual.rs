//! The program in the manual of release 1.

use mcp_aula::{Server, json};

#[derive(serde::Deserialize)]
struct Customer {
    country: String,
}

pub fn main() -> std::process::ExitCode {
    let mut server = Server::new("Shop");
    mcp_aula::add_builtins(&mut server);
    server
        .tool("count_customers", "Count a country's customers", |data, args| {
            let country = args.text("country")?;
            let customers: Vec<Customer> = data.load("customers")?;
            Ok(json!({ "count": customers.iter().filter(|c| c.country == country).count() }))
        })
        .text_arg("country", "For example, España");
    server.run()
}
