//! `wavestep compare`: what changed between two programs, and whether it mattered.

use wavestep_core::api::{Error, Job};
use wavestep_core::report::RewriteReport;

use crate::arguments::{Compare, Input};
use crate::{files, input, progress, rewrite, terminal};

/// Of a library or a set of arrays, it takes the entry that the earlier version has.
fn load_after(mut after: Input, before: &Job) -> Result<Job, Error> {
    let mut setup = files::open(&after.path)?;
    if after.target.is_none() {
        before.pass_target_to(&mut setup)?;
    }
    let mut loaded = files::load_opened(setup.clone(), after.clone(), None);
    for name in Some(before.entry_names()).filter(|_| after.entry.is_none()).unwrap_or_default() {
        after.entry = Some(name);
        if loaded.as_ref().is_err_and(|error| error.needs_choice) {
            loaded = files::load_opened(setup.clone(), after.clone(), None).or(loaded);
        }
    }
    let job = loaded?.checked()?;
    job.problems().iter().for_each(terminal::report);
    Ok(input::with_sources(job, &after))
}

pub fn compare(arguments: Compare) -> Result<bool, Error> {
    let (target, entry) = (arguments.after_target, arguments.after_entry);
    let after = arguments.after.map(|path| Input { path, target, entry, wave: None, ..arguments.input.clone() });
    let before = input::load_with_sources(arguments.input, arguments.launch.as_deref())?;
    let after = after.map(|after| load_after(after, &before)).transpose()?;
    let compared = progress::counting("comparing", |progress| {
        let mut compared = before.compare(after.as_ref(), arguments.exact_diff)?;
        if !arguments.no_run {
            compared.verify(arguments.tolerance.as_deref())?;
            rewrite::finish(&mut compared, progress)?;
        }
        Ok::<_, Error>(compared)
    })?;
    let report = RewriteReport(&compared);
    if arguments.diff {
        terminal::print(|out| report.write_diff(out))?;
    }
    terminal::print(
        |out| if arguments.json { report.write_comparison_json(out) } else { report.write_comparison(out) },
    )?;
    if !before.has_launch() && !arguments.no_run && !arguments.json {
        terminal::remark(
            "help",
            "the launch was made up: edit what `run --print-launch` prints, and give it to --launch",
        );
    }
    Ok(compared.is_verified() != Some(false))
}
