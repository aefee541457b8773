//! Every program that the tests start. The tests make a link to this one under each program's name.

mod bank;
mod clumsy;
mod conformance;
mod errand;
mod ledger;
mod mistaken;
mod office;
mod pupil;
mod released;
mod workbench;

use std::process::{ExitCode, Termination};

fn main() -> ExitCode {
    let path = std::env::current_exe().unwrap();
    match path.file_stem().unwrap().to_str().unwrap() {
        "bank" => bank::main(),
        "clumsy" => clumsy::main().report(),
        "conformance" => conformance::main(),
        "errand" => errand::main().report(),
        "ledger" => ledger::main(),
        "mistaken" => mistaken::main(),
        "office" => office::main(),
        "pupil" => pupil::main(),
        "released" => released::main(),
        "workbench" => workbench::main(),
        other => panic!("{other} is not the name of a program here"),
    }
}
