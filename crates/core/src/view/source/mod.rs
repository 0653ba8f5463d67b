//! The Source panel and the target menu.

mod changes;
mod entries;
mod export;
mod kernel;
pub(super) mod messages;
mod targets;

use self::export::EXPORTS;
pub use self::messages::*;
use super::state::input::is_target_in_doubt;
use crate::api::code::Code;
use crate::input::{Problem, Reading};
use crate::isa::{Target, WaveSize};
use crate::syntax::Severity;
use crate::text::{as_sentence, clipped, serde_name};
use crate::view::*;

const MAX_DIAGNOSTICS: usize = 500;
const MAX_MESSAGE: usize = 1000;

impl Handle for GetText {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        Ok(Download { name: session.document.source.name.clone(), bytes: session.text().unwrap_or_default().into() })
    }
}

impl Session {
    pub(super) fn text(&self) -> Option<&str> {
        self.opened.text(&self.document.source.bytes)
    }

    fn describe_code(&self, code: &Code, view: &mut SourceView) {
        let (program, problems) = (code.program(), &code.loaded.problems);
        let is_chosen = self.document.source.target.is_some();
        let is_in_doubt = is_target_in_doubt(&self.document.source, code);
        let candidates = if is_in_doubt { self.opened.candidates(code.choice.entry.as_deref()) } else { Vec::new() };
        view.target_is_guess = !is_chosen && !candidates.is_empty();
        view.likely_targets = candidates.iter().map(|candidate| candidate.target.to_string()).collect();
        view.entry = self.chosen_entry(code);
        view.wave = program.wave.lanes() as u32;
        let unplaced: Vec<_> = problems.iter().filter(|problem| problem.line == 0).collect();
        let text = code.input.text().unwrap_or_default();
        view.diagnostic_count = problems.len() - unplaced.len();
        view.diagnostics = diagnostics(text, problems);
        view.notes = unplaced.iter().map(|problem| as_sentence(&clipped(&problem.message, MAX_MESSAGE))).collect();
        if !code.has_errors() {
            view.exports = EXPORTS.map(|(id, label)| MenuOption { id: id.into(), label: label.into() }).into();
        }
    }
}

impl Handle for GetSource {
    fn handle(self, session: &mut Session) -> Result<SourceView, Failure> {
        let (source, input) = (&session.document.source, session.opened.input.as_ref().ok());
        let target = session.code.as_ref().map_or(source.target, |code| Some(code.program().target));
        let has_wave = |wave: &WaveSize| target.is_some_and(|target| target.supports(*wave));
        let readings = input.into_iter().flat_map(|input| [input.reading()].into_iter().chain(input.other_readings()));
        let chosen = source.reading.map(reading_choice);
        let mut view = SourceView {
            name: source.name.clone(),
            title: session.title(),
            text_revision: session.text_revision,
            awaits_text: source.bytes.trim_ascii().is_empty()
                && (source.target.is_some() || session.document.launch.is_some() || !session.document.lost.is_empty()),
            is_binary: session.text().is_none(),
            is_assembly: input.is_none_or(|input| input.reading() == Reading::Assembly),
            // A reading that the user chose and that fails must stay in reach, to be changed.
            read_as: input.map_or_else(|| chosen.clone().unwrap_or_default().label, |it| it.description().into()),
            reading: chosen.map(|reading| reading.id),
            readings: readings.map(reading_choice).collect(),
            target: target.map(String::from),
            all_targets: targets::all(),
            wave: source.wave.or(target.map(Target::default_wave)).map_or(64, |wave| wave.lanes() as u32),
            waves: [WaveSize::Wave32, WaveSize::Wave64]
                .into_iter()
                .filter(has_wave)
                .map(|it| it.lanes() as u32)
                .collect(),
            entry_count: session.opened.entries().len(),
            ..SourceView::default()
        };
        match &session.code {
            Ok(code) => session.describe_code(code, &mut view),
            Err(_) if source.bytes.trim_ascii().is_empty() => {}
            Err(_) if session.dump().is_some() => {
                view.notes.push("Registers and Traps show this dump. It has no code.".into())
            }
            Err(error) => view.error = Some(clipped(error, MAX_MESSAGE).into()),
        }
        view.notes.extend(session.dump_note());
        Ok(view)
    }
}

fn reading_choice(reading: Reading) -> MenuOption {
    let label = match reading {
        Reading::Assembly => "assembly",
        Reading::InlineAsm => "inline asm strings",
        Reading::Arrays => "arrays in source code",
        Reading::HexWords => "hex, as 32-bit words",
        Reading::HexBytes => "hex, as bytes in file order",
        Reading::Listing => "a listing, by its words",
        Reading::ListingText => "a listing, by its text",
        Reading::Binary => "a code object, bundle or library",
        Reading::Raw => "raw machine code",
    };
    MenuOption { id: serde_name(reading), label: label.into() }
}

/// The first few hundred of those that have a line.
pub(super) fn diagnostics(text: &str, problems: &[Problem]) -> Vec<DiagnosticView> {
    problems
        .iter()
        .filter(|problem| problem.line > 0)
        .take(MAX_DIAGNOSTICS)
        .map(|problem| diagnostic(text, problem))
        .collect()
}

/// Underlines no further than the end of the first line.
fn diagnostic(text: &str, problem: &Problem) -> DiagnosticView {
    let before = text.get(..problem.span.start).and_then(|before| before.rsplit(['\n', '\r']).next());
    let marked = text.get(problem.span.clone()).and_then(|marked| marked.lines().next());
    let [before, marked] = [before, marked].map(|part| part.unwrap_or_default().encode_utf16().count() as u32);
    DiagnosticView {
        is_error: problem.severity == Severity::Error,
        line: problem.line,
        column: before + 1,
        end_column: before + 1 + marked,
        message: clipped(&problem.message, MAX_MESSAGE).into(),
        help: problem.help.clone(),
    }
}

impl Handle for GetMnemonics {
    fn handle(self, session: &mut Session) -> Result<Vec<String>, Failure> {
        let chosen = session.document.source.target.map(|target| crate::isa::Isa::new(target, target.default_wave()));
        let isa = session.code.as_ref().ok().map(|code| code.program().isa()).or(chosen).into_iter().flatten();
        let mut names: Vec<_> = isa.flat_map(|isa| isa.samples()).map(|sample| sample.name()).collect();
        names.dedup();
        Ok(names.into_iter().map(str::to_owned).collect())
    }
}
