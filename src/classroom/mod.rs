//! The tools that a teacher runs on anyone's server. The server imports nothing from here, and builds
//! without this folder.
//!
//! - `options` reads their flags, and `command` starts the tool that was asked for.
//! - `verify/` checks a server, `inspect/` shows its messages, and `marking/` runs an assignment on it.
//! - `import/` turns a CSV file into JSON.
//! - `new_project` makes a student's crate, from `starter/` and the source that `build.rs` lists.

mod command;
mod import;
mod inspect;
mod marking;
mod new_project;
mod options;
mod values;
mod verify;

pub use command::{is_asked_for, run};
pub use options::HELP;
