//! Instructions as places in the source that the program was compiled from, and as links.

use crate::api::CodeAddress;
use crate::api::source::{Place, Sources, is_placed, own_frame};
use crate::debugger::{Debugger, StackFrame, program_address};
use crate::machine::{CallStack, split_at_citation};
use crate::object::debug::Frame;
use crate::view::{FileLine, Phrase, RowLink, Session, SourcePlace};

impl Session {
    pub(in crate::view) fn sources(&self) -> Option<Sources<'_>> {
        Some(self.code.as_ref().ok()?.sources(&self.document.files))
    }

    /// `None` where the debug information gives no line.
    pub(in crate::view) fn place_of(&self, site: CodeAddress) -> Option<SourcePlace> {
        self.sources()?.place(site).map(view_of)
    }

    /// For a wave inside these calls.
    pub(in crate::view) fn place_in(&self, pc: u64, calls: &CallStack) -> Option<SourcePlace> {
        self.sources()?.place_in(pc, calls).map(view_of)
    }

    pub(in crate::view) fn link_to(&self, pc: u64) -> RowLink {
        let site = CodeAddress::of_pc(pc);
        RowLink { row: self.row_of_pc(pc), label: self.whereabouts(site), source: self.place_of(site) }
    }

    /// For a wave inside these calls.
    pub(in crate::view) fn link_in(&self, pc: u64, calls: &CallStack) -> RowLink {
        match self.place_in(pc, calls) {
            Some(place) => RowLink { row: self.row_of_pc(pc), label: place.label.clone(), source: Some(place) },
            None => self.link_to(pc),
        }
    }

    /// One of the machine's messages, which have code between backquotes and know instructions only by their offsets.
    pub(in crate::view) fn phrases(&self, message: &str) -> Vec<Phrase> {
        let mut phrases = Vec::new();
        for (mut text, is_code) in message.split('`').zip([false, true].into_iter().cycle()) {
            while let Some((before, pc, after)) = split_at_citation(text).filter(|_| !is_code) {
                phrases.extend([Phrase::Words(before.into()), Phrase::Link(self.link_to(pc))]);
                text = after;
            }
            phrases.push(if is_code { Phrase::Code(text.into()) } else { Phrase::Words(text.into()) });
        }
        phrases
    }

    /// The same as text, with each instruction named as everywhere on the page.
    pub(in crate::view) fn with_places(&self, message: &str) -> String {
        let text = |phrase| match phrase {
            Phrase::Words(words) => words,
            Phrase::Code(code) => format!("`{code}`"),
            Phrase::Link(link) => link.label,
        };
        self.phrases(message).into_iter().map(text).collect()
    }

    /// An instruction's frames, innermost first, but for the one that [`Self::place_of`] gives, which leads.
    pub(in crate::view) fn file_lines(&self, site: CodeAddress) -> Vec<FileLine> {
        let Some(sources) = self.sources() else { return Vec::new() };
        let frames = sources.frames(site);
        let own = own_frame(&frames, |file| sources.text(file).is_some());
        let others = frames.iter().filter(|frame| is_placed(frame) && own.is_none_or(|own| !std::ptr::eq(own, *frame)));
        own.into_iter().chain(others).map(|it| FileLine { file: it.file.path.clone(), line: it.line }).collect()
    }

    /// The followed wave's call stack, innermost first. In the trap handler, that of the code that trapped.
    pub(in crate::view) fn followed_frames(&self) -> Vec<Frame> {
        let stack = self.debugger.iter().flat_map(Debugger::stack);
        stack.filter_map(|frame| self.source_of(&frame)).filter(is_placed).collect()
    }

    /// Code that the compiler gives no line, such as the stores of OpenCL's `printf`, goes with the line above it.
    pub(in crate::view) fn source_of(&self, frame: &StackFrame) -> Option<Frame> {
        const MOST_ROWS_BACK: usize = 16;
        let (own, debug) = (frame.source.clone()?, self.debugger().ok()?.debug_info());
        let earlier = |&address: &u64| debug.row(address)?.range.start.checked_sub(1);
        let addresses = std::iter::successors(program_address(frame.pc).filter(|_| own.line == 0), earlier);
        let mut frames = addresses.take(MOST_ROWS_BACK).flat_map(|address| debug.frames(address));
        Some(frames.find(|it| is_placed(it) && it.function == own.function).unwrap_or(own))
    }

    pub(in crate::view) fn followed_place(&self) -> Option<SourcePlace> {
        self.sources()?.place_among(&self.followed_frames()).map(view_of)
    }
}

fn view_of(place: Place) -> SourcePlace {
    let at = FileLine { file: place.frame.file.path.clone(), line: place.frame.line };
    SourcePlace { at, label: place.label(), quote: place.quote }
}
