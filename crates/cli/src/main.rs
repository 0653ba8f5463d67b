//! `wavestep`: arguments, files and a terminal around the core. `docs/command-line.md` is its manual.

mod arguments;
mod commands;
mod files;
mod progress;
mod rewrite;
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
        let mut report = error.to_json();
        if lists_good_lines {
            report["instructions"] = serde_json::json!([]);
        }
        // If standard output is what failed, the message below still goes out.
        let _ = terminal::print(|out| writeln!(out, "{report}"));
    }
    terminal::report(&error);
    ExitCode::FAILURE
}
