//! Breakpoints and watchpoints, and their conditions.

use crate::view::message::{messages, requests};
use crate::view::{FileLine, Location};

requests! {
    ToggleBreakpoint => ();
    ToggleLineBreakpoint => ();
    GetLineBreakpoints => Vec<u32>;
    SetCondition => ();
    SetWatchpoint => ();
    RemoveStop => ();
    GetStops => Vec<StopView>;
    ClearStops => ();
}

messages! {
    pub struct ToggleBreakpoint {
        pub row: usize,
    }

    /// On a line of the source, or on the next that has code. `file` is the debug information's whole path.
    pub struct ToggleLineBreakpoint {
        pub file: String,
        pub line: u32,
    }

    /// In order.
    pub struct GetLineBreakpoints {
        pub file: String,
    }

    /// An empty text takes the condition off. A wrong one is kept, and stops the run as none would.
    pub struct SetCondition {
        pub id: String,
        pub text: String,
    }

    /// A watchpoint stops a run at each instruction that writes the value. Clearing one clears all that overlap it.
    pub struct SetWatchpoint {
        pub location: Location,
        pub is_watched: bool,
    }

    pub struct GetStops;

    pub struct RemoveStop {
        pub id: String,
    }

    pub struct ClearStops;

    #[derive(Eq, Hash)]
    pub struct StopView {
        pub id: String,
        pub kind: StopKind,
        pub label: String,
        pub row: Option<usize>,
        pub line: Option<u32>,
        /// Of a breakpoint on a line of the source.
        pub source: Option<FileLine>,
        pub condition: String,
        /// What is wrong with the condition.
        pub error: Option<String>,
    }

    #[derive(Copy, Eq, Hash)]
    pub enum StopKind {
        Breakpoint,
        Watchpoint,
        /// A breakpoint or an assertion whose instruction is gone.
        Lost,
    }
}
