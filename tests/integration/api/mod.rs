//! The library, as a handler's author uses it.

mod apps;
mod confirmations;
mod first_tries;
mod library;
mod own_project;
mod scopes;
mod talking_back;
mod templates;
