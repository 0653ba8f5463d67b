//! `wavestep rewrite`: applies passes or compares, verifies, and writes the output.

use wavestep_core::api::{self, Error, RunOptions};
use wavestep_core::report::RewriteReport;

use crate::arguments::Rewrite;
use crate::progress::{self, Progress};
use crate::{files, input, terminal};

pub fn finish(rewrite: &mut api::Rewrite<'_>, progress: &Progress) -> Result<(), Error> {
    while rewrite
        .advance(RunOptions { checks: true, keeps_registers: false, profiles: false }.slice())
        .is_some_and(|instructions| progress.update(instructions))
    {}
    if progress.is_interrupted() { Err(Error::new("interrupted")) } else { Ok(()) }
}

pub fn rewrite(arguments: Rewrite) -> Result<bool, Error> {
    let load = if arguments.verify { input::load_with_sources } else { input::load };
    let job = load(arguments.input, arguments.launch.as_deref())?;
    let other = arguments.against.as_deref().map(files::open).transpose()?;
    let is_text =
        arguments.output.as_ref().and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("s"));
    arguments.output.iter().try_for_each(|path| files::check_output(path, !is_text))?;
    let rewrite = progress::counting("rewriting", |progress| {
        let mut rewrite = job.rewrite(arguments.passes, other)?;
        finish(&mut rewrite, progress)?;
        if arguments.verify && rewrite.refusal().is_none() {
            rewrite.verify(arguments.tolerance.as_deref())?;
            finish(&mut rewrite, progress)?;
        }
        Ok::<_, Error>(rewrite)
    })?;

    rewrite.lost_assertions().for_each(|text| terminal::remark("warning", &text));
    let refusal = rewrite.refusal();
    match (&refusal, &arguments.output) {
        (Some(refusal), _) => terminal::report(refusal),
        // Only a rewrite that has not failed may take its input's place.
        (None, Some(path)) if rewrite.is_verified() == Some(false) && files::check_output(path, false).is_err() => {
            let advice = "to keep the output, name another file";
            terminal::remark("note", &format!("Verify did not pass, so {} is unchanged: {advice}", path.display()));
        }
        (None, Some(path)) if is_text => files::write(path, rewrite.source()?.as_bytes())?,
        (None, Some(path)) => files::write(path, &rewrite.code_object()?)?,
        (None, None) => {}
    }
    let report = RewriteReport(&rewrite);
    if arguments.diff {
        terminal::print(|out| report.write_diff(out))?;
    }
    terminal::print(|out| if arguments.json { report.write_json(out) } else { report.write_text(out) })?;
    Ok(refusal.is_none() && rewrite.is_verified() != Some(false))
}
