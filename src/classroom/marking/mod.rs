//! `--assignment`: marks servers by a teacher's checks, beside `--verify`'s verdict.
//!
//! A mark says what the student's server did. When we could not find that out, it is blank.
//!
//! - `commands` has a method for each way to name what is marked, such as `--class`.
//! - `assignment` reads the teacher's file, with `members`. `class` sorts what was handed in by student.
//! - `search` finds the project and the ways to start it, with `host_settings` and `host_command`.
//! - `project` makes its copy in the `scratch` folder, with `archive`, `copying` and `secrets`.
//! - `examiner` tries each way. `server` runs the process, with `ports` and a `connection` for each token.
//! - `marker` runs the steps. `expectation` judges each answer, with `reading` and `numbers`.
//!   `evidence` decides whether an error or an absence counts.
//! - `student` turns the outcomes into marks and feedback, `terminal` prints them, and `sheet`
//!   writes the reports.

mod archive;
mod assignment;
mod class;
mod commands;
mod connection;
mod copying;
mod evidence;
mod examiner;
mod expectation;
mod host_command;
mod host_settings;
mod marker;
mod members;
mod numbers;
mod ports;
mod project;
mod reading;
mod scratch;
mod search;
mod secrets;
mod server;
mod sheet;
mod student;
mod terminal;

pub use commands::Marking;
pub use scratch::{CLEAN_UP_FLAG, clean_up};
pub use sheet::Reports;
