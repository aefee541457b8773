//! Starts servers, and talks to them as a student or a client does.

mod deadlines;
mod handlers;
mod http;
mod mock;
pub mod questions;
mod releases;
mod server;
mod stdio;

pub use deadlines::*;
pub use handlers::*;
pub use http::{Connection, Reply, head};
pub use mock::*;
pub use releases::*;
pub use serde_json::{Value, json};
pub use server::{Folder, Server, command, example, run};
pub use stdio::Stdio;

use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::time::{Duration, Instant};

/// Only a hang takes this long. The benchmark measures speed; no test does.
pub const HANG: Duration = Duration::from_secs(60);
pub const JSON: &str = "Content-Type: application/json";
pub const VERSION: &str = "MCP-Protocol-Version: 2025-11-25";

pub fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

/// The same request in revision 2026-07-28.
pub fn stateless(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request(method, params)
}

/// The JSON inside a read's text.
#[track_caller]
pub fn contents(reply: &Value) -> Value {
    let text = reply["result"]["contents"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
    serde_json::from_str(text).unwrap()
}

/// One field of every item, as an array.
#[track_caller]
pub fn pluck(items: &Value, key: &str) -> Value {
    items
        .as_array()
        .unwrap_or_else(|| panic!("{items}"))
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    for word in words {
        assert!(text.contains(word), "expected {word:?} in: {text}");
    }
}

#[track_caller]
pub fn assert_error(reply: &Value, code: i64, words: &[&str]) {
    assert_eq!(reply["error"]["code"], code, "{reply}");
    assert!(reply.get("result").is_none(), "{reply}");
    assert_mentions(reply["error"]["message"].as_str().unwrap(), words);
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < HANG, "it never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The same cases on every run, unless `PROPTEST_RNG_SEED` asks for others.
/// `CASES_PERCENT=1000` tries ten times the usual number.
pub fn seeded(usual_cases: u32) -> TestRunner {
    let percent = std::env::var("CASES_PERCENT").map_or(100, |percent| percent.parse().unwrap());
    let seed = std::env::var("PROPTEST_RNG_SEED").map_or(5001, |seed| seed.parse().unwrap());
    TestRunner::new(Config {
        cases: (usual_cases * percent).div_ceil(100),
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    })
}
