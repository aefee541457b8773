//! `--verify`: checks anyone's server, and tells its author what to change.
//!
//! A check fails only for what the specification requires, or what breaks an official client. The
//! rest is advice.
//!
//! - The checks are in `greeting`, `resources`, `offers` and `bad_requests`. `checker` runs them.
//! - `probe` sends a request over HTTP, and `stdio_server` sends one to a child process.
//! - `envelope` checks the JSON-RPC around a reply. `check_shape` compares the result with its
//!   entry in `shapes`, and `output_schema` compares it with the tool's own schema.
//! - `report` prints the findings in English or Spanish.

mod bad_requests;
pub mod check_shape;
mod checker;
pub mod envelope;
mod greeting;
mod offers;
pub mod output_schema;
pub mod probe;
pub mod report;
mod resources;
mod shapes;
pub mod stdio_server;

pub use checker::{Settings, Target, no_http_reply};
pub use report::Language;

use checker::Checker;
use report::Report;
use serde_json::Value;

/// Checks each server in turn, and says whether they all passed.
pub fn run(targets: &[Target], settings: &Settings, print: fn(&str)) -> bool {
    let mut reports = Vec::new();
    for target in targets {
        let report = Report::new(target.to_string(), settings.language, settings.is_strict, print);
        reports.push(check_one(Checker::new(target, settings, report)));
        if targets.len() > 1 {
            print("");
        }
    }
    if targets.len() > 1 {
        Report::print_table(&reports);
    }
    reports.iter().all(Report::has_passed)
}

fn check_one(mut checker: Checker) -> Report {
    greeting::health(&mut checker);
    let capabilities = greeting::meet(&mut checker);
    let calls = &checker.settings.calls;
    check_offers(&mut checker, capabilities.as_ref(), Some(calls));
    bad_requests::try_all(&mut checker, capabilities.is_some());
    checker.end_connection();
    // The newest clients use 2026-07-28 whenever a server has it, so that must work too.
    if capabilities.is_some()
        && !checker.is_stateless()
        && let Some(capabilities) = greeting::meet_again_without_handshake(&mut checker)
    {
        check_offers(&mut checker, Some(&capabilities), None);
        checker.end_connection();
    }
    checker.finish()
}

/// `calls` is `None` the second time round, so that no tool is called twice.
fn check_offers(
    checker: &mut Checker,
    capabilities: Option<&Value>,
    calls: Option<&[(String, Value)]>,
) {
    resources::check(checker, capabilities);
    offers::tools(checker, capabilities, calls);
    offers::prompts(checker, capabilities);
}
