//! Breakpoints on lines of the source, and the names of a stack's frames.

use std::str::FromStr;

use super::code::Code;
use super::error::Error;
use super::includes::base_name;
use super::job::Job;
use super::run::Run;
use super::source::label;
use crate::debugger::{Arrivals, BreakPlace, CodeBreakpoint, StackFrame, program_address};
use crate::object::debug::{LineCode, NoCode};
use crate::object::{SymbolKind, demangle};

/// How many files an error lists.
const MAX_LISTED: usize = 8;

/// `FILE:LINE`, or `FILE:LINE if CONDITION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceBreakpoint {
    file: String,
    line: u32,
    condition: Option<String>,
}

impl FromStr for SourceBreakpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |place: &str, condition: Option<&str>| {
            let (file, line) = place.trim().rsplit_once(':').filter(|(file, _)| !file.is_empty())?;
            let line = line.trim().parse().ok().filter(|&line| line > 0)?;
            Some(Self { file: file.into(), line, condition: condition.map(String::from) })
        };
        let conditional = |(at, word): (usize, &str)| parse(&text[..at], Some(&text[at + word.len()..]));
        let parsed = text.match_indices(" if ").find_map(conditional).or_else(|| parse(text, None));
        parsed.ok_or("write FILE:LINE, as in `kernel.hip:40` or `kernel.hip:40 if wave == 3`")
    }
}

impl Job {
    /// The run then ends at the first of these that a wave comes to.
    pub fn set_breakpoints(&self, run: &mut Run, breakpoints: &[SourceBreakpoint]) -> Result<(), Error> {
        let debug = &self.code.program().debug;
        let resolve = |SourceBreakpoint { file, line, condition }: &SourceBreakpoint| {
            let place = exact_line(&self.code, file, *line)?;
            let condition = condition.as_ref().map(|text| place.parse_condition(text, debug)).transpose();
            Ok(CodeBreakpoint { condition: condition.map_err(|why| format!("{file}:{line}: {why}"))?, place })
        };
        let resolved = breakpoints.iter().map(resolve).collect::<Result<Vec<_>, String>>().map_err(Error::new)?;
        run.stop_at(Arrivals::new(debug, &resolved, run.machine()));
        Ok(())
    }
}

pub fn has_lines(code: &Code) -> bool {
    let (program, entry) = (code.program(), code.loaded.entry);
    !program.debug.is_empty()
        && (program.debug.row(entry).is_some() || !program.debug.files(program.function_range(entry)).is_empty())
}

/// The code of a line, or else of the next that has any.
pub fn find_line(code: &Code, file: &str, line: u32) -> Result<LineCode, String> {
    let (debug, own) = (&code.program().debug, code.loaded.range.clone());
    // Other compilation units are read only for a file that the kernel's own lacks.
    let found = match debug.find_line(own.clone(), file, line) {
        Err(NoCode::NoSuchFile | NoCode::NoDebugInfo) => debug.find_line(0..u64::MAX, file, line),
        found => found,
    };
    found.map_err(|why| match why {
        NoCode::NoDebugInfo => "The program has no debug information: compile it with `-g`.".into(),
        NoCode::NoSuchFile => {
            let files = debug.files(own);
            let names: Vec<_> = files.iter().take(MAX_LISTED).map(|file| file.name()).collect();
            let more = if files.len() > MAX_LISTED { " and more" } else { "" };
            format!("The program has no source file `{file}`. It has {}{more}.", names.join(", "))
        }
        NoCode::PastLastLine => format!("{} has no code on line {line} or after it.", base_name(file)),
    })
}

pub fn exact_line(code: &Code, file: &str, line: u32) -> Result<BreakPlace, String> {
    match find_line(code, file, line)? {
        found if found.line == line => Ok(BreakPlace::line(&code.program().debug, file, found)),
        next => Err(format!("{}:{line} has no code. The next line that has is {}.", base_name(file), next.line)),
    }
}

/// The debug information's name for a frame's function, else the symbol or the label that it follows.
pub fn function_of(code: &Code, frame: &StackFrame) -> Option<String> {
    let symbol = || {
        let address = program_address(frame.pc).filter(|_| !frame.is_inlined)?;
        let before = || code.program().symbols.iter().filter(|it| it.address <= address && !it.is_temporary());
        let last = |kind| before().filter(|it| it.kind == kind).max_by_key(|it| it.address);
        Some(demangle(&last(SymbolKind::Function).or_else(|| last(SymbolKind::Label))?.name))
    };
    frame.source.as_ref().and_then(|source| source.function.as_deref()).map(String::from).or_else(symbol)
}

/// `transpose.hip:40`, or the file alone for code that belongs to no line.
pub fn place_of(frame: &StackFrame) -> Option<String> {
    let source = frame.source.as_ref().filter(|source| !source.file.path.is_empty())?;
    Some(if source.line == 0 { source.file.name().into() } else { label(source) })
}
