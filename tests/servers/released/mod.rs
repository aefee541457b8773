//! The programs in the manuals of earlier releases. Each is as it was, but for the `pub` before its
//! `main`, so a change that needs another edit breaks somebody's program. The course of release 3 has
//! the same programs as that of release 4.
#![allow(dead_code)]

mod release_1 {
    mod api_examples;
    pub mod manual;
}

mod release_2 {
    mod api_examples;
    pub mod combine_solution;
    pub mod saving_solution;
    pub mod tools_solution;
    pub mod users_solution;
}

mod release_4 {
    pub mod combine_solution;
    pub mod saving_solution;
    pub mod shop;
    pub mod starter;
    pub mod tools_solution;
    pub mod users_solution;
}

use std::process::{ExitCode, Termination};

/// The variable `RELEASED` names the program, since the command line is the program's own.
pub fn main() -> ExitCode {
    match &*std::env::var("RELEASED").unwrap() {
        "1 manual" => release_1::manual::main(),
        "2 combine" => release_2::combine_solution::main().report(),
        "2 saving" => release_2::saving_solution::main(),
        "2 tools" => release_2::tools_solution::main(),
        "2 users" => release_2::users_solution::main(),
        "4 combine" => release_4::combine_solution::main().report(),
        "4 saving" => release_4::saving_solution::main(),
        "4 shop" => release_4::shop::main(),
        "4 starter" => release_4::starter::main(),
        "4 tools" => release_4::tools_solution::main(),
        "4 users" => release_4::users_solution::main(),
        other => panic!("{other} is not the name of a released program"),
    }
}
