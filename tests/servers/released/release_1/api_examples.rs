//! The examples in the API documentation of release 1.

fn main() {
    {
        use mcp_aula::Arg;

        let mut server = mcp_aula::Server::new("Shop");
        server
            .tool("cheer", "Cheer for someone", |_data, args| {
                let times = args.integer("times").unwrap_or(1);
                Ok(format!("¡{}! ", args.text("word")?).repeat(times as usize))
            })
            .arg(Arg::text("word", "What to shout").one_of(&["Olé", "Bravo"]))
            .arg(Arg::integer("times", "How often. Default 1").range(1, 10).optional());
    }
    {
        use mcp_aula::Content;

        let mut server = mcp_aula::Server::new("Shop");
        server.tool("logo", "Show the shop's logo", |_data, _args| {
            let logo = std::fs::read("logo.png")?;
            Ok(vec![Content::text("Our logo:"), Content::image(&logo, "image/png")])
        });
    }
    {
        let mut server = mcp_aula::Server::new("Shop");
        mcp_aula::add_builtins(&mut server);
        server.run();
    }
    {
        let mut server = mcp_aula::Server::new("Shop");
        #[derive(serde::Deserialize)]
        struct Product {
            name: String,
            in_stock: bool,
        }

        server.tool("sold_out", "Name the products that are out of stock", |data, _| {
            let products: Vec<Product> = data.load("products")?;
            let names: Vec<_> =
                products.into_iter().filter(|p| !p.in_stock).map(|p| p.name).collect();
            Ok(names.join(", "))
        });
    }
    {
        let mut server = mcp_aula::Server::new("Greeter");
        server.tool("hello", "Say hello", |_, _| Ok("¡Hola!"));
        server.run();
    }
    {
        let mut server = mcp_aula::Server::new("Shop");
        server
            .prompt("advert", "Write an advert for a product", |_data, args| {
                Ok(format!("Write a two-line advert for {}.", args.text("product")?))
            })
            .text_arg("product", "The product's name");
    }
    {
        let mut server = mcp_aula::Server::new("Shop");
        server.resource("shop://hours", "When the shop is open", |_data| Ok("9:00 to 18:00"));
    }
    {
        let mut server = mcp_aula::Server::new("Shop");
        server.template("shop://greeting/{name}", "A greeting for anyone", |_data, args| {
            Ok(format!("¡Hola, {}!", args.text("name")?))
        });
    }
    {
        let mut server = mcp_aula::Server::new("Shop");
        server
            .tool("add_tax", "Add 21% tax to a price", |_data, args| {
                Ok(mcp_aula::json!({ "total": args.number("price")? * 1.21 }))
            })
            .number_arg("price", "The price before tax")
            .read_only();
    }
}
