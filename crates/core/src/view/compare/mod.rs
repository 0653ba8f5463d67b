//! The Compare mode: which two programs it compares.

pub(super) mod messages;
#[cfg(test)]
mod tests;
mod versions;

pub use self::messages::*;
use crate::api::code::Code;
use crate::api::rewriting::second::{load_other, self_contained};
use crate::api::{self, includes};
use crate::document::{Document, Source};
use crate::object::demangle;
use crate::rewrite::{AFTER, BEFORE};
use crate::view::state::input::Opened;
use crate::view::*;

const MAX_ENTRIES: usize = 300;
const NO_OTHER: &str = "There is no second program.";

impl Session {
    /// What cannot be read is refused, so that it never takes the place of a program that can.
    fn setting_other(&self, source: Source, files: &includes::Files, is_before: bool) -> Result<Later<()>, Failure> {
        let (code, files) = (self.code()?.clone(), files.clone());
        let other = async move {
            load_other(&source, &code, &files).await?;
            self_contained(source, &code, &files)
        };
        Ok(Later::new(other, move |session, other| {
            let other = Some(other.map_err(Failure::new)?);
            session.change_comparison(|it| (it.other, it.compare.other_is_before) = (other, is_before));
            Ok(())
        }))
    }

    /// Starts new work on another program, with the same launch and settings.
    fn opening_in_place(&self, source: Source, other: Source, other_is_before: bool) -> Result<Later<()>, Failure> {
        let (code, Document { launch, files, handlers, mut compare, mut view, .. }) =
            (self.code()?.clone(), self.document.clone());
        compare.other_is_before = other_is_before;
        view.remove("row");
        let work = async move {
            let loaded = load_other(&source, &code, &files).await.map_err(Failure::new)?;
            let is_chosen = source.entry.is_some() || code.choice.entry.is_some();
            let entry = loaded.choice.entry.filter(|_| is_chosen);
            let source = Source { entry, target: loaded.choice.target, wave: loaded.choice.wave, ..source };
            let document =
                Document { launch, files, handlers, compare, view, other: Some(other), ..Document::new(source) };
            Ok::<_, Failure>((Opened::new(&document.source).ready_for(&document).await, document))
        };
        Ok(Later::new(work, |session, outcome| {
            let (opened, document) = outcome?;
            session.open_document(document, Some(opened), Ownership::Own);
            if session.plan.as_ref().is_ok_and(|plan| plan.launch.entry.is_some()) {
                session.forget_launch_entry();
                session.launch_changed();
            }
            Ok(())
        }))
    }

    fn change_comparison(&mut self, change: impl FnOnce(&mut Document)) {
        change(&mut self.document);
        self.rewriting.take();
    }
}

/// The program of a file, with the files that it includes. A saved file brings its own.
fn read_program(name: &str, bytes: Vec<u8>, files: &includes::Files) -> Result<(Source, includes::Files), Failure> {
    let bytes = bytes.into();
    Ok(match api::stored_document(&bytes).transpose().map_err(Failure::new)? {
        Some(stored) if stored.source.name.is_empty() => (Source { name: name.into(), ..stored.source }, stored.files),
        Some(stored) => (stored.source, stored.files),
        None => (api::new_document(name, bytes).source, files.clone()),
    })
}

fn entries(code: &Code) -> Vec<MenuOption> {
    let entries = code.input.entries(code.choice.target);
    let listed = entries.iter().take(if entries.len() > 1 { MAX_ENTRIES } else { 0 });
    listed.map(|entry| MenuOption { id: entry.name.clone(), label: demangle(&entry.name) }).collect()
}

fn side_view(session: &Session, name: String, is_open: bool, code: Option<&Code>) -> SideView {
    let Some(code) = code else { return SideView { name, is_open, ..SideView::default() } };
    let program = code.program();
    let kernel = program.kernel_at(code.loaded.entry).map(|kernel| &kernel.name).or(code.choice.entry.as_ref());
    let entries =
        if is_open { Vec::new() } else { session.rewriting.other_entries.get_or_init(|| entries(code)).clone() };
    SideView { name, is_open, target: program.target.to_string(), kernel: kernel.map(|name| demangle(name)), entries }
}

impl Handle for GetCompare {
    fn handle(self, session: &mut Session) -> Result<CompareView, Failure> {
        let (document, loaded) = (&session.document, session.programs().ok().and_then(|it| it.sides()));
        let sides = document.second_program().map(|(other, is_before)| {
            [BEFORE, AFTER].map(|side| {
                let is_open = is_before == (side == AFTER);
                let name = if is_open { session.title() } else { other.name.clone() };
                side_view(session, name, is_open, loaded.map(|sides| &sides.codes[side]))
            })
        });
        let versions = session.versions();
        Ok(CompareView { sides, is_chosen: document.other.is_some(), versions, is_exact: document.compare.is_exact })
    }
}

impl Begin for KeepVersion {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let (source, files) = session.version(self.version).ok_or_else(|| Failure::new("There is no such version."))?;
        session.setting_other(source, files, true)
    }
}

impl Begin for SetBefore {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let (source, files) = read_program(&self.name, self.bytes, &session.document.files)?;
        session.setting_other(source, &files, true)
    }
}

impl Begin for OpenAfter {
    fn begin(self, session: &Session) -> Result<Later<bool>, Failure> {
        let Self { name, bytes } = self;
        if session.code.is_err() {
            let compare = SetView { key: "mode".into(), value: Some("compare".into()) };
            return Ok(OpenFile { name, bytes }
                .begin(session)?
                .and_then(|session, ()| session.ask(compare).map(|()| true)));
        }
        if session.takes_as_source(&name, &bytes) {
            return Ok(Later::only(move |session| session.join_source(&name, bytes.into()).map(|()| false)));
        }
        let name = if name.is_empty() { "the pasted program" } else { &name };
        let (source, files) = read_program(name, bytes, &session.document.files)?;
        let baseline = session.document.other.clone().filter(|_| session.document.compare.other_is_before);
        let is_other_work = baseline.is_some();
        let later = match baseline {
            Some(baseline) => session.opening_in_place(source, baseline, true)?,
            None => session.setting_other(source, &files, false)?,
        };
        Ok(later.and_then(move |_, ()| Ok(is_other_work)))
    }
}

impl Begin for OpenOther {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let (document, code) = (&session.document, session.code()?);
        let (other, is_before) = document.second_program().ok_or_else(|| Failure::new(NO_OTHER))?;
        let own = Source { name: session.title(), entry: code.choice.entry.clone(), ..session.present_version() };
        let own = self_contained(own, code, &document.files).map_err(Failure::new)?;
        let leave_compare = |session: &mut Session, ()| session.ask(SetView { key: "mode".into(), value: None });
        Ok(session.opening_in_place(other.clone(), own, !is_before)?.and_then(leave_compare))
    }
}

impl Begin for PickOtherEntry {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let (other, is_before) = session.document.second_program().ok_or_else(|| Failure::new(NO_OTHER))?;
        session.setting_other(Source { entry: Some(self.name), ..other.clone() }, &Default::default(), is_before)
    }
}

impl Handle for SwapSides {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.document.second_program().ok_or_else(|| Failure::new(NO_OTHER))?;
        session.change_comparison(|document| {
            document.settle_second_program();
            document.compare.other_is_before ^= true;
        });
        Ok(())
    }
}

impl Handle for ForgetOther {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.change_comparison(|document| (document.other, document.compare.other_is_before) = (None, false));
        Ok(())
    }
}

impl Handle for SetExactDiff {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.change_comparison(|document| document.compare.is_exact = self.is_exact);
        Ok(())
    }
}
