//! The tools that check, watch and mark a server, and `--new`.

mod course_assignments;
mod import;
mod inspect;
mod inspect_pairing;
mod marking;
mod marking_answers;
mod marking_submissions;
mod new_project;
mod verify;
mod verify_schemas;
