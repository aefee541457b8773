//! The library, as a handler's author uses it.

mod apps;
mod confirmations;
mod first_tries;
mod library;
mod scopes;
mod talking_back;
mod templates;
