//! From the command line to a running server.
//!
//! - `flags` goes through the words, `options` knows each flag, and `values` checks their values.
//! - `start` loads the data and starts a transport.
//! - `report` prints the lines that a person sees meanwhile.

pub mod flags;
pub mod options;
pub mod report;
pub mod start;
pub mod values;
