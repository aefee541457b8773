//! The query tools.

mod cost;
mod flat_properties;
mod laws;
mod nested_properties;
mod plain_questions;
mod reading_properties;
mod real_files;
mod right_or_refused;
mod suggestions;
mod tools;
