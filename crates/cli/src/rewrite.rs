//! `wavestep rewrite`: its flags, and what it does.

use std::path::PathBuf;

use clap::Args;
use wavestep_core::session::batch::{self, Error};

use crate::arguments::{Input, file_only};
use crate::progress::{self, CHECKED_SLICE, Progress};
use crate::{commands, files, terminal};

#[derive(Args)]
#[command(after_long_help = list_of_passes())]
pub struct Rewrite {
    #[command(flatten)]
    input: Input,
    /// A pass to apply, in the order given; --help lists them [default: the target's erratum passes].
    #[arg(long = "pass", short, value_name = "NAME[:SETTINGS]", value_parser = batch::check_pass)]
    passes: Vec<String>,
    /// Write the code object here, or assembly if the name ends in .s. A refusal writes nothing.
    #[arg(long, short, value_name = "FILE", required_unless_present_any = ["verify", "diff", "against", "json"])]
    #[arg(value_parser = file_only())]
    output: Option<PathBuf>,
    /// Compare with this program, in place of the passes' output.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["passes", "output"])]
    against: Option<PathBuf>,
    /// Run every kernel, or the chosen one, before and after, and compare the results. The exit status is 1 unless
    /// they are equal and every change was reached.
    #[arg(long)]
    verify: bool,
    /// Grid, buffers and arguments, as JSON [default: made from the kernel's metadata].
    #[arg(long, short, value_name = "FILE")]
    launch: Option<PathBuf>,
    /// Print each change, with its reason.
    #[arg(long, conflicts_with = "json")]
    diff: bool,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}

fn list_of_passes() -> String {
    let lines: String = batch::passes().map(|(name, reason)| format!("  {name:<16} {reason}\n")).collect();
    format!("Passes:\n{lines}\nassert takes a place and a condition: --pass 'assert:line 12, v3 < 100[, store]'")
}

fn finish(rewrite: &mut batch::Rewrite<'_>, progress: &Progress) -> Result<(), Error> {
    while rewrite.advance(CHECKED_SLICE).is_some_and(|instructions| progress.update(instructions)) {}
    if progress.is_interrupted() { Err(Error::new("interrupted")) } else { Ok(()) }
}

pub fn rewrite(arguments: Rewrite) -> Result<bool, Error> {
    let job = commands::load(arguments.input, arguments.launch.as_deref())?;
    let other = arguments.against.as_deref().map(files::open).transpose()?;
    let is_text =
        arguments.output.as_ref().and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("s"));
    arguments.output.iter().try_for_each(|path| files::check_output(path, !is_text))?;
    let rewrite = progress::counting("rewriting", |progress| {
        let mut rewrite = job.rewrite(arguments.passes, other)?;
        finish(&mut rewrite, progress)?;
        if arguments.verify && rewrite.refusal().is_none() {
            rewrite.verify()?;
            finish(&mut rewrite, progress)?;
        }
        Ok::<_, Error>(rewrite)
    })?;

    rewrite.lost_assertions().for_each(|text| terminal::remark("warning", &text));
    let refusal = rewrite.refusal();
    match (&refusal, &arguments.output) {
        (Some(refusal), _) => terminal::report(refusal),
        (None, Some(path)) if is_text => files::write(path, rewrite.source()?.as_bytes())?,
        (None, Some(path)) => files::write(path, &rewrite.code_object()?)?,
        (None, None) => {}
    }
    if arguments.diff {
        terminal::print(|out| rewrite.write_diff(out))?;
    }
    terminal::print(|out| if arguments.json { rewrite.write_json(out) } else { rewrite.write_text(out) })?;
    Ok(refusal.is_none() && rewrite.is_verified() != Some(false))
}
