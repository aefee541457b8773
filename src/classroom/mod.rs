//! The tools that a teacher runs on anyone's server.

pub mod inspect;
pub mod marking;
pub mod new_project;
pub mod verify;
