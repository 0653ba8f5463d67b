//! `wavestep`: arguments, files and a terminal around the core. `docs/command-line.md` is its manual.

mod arguments;
mod commands;
mod files;
mod rewrite;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use arguments::Arguments;

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let as_json = command.wants_json();
    match commands::execute(command) {
        Ok(status) => status,
        Err(error) => {
            if as_json {
                // If standard output is what failed, the message below still goes out.
                let _ = terminal::print(|out| writeln!(out, "{}", error.to_json()));
            }
            terminal::report(&error);
            ExitCode::FAILURE
        }
    }
}
