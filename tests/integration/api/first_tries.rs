//! What a beginner writes first compiles, and no declared rule is ignored in silence.

use crate::support::*;
use mcp_aula::{Arg, Client, Content, Server};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
struct Pupil {
    name: String,
}

const _: () = {
    use mcp_aula::*;
    const fn debug<T: std::fmt::Debug>() {}
    debug::<(Arg, Args, Call, Client, Content, Data, HttpError, HttpRequest, Level, Prompt)>();
    debug::<(PromptInfo, Resource, ResourceInfo, Route, Server, Tool, ToolInfo, User)>();
};

/// What a tool with this one argument makes of a value.
fn echo(arg: Arg, value: Value) -> Result<Value, String> {
    let mut server = Server::new("Test");
    server.tool("echo", "", |_, args| Ok(json!([args.get("a")]))).arg(arg);
    let result = Client::in_memory(server).call_tool("echo", json!({ "a": value }));
    result
        .and_then(|content| Ok(content.parse::<Value>()?[0].take()))
        .map_err(|error| error.to_string())
}

#[test]
fn a_result_may_be_a_number_a_boolean_nothing_or_a_list_of_structs() {
    let mut server = Server::new("Test");
    server.table("pupils", json!([{ "name": "Ana" }]));
    server.tool("number", "", |_, _| Ok(2 + 3));
    server.tool("fraction", "", |_, _| Ok(0.5));
    server.tool("boolean", "", |_, _| Ok(true));
    server.tool("nothing", "", |data, _| data.save("pupils", &[Pupil { name: "Leo".into() }]));
    server.tool("list", "", |data, _| data.load::<Pupil>("pupils"));
    server.tool("query", "", |data, _| {
        Ok(data.aggregate(&json!({ "table": "pupils" }))?.parse::<Value>()?["records"].take())
    });
    server.tool("raw", "", |_, _| {
        Content::json(&serde_json::value::RawValue::from_string("{\n\"a\": 1.0\n}".into())?)
    });
    let mut client = Client::in_memory(server);
    let texts = ["number", "fraction", "boolean", "nothing", "list", "query", "raw"]
        .map(|name| client.call_tool(name, json!({})).unwrap().to_text());
    assert_eq!(
        texts,
        ["5", "0.5", "true", "Done.", r#"[{"name":"Leo"}]"#, r#"[{"count":1}]"#, r#"{"a":1.0}"#]
    );
}

#[test]
fn rules_hold_in_whatever_order_they_are_declared() {
    let (text, integer) = (|| Arg::text("a", ""), || Arg::integer("a", ""));
    for (arg, good, bad) in [
        (text().list(3).one_of(&["a", "b"]), json!(["a"]), json!(["z"])),
        (text().one_of(&["a", "b"]).list(3), json!(["a"]), json!(["z"])),
        (integer().list(3).range(1, 100), json!([100]), json!([999])),
        (integer().list(3).range(1, 100), json!([1, 2, 3]), json!([1, 2, 3, 4])),
        (integer().one_of(&["1", "2"]), json!(2), json!(3)),
        (Arg::number("a", "").min(0.01), json!(0.01), json!(0)),
    ] {
        assert_eq!(echo(arg.clone(), good.clone()), Ok(good));
        assert_mentions(echo(arg, bad).unwrap_err(), &["must be"]);
    }
    assert_eq!(echo(integer().default(10), Value::Null), Ok(json!(10)));
    assert_eq!(echo(Arg::file_name("a", ""), json!("año 1.txt")), Ok(json!("año 1.txt")));
    for name in ["../x", "a/b", r"a\b", "..", "C:x", "nul.txt", "a\n", ""] {
        assert!(echo(Arg::file_name("a", ""), json!(name)).is_err(), "{name}");
    }
}

#[test]
fn arguments_fill_a_struct_as_records_do() {
    #[derive(Deserialize)]
    struct Filter {
        min_amount: Option<f64>,
    }
    let mut server = Server::new("Test");
    server
        .tool("least", "", |_, args| Ok(json!(args.parse::<Filter>()?.min_amount)))
        .number_arg("minAmount", "");
    assert_eq!(
        Client::in_memory(server)
            .call_tool("least", json!({ "minAmount": 2.5 }))
            .unwrap()
            .to_text(),
        "2.5"
    );
}

#[test]
fn mistakes_in_declarations_and_in_threads_are_shown() {
    let mut program = example("mistaken", &[]);
    program.env("RUST_BACKTRACE", "1");
    let server = Folder::sample().serve_with(program);
    assert_eq!((server.health()["version"].take(), server.uris()), (json!("0.3.0"), json!([])));
    server.call_tool("añadir", json!({ "name": "a" }));
    assert_mentions(
        server.wait_for_log("method=tools/call"),
        &[
            "the tool añadir: Claude and OpenAI refuse",
            "Claude refuses the argument 'año'",
            "hosts refuse {año}",
            "'name' is not a number",
            "its default does not fit",
            "'other' is declared, but is not in the URI",
            "call server.authenticate",
            "the table misspelt",
            r#"event=undeclared-argument name="pagesize""#,
            "in a thread of its own",
            "0: ",
        ],
    );
}
