//! My own MCP server. Start it with `cargo run`, and open http://localhost:5001.

use mcp_aula::{Args, Content, Data, Result, Server, json};

fn main() -> std::process::ExitCode {
    let mut server = server();
    server.data_from_crate("data");
    server.run()
}

fn server() -> Server {
    let mut server = Server::new("Library");
    server.version(env!("CARGO_PKG_VERSION"));
    mcp_aula::add_builtins(&mut server);
    server
        .tool("find_books", "Find the books whose title or author has a text", find_books)
        .text_arg("text", "A part of a title or of an author's name")
        .title("Find books")
        .read_only();
    // Your next tool goes here.
    server
}

fn find_books(data: &Data, args: &Args) -> Result<Content> {
    data.query(&json!({ "table": "books", "search": args.text("text")? }))
}

#[test]
fn a_book_is_found_without_its_accent() -> Result<()> {
    let mut server = server();
    server.table("books", json!([{ "id": 1, "title": "Azul" }, { "id": 2, "title": "María" }]));
    let mut client = mcp_aula::Client::in_memory(server);
    let found = client.call_tool("find_books", json!({ "text": "maria" }))?;
    assert_eq!(found.parse::<mcp_aula::Value>()?["records"][0]["id"], 2);
    Ok(())
}
