//! The JSON files, and the tables in them. Nothing here knows about MCP's messages.
//!
//! The server owns a `Database`. For each request it makes a `Data`, which is the view of that
//! database that the caller is allowed to have.
//!
//! - `lookup` defines `Data` and finds a table by its name. `listing` lists the files.
//! - `access` has the rules for who may use a table. `privacy` applies them to lists and errors,
//!   and `copies` to a file such as `loans copy.json`.
//! - `errors` has the errors that the server handles in a special way.
//! - `files/` loads the files and reloads them when they change.
//! - `json/` reads JSON text, and `tables/` finds the tables in it.
//! - `columns/` stores each field of a table so that queries are quick.
//! - `save/` has the methods with which a handler reads and changes records.
//! - `disk/` writes the files of a call, all or none.

mod access;
mod columns;
mod copies;
mod database;
mod disk;
mod errors;
mod files;
mod json;
mod listing;
mod lookup;
mod privacy;
mod save;
mod tables;

pub use access::Rule;
pub use columns::column::Column;
pub use columns::field_path::{FieldPath, after_word, date_parts};
pub use columns::placeholders::is_label_of_total;
pub use columns::read_as::{FieldKind, Meaning, ReadAs, Reading};
pub use columns::statistics::{Statistics, example};
pub use columns::whole_numbers::Scaled;
pub use database::Database;
pub use errors::{MissingScope, explanation_of};
pub use files::sample::{write_new_files, write_sample};
pub use files::store::Changes;
pub use files::watched::MAX_FILE_MIB;
pub use json::amount::Amount;
pub use json::decimal::{Decimal, DecimalMark};
pub use json::file_text::{FileText, range_in};
pub use json::into_struct::{is_same_name, read_in_any_case, read_value_in_any_case};
pub use json::problem::{Problem, line_and_column_after};
pub use json::slice::{JsonKind, JsonSlice, Type};
pub use json::syntax::{check as check_json, decode};
pub use json::unit::{is_currency, is_multiplier};
pub use lookup::Data;
pub use tables::discover::MAX_KEYS_OF_A_RECORD;
pub use tables::document::uri_of;
pub use tables::id::is_id;
pub use tables::layout::Layout;
pub use tables::source::Source;
pub use tables::table::Table;
