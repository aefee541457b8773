//! `--verify`: tries anyone's server, as a teacher at the student's shoulder would.
//!
//! A check fails only for what the specification requires, or what breaks an official client.
//! The rest is advice.

mod bad_requests;
mod checker;
mod envelope;
mod greeting;
mod offers;
mod probe;
mod report;
mod shape;

pub use report::Language;

use crate::client::Url;
use checker::Checker;
use serde_json::Value;

/// Says whether the server passed. `calls` are the only tools that are called.
pub fn run(
    url: &Url,
    token: Option<String>,
    calls: &[(String, Value)],
    language: Language,
    print: fn(&str),
) -> bool {
    let mut checker = Checker::new(url, token, language, print);
    greeting::health(&mut checker);
    let capabilities = greeting::meet(&mut checker);
    offers::resources(&mut checker, capabilities.as_ref());
    offers::tools(&mut checker, capabilities.as_ref(), calls);
    offers::prompts(&mut checker, capabilities.as_ref());
    bad_requests::try_all(&mut checker, capabilities.is_some());
    checker.finish()
}
