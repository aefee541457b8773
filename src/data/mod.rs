//! The loaded files and their tables. Nothing here knows of MCP messages.
//!
//! - `tables` looks names up, and `store` keeps the files fresh.
//! - `document` turns bytes into text, and `discover` finds the tables in it.
//! - A `table` is made of `column`s of `cells`, and `path` follows a field's name to one.
//! - `reading` decides whether a column is numbers, times or text.
//! - `save` writes a table back, and `access` says who may use one.

mod access;
mod by_id;
mod catalog;
mod cell;
mod cells;
mod census;
mod change;
mod column;
mod compare;
mod database;
mod decimal;
mod discover;
mod document;
mod draft;
mod file;
mod file_text;
mod ids;
mod layout;
mod lines;
mod listing;
mod members;
mod merge;
mod pace;
mod pairing;
mod patch;
mod path;
mod problem;
mod reading;
mod restrictions;
mod sample;
mod save;
mod scaled;
mod scan;
mod skim;
mod source;
mod spacing;
mod store;
mod syntax;
mod table;
mod tables;
mod typed;
mod watched;

pub use access::{MissingScope, Rule};
pub use cell::{Cell, Kind, Type};
pub use census::{Census, example};
pub use column::Column;
pub use database::Database;
pub use decimal::{Decimal, DecimalMark};
pub use discover::MAX_KEYS_OF_A_RECORD;
pub use file_text::{FileText, range_in};
pub use ids::is_id;
pub use layout::Layout;
pub use path::{Route, after_word};
pub use problem::Problem;
pub use reading::{Meaning, Reading, is_mostly_numbers};
pub use sample::write_sample;
pub use scaled::Scaled;
pub use source::Source;
pub use store::{Changes, uri_of};
pub use table::{KEY_FIELD, Table};
pub use tables::Data;
pub use typed::read_value_in_any_case;
