//! The lines to quote for a run's ending and its findings, for a caller who words its own messages.

use serde::Serialize;

use super::address::CodeAddress;
use super::ending::ending_at;
use super::job::Job;
use super::run::Run;
use super::source::Place;
use super::source_text::quoted;
use crate::machine::CallStack;

#[derive(Debug, Serialize)]
pub struct Places {
    /// Unless the run completed.
    pub ending: Option<Line>,
    /// In the order of the run's findings.
    pub findings: Vec<Option<Line>>,
}

/// In the user's source if the debug information says, else in the assembly.
#[derive(Debug, Serialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
    /// Without its indent, and safe to print.
    pub text: Option<String>,
}

impl Job {
    pub fn places(&self, run: &Run) -> Places {
        Places {
            ending: ending_at(run.machine(), None).and_then(|(pc, calls)| self.line_in(pc, &calls)),
            findings: run.findings().iter().map(|finding| self.line_in(finding.pc, &finding.calls)).collect(),
        }
    }

    fn line_in(&self, pc: u64, calls: &CallStack) -> Option<Line> {
        if let Some(Place { frame, quote }) = self.sources().place_in(pc, calls) {
            return Some(Line { file: frame.file.path.clone(), line: frame.line, text: quote });
        }
        let line = self.code.line_of(CodeAddress::of_pc(pc))?;
        let text = self.code.input.text().and_then(|text| text.lines().nth((line as usize).checked_sub(1)?));
        Some(Line { file: self.document().source.name.clone(), line, text: text.map(quoted) })
    }
}
