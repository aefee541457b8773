//! Writes the files of a data folder safely, beside other processes and through a kill. Nothing
//! here knows about tables.
//!
//! - `draft` replaces one file in one step, and `commit` replaces several, with a `record`.
//! - `lock` makes the processes take turns, and `hash` shows whether a file has changed.
//! - `id_file` remembers the highest id that each table has had.

pub mod commit;
pub mod draft;
pub mod hash;
pub mod id_file;
pub mod lock;
pub mod record;
