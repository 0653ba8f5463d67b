//! Instructions as places in the source that the program was compiled from.

use crate::api::CodeAddress;
use crate::api::source::{Place, Sources, is_placed, own_frame};
use crate::debugger::Debugger;
use crate::machine::CallStack;
use crate::object::debug::Frame;
use crate::view::{FileLine, Session, SourcePlace};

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
        self.debugger.iter().flat_map(Debugger::stack).filter_map(|frame| frame.source).filter(is_placed).collect()
    }

    pub(in crate::view) fn followed_place(&self) -> Option<SourcePlace> {
        self.sources()?.place_among(&self.followed_frames()).map(view_of)
    }
}

fn view_of(place: Place) -> SourcePlace {
    let at = FileLine { file: place.frame.file.path.clone(), line: place.frame.line };
    SourcePlace { at, label: place.label(), quote: place.quote }
}
