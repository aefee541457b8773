//! `--verify`: checks anyone's server, and tells its author what to change.
//!
//! A check fails only for what the specification requires, or what breaks an official client. The
//! rest is advice.
//!
//! - The checks are in `handshake`, `resources`, `tools`, `declarations`, `apps`, `prompts` and `bad_requests`.
//!   `checker` runs them with the `settings`, and `lists` gets what they try.
//! - `requests` makes each request, and `checked_server` sends it: with `probe` over HTTP, or with
//!   `stdio_server` to a process that `launch` describes. `forms` answers the server's questions.
//! - `envelope` checks the JSON-RPC around a reply, and `outline` reads it with little memory.
//! - `check_shape` compares a result with its entry in `shapes`. `output_schema` compares it with the
//!   tool's own schema, by the rules in `json_schema`.
//! - `report` prints the findings in English or Spanish.

mod apps;
mod bad_requests;
pub mod check_shape;
mod checked_server;
mod checker;
mod declarations;
pub mod envelope;
pub mod forms;
mod handshake;
mod json_schema;
mod launch;
mod lists;
pub mod outline;
pub mod output_schema;
pub mod probe;
mod prompts;
pub mod report;
mod requests;
mod resources;
mod settings;
mod shapes;
pub mod stdio_server;
mod tools;

pub use checked_server::TIMEOUTS_TO_BUILD;
pub use launch::Launch;
pub use probe::no_http_reply;
pub use settings::{Settings, Target};

use crate::text::words::words;
use checked_server::CheckedServer;
use checker::Checker;
use report::{Finding, Report};
use serde_json::Value;
use stdio_server::StdioServer;

/// Checks one server. `spare` has processes of it that are already running, if there are any.
pub fn check(
    target: &Target,
    settings: &Settings,
    spare: Vec<StdioServer>,
    print: fn(&str),
) -> Report {
    let report = Report::new(target.to_string(), settings.language, settings.is_strict, print);
    let server = CheckedServer::new(target, settings, spare);
    let mut checker = Checker { settings, server, report };
    handshake::health(&mut checker);
    let capabilities = handshake::initialize(&mut checker);
    if check_offers(&mut checker, capabilities.as_ref(), false) == 0 && checker.report.has_passed()
    {
        let fix = words!(
            "The server offers nothing. Add a tool, a resource or a prompt, and declare its kind in the capabilities.",
            "El servidor no ofrece nada. Añade una herramienta, un recurso o un prompt, y declara su tipo en capabilities."
        );
        checker.add(
            words!("what the server offers", "lo que ofrece el servidor"),
            Finding::Advice(fix),
        );
    }
    bad_requests::try_all(&mut checker, capabilities.is_some());
    checker.end_connection();
    // The newest clients use 2026-07-28 whenever a server has it, so that must work too.
    if capabilities.is_some()
        && !checker.server.is_stateless()
        && let Some(capabilities) = handshake::discover_after_handshake(&mut checker)
    {
        check_offers(&mut checker, Some(&capabilities), true);
        checker.end_connection();
    }
    checker.finish()
}

/// Gives how many things the server offers.
fn check_offers(checker: &mut Checker, capabilities: Option<&Value>, is_again: bool) -> usize {
    resources::check(checker, capabilities)
        + tools::check(checker, capabilities, is_again)
        + prompts::check(checker, capabilities)
}
