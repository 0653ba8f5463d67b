//! The Controls, the timeline and events. A step is one instruction of one wave.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{FileLine, Location, RowLink, SourcePlace, StepKind};

requests! {
    GetStatus => Status;
    Go => Progress;
    Advance => Progress;
    Pause => ();
    GetTimeline => Vec<Mark>;
    GetEvents => EventsView;
}

messages! {
    pub struct GetStatus;

    #[derive(Default)]
    pub struct Status {
        /// There is a machine to step. If not, `message` says why.
        pub can_run: bool,
        pub can_go_forward: bool,
        pub can_go_back: bool,
        /// The code has lines of source to step by.
        pub has_lines: bool,
        /// A command is under way, and wants [`Advance`].
        pub busy: bool,
        pub step: u64,
        /// The end of the timeline: the furthest step reached, or where the checks have seen the run end.
        pub furthest: u64,
        /// The run ends at `furthest`.
        pub end_is_known: bool,
        /// A word or two: not ready, ready, paused, running, completed, halted, faulted, deadlock, limit, unsupported.
        pub state: String,
        /// The run ended, and not by completing.
        pub is_failure: bool,
        /// Why it stopped here, or why it cannot run.
        pub message: Option<String>,
        /// The instruction that `message` is about.
        pub message_place: Option<RowLink>,
        /// What the followed wave's next instruction does.
        pub next: Option<String>,
        /// A caution that outlasts a step, such as that a link no longer arrives where it did.
        pub warning: Option<String>,
        /// The followed wave, and the row and source line of its next instruction.
        pub wave: u64,
        pub pc_row: Option<usize>,
        pub pc_line: Option<u32>,
        /// In the source that the program was compiled from. In the trap handler, it is the line that trapped.
        pub pc_source: Option<FileLine>,
        /// The wave that `message` is about, if the run has ended badly.
        pub culprit: Option<u64>,
    }

    /// Starts a command in place of any other, and does a small slice of it.
    pub struct Go {
        pub command: RunCommand,
    }

    pub enum RunCommand {
        /// Back to step 0, forgetting edits and the order in which waves were stepped.
        Restart,
        /// One instruction of the followed wave.
        Step,
        /// One instruction of each wave that can run.
        StepAll,
        /// Like `Step`, but through a call or a trap to the instruction after it.
        StepOver,
        /// Likewise, for each wave that can run.
        StepAllOver,
        /// Undoes the step that led here, else goes to just before the followed wave's last instruction.
        StepBack,
        /// Undoes the last instruction of each wave.
        StepAllBack,
        /// Any of those, or a step out, or one by line. Code that has no lines goes by instruction.
        StepBy(StepKind),
        /// To just before the first instruction that produces a NaN or an infinity, or from there to the next.
        RunToNonFinite,
        /// To a breakpoint, a watchpoint or the end.
        Run,
        /// To a breakpoint, a watchpoint or the start.
        RunBack,
        /// Until the followed wave comes to the row.
        RunToRow(usize),
        /// To just before the last time that the row ran or, if it has not, the first time that it will.
        VisitRow(usize),
        /// To a step of the timeline.
        Seek(u64),
        /// To just before the instruction that last wrote the value, following its wave. See
        /// [`GetTrace`](crate::view::GetTrace).
        WhoWrote(Location),
        /// Likewise, from the end of the run.
        WhoWroteLast(Location),
        /// Finds the elements of the buffers that fed a value, or the one that it has at the end of the run. See
        /// [`GetInputs`](crate::view::GetInputs).
        FindInputs { location: Location, is_at_end: bool },
    }

    /// Carries the command on by about this many steps, and then for the rest of a slice of time. Any request
    /// may come between slices.
    pub struct Advance {
        pub steps: u64,
    }

    #[derive(Copy, Default)]
    pub struct Progress {
        /// [`Advance`] again.
        pub busy: bool,
        pub step: u64,
        /// From 0 to 1, if the amount of work is known.
        pub fraction: Option<f32>,
    }

    pub struct Pause;

    /// What to mark on the timeline: at most a few hundred.
    pub struct GetTimeline;

    pub struct Mark {
        pub step: u64,
        /// The one that it happened to.
        pub wave: Option<u64>,
        pub kind: MarkKind,
        pub label: String,
    }

    #[derive(Copy)]
    pub enum MarkKind {
        Trap,
        Finding,
        Edit,
        Dispatch,
    }

    /// Traps, faults and interrupts up to the furthest step.
    pub struct GetEvents {
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct EventsView {
        pub total: usize,
        pub events: Vec<EventView>,
    }

    pub struct EventView {
        /// Seek here to be just before it.
        pub step: u64,
        pub wave: u64,
        pub text: String,
        /// If there is none, `text` says where it happened.
        pub place: Option<SourcePlace>,
    }
}
