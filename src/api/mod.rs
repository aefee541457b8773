//! What a handler declares, is given, and returns.

mod arg;
mod args;
mod content;

pub use arg::{Arg, declare, object_schema};
pub use args::Args;
pub use content::Content;
