//! A server that asks, reports and saves. With `OFFICE_USERS` set, it also has users and scopes.

use mcp_aula::{Arg, HttpError, Level, Result, Server, User, Value, json};
use serde::{Deserialize, Serialize};
use std::process::ExitCode;

#[derive(Deserialize, Serialize)]
struct Note {
    id: usize,
    text: String,
}

#[derive(Deserialize, Serialize)]
struct Login {
    pin: u32,
}

pub fn main() -> ExitCode {
    let mut server = Server::new("Office");
    mcp_aula::add_builtins(&mut server);
    add_talkers(&mut server);
    add_writers(&mut server);
    server.route("POST /auth/token", |_, request| match &*request.field("password")? {
        "open sesame" => Ok(json!({ "issued": "boss-key" })),
        _ => Err(HttpError::new(401, "Wrong password.").into()),
    });
    server.route("POST /echo", |_, request| {
        let user = request.user().ok().map(|user| user.name);
        let seen = json!([request.body(), request.header("x-colour"), user]);
        Ok(json!({ "parsed": request.parse::<Vec<u8>>()?, "seen": seen }))
    });
    server.route("GET /broken", |_, _| -> Result<()> { panic!("in a route") });
    let users = std::env::var("OFFICE_USERS").unwrap_or_default();
    if !users.is_empty() {
        add_users(&mut server);
    }
    if users == "guests" {
        server.allow_guests();
    }
    server.run()
}

fn add_talkers(server: &mut Server) {
    server
        .tool_with("greet", "Asks for a name", |_, _, call| {
            call.progress(1, 2, "Asking");
            let form = call.ask("who", "What is your name?", [Arg::text("name", "Your name")])?;
            call.progress(2, 2, "Greeting");
            Ok(format!("¡Hola, {}!", form.text("name")?))
        })
        .arg(Arg::text("padding", "Is ignored").optional());
    server.tool_with("order", "Asks twice", |_, _, call| {
        let size =
            Arg::text("size", "").one_of_titled(&[("S", "Small"), ("L", "Large")]).default("S");
        let size = call.ask("size", "Which size?", [size])?;
        let extras = call.ask(
            "extras",
            "Any extras?",
            [Arg::text("extras", "").one_of(&["milk", "ice"]).list(2)],
        )?;
        Ok(json!({ "size": size.get("size"), "extras": extras.get("extras") }))
    });
    server.tool_with("survey", "Asks the model and for roots, at once", |_, _, call| {
        let (said, roots) = (call.sample("said", "Say something", 10), call.roots("roots"));
        Ok(json!({ "said": said?, "roots": roots? }))
    });
    server
        .tool_with(
            "work",
            "Reports until the file `go` exists, if asked to wait",
            |_, args, call| {
                call.log(Level::Debug, "Small talk");
                call.log(Level::Warning, "Mind the step");
                for done in 1..=3 {
                    call.progress(done, 3, "Working");
                }
                for _ in 0..3000 {
                    if args.boolean("wait")? && !std::path::Path::new("go").exists() {
                        std::thread::sleep(std::time::Duration::from_millis(10));
                    }
                }
                Ok(())
            },
        )
        .arg(Arg::boolean("wait", "Whether to wait").default(false));
    server.tool_with("pick", "Asks for one of some numbers", |_, _, call| {
        call.ask("n", "How many?", [Arg::integer("n", "").one_of(&["1", "2"]).default(2)])?
            .integer("n")
    });
    server.tool_with("spin", "Works until its client has gone", |_, _, call| {
        while !call.client_has_gone() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Ok(())
    });
    server.tool_with("clock_in", "Asks a question that holds the time", |_, _, call| {
        call.ask("sure", &format!("Clock in at {:?}?", std::time::SystemTime::now()), []).map(drop)
    });
    server
        .tool_with("pay", "Asks about the amount that is in the file `amount`", |_, args, call| {
            let amount = std::fs::read_to_string("amount")?;
            let fields = args.boolean("tip")?.then(|| Arg::number("tip", ""));
            call.ask("sure", &format!("Pay {amount}?"), fields)?;
            Ok(format!("Paid {amount}."))
        })
        .arg(Arg::boolean("tip", "Whether the form has a field").default(false));
    server.tool_with("count_off", "Asks three questions under one key", |_, _, call| {
        (1..=3).try_for_each(|n| call.ask("here", &format!("Is {n} here?"), []).map(drop))
    });
    server.resource("office://clock", "Changes when a tool says so", |_| Ok("tick"));
    server.tool_with("wind", "Announces the clock", |_, _, call| {
        call.announce("office://clock");
        Ok(())
    });
}

