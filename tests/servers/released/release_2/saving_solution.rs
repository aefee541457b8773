//! The exercise of saving.rs, solved. Run it with: cargo run --example saving_solution

#[allow(dead_code)]
#[path = "saving.rs"]
mod chapter;

use chapter::Product;
use mcp_aula::Server;

pub fn main() -> std::process::ExitCode {
    let mut server = chapter::server();
    add_exercise(&mut server);
    server.run()
}

fn add_exercise(server: &mut Server) {
    server
        .tool_with("remove_product", "Remove a product, if the user agrees", |data, args, call| {
            let id = args.integer("id")?;
            let mut products: Vec<Product> = data.load("products")?;
            let position = products.iter().position(|product| product.id == id);
            let removed = products.remove(position.ok_or("No product has that id.")?);
            call.ask("confirm", &format!("Remove {}?", removed.name), [])?;
            data.save("products", &products)?;
            Ok(format!("Removed {}.", removed.name))
        })
        .integer_arg("id", "The product's id");
}
