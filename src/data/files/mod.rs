//! Loads the data files, and reloads them when they change on the disk.
//!
//! - `store` holds every `file`. It uses `find_files` to list the folders, as often as
//!   `reload_timing` allows.
//! - `watched` notices that a file has changed, and keeps its last good version if it breaks.
//! - `catalog` reads `_catalog.json`, and `sample` has the data that is built into the program.

pub mod catalog;
pub mod file;
pub mod find_files;
pub mod reload_timing;
pub mod sample;
pub mod store;
pub mod watched;
