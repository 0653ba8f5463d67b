//! The Source panel and the target menu.

mod entries;
mod export;
mod kernel;
pub(super) mod messages;
mod targets;

use self::export::EXPORTS;
pub use self::messages::*;
use super::state::input::Opened;
use crate::api;
use crate::api::code::Code;
use crate::document::{Document, Source, saved};
use crate::input::{MAX_BYTES_IN_PAGE, Problem, Reading};
use crate::isa::{Target, WaveSize};
use crate::syntax::{self, Severity};
use crate::text::{as_sentence, clipped, serde_name};
use crate::view::*;

const MAX_DIAGNOSTICS: usize = 500;
const MAX_MESSAGE: usize = 1000;

impl Handle for SetText {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.keep_as_opened(&self.text);
        session.change_source(false, |session| session.take_edit(self.text));
        Ok(())
    }
}

impl Session {
    fn take_edit(&mut self, text: Vec<u8>) {
        let old = self.text().unwrap_or_default().to_owned();
        self.document.edit_text(&old, text);
        let source = &mut self.document.source;
        source.reading.take_if(|reading| matches!(reading, Reading::Raw | Reading::Binary));
        self.opened = Opened::new(source);
        // Text that names a new target outranks what was chosen for the old text.
        let named = self.opened.named_targets();
        if !named.is_empty() && named != std::mem::replace(&mut self.named_targets, named.clone()) {
            (source.target, source.wave) = (None, None);
        }
        // The editor is to show how a paste was repaired.
        if old.trim().is_empty() && self.text().map(str::as_bytes) != Some(&self.document.source.bytes) {
            self.text_revision += 1;
        }
    }
}

impl Handle for OpenFile {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        if self.bytes.len() > MAX_BYTES_IN_PAGE && !saved::is_saved_file(&self.bytes) {
            let (size, limit) = (self.bytes.len().div_ceil(1 << 20), MAX_BYTES_IN_PAGE >> 20);
            return Err(
                format!("The file has {size} MB and the page opens up to {limit}: use the command line.").into()
            );
        }
        let bytes = self.bytes.into();
        let stored = api::stored_document(&bytes).transpose().map_err(Failure::new)?;
        let is_pasted = self.name.is_empty() && stored.is_none() && !bytes.is_empty();
        let document = stored.unwrap_or_else(|| api::new_document(&self.name, bytes));
        let ownership = match (is_pasted, document.bulk()) {
            (true, _) => Ownership::Own,
            (false, 0) => Ownership::Borrowed,
            (false, _) => Ownership::Opened,
        };
        session.open_document(document, ownership);
        Ok(())
    }
}

impl Handle for OpenExample {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let (target, wave) = (parse_target(self.target)?, parse_wave(self.wave)?);
        let bytes = if self.code_object.is_empty() { self.text.into() } else { self.code_object.into() };
        let document = Document {
            launch: self.launch,
            passes: Some(self.passes).filter(|passes| !passes.is_empty()),
            view: self.view,
            ..Document::new(Source { name: self.name, bytes, target, wave, ..Source::default() })
        };
        session.open_document(document, Ownership::Borrowed);
        Ok(())
    }
}

impl Session {
    fn choose_target(&mut self, target: Option<Target>) {
        let entry = self.code.as_ref().ok().and_then(|code| code.choice.entry.as_deref());
        let mut candidates = self.opened.candidates(entry).into_iter();
        let likely = candidates.find(|candidate| Some(candidate.target.family()) == target.map(Target::family));
        let unusual = likely.map(|likely| likely.wave).filter(|&wave| Some(wave) != target.map(Target::default_wave));
        let source = &mut self.document.source;
        source.target = target;
        source.wave = source.wave.or(unusual).filter(|&wave| target.is_none_or(|target| target.supports(wave)));
    }
}

fn parse_target(id: Option<String>) -> Result<Option<Target>, Failure> {
    id.map(Target::try_from).transpose().map_err(Failure::new)
}

fn parse_wave(lanes: Option<u32>) -> Result<Option<WaveSize>, Failure> {
    Ok(lanes.map(|lanes| WaveSize::try_from(lanes as usize)).transpose()?)
}

impl Handle for SetTarget {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.choose_target(parse_target(self.target)?);
        session.target_changed();
        Ok(())
    }
}

impl Handle for SetWave {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let source = Source { wave: parse_wave(self.wave)?, ..session.document.source.clone() };
        let loaded = session.opened.load(&source).ok().map(|code| code.program().wave);
        if let Some((wave, _)) = loaded.zip(source.wave).filter(|(loaded, chosen)| loaded != chosen) {
            let advice = "To change that, edit `.amdhsa_wavefront_size32` in its assembly.";
            return Err(format!("This kernel's descriptor says wave{}. {advice}", wave.lanes()).into());
        }
        session.document.source = source;
        session.target_changed();
        Ok(())
    }
}

impl Handle for SetReading {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.document.source.reading = serde_json::from_value(self.reading.into()).map_err(Failure::new)?;
        session.opened = Opened::new(&session.document.source);
        session.source_changed();
        Ok(())
    }
}

impl Handle for EditAsAssembly {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let code = session.code()?;
        code.check("").map_err(Failure::new)?;
        let program = code.program();
        let source = Source {
            name: format!("{}, as assembly", session.title()),
            bytes: syntax::export(program).into(),
            reading: None,
            entry: code.choice.entry.clone().filter(|name| program.symbol(name).is_some()),
            target: Some(program.target),
            wave: Some(program.wave),
        };
        session.records.begin(None, Ownership::Own);
        session.change_source(true, |session| {
            session.opened = Opened::new(&source);
            session.named_targets = session.opened.named_targets();
            let document = &mut session.document;
            (document.source, document.kernels, document.lost) = (source, Default::default(), Vec::new());
        });
        Ok(())
    }
}

impl Handle for GetText {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        Ok(Download { name: session.document.source.name.clone(), bytes: session.text().unwrap_or_default().into() })
    }
}

impl Session {
    /// Text that could not be read as code is still the user's to edit.
    pub(super) fn text(&self) -> Option<&str> {
        match &self.opened.input {
            Ok(input) => input.text(),
            Err(_) => str::from_utf8(&self.document.source.bytes).ok().filter(|text| !text.contains('\0')),
        }
    }

    fn describe_code(&self, code: &Code, view: &mut SourceView) {
        let (program, problems) = (code.program(), &code.loaded.problems);
        let is_chosen = self.document.source.target.is_some();
        // Ranking reads the text for every family, which an example and each edit of sound assembly can do without.
        let is_settled = is_chosen && code.input.reading() == Reading::Assembly && !code.has_errors();
        let candidates = if is_settled { Vec::new() } else { self.opened.candidates(code.choice.entry.as_deref()) };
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
