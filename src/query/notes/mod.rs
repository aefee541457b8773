//! The notes of a result. A note warns that the answer may not be what the caller meant.
//!
//! Each names the cause, and what to send instead. A plain question on clean data gets none.
//!
//! - `collect` holds a query's notes.
//! - `on_tables`, `on_conditions` and `on_fields` write them.
//! - `warning_signs` looks in the data for their causes.

mod collect;
mod on_conditions;
mod on_fields;
mod on_tables;
mod warning_signs;

pub use collect::Notes;
pub use on_conditions::advice_on_epoch;
pub use on_fields::advice_if_computed;
