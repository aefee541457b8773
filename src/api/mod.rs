//! What a handler declares, is given, and returns.

mod answers;
mod arg;
mod args;
mod call;
mod check;
mod content;
pub mod mistakes;
mod prompt;
mod resource;
mod route;
mod schema;
mod template;
mod tool;
mod user;

pub use answers::{Activity, Answers, Shown};
pub use arg::Arg;
pub use args::Args;
pub use call::{Abilities, Call, Handler, Level, Report};
pub use content::Content;
pub use prompt::Prompt;
pub use resource::Resource;
pub use route::{HttpError, HttpRequest, Route};
pub use schema::Style;
pub use tool::Tool;
pub use user::{User, scopes_of};
