//! The examples in the API documentation and the manual of release 2.

fn example_1() {
    use mcp_aula::Arg;

    let mut server = mcp_aula::Server::new("Shop");
    server
        .tool("cheer", "Cheer for someone", |_data, args| {
            let times = args.integer("times")?;
            Ok(format!("¡{}! ", args.text("word")?).repeat(times as usize))
        })
        .arg(Arg::text("word", "What to shout").one_of(&["Olé", "Bravo"]))
        .arg(Arg::integer("times", "How often").range(1, 10).default(1));
}

fn example_2() {
    use mcp_aula::Arg;

    let mut server = mcp_aula::Server::new("Shop");
    server.tool_with("greet", "Greet the user by name", |_data, _args, call| {
        let form = call.ask("who", "What is your name?", [Arg::text("name", "")])?;
        Ok(format!("¡Hola, {}!", form.text("name")?))
    });
}

fn example_3() {
    use mcp_aula::Content;

    let mut server = mcp_aula::Server::new("Shop");
    server.tool("logo", "Show the shop's logo", |_data, _args| {
        let logo = std::fs::read("logo.png")?;
        Ok(vec![Content::text("Our logo:"), Content::image(&logo, "image/png")])
    });
}

fn example_4() {
    let mut server = mcp_aula::Server::new("Shop");
    mcp_aula::add_builtins(&mut server);
    server.run();
}

fn example_5() -> mcp_aula::Result<()> {
    use mcp_aula::{Client, Server, json};

    let mut server = Server::new("Calculator");
    server
        .tool("double", "Double a number", |_, args| Ok(args.integer("n")? * 2))
        .integer_arg("n", "");

    let mut client = Client::in_memory(server);
    assert_eq!(client.call_tool("double", json!({ "n": 21 }))?.to_text(), "42");
    mcp_aula::Result::<()>::Ok(())
}

fn example_6() {
    let mut server = mcp_aula::Server::new("Shop");
    #[derive(serde::Deserialize, serde::Serialize)]
    struct Product {
        id: i64,
        in_stock: bool,
    }

    server.tool("restock", "Mark every product as in stock", |data, _| {
        let mut products: Vec<Product> = data.load("products")?;
        products.iter_mut().for_each(|product| product.in_stock = true);
        data.save("products", &products)
    });
}

fn example_7() {
    let mut server = mcp_aula::Server::new("Shop");
    #[derive(serde::Deserialize)]
    struct Product {
        name: String,
        in_stock: bool,
    }

    server.tool("sold_out", "Name the products that are out of stock", |data, _| {
        let products: Vec<Product> = data.load("products")?;
        let names: Vec<_> = products.into_iter().filter(|p| !p.in_stock).map(|p| p.name).collect();
        Ok(names.join(", "))
    });
}

fn example_8() {
    use mcp_aula::json;
    let mut server = mcp_aula::Server::new("Shop");
    server.tool("cheapest", "The three cheapest products", |data, _| {
        data.query(&json!({ "table": "products", "sort": "price", "limit": 3 }))
    });
}

fn example_9() {
    let mut server = mcp_aula::Server::new("Greeter");
    server.tool("hello", "Say hello", |_, _| Ok("¡Hola!"));
    server.run();
}

fn example_10() {
    let mut server = mcp_aula::Server::new("Shop");
    server
        .tool("add_tax", "Add 21% tax to a price", |_data, args| {
            Ok(mcp_aula::json!({ "total": args.number("price")? * 1.21 }))
        })
        .number_arg("price", "The price before tax")
        .read_only();
}

fn example_11() {
    let mut server = mcp_aula::Server::new("Shop");
    server
        .prompt("advert", "Write an advert for a product", |_data, args| {
            Ok(format!("Write a two-line advert for {}.", args.text("product")?))
        })
        .text_arg("product", "The product's name");
}

fn example_12() {
    let mut server = mcp_aula::Server::new("Shop");
    server.resource("shop://hours", "When the shop is open", |_data| Ok("9:00 to 18:00"));
}

fn example_13() {
    let mut server = mcp_aula::Server::new("Shop");
    server.template("shop://greeting/{name}", "A greeting for anyone", |_data, args| {
        Ok(format!("¡Hola, {}!", args.text("name")?))
    });
}

fn example_14() {
    let mut server = mcp_aula::Server::new("Shop");
    server.route("POST /shout", |_data, request| Ok(request.field("text")?.to_uppercase()));
}

fn example_15() {
    use mcp_aula::User;

    let mut server = mcp_aula::Server::new("Shop");
    let secret = String::new();
    server.authenticate(move |token| (token == secret).then(|| User::new("ana").scopes(["write"])));
}

fn example_16() {
    use mcp_aula::{Server, json};

    #[derive(serde::Deserialize)]
    struct Customer {
        country: String,
    }

    fn main() -> std::process::ExitCode {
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
}

fn example_17() {
    use std::{cell::Cell, rc::Rc};

    let mut server = mcp_aula::Server::new("Door");
    let visits = Rc::new(Cell::new(0));
    let counter = visits.clone();
    server.tool("enter", "Count a visit", move |_, _| {
        counter.set(counter.get() + 1);
        Ok(())
    });
    server.resource("door://visits", "The visits so far", move |_| Ok(visits.get()));
}

fn example_18() {
    use mcp_aula::{Server, User};

    struct Claims {
        sub: String,
        scope: String,
    }

    /// Your JWT crate goes here: it checks the signature, the expiry and the audience.
    fn checked_claims(_token: &str) -> Option<Claims> {
        None
    }

    let mut server = Server::new("Shop");
    server.table_needs_scope("orders", "sales").authenticate(|token| {
        let claims = checked_claims(token)?;
        Some(User::new(claims.sub).scopes(claims.scope.split(' ')).rate_limit(20))
    });
}

fn example_19() {
    use mcp_aula::{Client, Server, json};

    let mut server = Server::new("Shop");
    mcp_aula::add_builtins(server.table("pets", json!([{ "age": 2 }, { "age": 5 }])));
    let found =
        Client::in_memory(server).call_tool("aggregate_records", json!({ "table": "pets" }));
    assert!(found.unwrap().to_text().contains(r#""count":2"#));
}
