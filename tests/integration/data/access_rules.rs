//! Access rules fail closed, and nothing hidden gets out through an error, `/health` or the trace.

use crate::support::*;
use mcp_aula::{Client, User};

const BOSS: &str = "Authorization: Bearer boss-key";
const CLERK: &str = "Authorization: Bearer clerk-key";
const SECRET: &str = r#"[{"id":1,"pin":"CLASSIFIED"}]"#;

fn folder() -> Folder {
    let db = format!(r#"{{"staff":[{{"id":1}}],"bonuses":{SECRET}}}"#);
    Folder::with(&[("salaries.json", SECRET), ("db.json", &db), ("logins.json", SECRET)])
}

fn office(users: &str) -> std::process::Command {
    let mut program = example("office", &[]);
    program.env("OFFICE_USERS", users).env("RUST_LOG", "debug");
    program
}

/// Whether a user with no scope gets the secret under any of these names, by any way.
fn leaks(folder: &Folder, names: &[&str], rules: impl Fn(&mut mcp_aula::Server)) -> bool {
    let mut server = mcp_aula::Server::new("Test");
    mcp_aula::add_builtins(server.data_from(folder.path("data")));
    server.authenticate(|_| Some(User::new("clerk")));
    server
        .tool("load", "", |data, args| data.load::<Value>(args.text("table")?))
        .text_arg("table", "");
    rules(&mut server);
    let mut client = Client::in_memory(server).token("any");
    let mut seen = format!("{:?}", client.call_tool("describe_data", json!({})));
    for name in names {
        seen += &format!("{:?}", client.read(&format!("mcp://{name}")));
        for tool in ["load", "query_records", "describe_data"] {
            seen += &format!("{:?}", client.call_tool(tool, json!({ "table": name })));
        }
    }
    seen.contains("CLASSIFIED")
}

#[test]
fn no_typo_and_no_rename_opens_a_table() {
    let folder = folder();
    for copy in ["salaries2025.json", "salaries copy.jsonl", "db.old.json", "db.staff.x.json"] {
        folder.write(copy, &SECRET[1..SECRET.len() - 1]);
    }
    folder
        .write("mixed.json", r#"{"staff":[{"id":1}],"pay":{"a":{"n":"CLASSIFIED"},"b":{"n":2}}}"#);
    let names = [
        "salaries",
        "salaries2025",
        "salaries copy",
        "db",
        "db.bonuses",
        "db.old",
        "db.staff.x",
        "logins",
        "mixed",
        "mixed.pay",
        "db.*",
    ];
    for typo in ["salarys", "salaries.json", " salaries", "bonuses", "db.bonus", "bd.bonuses", ""] {
        let with_typo = |server: &mut mcp_aula::Server| {
            _ = server.table_needs_scope(typo, "pay").hide_table(typo)
        };
        assert!(!leaks(&folder, &names, with_typo), "{typo}");
        for public in [&[][..], &["db.staff"], &["db", "mixed"], &["db.staf", "*"]] {
            assert!(
                !leaks(&folder, &names, |server| with_typo(server.public_tables(public))),
                "{typo} {public:?}"
            );
        }
    }
    assert!(leaks(&folder, &["db.bonuses"], |server| _ = server.public_tables(&["DB.Bonuses"])));
    assert!(
        leaks(&folder, &["logins"], |server| _ = server.public_tables(&[]).hide_table("logins"))
    );
}

#[test]
fn a_rule_holds_for_a_name_whose_lower_case_has_another_length() {
    for name in ["İzinler", "STRAẞE", "ΟΔΟΣ"] {
        let folder = Folder::with(&[(&format!("{name}.json"), &format!(r#"{{"data":{SECRET}}}"#))]);
        let names = [name, &name.to_lowercase(), &format!("{name}.data")];
        assert!(leaks(&folder, &names, |_| {}));
        assert!(
            !leaks(&folder, &names, |server| _ = server.table_needs_scope(name, "pay")),
            "{name}"
        );
    }
}

#[test]
fn a_rule_that_names_no_table_fails_the_check_and_shows_in_health() {
    let server = folder().serve_with(office("1"));
    let check = || {
        office("1")
            .arg("--check")
            .current_dir(server.folder.path(""))
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!((check(), server.health()["status"].take()), (Some(0), json!("healthy")));
    server.folder.remove("salaries.json");
    server.wait_for_log("names the table salaries");
    assert_eq!((check(), server.health()["status"].take()), (Some(1), json!("degraded")));
    let health = server.http("GET /health", &[CLERK], "").body;
    assert!(health.contains("access rules") && !health.contains("salaries"), "{health}");
    let read_as_clerk = |uri| {
        server.post_with(&[VERSION, CLERK], request("resources/read", json!({ "uri": uri }))).json()
    };
    server.folder.write("wages.json", SECRET);
    server.wait_for_log("uri=mcp://wages");
    assert_error(&read_as_clerk("mcp://wages"), -32002, &["no rule names is closed"]);
    server.folder.write("salaries.json", "[]");
    eventually("it is healthy again", || server.health()["status"] == "healthy");
    assert_eq!(contents(&read_as_clerk("mcp://db.staff")), json!([{ "id": 1 }]));
}

#[test]
fn an_error_about_a_hidden_table_goes_to_the_log_alone() {
    let server = folder().serve_with(office("1"));
    let call = request("tools/call", json!({ "name": "check_pin" }));
    for (text, in_log) in
        [(SECRET, "invalid type"), (r#"[{"CLASSIFIED":1,"CLASSIFIED":2}]"#, "is repeated")]
    {
        server.folder.write("logins.json", text);
        for reply in [server.http("GET /pin", &[], ""), server.post_with(&[VERSION, BOSS], &call)] {
            assert!(
                reply.body.contains("private")
                    && !reply.body.contains("CLASSIFIED")
                    && !reply.body.contains("logins"),
                "{}",
                reply.body
            );
        }
        server.wait_for_log(in_log);
    }
}

#[test]
fn a_broken_catalog_and_a_clash_of_names_quote_no_hidden_name() {
    for (file, text) in [("_catalog.json", r#"{"logins":{"fields":1}}"#), ("db.bonuses.json", "[]")]
    {
        let server = folder().serve_with(office("1"));
        server.folder.write(file, text);
        eventually("it is degraded", || server.health()["status"] == "degraded");
        let describe = request("tools/call", json!({ "name": "describe_data" }));
        for body in [
            server.http("GET /health", &[CLERK], "").body,
            server.post_with(&[VERSION, CLERK], describe).body,
        ] {
            assert!(
                body.contains("log says") && !body.contains("logins") && !body.contains("bonuses"),
                "{body}"
            );
        }
    }
}

#[test]
fn the_trace_withholds_a_users_refused_requests_and_health_checks() {
    let server = folder().serve_with(office("1"));
    server.folder.write("salaries.json", "[CLASSIFIED");
    eventually("the boss sees it", || {
        server.http("GET /health", &[BOSS], "").body.contains("CLASSIFIED")
    });
    assert_eq!(server.http("POST /mcp", &[BOSS], "CLASSIFIED").status, 415);
    assert_eq!(server.post_with(&["Authorization: Bearer expired"], "CLASSIFIED").status, 401);
    let trace = |user| server.http("GET /trace", &[user], "").body;
    assert!(trace(BOSS).contains("CLASSIFIED") && !trace(CLERK).contains("CLASSIFIED"));
}

#[test]
fn an_escaped_key_is_masked_and_a_search_for_a_secret_word_is_not() {
    let server = Folder::with(&[("t.json", r#"[{"name":"cookie","token":"CLASSIFIED"}]"#)])
        .serve_with(office(""));
    server.post(
        r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"contrase\u00f1a":"CLASSIFIED"}}"#,
    );
    server.post(request("ping", json!({ "text": r#"{"contrase\u00f1a":"CLASSIFIED"}"# })));
    server.call_tool("query_records", json!({ "table": "t", "groupBy": ["token"] }));
    server.call_tool("query_records", json!({ "table": "t", "search": "cookie" }));
    let trace = server.http("GET /trace", &[], "").json();
    assert_mentions(
        trace["entries"][3]["sent"]["text"].as_str().unwrap(),
        &[r#""records":[{"name":"cookie""#],
    );
    assert!(!format!("{trace}{}", server.wait_for_log("GET")).contains("CLASSIFIED"));
}

#[test]
fn a_guest_may_use_whatever_needs_no_scope() {
    let server = folder().serve_with(office("guests"));
    assert_eq!(server.initialize().status, 200);
    assert_eq!(contents(&server.read("mcp://db.staff")), json!([{ "id": 1 }]));
    let salaries = request("resources/read", json!({ "uri": "mcp://salaries" }));
    let reply = server.post_with(&[VERSION], &salaries);
    assert_eq!(reply.status, 401);
    assert_mentions(reply.header("WWW-Authenticate").unwrap(), &[r#"scope="pay""#]);
    let statuses = [BOSS, CLERK, "Authorization: Bearer guess"]
        .map(|user| server.post_with(&[VERSION, user], &salaries).status);
    assert_eq!(statuses, [200, 403, 401]);
    assert_eq!(server.http("GET /payroll", &[], "").status, 401);
}

fn pupil_with_hidden_loans() -> std::process::Command {
    let mut pupil = example("pupil", &[]);
    pupil.env("PUPIL", "hides");
    pupil
}

fn hiding_loans(folder: &Folder) -> mcp_aula::Server {
    let mut server = mcp_aula::Server::new("Test");
    mcp_aula::add_builtins(server.data_from(folder.path("data")).hide_table("loans"));
    server
}

#[test]
fn a_copy_of_a_protected_table_is_protected() {
    let secret = r#"[{"id":1,"note":"secret"}]"#;
    let in_a_file = r#"{"staff":[{"note":"secret"}],"rooms":[{"id":1}]}"#;
    let copies = [
        "loans copy",
        "Loans (1)",
        "loans-PC-ANA",
        "Copia de loans",
        "loans2",
        "loansOld",
        "loans.old",
    ];
    let folder =
        Folder::with(&[("loans.json", secret), ("sloans.json", "[]"), ("db.json", in_a_file)]);
    folder.write("db copy.json", in_a_file);
    folder.write("backup.json", in_a_file.replace("staff", "loans"));
    for name in copies {
        folder.write(&format!("{name}.json"), secret);
    }
    let mut server = hiding_loans(&folder);
    server.table_needs_scope("db.staff", "staff");
    let mut client = mcp_aula::Client::in_memory(server);
    let mut reads = |table| client.call_tool("query_records", json!({ "table": table })).is_ok();
    for table in copies.into_iter().chain(["db copy.staff", "backup.loans"]) {
        assert!(!reads(table), "{table}");
    }
    for table in ["sloans", "db copy.rooms", "backup.rooms"] {
        assert!(reads(table), "{table}");
    }
    assert!(client.read("mcp://backup").is_err() && client.read("mcp://db%20copy").is_err());

    let server = Folder::with(&[("loans.json", secret)]).serve_with(pupil_with_hidden_loans());
    server.folder.write("loans copy.json", secret);
    server.wait_for_log("loans copy looks like a copy of loans");
    assert!(!server.uris().to_string().contains("loans"));
}

#[test]
fn a_handler_may_query_a_hidden_table_unless_the_client_has_named_it() {
    let folder = Folder::with(&[
        ("loans.json", r#"[{"id":1,"who":"Ana"}]"#),
        ("books.json", r#"[{"id":1}]"#),
    ]);
    let mut server = hiding_loans(&folder);
    server.tool("count", "", |data, _| data.aggregate(&json!({ "table": "loans" })));
    server.tool("wrong", "", |data, _| data.query(&json!({ "table": "loans", "sort": "nothing" })));
    server
        .tool("any", "", |data, args| data.query(args.as_sent()))
        .args(mcp_aula::Arg::for_query());
    let mut client = mcp_aula::Client::in_memory(server);
    assert_mentions(client.call_tool("count", json!({})).unwrap().to_text(), &[r#"[{"count":1}]"#]);
    let error = client.call_tool("wrong", json!({})).unwrap_err().to_string();
    assert!(error.contains("log has the cause") && !error.contains("who"), "{error}");
    let join = json!([{ "table": "loans", "on": "id" }]);
    for tool in ["any", "query_records"] {
        for arguments in [
            json!({ "table": "LOANS" }),
            json!({ "table": "books", "join": join }),
            json!({ "table": "books", "join": join.to_string().replace('l', "\\u006c") }),
        ] {
            assert_mentions(client.call_tool(tool, arguments).unwrap_err(), &["Unknown table"]);
        }
    }
}

#[test]
fn a_subscriber_to_an_authors_resource_hears_of_a_hidden_tables_change() {
    let server = Folder::with(&[("loans.json", "[]")]).serve_with(pupil_with_hidden_loans());
    let mut stream = server.stream(&[]);
    server.call("resources/subscribe", json!({ "uri": "pupil://count" }));
    server.call_tool("lend", json!({}));
    assert_eq!(stream.event().unwrap()["params"]["uri"], "pupil://count");
}

#[test]
fn no_error_tells_a_client_where_the_servers_files_are() {
    let folder = Folder::with(&[("broken.json", "[")]);
    let data = folder.path("data");
    let above = data.parent().unwrap().file_name().unwrap().to_str().unwrap();
    let server = folder.serve_with(command(&[data.to_str().unwrap()]));
    let [unknown, broken] = ["nothing", "broken"]
        .map(|table| server.tool_error("query_records", json!({ "table": table })));
    assert!(
        !format!("{unknown} {broken} {}", server.health()).contains(above),
        "{unknown} {broken}"
    );
    assert_mentions(
        server.wait_for_log("event=unknown-table").split("event=unknown-table").nth(1).unwrap(),
        &[above],
    );
}

#[test]
fn ask_or_skip_goes_on_for_a_client_that_has_no_forms() {
    let mut server = mcp_aula::Server::new("Test");
    server.tool_with("ask", "", |_, _, call| Ok(call.ask_or_skip("sure", "Sure?", [])?.is_none()));
    let mut client = mcp_aula::Client::in_memory(server);
    assert_eq!(client.call_tool("ask", json!({})).unwrap().to_text(), "true");
}
