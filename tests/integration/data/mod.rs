//! Loading, protecting and saving files.

mod access_rules;
mod by_id;
mod files;
mod processes;
mod reload;
mod save_properties;
mod saving;
mod transactions;
