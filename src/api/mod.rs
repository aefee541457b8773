//! The types that the author of a server uses.
//!
//! - `tool`, `prompt`, `resource` and `route` are the things that an author registers. `template`
//!   matches a resource's URI.
//! - `arg` declares an argument. `schema` turns that into JSON Schema, and `check_args` validates.
//! - A handler gets `args`, a `call` and a `user`, and returns `content`.
//! - `ask` has a handler's questions, `capabilities` says which kinds the client can answer, and
//!   `answers` ties each answer to its question.
//! - `mistakes` and `arg_mistakes` find declarations that cannot work.

mod answers;
mod arg;
mod arg_mistakes;
mod args;
mod ask;
mod call;
mod capabilities;
mod check_args;
mod content;
pub mod mistakes;
mod prompt;
mod resource;
mod route;
mod schema;
mod template;
mod tool;
mod user;

pub use answers::{Answers, Early};
pub use arg::Arg;
pub use args::Args;
pub use call::{Call, HandlerReport, Level};
pub use capabilities::ClientCapabilities;
pub use content::Content;
pub use prompt::Prompt;
pub use resource::Resource;
pub use route::{HttpError, HttpRequest, Route};
pub use schema::Style;
pub use tool::Tool;
pub use user::{User, scopes_of};
