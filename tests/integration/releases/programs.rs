//! Starts the programs of earlier releases on today's library, and calls each of their tools.

use crate::support::*;
use mcp_aula::Client;
use std::process::Command;

const PRODUCTS: &str = r#"[{"id":1,"name":"Pen","price":10},{"id":2,"name":"Ink","price":5}]"#;

fn program(name: &str, args: &[&str]) -> Command {
    let mut program = example("released", args);
    program.env("RELEASED", name);
    program
}

fn shop() -> Folder {
    Folder::with(&[
        ("products.json", PRODUCTS),
        ("customers.json", r#"[{"id":1,"name":"Ana","country":"Chile"}]"#),
        ("orders.json", r#"[{"customerId":1,"productId":2,"quantity":3,"status":"paid"}]"#),
        ("books.json", r#"[{"id":1,"title":"Azul"},{"id":2,"title":"María"}]"#),
    ])
}

fn client_of(server: &Server) -> Client {
    Client::http(&server.url()).unwrap().timeout(HANG)
}

#[track_caller]
fn call(client: &mut Client, tool: &str, arguments: Value) -> String {
    client.call_tool(tool, arguments).unwrap().to_text()
}

#[test]
fn the_programs_that_only_read_give_their_answers() {
    for (name, tool, arguments, expected) in [
        ("1 manual", "count_customers", json!({ "country": "Chile" }), r#"{"count":1}"#),
        ("2 tools", "quote", json!({ "productId": 1, "units": 2 }), "24.20"),
        ("4 tools", "quote", json!({ "productId": 1, "units": 2 }), "24.20"),
        ("2 tools", "cheaper_than", json!({ "price": 10 }), r#"[{"id":2,"name":"Ink","price":5}]"#),
        ("4 tools", "cheaper_than", json!({ "price": 10 }), r#"[{"id":2,"name":"Ink","price":5}]"#),
        ("4 shop", "purchases", json!({ "customerId": 1 }), r#""product":"Ink","quantity":3"#),
        ("4 starter", "find_books", json!({ "text": "maria" }), r#"[{"id":2,"title":"María"}]"#),
    ] {
        let server = shop().serve_with(program(name, &["data"]));
        assert_mentions(call(&mut client_of(&server), tool, arguments), &[expected]);
    }
}

#[test]
fn the_programs_that_save_ask_and_then_save() {
    for name in ["2 saving", "4 saving"] {
        let server = shop().serve_with(program(name, &[]));
        let mut client = client_of(&server).on_question(|_, _| Some(json!({ "sure": true })));
        call(&mut client, "change_price", json!({ "id": 1, "price": 12.5 }));
        call(&mut client, "remove_product", json!({ "id": 2 }));
        let expected = json!([{ "id": 1, "name": "Pen", "price": 12.5 }]);
        assert_eq!(server.folder.json("products.json"), expected, "{name}");
    }
}

#[test]
fn the_programs_with_users_tell_them_apart() {
    for name in ["2 users", "4 users"] {
        let server = shop().serve_with(program(name, &[]));
        let login =
            server.http("POST /auth/token", &[JSON], r#"{"name":"ana","password":"olive"}"#);
        let mut ana = client_of(&server).token(login.json()["token"].as_str().unwrap());
        assert_eq!(call(&mut ana, "whoami", json!({})), "ana");
        assert_mentions(call(&mut ana, "stock_value", json!({})), &[r#""sum_price":15"#]);
        let mut leo = client_of(&server).token("token-of-leo");
        assert_mentions(leo.call_tool("stock_value", json!({})).unwrap_err(), &["staff"]);
    }
}

#[test]
fn the_programs_that_combine_two_servers_reach_both() {
    for release in ["2", "4"] {
        let catalog = shop().serve();
        let till = shop().serve_with(program(&format!("{release} tools"), &[]));
        let mut front = program(&format!("{release} combine"), &[]);
        front.env("CATALOG_URL", catalog.url()).env("TILL_URL", till.url());
        let front = Folder::empty().serve_with(front);
        let mut client = client_of(&front);
        assert_mentions(call(&mut client, "offer", json!({ "text": "ink" })), &["6.05"]);
        assert_mentions(call(&mut client, "directory", json!({})), &["query_records", "quote"]);
    }
}
