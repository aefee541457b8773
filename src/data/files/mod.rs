//! Loads the data files, and reloads them when they change on the disk.
//!
//! - `store` holds every `file`. It uses `find_files` to list the folders, as often as
//!   `reload_timing` allows.
//! - `watched` notices that a file has changed, and keeps its last good version if it breaks.
//! - `commits` keeps the store from holding half of another process's call.
//! - `catalog` reads `_catalog.json`, and `sample` has the data that is built into the program.

pub mod catalog;
pub mod commits;
pub mod file;
pub mod find_files;
pub mod reload_timing;
pub mod sample;
pub mod store;
pub mod watched;