fn add_writers(server: &mut Server) {
    server
        .tool("add_note", "Saves a note", |data, args| {
            let mut notes: Vec<Note> = data.load("notes")?;
            notes.push(Note { id: notes.len() + 1, text: args.text("text")?.to_owned() });
            data.save("notes", &notes)?;
            Ok(notes.len())
        })
        .text_arg("text", "The note");
    server.tool("write_note", "Writes the file by itself", |data, _| {
        let mut notes: Vec<Value> = data.load("notes")?;
        notes.push(json!({}));
        Ok(std::fs::write("data/notes.json", json!(notes).to_string())?)
    });
    server.tool_with(
        "remove_first",
        "Asks, and removes the first of the queue",
        |data, _, call| {
            let first = data.load::<Value>("queue")?.remove(0);
            let name = first["name"].as_str().unwrap_or_default();
            call.ask("sure", &format!("Remove {name}?"), [])?;
            data.remove("queue", &first["id"])?;
            Ok(format!("Removed {name}."))
        },
    );
}

fn add_users(server: &mut Server) {
    server.authenticate(|token| match token {
        "boss-key" => Some(User::new("boss").scopes(["pay"])),
        "boss-weak-key" => Some(User::new("boss")),
        "clerk-key" => Some(User::new("clerk")),
        "intern-key" => Some(User::new("intern").rate_limit(1)),
        _ => None,
    });
    server
        .table_needs_scope("salaries", "pay")
        .table_needs_scope("db.bonuses", "pay")
        .hide_table("logins");
    server.tool_with("whoami", "Names the caller", |_, _, call| Ok(call.user()?.name));
    server.tool("count_logins", "Uses a hidden table", |data, _| {
        Ok(data.load::<Value>("logins")?.len())
    });
    server.tool("check_pin", "Misreads a hidden table", |data, _| {
        data.update("logins", 1, &json!({ "used": true }))?;
        data.load::<Login>("logins")
    });
    server.route("GET /pin", |data, _| {
        data.update("logins", 1, &json!({ "used": true }))?;
        data.load::<Login>("logins")
    });
    server.tool("careless", "Loads a protected table", |data, _| data.load::<Value>("salaries"));
    server
        .tool_with("raise", "Asks first", |_, _, call| {
            call.ask("sure", "Sure?", []).map(|_| "CLASSIFIED")
        })
        .needs_scope("pay");
    let classified = || Arg::text("name", "").suggest(|_| vec!["CLASSIFIED".into()]);
    server
        .prompt("review", "Is protected", |_, _| Ok("CLASSIFIED"))
        .arg(classified().optional())
        .needs_scope("pay");
    server
        .template("office://pay/{name}", "Is protected", |_, _| Ok("CLASSIFIED"))
        .arg(classified())
        .needs_scope("pay");
    server.route("GET /payroll", |_, _| Ok("CLASSIFIED")).needs_scope("pay");
    server.route("GET /careless", |data, _| data.load::<Value>("salaries"));
    server.route("GET /.well-known/oauth-protected-resource", |_, _| {
        Ok(json!({ "resource": "office" }))
    });
}
