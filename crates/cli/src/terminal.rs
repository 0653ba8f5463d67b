//! Standard output and diagnostics.

use std::io::{self, BufWriter, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use wavestep_core::api::{Error, Problem, Severity};
use wavestep_core::report::{clipped, printable};

use crate::progress;

const MAX_PROBLEMS: usize = 20;
const MAX_MESSAGE_LINES: usize = 40;
const MAX_LINE: usize = 1000;
/// No more problems are started once this many bytes have been printed.
const MAX_REPORT: usize = 8000;
/// Characters of a source line that are shown on each side of where a problem starts.
const CONTEXT: usize = 100;

/// A reader that has gone away, like `head`, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    let write_all = || write(&mut out).and_then(|()| out.flush());
    // Anywhere else the output may reach the screen, where a spinner would garble it.
    let is_to_file = std::fs::metadata("/dev/stdout").is_ok_and(|it| it.is_file());
    match if is_to_file { progress::during("writing", write_all) } else { write_all() } {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints the first problems to standard error, errors before warnings.
pub fn report(error: &Error) {
    let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    let warnings = error.problems.iter().filter(|problem| problem.severity == Severity::Warning);
    let (mut text, mut shown) = (String::new(), 0);
    for problem in error.errors().chain(warnings).take(MAX_PROBLEMS) {
        if text.len() >= MAX_REPORT {
            break;
        }
        text += &renderer.render(&[group(error, problem)]);
        text += if problem.line > 0 { "\n\n" } else { "\n" };
        shown += 1;
    }
    if shown < error.problems.len() {
        text += &format!("and {} more; --json lists every error\n", error.problems.len() - shown);
    }
    if error.needs_choice {
        text += "help: choose with --target and --entry; `wavestep list INPUT` shows all that is inside\n";
    }
    let _ = io::stderr().write_all(text.as_bytes());
}

/// One line on standard error. The kind is `error`, `warning`, `note` or `help`.
pub fn remark(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", readable(message));
}

/// A note and its items, on standard error.
pub fn list(heading: &str, items: &[String]) {
    let lines: String = items.iter().map(|item| format!("  {item}\n")).collect();
    let _ = write!(io::stderr(), "note: {heading}\n{lines}");
}

fn group<'a>(error: &'a Error, problem: &Problem) -> Group<'a> {
    let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let snippet = (problem.line > 0).then(|| snippet(error, problem)).flatten();
    let help = problem.help.as_deref().map(|help| Level::HELP.message(readable(help)));
    Group::with_title(level.primary_title(readable(&problem.message))).elements(snippet).elements(help)
}

/// The problem's first line, or the part of it around the problem.
fn snippet<'a>(error: &'a Error, problem: &Problem) -> Option<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let (before, rest) = error.text.split_at_checked(problem.span.start)?;
    let in_line = |it: &char| !matches!(it, '\n' | '\r');
    let shown = |it: char| if it.is_control() && it != '\t' { char::REPLACEMENT_CHARACTER } else { it };
    let head: Vec<char> = before.chars().rev().take_while(in_line).take(CONTEXT).map(shown).collect();
    let mut line: String = head.into_iter().rev().collect();
    let mut span = line.len()..line.len();
    for (at, character) in rest.char_indices().take_while(|(_, it)| in_line(it)).take(CONTEXT) {
        line.push(shown(character));
        if at < problem.span.len() {
            span.end = line.len();
        }
    }
    let path = Some(printable(&error.file)).filter(|path| !path.is_empty());
    Some(
        Snippet::source(line)
            .line_start(problem.line as usize)
            .path(path)
            .annotation(AnnotationKind::Primary.span(span)),
    )
}

fn readable(message: &str) -> String {
    let lines = message.lines().take(MAX_MESSAGE_LINES).map(|line| printable(&clipped(line, MAX_LINE)).into_owned());
    clipped(&lines.collect::<Vec<_>>().join("\n"), MAX_REPORT / 2).into_owned()
}
