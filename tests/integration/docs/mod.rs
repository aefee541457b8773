//! The manual and the course, against the programs that they describe.

mod course;
mod host;
mod lesson;
mod manual;
