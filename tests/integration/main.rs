//! Blocking tests against the real binary, each with a server and a folder of its own.

mod clients;
mod command;
mod cost;
mod docs;
mod errors;
mod faults;
mod files;
mod http;
mod lesson;
mod library;
mod limits;
mod notifications;
mod parser_properties;
mod query_properties;
mod reading_properties;
mod real_files;
mod release_1;
mod reload;
mod revisions;
mod sharing;
mod stdio;
mod support;
mod templates;
mod tools;
