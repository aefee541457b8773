//! Makes several changes in one call, and can die at any step of writing them.

use mcp_aula::{Arg, Args, Call, Data, Result, Server, Value, json};
use std::sync::atomic::{AtomicI64, Ordering};

/// The process ends when this many more steps on the disk have been logged. 0 is never.
static STEPS_LEFT: AtomicI64 = AtomicI64::new(0);

struct Killer;

impl log::Log for Killer {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let is_step = record.args().to_string().starts_with("event=disk");
        if is_step && STEPS_LEFT.fetch_sub(1, Ordering::SeqCst) == 1 {
            // Like a kill, this runs no destructor.
            std::process::exit(9);
        }
    }

    fn flush(&self) {}
}

pub fn main() -> std::process::ExitCode {
    log::set_logger(&Killer).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    let at_start = std::env::var("DIE_AT").map_or(0, |step| step.parse().unwrap());
    STEPS_LEFT.store(at_start, Ordering::SeqCst);

    let mut server = Server::new("Bank");
    server
        .tool_with("change", "", change)
        .text_arg("plan", "")
        .arg(Arg::integer("dieAt", "").default(0));
    server
        .tool("dump", "", |data, args| {
            let mut tables = json!({});
            for table in args.text("tables")?.split(' ') {
                tables[table] = json!(data.load::<Value>(table)?);
            }
            Ok(tables)
        })
        .text_arg("tables", "");
    server.run()
}

/// The plan is a list of changes, each as `[verb, table, id, tag]`, and then how the call ends.
fn change(data: &Data, args: &Args, call: &mut Call) -> Result<()> {
    let (changes, end): (Vec<(String, String, String, String)>, String) =
        mcp_aula::serde_json::from_str(args.text("plan")?)?;
    for (verb, table, id, tag) in changes {
        match &*verb {
            "insert" => drop(data.insert(&table, &json!({ "id": id, "tag": tag }))?),
            "update" => data.update(&table, &id, &json!({ "tag": tag }))?,
            _ => data.remove(&table, &id)?,
        }
    }
    match &*end {
        "error" => return Err("It fails on purpose.".into()),
        "panic" => panic!("It panics on purpose."),
        "question" => drop(call.ask("sure", "Sure?", [])?),
        _ => {}
    }
    STEPS_LEFT.store(args.integer("dieAt")?, Ordering::SeqCst);
    Ok(())
}
