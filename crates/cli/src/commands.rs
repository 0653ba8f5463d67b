//! What each command does.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use wavestep_core::api::{Error, FindingKind, Output, RunOptions};
use wavestep_core::report::{self, RunReport, Style};

use crate::arguments::{Asm, Command, Descriptor, Disasm, List, OutputFormat, Run};
use crate::input::{load, load_with_sources};
use crate::{files, progress, terminal};

/// Of a kernel's name in a warning.
const MAX_NAME: usize = 200;

/// Whether it succeeded. A command that gives `false` has said why.
pub fn execute(command: Command) -> Result<bool, Error> {
    match command {
        Command::List(arguments) => list(&arguments).map(|()| true),
        Command::Disasm(arguments) => disasm(arguments).map(|()| true),
        Command::Asm(arguments) => asm(arguments),
        Command::Run(arguments) => run(arguments),
        Command::Rewrite(arguments) => crate::rewrite::rewrite(arguments),
        Command::Compare(arguments) => crate::compare::compare(arguments),
        Command::Descriptor(arguments) => descriptor(&arguments).map(|()| true),
        Command::Link(arguments) => crate::link::link(arguments).map(|()| true),
    }
}

fn list(arguments: &List) -> Result<(), Error> {
    let mut setup = files::open(&arguments.path)?;
    arguments.reading.into_iter().for_each(|reading| setup.read_as(reading));
    let contents = progress::during("reading", || setup.contents(arguments.target))?;
    let write = if arguments.json { report::write_contents_json } else { report::write_contents_text };
    terminal::print(|out| write(&contents, out))
}

fn disasm(arguments: Disasm) -> Result<(), Error> {
    let job = load(arguments.input, None)?;
    let style = match (arguments.json, arguments.source) {
        (true, _) => Style::Json,
        (_, true) => Style::Source,
        _ => Style::Listing,
    };
    terminal::print(|out| report::write_disassembly(&job, style, out))
}

fn asm(arguments: Asm) -> Result<bool, Error> {
    let job = files::load(arguments.input, None)?;
    let path = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    let output = match (arguments.format, &arguments.output) {
        (Some(OutputFormat::Elf), _) | (None, Some(_)) => Output::Elf,
        (Some(OutputFormat::Raw), _) => Output::Raw,
        (Some(OutputFormat::Hex), _) | (None, None) => Output::Hex,
    };
    match path {
        _ if job.has_errors() => {}
        Some(path) => files::write(path, &job.assembled(output)?)?,
        None if arguments.json => {}
        None if output != Output::Hex && io::stdout().is_terminal() => {
            return Err(Error::new("this format is binary, and standard output is a terminal: give -o FILE"));
        }
        None => job.assembled(output).and_then(|bytes| terminal::print(|out| out.write_all(&bytes)))?,
    }
    if arguments.json {
        terminal::print(|out| report::write_assembly_json(&job, out))?;
    } else {
        job.problems().iter().for_each(terminal::report);
    }
    Ok(!job.has_errors())
}

fn run(arguments: Run) -> Result<bool, Error> {
    let job = load_with_sources(arguments.input, arguments.launch.as_deref())?;
    if let Some((name, count)) = job.default_kernel() {
        let name = report::clipped(&name, MAX_NAME);
        terminal::remark("warning", &format!("the first of {count} kernels runs: {name}; --entry chooses another"));
    }
    if arguments.print_launch {
        let text = job.launch_text()?;
        return terminal::print(|out| out.write_all(text.as_bytes())).map(|()| true);
    }
    // Before the run, which may be long.
    arguments.out.as_deref().map_or(Ok(()), files::make_folder)?;
    let fatal = arguments.fail_on_findings.map(|kinds| if kinds.is_empty() { FindingKind::ALL.into() } else { kinds });
    let options = RunOptions {
        keeps_registers: arguments.registers,
        checks: arguments.check || fatal.is_some(),
        profiles: arguments.profile,
    };
    let start = || job.prepare().and_then(|plan| Ok((job.start(&plan, options)?, plan)));
    let (mut run, plan) = progress::during("setting up", start)?;
    job.set_breakpoints(&mut run, &arguments.breakpoints)?;
    let output = |name: &str| arguments.out.as_ref().map(|folder| folder.join(files::buffer_file_name(name)));
    let array_path = |path: &PathBuf| plan.has_shapes().then(|| path.with_extension("npy"));
    let outputs: Vec<_> = run.buffer_names().into_iter().filter_map(|name| Some((output(&name)?, name))).collect();
    let mut taken: BTreeSet<_> = run.buffer_names().into_iter().collect();
    let variable_path = |mut name: String| {
        while !taken.insert(name.clone()) {
            name += ".variable";
        }
        output(&name)
    };
    let variables: Vec<_> = job.variable_names().into_iter().filter_map(variable_path).collect();
    outputs.iter().map(|(path, _)| path).chain(&variables).try_for_each(|path| files::check_output(path, false))?;
    outputs.iter().filter_map(|(path, _)| array_path(path)).try_for_each(|path| files::check_output(&path, false))?;

    let seconds = progress::counting("running", |progress| {
        let started = Instant::now();
        while run.advance(options.slice()) && progress.update(run.instructions()) {}
        started.elapsed().as_secs_f64()
    });

    run.mismatch().iter().for_each(|mismatch| terminal::remark("warning", &mismatch.to_string()));
    for (path, name) in &outputs {
        files::write(path, &run.buffer(name).unwrap_or_default())?;
        array_path(path).map_or(Ok(()), |path| files::write(&path, &run.buffer_npy(name).unwrap_or_default()))?;
    }
    variables.iter().zip(job.variables(&run)).try_for_each(|(path, bytes)| files::write(path, &bytes))?;
    let report = RunReport { job: &job, plan: &plan, options, run: &run, seconds };
    if !arguments.json {
        let _ = report.write_stderr(&mut io::stderr());
    }
    terminal::print(|out| if arguments.json { report.write_json(out) } else { report.write_text(out) })?;
    let has_succeeded = run.is_completed() || run.is_stopped();
    if has_succeeded && fatal.is_some_and(|kinds| run.has_problems(&kinds)) {
        if !arguments.json {
            terminal::remark("error", "the run has findings, and --fail-on-findings is given");
        }
        return Ok(false);
    }
    if !has_succeeded && !job.has_launch() && !arguments.json {
        terminal::remark("help", "the launch was made up: edit what --print-launch prints, and give it to --launch");
    }
    Ok(has_succeeded && !run.has_mismatches())
}

fn descriptor(arguments: &Descriptor) -> Result<(), Error> {
    arguments.check_count().unwrap_or_else(|error| error.exit());
    let text = match arguments.tensor {
        true => report::describe_tensor_descriptor(arguments.target, &arguments.words, arguments.json)?,
        false => report::describe_descriptor(arguments.target, arguments.words[..].try_into()?, arguments.json),
    };
    terminal::print(|out| out.write_all(text.as_bytes()))
}
