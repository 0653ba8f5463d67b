//! The Call stack panel.

use super::message::{messages, requests};
use crate::api::{CodeAddress, stops};
use crate::debugger::{Debugger, StackFrame};
use crate::text::clipped;
use crate::view::*;

const MAX_NAME: usize = 200;

requests! {
    GetStack => StackView;
}

messages! {
    /// The followed wave's. In a trap, that of the code that trapped.
    pub struct GetStack;

    #[derive(Default)]
    pub struct StackView {
        /// Innermost first. Empty once the wave has ended.
        pub frames: Vec<FrameView>,
        /// How many outer calls there are besides.
        pub left_out: usize,
        /// The trap that the wave is in, in a few words.
        pub trap: Option<String>,
    }

    pub struct FrameView {
        pub function: Option<String>,
        /// `transpose.hip:40`, else the place in the listing.
        pub place: String,
        pub source: Option<FileLine>,
        pub row: Option<usize>,
        pub is_inlined: bool,
    }
}

impl Session {
    /// Where the followed wave's innermost frame is.
    pub(super) fn place_in_stack(&self, debugger: &Debugger) -> Option<String> {
        let (frame, pc) = (debugger.stack().into_iter().next()?, self.followed_pc()?);
        Some(if frame.pc == pc { self.frame_view(&frame).place } else { self.whereabouts(CodeAddress::of_pc(pc)) })
    }

    pub(super) fn frame_view(&self, frame: &StackFrame) -> FrameView {
        let frame = &StackFrame { source: self.source_of(frame), ..frame.clone() };
        let short = |text: String| clipped(&text, MAX_NAME).into_owned();
        FrameView {
            function: self.code.as_ref().ok().and_then(|code| stops::function_of(code, frame)).map(short),
            place: stops::place_of(frame).map_or_else(|| self.whereabouts(CodeAddress::of_pc(frame.pc)), short),
            source: frame
                .source
                .as_ref()
                .filter(|it| it.line > 0)
                .map(|it| FileLine { file: it.file.path.clone(), line: it.line }),
            row: self.row_of_pc(frame.pc),
            is_inlined: frame.is_inlined,
        }
    }
}

impl Handle for GetStack {
    fn handle(self, session: &mut Session) -> Result<StackView, Failure> {
        let debugger = session.debugger()?;
        let Some(wave) = debugger.machine().wave(debugger.followed()) else { return Ok(StackView::default()) };
        Ok(StackView {
            frames: debugger.stack().iter().map(|frame| session.frame_view(frame)).collect(),
            left_out: wave.calls.left_out(),
            trap: wave.present_trap().map(|trap| trap.cause.summary()),
        })
    }
}
