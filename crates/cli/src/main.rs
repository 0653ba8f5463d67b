//! `wavestep`: arguments, files and a terminal around the core. `docs/command-line.md` is its manual.

mod arguments;
mod commands;
mod compare;
mod files;
mod input;
mod link;
mod progress;
mod rewrite;
mod sources;
mod terminal;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let as_json = command.wants_json();
    let lists_good_lines = matches!(command, Command::Asm(_));
    let error = match commands::execute(command) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => return ExitCode::FAILURE,
        Err(error) => error,
    };
    if as_json {
        let report = wavestep_core::report::error_json(&error, lists_good_lines);
        // If standard output is what failed, the message below still goes out.
        let _ = terminal::print(|out| writeln!(out, "{report}"));
    }
    terminal::report(&error);
    ExitCode::FAILURE
}
