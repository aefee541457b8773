//! The manual and the course, against the programs that they describe.

mod course;
mod lesson;
mod manual;
