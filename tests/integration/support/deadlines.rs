//! Whether this system's accepted sockets have timeouts, found out as the server finds it out.

use std::io::Write;

#[allow(dead_code)]
#[path = "../../../src/transport/http/socket/timeouts.rs"]
mod timeouts;

pub use timeouts::has_deadlines;

/// A test that would hang without them returns when this is true. It says so on the terminal.
pub fn lacks_deadlines() -> bool {
    if has_deadlines() {
        return false;
    }
    let is_imitation = std::env::var("LD_PRELOAD").is_ok_and(|path| path.contains("macos_sockets"));
    assert!(is_imitation || !cfg!(target_os = "linux"), "on Linux, no test may be skipped");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Unlike `eprintln!`, this is shown for a test that passes.
    let reason = format!("skipped {test}: accepted sockets have no timeouts on this system\n");
    std::io::stderr().write_all(reason.as_bytes()).unwrap();
    true
}
